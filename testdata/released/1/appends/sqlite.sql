-- The tables of the test, and then the statements that format 1's append ran on them.
CREATE TABLE named_stg (id int);
INSERT INTO named_stg VALUES (1), (2);
CREATE TABLE unnamed_stg (id int, op varchar(1), price decimal(9,2), synced int);
INSERT INTO unnamed_stg VALUES (1, 'I', 1.25, 100), (2, 'D', NULL, 100);
CREATE TABLE unnamed (id int, op varchar(1), price decimal(9,2), synced int, batch int DEFAULT 7);
CREATE TABLE cleared_stg (id int);
INSERT INTO cleared_stg VALUES (1), (1);
CREATE TABLE IF NOT EXISTS "feedgate_appends" ("target" varchar(255) NOT NULL, "load_id" varchar(255) NOT NULL, "loaded_at" timestamp, PRIMARY KEY ("target", "load_id"));
CREATE TABLE IF NOT EXISTS "named" ("id" int);
INSERT INTO "feedgate_appends" ("target", "load_id", "loaded_at") VALUES ('named', 'mon', CURRENT_TIMESTAMP);
INSERT INTO "named" ("id") SELECT "id" FROM "named_stg";
INSERT INTO "feedgate_appends" ("target", "load_id", "loaded_at") VALUES ('unnamed', '12c9209c5344d5d6e71308991f41030a', CURRENT_TIMESTAMP);
INSERT INTO "unnamed" ("id", "op", "price", "synced", "batch") SELECT "id", "op", "price", "synced", NULL FROM "unnamed_stg";
