package lineage

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/manifests"
)

// project loads "name: sql" files, beside the tables t and u.
func project(tb testing.TB, d manifests.Dialect, files ...string) *Project {
	tb.Helper()
	var models []ModelDef
	for _, file := range files {
		name, sql, _ := strings.Cut(file, ": ")
		models = append(models, ParseModels(name+".sql", sql, d)...)
	}
	p, err := LoadProject(testCatalog(tb, d), models)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// planFor compares two projects in PostgreSQL's dialect.
func planFor(t *testing.T, before, after []string) *Plan {
	t.Helper()
	return Compare(project(t, manifests.Postgres, before...), project(t, manifests.Postgres, after...), nil)
}

// verdict sums up a change as its category, what happened to each column, and whether its rows changed.
func verdict(c ModelChange) string {
	signs := map[ChangeType]string{ColumnAdded: "+", ColumnRemoved: "-", ColumnTypeChanged: "::", SQLLogicChanged: "~"}
	text := string(c.Category)
	for _, column := range c.Columns {
		text += " " + signs[column.Type] + strings.ToLower(column.Column)
	}
	return text + map[bool]string{true: " rows"}[c.Rows]
}

func TestAPairIsPlannedAsTwoProjectsAre(t *testing.T) {
	var before, after []ModelDef
	for i := range 600 { // more than one batch, with the same text in many models
		name, sql := fmt.Sprint("m", i, ".sql"), fmt.Sprintf("SELECT *, %d AS n%[1]d FROM t", i%7)
		if i%3 > 0 {
			sql = fmt.Sprint("SELECT a FROM m", i-1)
		}
		before = append(before, ParseModels(name, sql, "")...)
		after = append(after, ParseModels(name, sql+map[bool]string{true: " WHERE a > 1"}[i%30 == 0], "")...)
	}
	c := testCatalog(t, manifests.Postgres)
	old, next, err := LoadPair(c, before, after)
	if err != nil {
		t.Fatal(err)
	}
	oldAlone, _ := LoadProject(c, before)
	nextAlone, _ := LoadProject(c, after)
	got, want := Compare(old, next, nil).Rebuild, Compare(oldAlone, nextAlone, nil).Rebuild
	if len(got) != 60 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want these 60: %v", got, want)
	}
}

