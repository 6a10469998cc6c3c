-- The tables that the reports join to. With a connection, the catalogue supplies these.
CREATE TABLE raw.exhibitor (
    id    integer PRIMARY KEY,
    name  text NOT NULL,
    stand text
);

CREATE TABLE raw.scans (
    badge_id     bigint NOT NULL,
    exhibitor_id integer NOT NULL REFERENCES raw.exhibitor,
    scanned_at   timestamp NOT NULL
);
