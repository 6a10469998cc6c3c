-- The tables of the test, and then the statements that format 1's append ran on them.
CREATE TABLE named_stg (id int);
INSERT INTO named_stg VALUES (1), (2);
CREATE TABLE unnamed_stg (id int, op varchar(1), price decimal(9,2), synced int);
INSERT INTO unnamed_stg VALUES (1, 'I', 1.25, 100), (2, 'D', NULL, 100);
CREATE TABLE unnamed (id int, op varchar(1), price decimal(9,2), synced int, batch int DEFAULT 7);
CREATE TABLE cleared_stg (id int);
INSERT INTO cleared_stg VALUES (1), (1);
CREATE TABLE IF NOT EXISTS "DB"."PUBLIC"."feedgate_appends" ("target" varchar(255) NOT NULL, "load_id" varchar(255) NOT NULL, "loaded_at" timestamp_ltz, PRIMARY KEY ("target", "load_id"));
CREATE TABLE IF NOT EXISTS "DB"."PUBLIC"."NAMED" ("ID" number(38,0));
INSERT INTO "DB"."PUBLIC"."feedgate_appends" ("target", "load_id", "loaded_at") SELECT 'NAMED', '', CURRENT_TIMESTAMP WHERE NOT EXISTS (SELECT 1 FROM "DB"."PUBLIC"."feedgate_appends" WHERE "target" = 'NAMED' AND "load_id" = '');
UPDATE "DB"."PUBLIC"."feedgate_appends" SET "loaded_at" = CURRENT_TIMESTAMP WHERE "target" = 'NAMED' AND "load_id" = '';
INSERT INTO "DB"."PUBLIC"."feedgate_appends" ("target", "load_id", "loaded_at") VALUES ('NAMED', 'mon', CURRENT_TIMESTAMP);
INSERT INTO "DB"."PUBLIC"."NAMED" ("ID") SELECT "ID" FROM "DB"."PUBLIC"."NAMED_STG";
INSERT INTO "DB"."PUBLIC"."feedgate_appends" ("target", "load_id", "loaded_at") SELECT 'UNNAMED', '', CURRENT_TIMESTAMP WHERE NOT EXISTS (SELECT 1 FROM "DB"."PUBLIC"."feedgate_appends" WHERE "target" = 'UNNAMED' AND "load_id" = '');
UPDATE "DB"."PUBLIC"."feedgate_appends" SET "loaded_at" = CURRENT_TIMESTAMP WHERE "target" = 'UNNAMED' AND "load_id" = '';
INSERT INTO "DB"."PUBLIC"."feedgate_appends" ("target", "load_id", "loaded_at") VALUES ('UNNAMED', 'fd9f549f6027c38014d008a1a4c6662f', CURRENT_TIMESTAMP);
INSERT INTO "DB"."PUBLIC"."UNNAMED" ("ID", "OP", "PRICE", "SYNCED", "BATCH") SELECT "ID", "OP", "PRICE", "SYNCED", NULL FROM "DB"."PUBLIC"."UNNAMED_STG";
