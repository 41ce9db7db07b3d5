-- The content last found under each name. It need not be the newest that was searched under it.
CREATE TABLE contents (name BLOB PRIMARY KEY, scene_id TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX contents_by_scene ON contents (scene_id);
INSERT OR REPLACE INTO contents SELECT name, scene_id FROM results ORDER BY number;
INSERT OR REPLACE INTO contents SELECT scenes.name, scene_id FROM scenes JOIN results USING (report_id);
-- Every name of one content shows its latest report.
UPDATE scenes SET report_id = (
    SELECT latest.report_id FROM results AS own JOIN results AS latest USING (scene_id)
    WHERE own.report_id = scenes.report_id ORDER BY latest.number DESC LIMIT 1)
WHERE state = 'duplicate' AND report_id IN (SELECT report_id FROM results);

-- A few bytes of a delivery that has not been searched yet, to notice if another takes its name.
ALTER TABLE scenes ADD COLUMN glimpse BLOB;

-- Scenes that 0.1.0 stored under a hash of their whole sidecars keep that id.
CREATE TABLE former_ids (scene_id TEXT PRIMARY KEY, former_id TEXT NOT NULL) WITHOUT ROWID;

-- What each imported file last said of a label. It is not known which earlier verdicts came from a file.
CREATE TABLE imported (
    label_id TEXT NOT NULL,
    source BLOB NOT NULL,
    said TEXT NOT NULL,
    PRIMARY KEY (label_id, source)
) WITHOUT ROWID;
INSERT INTO imported
SELECT label_id, number, json_array(verdict, kind, note, NULL) FROM verdicts WHERE NOT is_undo;

-- The time that retention believes, and for how long the service has run with a clock far from it.
CREATE TABLE trusted_time (at REAL NOT NULL, doubted_s REAL NOT NULL);
INSERT INTO trusted_time SELECT stored_at, 0 FROM outbox ORDER BY seq DESC LIMIT 1;

-- The last message of each backup that was restored here. All later ones are news to an earlier subscriber.
CREATE TABLE restores (seq INTEGER NOT NULL);
