package judge

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/check"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// Each leaf of the documents is a number. A path's "0" is a step into an array.
var leaves = [][]string{{"n"}, {"N"}, {"m"}, {"o", "n"}, {"o", "k"}, {"o", "p", "n"}, {"o", "p", "q"}, {"l", "0", "n"}, {"l", "0", "k"}}

const documents = `SELECT i AS id, jsonb_build_object('n', i, 'N', i + 1, 'm', i % 3, 'o', jsonb_build_object('n', i % 5, 'k', i % 2,
	'p', jsonb_build_object('n', i % 4, 'q', i)), 'l', jsonb_build_array(jsonb_build_object('n', i, 'k', i % 3))) AS j
	FROM generate_series(1, 24) i`

func TestNoChangeToAKeyIsMissed(t *testing.T) {
	t.Parallel()
	db, dir, counts := testbed.Open(t, manifests.Postgres), filepath.Join(t.TempDir(), "job"), map[string]int{}
	db.SetMaxOpenConns(1)
	db.Must(t, "CREATE TABLE whole AS "+documents, "CREATE TABLE a (LIKE whole)", "CREATE TABLE stage (LIKE whole)")
	for seed := *first; seed < *first+*cases; seed++ {
		j := job{trial: &trial{T: t, db: db, g: newGenerator(seed, postgres), before: map[string]*result{}}, counts: counts}
		j.tryKeys(seed, dir)
		if seed%100 == 0 {
			db.Must(t, "VACUUM")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[key], key)
	}
	if counts["broken queries"] < *cases/3 {
		t.Error("too little broke for this to prove anything")
	}
}

func (j *job) tryKeys(seed int, dir string) {
	j.dropViews()
	j.db.Must(j, "DELETE FROM a", "DELETE FROM stage", "INSERT INTO a TABLE whole")
	j.viewsAreLive = true
	j.db.Must(j, "CREATE VIEW v1 AS SELECT id, j AS doc, j -> 'o' AS o, j #> '{o,p}' AS p FROM a")
	for _, name := range []string{"report1", "report2", "report3", "report4", "report5", "report6"} {
		q := relation{name: name, sql: j.g.pathQuery()}
		if j.before[name] = j.run(q); j.before[name] == nil {
			j.Fatal("seed ", seed, " does not run: ", q.sql)
		}
		j.queries = append(j.queries, q)
	}
	change, isRetyping := j.g.changeOfKey()
	j.db.Must(j, "INSERT INTO stage SELECT id, "+change+" FROM whole")
	j.writePolicy(dir)
	v, err := check.Run(j.Context(), j.w, check.Options{DryRun: true})
	if err != nil || v.Feeds[0].Err != nil || len(v.Feeds[0].Gaps) > 0 {
		j.Fatalf("seed %d: %v %+v", seed, err, v.Feeds[0])
	}
	j.db.Must(j, "DELETE FROM a", "INSERT INTO a TABLE stage")
	effect := "broke nothing"
	for _, q := range j.broken() {
		if isRetyping && j.run(q) != nil { // it has the new values, as it should
			continue
		}
		effect = "broke something"
		j.counts["broken queries"]++
		if !stopsFor(v.Feeds[0].Findings, q.name) {
			j.Errorf("seed %d: %s breaks %s, which no Stop names", seed, change, q.sql)
		}
	}
	j.counts[v.Band.String()+": "+effect]++
}

func stopsFor(findings []grader.Finding, report string) bool {
	return slices.ContainsFunc(findings, func(f grader.Finding) bool {
		return f.Band == grader.Stop && slices.ContainsFunc(f.Consumers, func(r grader.Reader) bool { return r.Name == report })
	})
}

func braced(path []string) string { return "'{" + strings.Join(path, ",") + "}'" }

// changeOfKey drops or renames a leaf or an object, or turns a leaf into words.
func (g *generator) changeOfKey() (sql string, isRetyping bool) {
	path := pick(g, leaves...)
	if g.chance(33) {
		return fmt.Sprintf("jsonb_set(j, %s, to_jsonb((j #>> %[1]s) || ',50 EUR'))", braced(path)), true
	}
	if above := path[:1+g.IntN(len(path))]; g.chance(30) && above[len(above)-1] != "0" {
		path = above
	}
	if g.chance(50) {
		return "j #- " + braced(path), false
	}
	renamed := append(slices.Clone(path[:len(path)-1]), path[len(path)-1]+"_new")
	return fmt.Sprintf("jsonb_set(j #- %s, %s, j #> %[1]s)", braced(path), braced(renamed)), false
}

// descend writes the way from a value to what is at a path, in any mix of PostgreSQL's forms.
func (g *generator) descend(value string, path []string) string {
	for len(path) > 0 {
		steps := path[:1+g.IntN(len(path))]
		quoted := "'" + strings.Join(steps, "', '") + "'"
		one := strings.ReplaceAll("'"+path[0]+"'", "'0'", "0")
		switch g.IntN(6) {
		case 0:
			value = "(" + value + " #> " + pick(g, braced(steps), "ARRAY["+quoted+"]") + ")"
		case 1:
			value = "jsonb_extract_path(" + value + ", " + quoted + ")"
		case 2:
			value = "jsonb_path_query_first(" + value + ", '" + strings.ReplaceAll("$."+strings.Join(steps, "."), ".0", "[*]") + "')"
		case 3:
			value, steps = "("+value+")["+one+"]", steps[:1]
		default:
			value, steps = "("+value+" -> "+one+")", steps[:1]
		}
		path = path[len(steps):]
	}
	return value
}

// pathQuery reads one leaf, by way of subqueries, a view or a function that each take some of its path.
func (g *generator) pathQuery() string {
	path, from, value := pick(g, leaves...), "a", "j"
	switch {
	case path[0] == "o" && g.chance(30):
		path, from, value = path[1:], "v1", "o"
	case path[0] == "l" && g.chance(60):
		path, from, value = path[2:], "a, jsonb_array_elements("+g.descend("j", path[:1])+") "+pick(g, "e", "e (e)"), "e"
	case g.chance(20):
		from, value = "v1", "doc"
	}
	for g.chance(40) {
		taken := g.IntN(len(path))
		inner := "SELECT id, " + g.descend(value, path[:taken]) + " AS x FROM " + from
		from = pick(g, "("+inner+")", "(SELECT * FROM ("+inner+") s)", "("+inner+" UNION ALL "+inner+")",
			"(WITH w AS ("+inner+") TABLE w)") + " s"
		path, value = path[taken:], "x"
	}
	parent, key := g.descend(value, path[:len(path)-1]), path[len(path)-1]
	text := "(" + parent + " ->> '" + key + "')"
	return pick(g,
		"SELECT id, "+text+" FROM "+from,
		"SELECT sum("+text+"::"+pick(g, "int", "numeric", "float8")+") FROM "+from,
		"SELECT id FROM "+from+" WHERE nullif("+text+", '')::int > 0",
		"SELECT "+text+", count(*) FROM "+from+" GROUP BY 1",
		"SELECT id FROM "+from+" WHERE "+parent+" ? '"+key+"'",
		"SELECT id FROM "+from+" WHERE "+parent+` @> '{"`+key+`": 2}'`,
		"SELECT id FROM "+from+" WHERE "+parent+" @? '$."+key+" ? (@ > 0)'",
		"SELECT r.* FROM "+from+", jsonb_to_record("+parent+`) r ("`+key+`" int)`,
		"SELECT count(*) FROM "+from+" JOIN generate_series(1, 3) g ON g = "+text+"::int")
}