func TestOneModelsChange(t *testing.T) {
	for d, cases := range map[manifests.Dialect][][3]string{
		manifests.Postgres: {
			{"SELECT a FROM t WHERE b = 1", "-- why\nselect  X.A\nfrom PUBLIC.T as x where (x.b = 1);", "METADATA"},
			{"WITH p AS (SELECT a + 1 AS q FROM t) SELECT q AS n FROM p",
				"WITH r (s) AS (SELECT a + 1 FROM t) SELECT r.s AS n FROM r", "METADATA"},
			{"SELECT a::int, count(*) FROM t GROUP BY 1", "SELECT CAST(a AS int4), COUNT(*) FROM t GROUP BY a::integer", "METADATA"},
			{"SELECT o.z FROM unknown o", "SELECT z FROM unknown", "METADATA"},
			{"SELECT a FROM t", "SELECT b, a, rank() OVER (ORDER BY c) FROM t", "NON_BREAKING +b +rank"},
			{"WITH p AS (SELECT a FROM t) SELECT * FROM p", "WITH p AS (SELECT a, b FROM t) SELECT * FROM p", "NON_BREAKING +b"},
			{"SELECT a FROM t GROUP BY a", "SELECT a, sum(b) FROM t GROUP BY a", "NON_BREAKING +sum"},
			{"SELECT a FROM t GROUP BY a", "SELECT a, b FROM t GROUP BY a, b", "BREAKING +b rows"},
			{"SELECT DISTINCT a FROM t", "SELECT DISTINCT a, b FROM t", "BREAKING +b rows"},
			{"SELECT 1 AS n FROM t", "SELECT 1 AS n, count(*) FROM t", "BREAKING +count rows"},
			{"SELECT a FROM t", "SELECT a, generate_series(1, 2) FROM t", "BREAKING +generate_series rows"},
			{"SELECT a, b FROM t", "SELECT a AS z, b FROM t", "BREAKING -a +z"},
			{"SELECT a, b FROM t", "SELECT a::text, b FROM t", "BREAKING ::a"},
			{"SELECT a * -1 AS n, b FROM t", "SELECT a * -2 AS n, b FROM t", "BREAKING ~n"},
			{"SELECT a, b FROM t", "SELECT b, a FROM t", "BREAKING"},
			{"SELECT p.* FROM u p JOIN u q ON p.x = q.y", "SELECT q.* FROM u p JOIN u q ON p.x = q.y", "BREAKING ~id ~x ~y"},
			{"SELECT (SELECT max(a) FROM t) FROM t o", "SELECT (SELECT max(o.a) FROM t) FROM t o", "BREAKING ~max"},
			{"SELECT a FROM t JOIN u USING (id)", "SELECT a FROM t LEFT JOIN u USING (id)", "BREAKING rows"},
			{"SELECT a, b FROM t UNION ALL SELECT x, y FROM u", "SELECT a, b FROM t UNION ALL SELECT x, id FROM u", "BREAKING ~b"},
			{"SELECT a FROM t WHERE b = {{ var('x') }}", "SELECT a FROM t WHERE b = {{ var('y') }}", "BREAKING rows"},
			{"SELECT * FROM t {{ where }}", "SELECT *  FROM t {{ where }}", "BREAKING rows"},
			{"SELECT * FROM {{ ref('t') }}", "SELECT * FROM {{ ref('u') }}", "BREAKING rows"},
			{"CREATE VIEW m AS SELECT a FROM t", "DROP TABLE IF EXISTS m; CREATE TABLE m AS SELECT a FROM t", "NON_BREAKING"},
			{"CREATE TABLE m AS SELECT a FROM t; DELETE FROM m WHERE a = 1",
				"CREATE TABLE m AS SELECT a FROM t; DELETE FROM m WHERE a = 2", "BREAKING rows"},
			{"CREATE TABLE m (a int, b text)", "CREATE TABLE m (a bigint, b varchar, c date)", "BREAKING ::a +c"},
		},
		manifests.Snowflake: {
			{"SELECT a:x::string AS p FROM t s QUALIFY rank() OVER (ORDER BY b) = 1",
				"select A:x::STRING p from T qualify RANK() over (order by B) = 1", "METADATA"},
			{"SELECT a:x AS p FROM t", "SELECT a:x AS p, a:y.z AS q FROM t", "NON_BREAKING +q"},
			{"SELECT a:x AS p, b FROM t", "SELECT a:X AS p, b FROM t", "BREAKING ~p"},
			{"SELECT dateadd(day, 1, a) AS p, b FROM t", "SELECT dateadd(month, 1, a) AS p, b FROM t", "BREAKING ~p"},
			{"SELECT lag(a) OVER (ORDER BY b) AS p FROM t", "SELECT lag(a) IGNORE NULLS OVER (ORDER BY b) AS p FROM t", "BREAKING ~p"},
			{"SELECT a FROM t SAMPLE (10)", "SELECT a FROM t SAMPLE (20)", "BREAKING rows"},
			{"SELECT a FROM t QUALIFY rank() OVER (ORDER BY b) = 1",
				"SELECT a FROM t QUALIFY rank() OVER (ORDER BY b) = 2", "BREAKING rows"},
			{"SELECT a, sum(c) AS n FROM t GROUP BY ALL", "SELECT a, b, sum(c) AS n FROM t GROUP BY ALL", "BREAKING +b rows"},
			{"SELECT * EXCLUDE (b, c) FROM t", "SELECT * EXCLUDE c FROM t", "NON_BREAKING +b"},
			{"SELECT a::number(9,2) AS p FROM t", "SELECT try_cast(a AS number(9,2)) AS p FROM t", "BREAKING ~p"},
		},
	} {
		for _, c := range cases {
			plan := Compare(project(t, d, "m: "+c[0]), project(t, d, "m: "+c[1]), nil)
			if len(plan.Modified) != 1 || verdict(plan.Modified[0]) != c[2] {
				t.Errorf("%s\n%s\n got %+v\nwant %s", c[0], c[1], plan.Modified, c[2])
			}
		}
	}
}

