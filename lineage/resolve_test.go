package lineage

import (
	"fmt"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/manifests"
)

func testCatalog(tb testing.TB, d manifests.Dialect) Catalog {
	const ddl = "CREATE TABLE t (id int, a int, b int, c int); CREATE TABLE u (id int, x int, y int)"
	schema, err := manifests.ParseDDL([]manifests.Script{{SQL: ddl}}, d, []string{"public"})
	if err != nil {
		tb.Fatal(err)
	}
	return Catalog{Tables: schema.Tables, Dialect: d, SearchPath: []string{"public"}}
}

// reads lists what the report reads, as in "t.a:sf u.x:j?": the roles' first letters, and ? if it is not certain.
func reads(l *List) string {
	var all []string
	for _, table := range l.Tables {
		for _, c := range table.Columns {
			for _, r := range c.Readers {
				text := strings.ToLower(table.Name.Table + "." + c.Name + ":")
				for _, role := range r.Roles.Names() {
					text += role[:1]
				}
				if r.Consumer.Name == "report" {
					all = append(all, text+map[bool]string{false: "?"}[r.Certain])
				}
			}
		}
	}
	return strings.Join(all, " ")
}

func checkReads(t *testing.T, d manifests.Dialect, cases [][2]string) {
	t.Helper()
	catalog := testCatalog(t, d)
	for _, c := range cases {
		l := Resolve(catalog, []Source{{SQL: c[0], File: "report.sql"}})
		got := reads(l)
		if got != c[1] || (len(l.Gaps) > 0) != strings.Contains(c[1], "?") {
			t.Errorf("%.200s\n got %s %v\nwant %s", c[0], got, l.Gaps, c[1])
		}
	}
}

func TestPostgres(t *testing.T) {
	checkReads(t, manifests.Postgres, [][2]string{
		{"SELECT a FROM t WHERE b > 1 GROUP BY 1 ORDER BY max(c)", "t.a:sg t.b:f t.c:o"},
		{"SELECT count(*) FROM t", ""},
		{"SELECT * FROM u", "u.id:s u.x:s u.y:s"},
		{"WITH s AS (SELECT * FROM t) SELECT a FROM s", "t.a:s"},
		{"SELECT x FROM (SELECT DISTINCT * FROM u) s", "u.id:s u.x:s u.y:s"},
		{"SELECT 1 FROM t JOIN u USING (id)", "t.id:j u.id:j"},
		{"SELECT 1 FROM t NATURAL JOIN u", "t.id:j u.id:j"},
		{"SELECT 1 FROM t, u WHERE a = x AND b = 2 AND b = c", "t.a:j t.b:f t.c:f u.x:j"},
		{"SELECT 1 FROM t, u WHERE starts_with(a, x) AND coalesce(b, y) = 1", "t.a:j t.b:f u.x:j u.y:f"},
		{"SELECT 1 FROM t WHERE a IN (SELECT x FROM u)", "t.a:j u.x:sj"},
		{"SELECT 1 FROM t WHERE EXISTS (SELECT * FROM u WHERE y = b)", "t.b:j u.y:j"},
		{"SELECT z FROM t, LATERAL (SELECT x + a AS z FROM u) l", "t.a:s u.x:s"},
		{"SELECT sum(a) OVER w FROM t WINDOW w AS (PARTITION BY b ORDER BY c)", "t.a:s t.b:g t.c:o"},
		{"WITH RECURSIVE r AS (SELECT a FROM t UNION SELECT x FROM u JOIN r ON y = a) SELECT 1 FROM r", "t.a:sj u.x:sj u.y:j"},
		{"WITH t AS (SELECT x AS a FROM u) SELECT a FROM t", "u.x:s"},
		{"SELECT to_json(u) FROM u", "u.id:s u.x:s u.y:s"},
		{"SELECT b AS a FROM t ORDER BY a", "t.b:so"},
		{"CREATE VIEW v AS SELECT a AS p, b AS q FROM t WHERE c > 0; CREATE VIEW w AS SELECT * FROM v; SELECT p FROM w", "t.a:s t.c:f"},
		{"CREATE VIEW v AS SELECT * FROM t r (p); SELECT b FROM v", "t.id:s t.b:s"},
		{"CREATE VIEW v AS SELECT * FROM t ORDER BY 2 LIMIT 1; SELECT c FROM v", "t.id:o t.a:o t.c:s"},
		{"UPDATE t SET a = x FROM u WHERE t.id = u.id", "t.id:j t.a:s u.id:j u.x:s"},
		{"DELETE FROM t WHERE a = 1 RETURNING b", "t.a:f t.b:s"},
		{"MERGE INTO t USING u ON a = x WHEN MATCHED THEN UPDATE SET b = y", "t.a:j t.b:s u.x:j u.y:s"},
		{"SET work_mem = 1; CREATE TEMP TABLE n AS SELECT a FROM t; INSERT INTO n SELECT x FROM u; DROP TABLE n", "t.a:s u.x:s"},
		{"COPY t (a) TO STDOUT", "t.a:s"},
		{"SELECT a FROM t WHERE b = {{ x }} AND b IN (:y, ?, %(z)s, ${w})", "t.a:s t.b:f"},
		{"SELECT {{ column }} FROM u", "u.id:s? u.x:s? u.y:s?"},
		{"SELECT a FROM t JOIN JOIN u ON b", "t.a:sfj? t.b:sfj?"},
		{"SELECT a FROM t, unknown WHERE z = 1", "t.a:sfj?"},
		{"SELECT x FROM u WHERE y = 'cut", "u.id:sf? u.x:sf? u.y:sf?"},
	})
}

