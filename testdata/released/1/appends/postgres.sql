-- The tables of the test, and then the statements that format 1's append ran on them.
CREATE TABLE named_stg (id int);
INSERT INTO named_stg VALUES (1), (2);
CREATE TABLE unnamed_stg (id int, op varchar(1), price decimal(9,2), synced int);
INSERT INTO unnamed_stg VALUES (1, 'I', 1.25, 100), (2, 'D', NULL, 100);
CREATE TABLE unnamed (id int, op varchar(1), price decimal(9,2), synced int, batch int DEFAULT 7);
CREATE TABLE cleared_stg (id int);
INSERT INTO cleared_stg VALUES (1), (1);
CREATE TABLE IF NOT EXISTS "public"."feedgate_appends" ("target" varchar(255) NOT NULL, "load_id" varchar(255) NOT NULL, "loaded_at" timestamptz, PRIMARY KEY ("target", "load_id"));
CREATE TABLE IF NOT EXISTS "public"."named" ("id" integer);
INSERT INTO "public"."feedgate_appends" ("target", "load_id", "loaded_at") VALUES ('named', 'mon', CURRENT_TIMESTAMP);
INSERT INTO "public"."named" ("id") SELECT "id" FROM "public"."named_stg";
INSERT INTO "public"."feedgate_appends" ("target", "load_id", "loaded_at") VALUES ('unnamed', '64087d2780d472b3949f6ab7e15e501c', CURRENT_TIMESTAMP);
INSERT INTO "public"."unnamed" ("id", "op", "price", "synced", "batch") OVERRIDING SYSTEM VALUE SELECT "id", "op", "price", "synced", NULL FROM "public"."unnamed_stg";