func TestWhatIsRebuilt(t *testing.T) {
	downstream := []string{
		"a_only: SELECT a FROM m", "b_only: SELECT b FROM m", "star: SELECT * FROM m",
		"star_b: SELECT b FROM star", "counts: SELECT count(*) FROM m",
		"elsewhere: SELECT a FROM analytics.m", "unparsed: SELECT FROM FROM a_only", "apart: SELECT x FROM u", "outside: SELECT z FROM w",
	}
	for edit, want := range map[string]string{
		"m: SELECT a, b + 1 AS b FROM t":                        "m b_only elsewhere star star_b",
		"m: SELECT a, b, c FROM t":                              "m elsewhere star",
		"m: SELECT a, b FROM t WHERE true":                      "m a_only b_only counts elsewhere star star_b unparsed",
		"m: SELECT b FROM t":                                    "m a_only elsewhere star unparsed",
		"other: SELECT 1":                                       "a_only b_only counts elsewhere other star star_b unparsed",
		"m: SELECT a, b FROM t; CREATE VIEW w AS SELECT 1 AS z": "w outside",
		"m: select a,b from t":                                  "",
	} {
		var got []string
		for _, r := range planFor(t, append(downstream, "m: SELECT a, b FROM t"), append(downstream, edit)).Rebuild {
			got = append(got, r.Model)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", edit, got, want)
		}
	}
}

func TestACycleIsAnErrorThatNamesIt(t *testing.T) {
	var models []ModelDef
	for _, m := range [][2]string{{"a", "b"}, {"b", "c"}, {"c", "b"}} {
		models = append(models, ParseModels(m[0]+".sql", "SELECT x FROM "+m[1], "")...)
	}
	if _, err := LoadProject(Catalog{}, models); fmt.Sprint(err) != "b.sql: the models form a cycle: b → c → b" {
		t.Errorf("got %v", err)
	}
}

func TestASourceWithAModelsNameIsNoCycle(t *testing.T) {
	for _, d := range []manifests.Dialect{manifests.Postgres, manifests.Snowflake} {
		orders := ParseModels("orders.sql", "SELECT id FROM staged", d)
		staged := ParseModels("staged.sql", "SELECT id FROM raw.orders", d)
		p, err := LoadProject(Catalog{Dialect: d}, append(orders, staged...))
		if err != nil || p.order[0].Name != "staged" {
			t.Errorf("%s: %v", d, err)
		}
	}
}

// $MORE_SQL is a glob of further reports to try.
func TestReformattingIsMetadataAndNoLiteralIs(t *testing.T) {
	files, _ := filepath.Glob("../testdata/example/reports/*.sql")
	more, _ := filepath.Glob(os.Getenv("MORE_SQL"))
	literals := 0
	for _, file := range append(files, more...) {
		data, _ := os.ReadFile(file)
		sql := string(data)
		scanned, err := pg.Scan(sql)
		if err != nil {
			t.Fatal(err)
		}
		before := project(t, "postgres", "m: "+sql)
		planTo := func(edited string) *Plan { return Compare(before, project(t, "postgres", "m: "+edited), nil) }
		for _, token := range scanned.Tokens {
			if !isLiteral(token) {
				continue
			}
			literals++
			text := sql[token.Start:token.End]
			if planTo(sql[:token.Start]+otherLiteral(token, text)+sql[token.End:]).Category() == Metadata {
				t.Errorf("%s: changing %s at byte %d is only metadata", file, text, token.Start)
			}
		}
		plan := planTo(reformat(sql, scanned.Tokens))
		if plan.Category() != Metadata || len(plan.Modified) == 0 {
			t.Errorf("%s: reformatting gives %+v", file, plan.Modified)
		}
	}
	t.Logf("%d reports, %d literals", len(files)+len(more), literals)
}

func isLiteral(token *pg.ScanToken) bool {
	return token.Token == pg.Token_ICONST || token.Token == pg.Token_FCONST || token.Token == pg.Token_SCONST
}

func otherLiteral(token *pg.ScanToken, text string) string {
	if token.Token == pg.Token_SCONST {
		return text[:len(text)-1] + "1'"
	}
	return "1" + strings.Replace(text, ".", "1.", 1)
}

// reformat puts each token on a line of its own, in upper case where case means nothing, and replaces the comments.
func reformat(sql string, tokens []*pg.ScanToken) string {
	out := "/* tidied */"
	for _, token := range tokens {
		text := sql[token.Start:token.End]
		switch {
		case token.Token == pg.Token_SQL_COMMENT, token.Token == pg.Token_C_COMMENT:
		case isLiteral(token):
			out += "\n  " + text
		case strings.HasSuffix(out, " :"): // a placeholder
			out += text
		case text[0] == '"':
			out += "\n  " + text
		default:
			out += "\n  " + strings.ToUpper(text)
		}
	}
	return out
}