func TestSnowflake(t *testing.T) {
	checkReads(t, manifests.Snowflake, [][2]string{
		{"SELECT a FROM t QUALIFY row_number() OVER (PARTITION BY b ORDER BY c) = 1", "t.a:s t.b:g t.c:o"},
		{`SELECT a:b.c[0]::string, f.value:id FROM t, LATERAL FLATTEN(input => t.id) f`, "t.id:s t.a:s"},
		{"SELECT p FROM (SELECT * EXCLUDE b RENAME a AS p FROM t)", "t.a:s t.b:s"},
		{"SELECT * ILIKE 'i%' FROM t", "t.id:s"},
		{"SELECT a, sum(b), FROM t GROUP BY ALL // c", "t.a:sg t.b:s"},
		{"SELECT 1 FROM u PIVOT (sum(x) FOR y IN (1, 2))", "u.id:g u.x:s u.y:f"},
		{"SELECT v FROM t UNPIVOT (v FOR k IN (a, b))", "t.a:s t.b:s"},
		{"SELECT 1 FROM t ASOF JOIN u MATCH_CONDITION (a >= x) ON t.id = u.id", "t.id:j t.a:j u.id:j u.x:j"},
		{"SELECT level FROM t START WITH a = 1 CONNECT BY b = PRIOR id", "t.id:j t.a:f t.b:j"},
		{"SELECT n FROM t MATCH_RECOGNIZE (PARTITION BY id ORDER BY a MEASURES max(b) AS n PATTERN (up+) DEFINE up AS c > 0)",
			"t.id:sg t.a:o t.b:s t.c:f"},
		{"SELECT TOP 5 lag(a) IGNORE NULLS OVER (ORDER BY b) FROM t SAMPLE (10) MINUS SELECT x FROM u AT (OFFSET => -60)",
			"t.a:s t.b:o u.x:s"},
		{`SELECT IDENTIFIER('a'), $1 FROM IDENTIFIER('t') WHERE "B" = 'it\'s'`, "t.id:s t.a:s t.b:f"},
		{"SELECT filter(a, c -> c > 0), dateadd(y, 1, b) AS user, user + 1 FROM db.public.t", "t.a:s t.b:s"},
		{fmt.Sprintf("SELECT a AS %[1]s1, b AS %[1]s2 FROM t ORDER BY %[1]s2", strings.Repeat("n", 70)), "t.a:s t.b:so"},
		{`SELECT "a" FROM t`, "t.a:sf?"},
	})
}

func TestMySQLAndSQLite(t *testing.T) {
	checkReads(t, manifests.MySQL, [][2]string{{"SELECT `A` FROM t WHERE b = \"c\" LIMIT 1, 2 # id", "t.a:s t.b:f"}})
	checkReads(t, manifests.SQLite, [][2]string{{"SELECT [a], `b` FROM T WHERE c == 1 LIMIT 1, 2", "t.a:s t.b:s t.c:f"}})
}

func TestAnUnknownDialectIsNotTakenForAnother(t *testing.T) {
	const want = `unknown dialect "postgers"`
	list := Resolve(testCatalog(t, manifests.Postgres), []Source{{SQL: "SELECT a FROM t", File: "report.sql", Dialect: "postgers"}})
	if len(list.Gaps) != 1 || !strings.Contains(list.Gaps[0].Reason, want) {
		t.Errorf("the gaps are %v", list.Gaps)
	}
	if got := ParseModels("m.sql", "SELECT 1", "postgers")[0].Unreadable; !strings.Contains(got, want) {
		t.Errorf("the model is unreadable for %q", got)
	}
	_, err := LoadProject(Catalog{Dialect: "postgers"}, nil)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("loading a project gives %v", err)
	}
}

// These would overflow the C parser's stack.
func TestHugeStatementsStillProtectTheirColumns(t *testing.T) {
	for _, d := range []manifests.Dialect{manifests.Postgres, manifests.Snowflake} {
		checkReads(t, d, [][2]string{
			{"SELECT a" + strings.Repeat("+1", 200_000) + " FROM t", "t.a:sf?"},
			{"SELECT a FROM t" + strings.Repeat(" UNION ALL SELECT 1", 100_000), "t.a:sf?"},
			{"SELECT " + strings.Repeat("(", 50_000) + "a" + strings.Repeat(")", 50_000) + " FROM t", "t.a:sf?"},
			{"SELECT a" + strings.Repeat("+1", 1000) + " FROM t", "t.a:s"},
		})
	}
}
