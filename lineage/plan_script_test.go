package lineage

import (
	"fmt"
	"strings"
	"testing"
)

func TestPlanFollowsScriptsAndFunctions(t *testing.T) {
	const (
		m      = "m: CREATE TABLE m AS SELECT a, b FROM t"
		filled = "m: CREATE TABLE m (a int, b int DEFAULT 1); INSERT INTO m (a) SELECT a FROM t"
		source = "m: CREATE TABLE m (a int, b int)"
		calls  = "m: SELECT f(a) AS a, b FROM t"
		f      = "lib: CREATE FUNCTION f(x int) RETURNS int LANGUAGE sql AS "
	)
	// Files are parted by " | ", and «old→new» is the edit. The model r reads m.a.
	for _, c := range []struct{ files, want string }{
		{m + "«→; ALTER TABLE m RENAME a TO z»", "BREAKING m r"},
		{m + "; ALTER TABLE m DROP COLUMN «b→a»", "BREAKING m r"},
		{m + "«→; ALTER TABLE m ALTER a TYPE text»", "BREAKING m r"},
		{m + "«→; ALTER TABLE m ADD CONSTRAINT k UNIQUE (b), DROP a»", "BREAKING m r"},
		{m + "«→ WITH NO DATA»", "BREAKING m r"},
		{m + "«→; TRUNCATE m»", "BREAKING m r"},
		{m + "«→; DROP TABLE m»", "BREAKING m r"},
		{m + "; CALL fix(«1→2»)", "BREAKING m r"},
		{m + "; «alter table m drop b→/* why */ ALTER  TABLE M DROP B»", "METADATA"},
		{m + "«→; GRANT SELECT ON m TO x; CREATE INDEX ON m (a); ANALYZE m»", "METADATA"},
		{m + "«→; ALTER TABLE m ADD PRIMARY KEY (a, b); ALTER TABLE m OWNER TO x»", "METADATA"},
		{"m: CREATE VIEW m AS SELECT a FROM t«→; ALTER VIEW m RENAME a TO z»", "BREAKING m r"},

		{"m: SET timezone = '«UTC→CET»'; CREATE VIEW k AS SELECT 1; CREATE VIEW m AS SELECT a FROM t", "BREAKING k m r"},
		{"x: SELECT set_config('app.rate', '«1→2»', false); CREATE TABLE m AS SELECT a FROM t", "BREAKING m r"},
		{"m: «→SET statement_timeout = 0; »SELECT a FROM t", "METADATA"},
		{"m: CREATE VIEW k AS SELECT 1; CREATE TEMP TABLE x AS SELECT «1→2» AS a; CREATE TABLE m AS SELECT a FROM x", "BREAKING m r"},
		{"m: CREATE TEMP TABLE x AS SELECT 1 AS a; SELECT a FROM x | k: CREATE TEMP TABLE x AS SELECT «1→2» AS a; SELECT a FROM x",
			"BREAKING k"},
		{"m: «DROP TABLE m; →»CREATE TABLE IF NOT EXISTS m (a int); INSERT INTO m SELECT a FROM t", "BREAKING m r"},
		{"m: CREATE TABLE IF NOT EXISTS m (a int); «TRUNCATE m; →»INSERT INTO m SELECT a FROM t", "BREAKING m r"},
		{"m: CREATE TABLE m (a int« UNIQUE→»); INSERT INTO m SELECT a FROM t ON CONFLICT DO NOTHING", "BREAKING m r"},
		{"m: CREATE TABLE m (a int DEFAULT «1→2», b int); INSERT INTO m (b) SELECT b FROM t", "BREAKING m r"},
		{"m: CREATE TABLE m (b int, a int GENERATED ALWAYS AS (b * «2→3») STORED)", "BREAKING r"},
		{"m: CREATE TABLE m (a int, b int «default 1→DEFAULT  1»)", "METADATA"},
		{"m: CREATE TABLE m (a int«→, b int DEFAULT 1»)", "NON_BREAKING"},
		{"m: CREATE TYPE e AS ENUM ('x'«, 'y'→»); CREATE TABLE m (a e)", "BREAKING m r"},
		{source + "«→; ALTER TABLE m ALTER COLUMN a SET DEFAULT 1»", "BREAKING r"},
		{source + "«→; ALTER TABLE m ADD c int DEFAULT 1»", "NON_BREAKING"},
		{filled + "«→; ALTER TABLE m DROP a; ALTER TABLE m ADD a int»", "BREAKING m r"},

		{source + " | z: INSERT INTO m SELECT a * «1→2» FROM t", "BREAKING z r"},
		{source + " | z: INSERT INTO m SELECT a FROM s | s: SELECT «a→b» AS a FROM t", "BREAKING s z r"},
		{source + " | z: WITH x AS (DELETE FROM m WHERE a = «1→2» RETURNING a) TABLE x", "BREAKING z r"},
		{"z: INSERT INTO m SELECT a * «1→2» FROM t", "BREAKING z r"},
		{m + " | z: UPDATE m SET a = «0→1»", "BREAKING m z r"},
		{m + " | z: «update m set a=0→UPDATE m SET a = 0»", "METADATA"},
		{m + " | z: «→TRUNCATE u, m»", "BREAKING m z r"},
		{m + " | z: «DELETE FROM m→»", "BREAKING m r"},
		{m + " | y: UPDATE m SET a = 0 | z: UPDATE m SET b = «0→1»", "BREAKING m y z r"},
		{m + " | z: DO $$ BEGIN UPDATE m SET a = «0→1»; END $$", "BREAKING m z r"},
		{m + " | z: UPDATE m SET a = «0→1» FROM r", "BREAKING m r z"},
		{"m: CREATE «VIEW→TABLE» m AS SELECT a FROM t | z: UPDATE m SET a = 0", "NON_BREAKING m z"},
		{"m: CREATE TABLE x AS SELECT «a→b» AS a FROM t; DROP TABLE IF EXISTS m; ALTER TABLE x RENAME TO m", "BREAKING x r"},
		{m + " | z: CALL p(«0→1») | lib: CREATE PROCEDURE p(x int) LANGUAGE sql AS 'UPDATE m SET a = x'", "BREAKING m lib z r"},

		{calls + " | " + f + "'SELECT x * «2→3»'", "BREAKING lib m r"},
		{calls + " | " + f + "'SELECT x'«→ STRICT»", "BREAKING lib m r"},
		{calls + " | " + f + "«'select x*2'→$$ SELECT x * 2 /* why */ $$»", "METADATA"},
		{calls + " | " + f + "'SELECT max(a) FROM s' | s: SELECT «a→b» AS a FROM t", "BREAKING s lib m r"},
		{calls + " | " + f + "'SELECT g(x)' | " +
			"z: CREATE FUNCTION g(x int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN «1→2»; END $$",
			"BREAKING z lib m r"},
		{"m: SELECT a«→, f(b)» FROM t | " + f + "'SELECT x'", "NON_BREAKING m"},
		{"m: SELECT a«→, f(b)» FROM t | lib: CREATE FUNCTION f(int) RETURNS SETOF int LANGUAGE sql AS 'SELECT 1'", "BREAKING m r"},
		{"m: SELECT a, f(b) FROM s | s: SELECT a, «b→c» AS b FROM t | " +
			"lib: CREATE FUNCTION f(int) RETURNS TABLE (n int) LANGUAGE sql AS 'SELECT 1'",
			"BREAKING s m r"},
		{"m: SELECT a FROM {{ x }} | k: SELECT «1→2» FROM {{ y }}", "BREAKING m r k"},
	} {
		start, rest, _ := strings.Cut(c.files+" | r: SELECT a FROM m", "«")
		edit, end, _ := strings.Cut(rest, "»")
		was, now, _ := strings.Cut(edit, "→")
		plan := planFor(t, strings.Split(start+was+end, " | "), strings.Split(start+now+end, " | "))
		got := string(plan.Category())
		for _, r := range plan.Rebuild {
			got += " " + r.Model
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.files, got, c.want)
		}
	}
}

func TestAModelIsTracedThroughWhatFillsIt(t *testing.T) {
	p := project(t, "postgres", "m: CREATE TABLE m (w int)", "load: INSERT INTO m SELECT a FROM t", "fix: UPDATE m SET w = 0")
	steps, err := p.Dependencies(ModelColumn{"m", "w"})
	if err != nil || fmt.Sprint(steps[0].From) != "[public.t.a fix.*]" {
		t.Errorf("got %v, %v", steps[0].From, err)
	}
}
