package lineage

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

var seeds = []string{
	"{% if x %} SELECT '{% else '\n\\endif\n%} SELECT b FROM t",
	"COPY INTO 's3://b' FROM t",
	"SELECT TOP 1 * EXCLUDE (a) REPLACE (b + 1 AS b), x:y[0], {'k': c}, FROM t AT (OFFSET => 1) " +
		"ASOF JOIN u MATCH_CONDITION (a > x) QUALIFY 1 = 1",
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL BY NAME SELECT n FROM r) " +
		"SELECT $1 FROM r PIVOT (sum(n) FOR n IN (ANY)) p, TABLE(FLATTEN(n)) GROUP BY ALL",
	"SELECT 1 FROM t MATCH_RECOGNIZE (ORDER BY a MEASURES b AS n ALL ROWS PER MATCH PATTERN (x*) DEFINE x AS c) " +
		"UNPIVOT (v FOR k IN (a)) CONNECT BY PRIOR a = b",
	"CREATE FUNCTION f(n int) RETURNS int AS $$ SELECT a FROM t $$; " +
		"CREATE VIEW v (p) AS SELECT `a` FROM t LIMIT 1, 2; USE x; ALTER TABLE t MODIFY a int",
	"MERGE INTO t USING u ON a = x WHEN NOT MATCHED THEN INSERT VALUES ({{ v }}, :p); " +
		"\\copy t to x\nINSERT INTO t VALUES (1) ON CONFLICT (a) DO NOTHING",
	"CREATE TRIGGER g AFTER UPDATE OF a ON t FOR EACH ROW WHEN (new.a) EXECUTE FUNCTION f('b'); CREATE FUNCTION f(r t) RETURNS " +
		"trigger AS $$ " +
		"DECLARE v t.a%TYPE := 1; BEGIN FOR i IN 1..2 LOOP q := q || format('select %I from t', v); EXECUTE q INTO r.a USING 1; END " +
		"LOOP; END $$",
	"DELIMITER //\nCREATE PROCEDURE p(IN n INT) l: BEGIN DECLARE EXIT HANDLER FOR NOT FOUND SET @s = CONCAT('select a from ', n); " +
		"IF n THEN PREPARE s FROM @s; END IF; CASE n WHEN 1 THEN SELECT a INTO n FROM t; END CASE; RAISE 'x', n USING h = 1; END//",
	"{% for c in ['a'] %} SELECT {{ c }} [[, {{ b }} --]] {% if x %} FROM t {% else %} FROM {{ ref('u') }} {% endif %}{% endfor %};\n" +
		"\\set v 't'\n\\if :x\nSELECT :v \\gexec\n\\endif\nCREATE STREAM s ON TABLE t; ALTER TABLE t SWAP WITH u; CREATE RULE r AS " +
		"ON DELETE TO t DO (x; y)",
	"INSERT ALL WHEN a THEN INTO u (x) VALUES (b) SELECT * FROM t; COPY INTO t (a) FROM (SELECT $1 FROM @s); UPDATE t, u SET t.a = x; " +
		"ALTER TABLE t ADD (d int AS (a) FIRST), CHANGE a z int, RENAME TO v; CREATE TASK k AS CALL f(); CREATE POLICY p ON t USING (a)",
	"DECLARE n INT64; FROM `p.t*`, UNNEST(a) e WITH OFFSET |> SET b = e.c |> AGGREGATE sum(b) GROUP BY c |> SELECT AS STRUCT * EXCEPT (c)",
	"FROM t INSERT OVERWRITE u PARTITION (x) SELECT inline(a) AS (p, q) LATERAL VIEW explode(b) v AS w; ALTER TABLE t DROP a.b",
	"UNLOAD ('SELECT a EXCLUDE b FROM #t, t.c e AT i, UNPIVOT e.d AS v AT k') TO ''; MERGE INTO t USING u ON a REMOVE DUPLICATES",
}

var dialects = []manifests.Dialect{
	manifests.Postgres, manifests.Snowflake, manifests.MySQL, manifests.SQLite,
	manifests.BigQuery, manifests.Redshift, manifests.Databricks,
}

// survive gives a text to all that takes SQL, and fails at a fault.
func survive(t *testing.T, c Catalog, sql string) {
	for _, gap := range Resolve(c, []Source{{SQL: sql, File: "report.sql"}}).Gaps {
		if strings.HasPrefix(gap.Reason, faultPrefix) {
			t.Fatalf("%s: %s\n%s", c.Dialect, gap.Reason, sql)
		}
	}
	defer func() {
		if fault := recover(); fault != nil {
			t.Fatalf("%s: %v\n%s\n%s", c.Dialect, fault, sql, debug.Stack())
		}
	}()
	_, _ = manifests.ParseDDL([]manifests.Script{{SQL: "CREATE TABLE t (a int); " + sql}}, c.Dialect, nil)
	_, _ = LoadProject(c, ParseModels("m.sql", sql, c.Dialect))
	script.Normalize(nil, sql, dialect.Of(c.Dialect))
}

func testCatalogs(tb testing.TB) (catalogs []Catalog) {
	for _, d := range dialects {
		catalogs = append(catalogs, testCatalog(tb, d))
	}
	return catalogs
}

func FuzzResolve(f *testing.F) {
	for _, seed := range seeds {
		for d := range uint8(len(dialects)) {
			f.Add(seed, d)
		}
	}
	catalogs := testCatalogs(f)
	f.Fuzz(func(t *testing.T, sql string, d uint8) { survive(t, catalogs[int(d)%len(catalogs)], sql) })
}

var (
	slips = flag.Int("slips", 4000, "how many damaged statements to try")
	piece = regexp.MustCompile(`\w+\s*|\$\$|\{[{%]|[}%]\}|:=|\|\||(?s:.)\s*`)
)

// Whole words that are lost, moved or repeated reach more of a parser than changed bytes do.
func TestDamagedSQLCausesNoFault(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	catalogs := testCatalogs(t)
	for range *slips {
		pieces := piece.FindAllString(seeds[random.IntN(len(seeds))], -1)
		for range 1 + random.IntN(3) {
			i, other := random.IntN(len(pieces)), pieces[random.IntN(len(pieces))]
			switch random.IntN(4) {
			case 0:
				pieces[i] = other
			case 1:
				pieces[i] += " " + other + " "
			case 2:
				clear(pieces[i:min(len(pieces), i+1+random.IntN(4))])
			default:
				pieces[i] = "; "
			}
		}
		survive(t, catalogs[random.IntN(4)], strings.Join(pieces, ""))
	}
}
