-- One schema serves SQLite and PostgreSQL. Times are Unix milliseconds.
-- What is searched on has a column; the rest of a record is JSON in body.

-- +goose Up
CREATE TABLE feedgate_meta (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE feedgate_feeds (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE feedgate_findings (
    seq  BIGINT PRIMARY KEY,
    feed TEXT NOT NULL,
    live INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX feedgate_findings_by_feed ON feedgate_findings (feed, live);

CREATE TABLE feedgate_evidence (
    seq  BIGINT PRIMARY KEY, -- of its finding
    body TEXT NOT NULL
);

CREATE TABLE feedgate_holds (
    seq  BIGINT PRIMARY KEY,
    feed TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX feedgate_holds_by_feed ON feedgate_holds (feed);

CREATE TABLE feedgate_loads (
    feed      TEXT NOT NULL,
    delivery  TEXT NOT NULL,
    class     TEXT NOT NULL,
    loaded_at BIGINT NOT NULL,
    PRIMARY KEY (feed, delivery)
);
CREATE INDEX feedgate_loads_by_time ON feedgate_loads (feed, loaded_at);

CREATE TABLE feedgate_incidents (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE feedgate_outbox (
    seq         BIGINT PRIMARY KEY,
    destination TEXT NOT NULL,
    incident    TEXT NOT NULL,
    done_at     BIGINT NOT NULL, -- 0 until it is delivered or given up
    body        TEXT NOT NULL
);
CREATE INDEX feedgate_outbox_by_state ON feedgate_outbox (done_at);
CREATE INDEX feedgate_outbox_by_incident ON feedgate_outbox (incident, destination);

CREATE TABLE feedgate_tables (
    name        TEXT PRIMARY KEY,
    watch       TEXT NOT NULL,
    in_database TEXT NOT NULL,
    in_schema   TEXT NOT NULL,
    in_table    TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    busy        INTEGER NOT NULL,
    body        TEXT NOT NULL
);
CREATE INDEX feedgate_tables_by_state ON feedgate_tables (busy);

CREATE TABLE feedgate_environments (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE feedgate_queries (
    connection TEXT NOT NULL,
    id         TEXT NOT NULL,
    body       TEXT NOT NULL,
    PRIMARY KEY (connection, id)
);
