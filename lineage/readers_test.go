package lineage

import (
	"slices"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/manifests"
)

// everyRead lists the columns that anything in the SQL reads, with ? after one that nothing reads for certain.
func everyRead(l *List) string {
	var all []string
	for _, table := range l.Tables {
		for _, c := range table.Columns {
			switch {
			case slices.ContainsFunc(c.Readers, func(r Reference) bool { return r.Certain }):
				all = append(all, c.Name)
			case len(c.Readers) > 0:
				all = append(all, c.Name+"?")
			}
		}
	}
	return strings.ToLower(strings.Join(all, " "))
}

// checkColumns wants a gap exactly where a read is not certain, or where the case ends in "gap".
func checkColumns(t *testing.T, d manifests.Dialect, cases [][2]string) {
	t.Helper()
	const ddl = "CREATE TABLE t (id int, a int, b int, c int); CREATE TABLE u (k int, x int, y int); CREATE TABLE log (p int, q int)"
	schema, err := manifests.ParseDDL([]manifests.Script{{SQL: ddl}}, d, []string{"public"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		l := Resolve(Catalog{Tables: schema.Tables, Dialect: d, SearchPath: []string{"public"}}, []Source{{SQL: c[0], File: "report.sql"}})
		want, wantsGap := strings.CutSuffix(c[1], "gap")
		if got := everyRead(l); got != strings.TrimSpace(want) || (len(l.Gaps) > 0) != (wantsGap || strings.Contains(want, "?")) {
			t.Errorf("%s\n got %s %v\nwant %s", c[0], got, l.Gaps, c[1])
		}
	}
}

func plpgsql(head, body string) string {
	return "CREATE FUNCTION " + head + " LANGUAGE plpgsql AS $$ " + body + " $$;"
}

func TestPostgresRoutines(t *testing.T) {
	const trigger = "CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f();"
	f := func(body string) string { return plpgsql("f(n int) RETURNS int", body) }
	checkColumns(t, manifests.Postgres, [][2]string{
		{f("DECLARE v int := (SELECT a FROM t); w int; BEGIN SELECT b, c INTO STRICT v, w FROM t WHERE id = n; RETURN v; END"), "id a b c"},
		{f("BEGIN IF EXISTS (SELECT FROM t WHERE a > n) THEN PERFORM b FROM t; ELSIF FOUND THEN NULL; ELSE RETURN 1; END IF; END"), "a b"},
		{f("DECLARE r record; BEGIN <<l>> FOR r IN SELECT a FROM t LOOP EXIT l WHEN r.a > (SELECT x FROM u); END LOOP l; END"), "a x"},
		{f("BEGIN FOR i IN REVERSE (SELECT max(a) FROM t)..1 LOOP n := n + i; END LOOP; WHILE n < 3 LOOP n = b FROM t; END LOOP; " +
			"END"), "a b"},
		{f("DECLARE r t; s u%ROWTYPE; v t.c%TYPE; BEGIN r.a := s.x; RETURN r.b; END"), "a b c x"},
		{f("DECLARE cur CURSOR (m int) FOR SELECT a FROM t WHERE b = m; BEGIN OPEN cur(1); FETCH cur INTO n; CLOSE cur; END"), "a b"},
		{f("BEGIN RETURN QUERY SELECT a FROM t; EXCEPTION WHEN no_data_found OR others THEN RAISE 'at %', (SELECT b FROM t); END"), "a b"},
		{f("BEGIN CASE n WHEN 1 THEN UPDATE t SET a = CASE WHEN b > 0 THEN 1 END RETURNING c INTO n; ELSE NULL; END CASE; END"), "a b c"},
		{f("BEGIN GET DIAGNOSTICS n = ROW_COUNT; RAISE EXCEPTION USING HINT = (SELECT a FROM t), ERRCODE = 'P0001'; END"), "a"},
		{f("BEGIN WITH s AS (SELECT a FROM t) INSERT INTO log (p) SELECT a FROM s; INSERT INTO log (q) VALUES (n) RETURNING q INTO " +
			"n; END"), "a p q"},
		{f("BEGIN SELEKT a FROM t; END"), "a?"},
		{"DO $$ BEGIN DELETE FROM t WHERE a = 1; END $$", "a"},
		{"CREATE FUNCTION f(t) RETURNS int AS 'SELECT $1.a + ($1).b' LANGUAGE sql", "a b"},
		{"CREATE FUNCTION f(n int) RETURNS int RETURN (SELECT a FROM t WHERE b = f.n)", "a b"},
		{"CREATE PROCEDURE f() BEGIN ATOMIC SELECT a FROM t; SELECT x FROM u; END; SELECT b FROM t", "a b x"},
		{"SET search_path = other; CREATE FUNCTION f() RETURNS int SET search_path = public AS 'SELECT a FROM t' LANGUAGE sql", "a"},
		{`CREATE FUNCTION f() RETURNS int AS $$ return plpy.execute("select * from u")[0] $$ LANGUAGE plpython3u`, "k? x? y?"},
		{"SELECT (json_populate_record(NULL::u, '{}')).x", "k x y"},

		{trigger + plpgsql("f() RETURNS trigger",
			"BEGIN NEW.a := OLD.b; IF TG_OP = 'INSERT' THEN RETURN NEW; END IF; RETURN OLD; END"), "a b"},
		{trigger + plpgsql("f() RETURNS trigger", "BEGIN INSERT INTO log (p) VALUES (to_jsonb(NEW)); RETURN NULL; END"), "id a b c p"},
		{plpgsql("f() RETURNS trigger", "BEGIN NEW.a := 1; RETURN NEW; END"), "a?"},
		{"CREATE TRIGGER g BEFORE UPDATE OF a OR DELETE ON t FOR EACH ROW WHEN (OLD.b > 0) EXECUTE PROCEDURE stamp('c')", "a b c?"},
		{"CREATE TRIGGER g AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION f();" +
			plpgsql("f() RETURNS trigger", "BEGIN PERFORM a FROM added; END"), "a"},
		{"CREATE RULE r AS ON UPDATE TO t WHERE NEW.a <> OLD.a DO ALSO (DELETE FROM u WHERE k = OLD.b; NOTIFY t); SELECT c FROM t",
			"a b c k"},
		{"ALTER POLICY p ON t USING (a = 1) WITH CHECK (b IN (SELECT x FROM u))", "a b x"},
	})
}

func TestSQLInStrings(t *testing.T) {
	f := func(body string) string {
		return plpgsql("f(n text) RETURNS void", "DECLARE q text; BEGIN "+body+" END")
	}
	checkColumns(t, manifests.Postgres, [][2]string{
		{"SELECT * FROM dblink('host=h', $q$SELECT a FROM t WHERE b = 'x'$q$) AS d (a int)", "a b"},
		{"SELECT query_to_xml('select a' || ' from t', true, true, '')", "a"},
		{"SELECT a FROM t WHERE b::text LIKE 'select x from u%' OR b::text = 'select y from u'", "a b"},
		{"SELECT cron.schedule('* * * * *', 'truncate log; begin; delete from t where a = 1')", "a"},
		{"SELECT dblink('h', E'-- note\\nselect a '\n'from t')", "a"},
		{"SELECT 'Select a city from the list', a FROM t", "a"},
		{`SELECT format('SELECT %I FROM u', name) FROM pg_settings \gexec`, "k? x? y?"},
		{f("EXECUTE 'SELECT a FROM t WHERE b = $1' INTO q USING (SELECT x FROM u);"), "a b x"},
		{f("EXECUTE format('SELECT x FROM %I WHERE y = %L', n, n);"), "x? y?"},
		{f("EXECUTE 'SELECT a FROM t WHERE b = ''' || n || ''' AND c = ' || quote_literal(n);"), "a b c"},
		{f("q := 'SELECT a FROM t WHERE true'; IF n > '' THEN q := q || ' AND b = 1'; END IF; EXECUTE q;"), "a b"},
		{f("n := 'c'; EXECUTE 'SELECT a + ' || n || ' FROM t';"), "a c?"},
		{f("n := 'SELECT a'; q := ' FROM t'; EXECUTE n || q;"), "id? a? b? c?"},
		{f("EXECUTE n;"), "gap"},
	})
	checkColumns(t, manifests.MySQL, [][2]string{
		{"SET @s = CONCAT('SELECT a FROM t WHERE b = ', @v); SET @s = CONCAT(@s, ' ORDER BY c'); PREPARE p FROM @s; EXECUTE p", "a b c"},
		{"SELECT CONCAT('SELECT x FROM ', 'u') INTO @s; PREPARE p FROM @s; EXECUTE p", "x"},
		{"SET @c = NULL; SELECT GROUP_CONCAT(a) INTO @c FROM t; SET @s = CONCAT('SELECT ', @c, ' FROM u'); PREPARE p FROM @s",
			"a k? x? y?"},
	})
	checkColumns(t, manifests.Snowflake, [][2]string{
		{"EXECUTE IMMEDIATE $$ DECLARE n INT; BEGIN SELECT a INTO :n FROM t; RETURN n; END $$", "a"},
		{`CREATE PROCEDURE f() RETURNS INT LANGUAGE PYTHON AS $$ s.sql("select k,\nx from\tu") $$`, "k? x?"},
		{"SET q = 'SELECT a FROM t'; EXECUTE IMMEDIATE $q", "a"},
		{"SELECT * FROM TABLE(TO_QUERY('SELECT a FROM t'))", "a"},
		{`CREATE PROCEDURE f(N TEXT) RETURNS INT LANGUAGE JAVASCRIPT AS $$ // it's
			snowflake.execute({sqlText: "select x from " + N}) $$`, "x?"},
	})
}

func TestSnowflakeStatements(t *testing.T) {
	checkColumns(t, manifests.Snowflake, [][2]string{
		{"INSERT ALL WHEN a > 0 THEN INTO log (p) VALUES (b) ELSE INTO log (q) VALUES (1) SELECT * FROM t", "a b p q"},
		{"MERGE INTO u USING t ON k = id WHEN MATCHED AND a > 0 THEN DELETE WHEN NOT MATCHED THEN INSERT (u.x) VALUES (b)", "id a b k x"},
		{"COPY INTO t (a, b) FROM (SELECT $1, s.$2:c FROM @stage/in (FILE_FORMAT => f) s) FILE_FORMAT = (TYPE = c)", "a b"},
		{"COPY INTO 's3://bucket/out' FROM (SELECT a FROM t) PARTITION BY (a) HEADER = TRUE", "a"},
		{"CREATE DYNAMIC TABLE d TARGET_LAG = '1 hour' WAREHOUSE = c AS SELECT a FROM t", "a"},
		{"CREATE TASK j SCHEDULE = '1 minute' WHEN system$stream_has_data('s') AS BEGIN DELETE FROM t WHERE a = 1; SELECT x FROM u; " +
			"END", "a x"},
		{"CREATE ALERT w SCHEDULE = '1 minute' IF (EXISTS (SELECT a FROM t)) THEN INSERT INTO log (p) SELECT x FROM u", "a x p"},
		{"PUT file:///in/*.csv @s;\nCOPY INTO u FROM (SELECT $1, $2 FROM @s)", "k x"},
		{"ALTER TABLE t ADD d INT AS (a + 1); SELECT 1 FROM t GROUP BY :datebucket(b)", "a b"},
		{"CREATE PIPE p AS COPY INTO t (a) FROM @s", "a"},
		{`DECLARE n INT DEFAULT 0; cur CURSOR FOR SELECT a FROM t; rs RESULTSET DEFAULT (SELECT b FROM t); e EXCEPTION (-20001, 'no');
		  BEGIN FOR r IN cur DO n := n + r.a; END FOR; LET m := (SELECT x FROM u WHERE y = :n);
		    FOR i IN 1 TO m DO BEGIN TRANSACTION; COMMIT; END FOR; REPEAT n := n - 1; UNTIL (n = 0) END REPEAT; RETURN TABLE(rs);
		  EXCEPTION WHEN OTHER THEN RAISE e; END; SELECT c FROM t`, "a b c x y"},
		{"CREATE PROCEDURE p() RETURNS TABLE (n INT) EXECUTE AS CALLER AS BEGIN RETURN TABLE(SELECT a FROM t); END", "a"},
		{"CREATE FUNCTION f(n INT) RETURNS INT AS 'n + (SELECT a FROM t)'", "a"},
		{"CREATE FUNCTION f(n INT) RETURNS INT AS $$ CASE WHEN n > 0 THEN (SELECT a FROM t) END $$", "a"},
		{"WITH p AS PROCEDURE () RETURNS INT AS $$ BEGIN SELECT a FROM t; END $$ CALL p()", "a"},
		{"CREATE ROW ACCESS POLICY p AS (n INT) RETURNS BOOLEAN -> EXISTS (SELECT 1 FROM u WHERE x = n);" +
			"ALTER TABLE t ADD ROW ACCESS POLICY p ON (a)", "a x"},
		{"SHOW TABLES ->> SELECT \"name\" FROM $1 WHERE \"rows\" > (SELECT a FROM t)", "a"},
		{"SELECT s.* REPLACE (a + 1 AS z) FROM t, TABLE(elsewhere()) s", "a"},
		{"SELECT a FROM IDENTIFIER($name)", "a?"},
		{"SELECT a FROM t AT (TIMESTAMP => (SELECT x FROM u)) AS old", "a x"},
		{"!set variable_substitution=true\n!define src=t\nSELECT a FROM &src WHERE b = &{day};", "a b"},
	})
}

func TestCopiesHaveTheirTablesColumns(t *testing.T) {
	checkColumns(t, manifests.Snowflake, [][2]string{
		{"CREATE TABLE n CLONE t AT (OFFSET => -60)", ""},
		{"CREATE STREAM s ON TABLE t APPEND_ONLY = TRUE; SELECT a, metadata$action FROM s", "a"},
		{"CREATE TABLE n CLONE t; ALTER TABLE n RENAME TO m; SELECT a FROM m", "a"},
		{"CREATE TABLE m (a INT); SELECT a FROM m; CREATE TABLE n CLONE t; ALTER TABLE n SWAP WITH m", "a"},
		{"CREATE TABLE n CLONE elsewhere; SELECT z FROM n", ""},
	})
	checkColumns(t, manifests.Postgres, [][2]string{
		{"CREATE TABLE t1 PARTITION OF t DEFAULT; SELECT a FROM t1", "a"},
		{"CREATE TABLE t1 (a int); ALTER TABLE t ATTACH PARTITION t1 DEFAULT; SELECT a FROM t1", "a"},
		{"CREATE TEMP TABLE n (z int, LIKE u) INHERITS (t); SELECT a, x, z FROM n", "a x"},
		{"CREATE TABLE t (a int, b int, c int GENERATED ALWAYS AS (b + 1) STORED)", "b"},
	})
	checkColumns(t, manifests.MySQL, [][2]string{{"CREATE TABLE n LIKE t; RENAME TABLE m TO old, n TO m; SELECT a FROM m", "a"}})
}

func TestMySQLStatements(t *testing.T) {
	checkColumns(t, manifests.MySQL, [][2]string{
		{`SELECT SQL_NO_CACHE a 'one', b "two", _utf8mb4'c' FROM t USE INDEX (c) LOCK IN SHARE MODE`, "a b"},
		{"UPDATE t JOIN u ON id = k SET u.x = a, b = 1 ORDER BY c LIMIT 1", "id a b c k x"},
		{"DELETE t FROM t LEFT JOIN u ON id = k WHERE x IS NULL", "id k x"},
		{"DELETE FROM t.* USING t, u WHERE a = x", "a x"},
		{"INSERT INTO log (p) SELECT a FROM t ON DUPLICATE KEY UPDATE q = VALUES(p) + t.b", "a b p q"},
		{"INSERT log SET p = (SELECT a FROM t) AS fresh ON DUPLICATE KEY UPDATE q = fresh.p", "a p q"},
		{"SELECT @n := @n + a, b DIV 2, c - INTERVAL id DAY FROM t, (SELECT @n := 0) z", "id a b c"},
		{"SELECT j.c FROM t, JSON_TABLE(a, '$[*]' COLUMNS (n FOR ORDINALITY, NESTED PATH '$.b' COLUMNS (c INT PATH '$'))) j", "a"},
		{"SELECT GROUP_CONCAT(a ORDER BY b SEPARATOR ','), CONVERT(id, CHAR) FROM t WHERE MATCH (c) AGAINST ('x' IN BOOLEAN MODE)",
			"id a b c"},
		{"LOAD DATA LOCAL INFILE 'f' INTO TABLE t CHARACTER SET utf8 IGNORE 1 LINES (a, @v) SET b = @v + c", "a b c"},
		{"SELECT a INTO OUTFILE 'f' FIELDS TERMINATED BY ',' FROM t", "a"},
		{"/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50013 DEFINER=`user`@`%` */ /*!50001 VIEW v AS SELECT a FROM t */;", "a"},
		{"SELECT a FROM t\\G SELECT b FROM t \\g\nsource other.sql\nSELECT c FROM t", "a b c gap"},
		{`DELIMITER $$
		  CREATE DEFINER = CURRENT_USER PROCEDURE p(IN n INT) READS SQL DATA main: BEGIN
		    DECLARE v, done INT DEFAULT 0; DECLARE cur CURSOR FOR SELECT a FROM t;
		    DECLARE CONTINUE HANDLER FOR NOT FOUND, SQLSTATE '02000' SET done = (SELECT b FROM t);
		    OPEN cur; again: LOOP FETCH cur INTO v; IF done THEN LEAVE again; END IF; END LOOP again;
		    WHILE v > n DO SELECT x INTO v FROM u; END WHILE; SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'no';
		  END$$
		  DELIMITER ;
		  SELECT c FROM t`, "a b c x"},
		{"CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.a = NEW.b", "a b"},
		{"CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW IF NEW.a < 0 THEN SET NEW.b = 0; SET NEW.c = 0; END IF; SELECT x FROM u",
			"a b c x"},
		{"CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DELETE FROM t WHERE a < 0", "a"},
	})
}

func TestSQLiteStatements(t *testing.T) {
	checkColumns(t, manifests.SQLite, [][2]string{
		{".mode csv\nSELECT a 'one' FROM t, u ON id = k WHERE b IS x AND c = \"text\" AND 1 IN log", "id a b c k x p q"},
		{"INSERT OR REPLACE INTO log (p) SELECT a FROM t WHERE true ON CONFLICT (p) DO UPDATE SET q = excluded.p", "a p q"},
		{"CREATE TRIGGER g AFTER UPDATE OF a ON t WHEN new.b > 0 BEGIN DELETE FROM u WHERE k = old.id; SELECT RAISE(ABORT, 'no'); " +
			"END;", "id a b k"},
		{"SELECT value FROM t, json_each(t.a) WHERE b GLOB :p AND c NOTNULL", "a b c"},
	})
}

func TestSyntaxThatPostgresOwnParserRefuses(t *testing.T) {
	checkColumns(t, manifests.Postgres, [][2]string{
		{"SELECT j.n FROM t, JSON_TABLE(a, '$[*]' PASSING b AS m COLUMNS (n int PATH '$.n' DEFAULT 0 ON EMPTY) ERROR ON ERROR) j", "a b"},
		{"UPDATE t SET a = 1 RETURNING old.b, new.c", "a b c"},
		{"WITH RECURSIVE r AS (SELECT a FROM t UNION SELECT a FROM r) SEARCH DEPTH FIRST BY a SET z CYCLE a SET m USING n TABLE r", "a"},
		{"SELECT JSON_VALUE(a, '$.n' RETURNING int DEFAULT b ON ERROR) FROM t", "a b"},
		{"MERGE INTO u USING t ON k = id WHEN NOT MATCHED BY SOURCE AND x > 0 THEN DELETE RETURNING merge_action(), a", "id a k x"},
	})
}

func TestTemplates(t *testing.T) {
	checkColumns(t, manifests.Postgres, [][2]string{
		{"{{ config(materialized='table') }}\nSELECT a {# , b #} FROM {{ ref('t') }}", "a"},
		{"SELECT a FROM {{ env }}.t WHERE b > {{ n }} AND c IN ({{ list }}) LIMIT {{ most }}", "a b c"},
		{"SELECT a, x FROM {{ name }}", "a? x?"},
		{"SELECT p, a FROM l{{ n }}", "p?"},
		{"SELECT {% if w %} a {% elif v %} b {% else %} {% if z %} c {% else %} 1 {% endif %} {% endif %} FROM t", "a b c"},
		{"SELECT id {% for n in ['a', 'b'] %}, id + {{ n }}{% if not loop.last %},{% endif %}{% endfor %} FROM t", "id a? b?"},
		{"{% macro m() %} SELECT x FROM u {% endmacro %} {% set n = 3 %} SELECT a FROM t", "a x"},
		{"SELECT a FROM t {% if is_incremental() %} WHERE b > (SELECT max(b) FROM {{ this }}) {% endif %}", "a b"},
		{"SELECT a FROM t WHERE {% include 'filter.sql' %}", "id? a b? c?"},
		{"SELECT a FROM t {{ where }}", "id? a? b? c?"},
		{"SELECT a, {{ dbt_utils.star(ref('u'), except=['k']) }} FROM u, (SELECT 1 AS a) z", "k? x? y?"},
		{"SELECT a FROM t WHERE b = {{ var('c') }} AND id > '{{ var('a') }}'", "id a b"},
		{"SELECT x FROM u WHERE {{ filter }}", "k? x y?"},
		{"SELECT x, sum({{ column }}::numeric) FROM u", "k? x y?"},
		{"SELECT x FROM u WHERE true {% for i in l %}{% if not loop.last %} AND y > 0 {% endif %}{% endfor %}", "x y"},
		{"SELECT x FROM u WHERE ({{ p }} IS NULL OR y = {{ p }}) AND {{ since }}::date < now()", "x y"},
		{"SELECT a FROM @extschema@.t WHERE (b {{ test }}) AND 1 = {{period:c}} {{ dbt_utils.group_by(1) }}", "a b c?"},
		{"CREATE TEMP TABLE n_{{ run }} AS SELECT a FROM t; SELECT a FROM n_{{ run }}", "a"},
		{"SELECT a + {{ m(b='id', n=var('c')) | c }} FROM t", "id? a"},
		{`{% set r = run_query("select x from u") %} {{ config(post_hook="update log set p = 0") }} SELECT a FROM t`, "a x? p?"},
		{"{% set r = dbt_utils.get_column_values(ref('u'), 'x') %} {{ config(materialized='table') }} SELECT a FROM t", "a x?"},
		{"{{ dbt_utils.union_relations([ref('u')]) }}", "k? x? y?"},
		{"SELECT a FROM t WHERE b = {{ dag_run.conf['c'] }}", "a b"},
		{"INSERT INTO log VALUES (NOT {{ v }}, n_{{ v }})", "p q"},
		{"SELECT sum({{ measure }}) / count(x) FROM u", "k? x y?"},
		{"SELECT a FROM t [[JOIN u ON id = k AND x = {{x}}]] WHERE b = [[{{b}} --]] c\n", "id a b c k x"},
		{"SELECT $__timeGroupAlias(a, 5m), b FROM t WHERE $__timeFilter(a) AND c IN ($host) AND id = ${n:raw} ORDER BY time", "id a b c"},
		{"SELECT a FROM t WHERE b = <[Parameters].[Day]> AND c = %(c)s AND id = %s AND a > now() - interval '{{ n }} days'", "id a b c"},
		{"\\set ON_ERROR_STOP on\n\\echo don't\nSELECT a FROM t \\gset\n\\set cond 'b > 1'\nSELECT 1 FROM t WHERE :cond AND c = :'v' " +
			"\\g out", "a b c"},
		{"\\if :wide\nSELECT a FROM t;\n\\else\nSELECT x FROM u;\n\\endif\n\\copy (SELECT b FROM t) TO 'f' CSV\nSELECT c FROM t",
			"a b c x"},
		{"COPY log FROM stdin;\n1\tit's\n\\.\nSELECT a FROM t", "a"},
	})
}

func TestACallerReadsWhatTheRoutineReads(t *testing.T) {
	checkReads(t, manifests.Postgres, [][2]string{
		{plpgsql("f() RETURNS int", "BEGIN RETURN g(); END") + plpgsql("g() RETURNS int", "BEGIN RETURN f() + (SELECT a FROM t); END") +
			"CREATE VIEW v AS SELECT f() AS n, x FROM u; SELECT n FROM v", "t.a:s"},
		{"CREATE PROCEDURE p() AS 'DELETE FROM t WHERE b = 1' LANGUAGE sql; CALL p()", "t.b:f"},
		{"CREATE VIEW v AS SELECT * FROM crosstab('SELECT a FROM t') AS c (n int); SELECT n FROM v", "t.a:s"},
	})
}

// The parser takes the condition here for an option, and the resolver never sees it.
func TestANameThatNothingExplainsIsAGap(t *testing.T) {
	checkColumns(t, manifests.Snowflake, [][2]string{
		{"CREATE DYNAMIC TABLE d IMMUTABLE WHERE (b < 0) AS SELECT a FROM t", "a? b?"},
		{"CREATE DYNAMIC TABLE d IMMUTABLE WHERE (z < 0) AS SELECT a FROM t", "a"},
	})
}

func TestKeywordsAreNotTakenForColumnsOfTheSameName(t *testing.T) {
	const ddl = `CREATE TABLE t (d int, year int, day int, date int, time int, zone int, first int, last int, row int, rows int, range int,
		text int, value int, key int, format int, type int, name int, count int, current int, next int, share int, mode int)`
	for d, sql := range map[manifests.Dialect]string{
		manifests.Postgres: `SELECT extract(year FROM d) AS year, d::date date, date '2027-01-01' + interval '1' day, count(*) count,
			d AT TIME ZONE 'UTC', CAST(d AS timestamp with time zone), f(name => d), (f(d)).key,
			sum(d) OVER (ORDER BY d DESC NULLS LAST ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)
			FROM t, f() AS v (z text) FETCH FIRST 1 ROW ONLY FOR SHARE`,
		manifests.Snowflake: `CREATE VIEW v (name) COMMENT = 'x' AS SELECT dateadd(day, 1, d), d:type.value::text, filter(d, key ->
		key > 0),
			nth_value(d, 2) FROM FIRST IGNORE NULLS OVER (ORDER BY d RANGE UNBOUNDED PRECEDING) FROM t UNION ALL BY NAME SELECT 1 AS z`,
		manifests.MySQL: `SELECT d + INTERVAL 1 DAY, CONVERT(d, DATE), TIMESTAMPDIFF(YEAR, d, d) FROM t FORCE KEY (name) LOCK IN ` +
			`SHARE MODE`,
	} {
		schema, err := manifests.ParseDDL([]manifests.Script{{SQL: strings.ReplaceAll(ddl, "key", d.Quote("key"))}}, d, nil)
		if err != nil {
			t.Fatal(err)
		}
		l := Resolve(Catalog{Tables: schema.Tables, Dialect: d}, []Source{{SQL: sql, File: "report.sql"}})
		if got := everyRead(l); got != "d" || l.Gaps != nil {
			t.Errorf("%s: read %s, with the gaps %v", d, got, l.Gaps)
		}
	}
}

func TestALostSemicolonHidesNoQuery(t *testing.T) {
	for _, d := range dialects {
		checkColumns(t, d, [][2]string{
			{"DROP TABLE IF EXISTS n\nSELECT a FROM t", "a?"},
			{"CREATE INDEX i ON n (z)\nUPDATE t SET a = 1", "a?"},
			{"GRANT SELECT ON n TO r\nDELETE FROM t WHERE a = 1", "a?"},
			{"GRANT SELECT, UPDATE (a), DELETE ON t TO r; REVOKE SELECT ON t FROM r", ""},
			{"ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON UPDATE CASCADE ON DELETE SET NULL", ""},
		})
	}
}
