-- A backfilled scene lies outside the inbox, so its name is an absolute path: it starts with "/".
ALTER TABLE scenes ADD COLUMN backfill INTEGER GENERATED ALWAYS AS (substr(name, 1, 1) = x'2f');
DROP INDEX queue;
CREATE INDEX queue ON scenes (backfill, arrived_at) WHERE state = 'queued';
DROP INDEX scenes_by_state;
CREATE INDEX scenes_by_state ON scenes (state, updated_at, backfill);
CREATE INDEX live_results ON results (number) WHERE substr(name, 1, 1) != x'2f';
CREATE INDEX alerts_by_time ON review_queue (time) WHERE alert;

-- A route that leaves the settings stays here, inactive, and goes on from its place if it comes back.
-- `seq` is the last stored message that it has read. `health_told` lists the problems it was last told.
CREATE TABLE routes (
    name TEXT PRIMARY KEY,
    is_active INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    digest_at REAL,
    health_told TEXT NOT NULL DEFAULT '[]',
    last_success_at REAL,
    failing_since REAL,
    error TEXT
) WITHOUT ROWID;

-- What a route has still to deliver. `about` says which message this is, for health.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    route TEXT NOT NULL,
    kind TEXT NOT NULL,
    about TEXT NOT NULL,
    queued_at REAL NOT NULL,
    failing_since REAL,
    error TEXT,
    notice TEXT NOT NULL
);
CREATE INDEX deliveries_by_route ON deliveries (route);
