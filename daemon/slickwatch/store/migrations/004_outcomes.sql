-- Gives earlier reports an outcome. They did not tell a geocoded scene's empty frame from missing data, so
-- all of it counts as water without data: that may call a clean scene not judged, but never the reverse.
-- Their models had no lower threshold, and get 0.9.
CREATE TEMP TABLE earlier AS
WITH parts AS (
    SELECT number, alert, best_score, json_extract(
        CAST(report AS TEXT), '$.regions_muted', '$.scene.sea_km2', '$.scene.land_km2',
        '$.scene.no_data_share', '$.scene.too_calm_km2', '$.scene.too_rough_km2') AS known
    FROM results),
areas AS (
    SELECT number, alert, best_score, json_extract(known, '$[0]') AS muted,
        coalesce(json_extract(known, '$[1]'), 0.0) AS sea,
        round(coalesce((json_extract(known, '$[1]') + json_extract(known, '$[2]')) * json_extract(known, '$[3]')
            / max(1 - json_extract(known, '$[3]'), 0.0001), 0), 2) AS no_data,
        coalesce(json_extract(known, '$[4]'), 0.0) AS calm,
        coalesce(json_extract(known, '$[5]'), 0.0) AS rough
    FROM parts)
SELECT *, round(max(sea - calm - rough, 0), 2) AS judged,
    CASE
        WHEN alert THEN 'alert'
        WHEN muted > 0 THEN 'muted'
        WHEN best_score > 0.9 THEN 'possible'
        WHEN 2 * (sea - calm - rough) < sea + no_data THEN 'not_judged'
        ELSE 'clean'
    END AS outcome
FROM areas;

UPDATE results SET report = CAST(json_set(
    CAST(report AS TEXT),
    '$.outcome', outcome,
    '$.reason', CASE WHEN outcome = 'not_judged' THEN 'Under half of the water could be judged, above all '
        || CASE max(calm, rough, no_data)
            WHEN calm THEN 'because it was too calm for oil to show.'
            WHEN rough THEN 'because it was too rough for oil to show.'
            ELSE 'for lack of data.' END END,
    '$.model.possible_theta', 0.9,
    '$.scene.judged_km2', judged,
    '$.scene.unjudged_km2', json_object('calm', calm, 'rough', rough, 'ice', 0.0, 'no_data', no_data),
    '$.possible_regions', json_array()) AS BLOB)
FROM earlier WHERE earlier.number = results.number;
DROP TABLE earlier;

-- Not columns of `results`: there they would come after the large ones, and be slow to list.
CREATE TABLE outcomes (report_id TEXT PRIMARY KEY, outcome TEXT NOT NULL, why_not_judged TEXT) WITHOUT ROWID;
INSERT INTO outcomes
SELECT report_id, json_extract(CAST(report AS TEXT), '$.outcome'), json_extract(CAST(report AS TEXT), '$.reason')
FROM results;

-- `awaited` lists the regions that wait for a verdict: those presented, or else those that are possible.
ALTER TABLE review_queue ADD COLUMN outcome TEXT NOT NULL DEFAULT '';
ALTER TABLE review_queue ADD COLUMN reason TEXT;
ALTER TABLE review_queue ADD COLUMN awaited TEXT NOT NULL DEFAULT '[]';
UPDATE review_queue SET awaited = presented, (outcome, reason) = (
    SELECT outcome, why_not_judged FROM outcomes WHERE report_id = review_queue.report_id);
DROP INDEX review_queue_in_order;
CREATE INDEX review_queue_in_order ON review_queue (outcome, 2 * (unreviewed > 0) + coalesce(best_score, 0));
DROP INDEX review_queue_unreviewed;
CREATE INDEX review_queue_unreviewed ON review_queue (alert, best_score) WHERE unreviewed > 0;

-- A verdict on a whole scene settles it. One that waits without listing regions needs one verdict.
DROP VIEW review_progress;
CREATE VIEW review_progress AS SELECT
    scene_id,
    CASE
        WHEN (outcome NOT IN ('alert', 'possible') AND awaited = '[]') OR EXISTS (
            SELECT 1 FROM labels WHERE scene_id = queue.scene_id AND verdict IS NOT NULL
                AND (origin = 'scene' OR awaited = '[]')) THEN 0
        ELSE max(json_array_length(awaited), 1) - (
            SELECT count(DISTINCT region_id) FROM labels
            WHERE scene_id = queue.scene_id AND verdict IS NOT NULL
                AND instr(awaited, '"' || region_id || '"'))
    END AS unreviewed,
    (SELECT json_group_array(DISTINCT verdict) FROM labels
     WHERE scene_id = queue.scene_id AND verdict IS NOT NULL) AS verdicts
FROM review_queue AS queue;
UPDATE review_queue SET unreviewed = (
    SELECT unreviewed FROM review_progress WHERE scene_id = review_queue.scene_id)
WHERE outcome = 'possible';

DROP TRIGGER review_new_result;
CREATE TRIGGER review_new_result AFTER INSERT ON results BEGIN
    DELETE FROM review_queue WHERE scene_id = new.scene_id;
    INSERT INTO review_queue (
        number, scene_id, report_id, name, alert, best_score, time, zones, theta, regions_muted, outcome, reason,
        presented, awaited)
    SELECT new.number, new.scene_id, new.report_id, new.name, new.alert, new.best_score,
        coalesce(json_extract(parts, '$[0]'), strftime('%Y-%m-%dT%H:%M:%SZ', new.stored_at, 'unixepoch')),
        coalesce(json_extract(parts, '$[1]'), '[]'), json_extract(parts, '$[2]'), json_extract(parts, '$[3]'),
        json_extract(parts, '$[4]'), json_extract(parts, '$[5]'), CASE WHEN new.alert THEN ids ELSE '[]' END, ids
    FROM (SELECT
        json_extract(CAST(new.report AS TEXT),
            '$.scene.acquired', '$.zones', '$.theta', '$.regions_muted', '$.outcome', '$.reason') AS parts,
        (SELECT json_group_array(json_extract(value, '$.id')) FROM json_each(
            CAST(new.report AS TEXT), CASE WHEN new.alert THEN '$.features' ELSE '$.possible_regions' END)) AS ids);
    INSERT INTO outcomes SELECT report_id, outcome, reason FROM review_queue WHERE number = new.number;
    UPDATE review_queue SET (unreviewed, verdicts) = (
        SELECT unreviewed, verdicts FROM review_progress WHERE scene_id = new.scene_id)
    WHERE scene_id = new.scene_id;
END;
