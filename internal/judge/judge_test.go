// Package judge has PostgreSQL, MariaDB and SQLite judge the grades. It is only a test: it makes up tables, rows, views and reports,
// changes a table, runs everything before and after, and compares what broke with what the gate said.
package judge

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/diff"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/testbed/standin"
	"github.com/feedgate/feedgate/internal/workspace"
)

var (
	cases = flag.Int("cases", 300, "how many cases to try")
	first = flag.Int("first", 0, "the seed of the first")
)

// A trial is one case.
type trial struct {
	*testing.T
	db      *testbed.Database
	g       *generator
	tables  []relation
	queries []relation // the views and then the reports, each of which ran before the change
	before  map[string]*result

	viewsAreLive bool // they stay in the database, and are not made again for each reading
}

type result struct {
	names []string
	rows  [][]*string
}

const longestQuery = 30 * time.Second // as a change can turn a join into a product that would run for hours

// run makes a view and reads it, or runs a report. It returns nil if that fails.
func (t *trial) run(q relation) *result {
	if q.name[0] == 'v' {
		if !t.viewsAreLive {
			if _, err := t.db.Exec("CREATE VIEW " + q.name + " AS " + q.sql); err != nil {
				return nil
			}
		}
		q.sql = "SELECT * FROM " + q.name
	}
	ctx, cancel := context.WithTimeout(t.Context(), longestQuery)
	defer cancel()
	rows, err := t.db.QueryContext(ctx, q.sql)
	var r result
	if err == nil {
		r.names, r.rows, err = standin.Rows(rows)
	}
	if err != nil {
		return nil
	}
	if t.g.computes {
		r.trimNumbers()
	}
	for i, name := range r.names {
		r.names[i] = randomSuffix.ReplaceAllString(name, "")
	}
	return &r
}

var randomSuffix = regexp.MustCompile(`:\d{3,}$`) // which SQLite gives the sixth column of one name, and any after it

// values returns the rows in any order, in the named columns. Of several with one name, any may be the one that is meant.
func (r *result) values(positions []int) []string {
	lines := make([]string, len(r.rows))
	for i, row := range r.rows {
		for _, j := range positions {
			lines[i] += *cmp.Or(row[j], new("NULL")) + "|"
		}
	}
	slices.Sort(lines)
	return lines
}

// keeps reports whether the result still has the columns of an earlier one, with the same rows in them.
func (r *result) keeps(was *result, chosen []int) bool {
	if r == nil {
		return false
	}
	own := make([]int, len(chosen))
	for i := range own {
		own[i] = i
	}
	same := slices.Equal(r.values(chosen), was.values(own))
	if !same || len(chosen) == len(was.names) {
		return same
	}
	for j, name := range r.names {
		if name == was.names[len(chosen)] && !slices.Contains(chosen, j) && r.keeps(was, append(slices.Clip(chosen), j)) {
			return true
		}
	}
	return false
}

func ddl(tables ...relation) (sql string) {
	for _, t := range tables {
		var columns []string
		for _, c := range t.columns {
			columns = append(columns, c.name+" "+c.typ)
		}
		sql += "CREATE TABLE " + t.name + " (" + strings.Join(columns, ", ") + ");\n"
	}
	return sql
}

func (t *trial) setUp() {
	t.dropViews()
	t.db.Must(t, "DROP TABLE IF EXISTS old")
	for _, name := range []string{"a", "b", "c"} {
		table := t.g.table(name)
		t.tables = append(t.tables, table)
		var rows []string
		for range 6 {
			var row []string
			for _, c := range table.columns {
				row = append(row, t.g.value(c.typ))
			}
			rows = append(rows, "("+strings.Join(row, ", ")+")")
		}
		t.db.Must(t, "DROP TABLE IF EXISTS "+name, ddl(table), "INSERT INTO "+name+" VALUES "+strings.Join(rows, ", "))
	}
	t.g.relations = slices.Clone(t.tables)
	for _, name := range []string{"v1", "v2", "report1", "report2", "report3", "report4"} {
		q := t.validQuery(name)
		t.queries = append(t.queries, q)
		if name[0] == 'v' {
			t.g.relations = append(t.g.relations, q)
		}
	}
}

func (t *trial) dropViews() { t.db.Must(t, "DROP VIEW IF EXISTS v2", "DROP VIEW IF EXISTS v1") }

// validQuery makes up queries until one runs, since much of what is generated is not valid. It keeps the result.
func (t *trial) validQuery(name string) relation {
	for {
		q := t.g.named(name)
		if !t.g.isPostgres && hasUnusedCTE(q.sql) { // which the others do not check
			continue
		}
		t.before[name] = t.run(q)
		if t.isOfUsefulSize(name) {
			return q
		}
		t.db.Must(t, "DROP VIEW IF EXISTS "+name)
	}
}

const mostViewRows = 250 // or a report that joins it to itself may run for hours

func (t *trial) isOfUsefulSize(name string) bool {
	r := t.before[name]
	if r == nil || name[0] == 'v' && len(r.rows) > mostViewRows {
		return false
	}
	return len(r.rows) > 0 || !t.g.computes // one with no rows shows few changes to values
}

var cteName = regexp.MustCompile(`WITH (w\d+ )`)

func hasUnusedCTE(sql string) bool {
	return slices.ContainsFunc(cteName.FindAllStringSubmatch(sql, -1), func(m []string) bool { return strings.Count(sql, m[1]) == 1 })
}

// change rebuilds the table a, as a loader would, and returns it with the kind of change.
func (t *trial) change() (relation, string) {
	g, after := t.g, relation{name: "a", columns: slices.Clone(t.tables[0].columns)}
	values := map[string]string{}
	i, kind := g.IntN(len(after.columns)), pick(g, "add", "drop", "rename", "retype", "reorder")
	c := &after.columns[i]
	spare := pick(g, slices.DeleteFunc(slices.Clone(pool), func(c column) bool { return slices.Contains(after.columns, c) })...)
	switch kind {
	case "add":
		values[spare.name] = fmt.Sprintf("CASE row_number() OVER () %% 3 WHEN 0 THEN %s WHEN 1 THEN %s END",
			g.value(spare.typ), g.value(spare.typ))
		after.columns = slices.Insert(after.columns, pick(g, i, len(after.columns)), spare)
	case "drop":
		after.columns = slices.Delete(after.columns, i, i+1)
	case "rename":
		values[spare.name], c.name = c.name, spare.name
	case "retype":
		c.typ = pick(g, map[string][]string{
			"integer": {"bigint", "smallint", "text", "numeric(12,2)"}, "text": {"varchar(9)", "char(3)"},
			"date": {"timestamp", "text"}, "numeric(9,2)": {"integer", "numeric(12,4)", "real"},
		}[c.typ]...)
	default:
		j := (i + 1 + g.IntN(len(after.columns)-1)) % len(after.columns)
		after.columns[i], after.columns[j] = after.columns[j], after.columns[i]
	}
	var list []string
	for _, c := range after.columns {
		value := cmp.Or(values[c.name], c.name)
		if g.isPostgres { // the others convert as they insert
			value = "(" + value + ")::" + c.typ
		}
		list = append(list, value)
	}
	t.dropViews()
	t.db.Must(t, "ALTER TABLE a RENAME TO old", ddl(after), "INSERT INTO a SELECT "+strings.Join(list, ", ")+" FROM old")
	return after, kind
}

func (t *trial) grade(dir string, after relation) (findings []grader.Finding, files string) {
	texts := map[string]string{"old.sql": ddl(t.tables...), "new.sql": ddl(after, t.tables[1], t.tables[2])}
	for _, q := range t.queries {
		texts["sql/"+q.name+".sql"] = map[bool]string{true: "CREATE VIEW " + q.name + " AS "}[q.name[0] == 'v'] + q.sql
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		files += name + ": " + texts[name] + "\n"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(texts[name]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	settings := config.Lineage{SQL: []string{filepath.Join(dir, "sql")}, Dialect: t.g.dialect}
	w := workspace.New(&config.Policy{Lineage: settings}, workspace.Config{})
	w.Cache = cache.Cache{}
	v, err := diff.Run(t.Context(), w, diff.Options{Old: filepath.Join(dir, "old.sql"), New: filepath.Join(dir, "new.sql")})
	if err != nil {
		t.Fatal(err)
	}
	if len(v.Feeds[0].Gaps) > 0 { // a gap would pass for care
		t.Errorf("the engine runs this, and the gate cannot follow it: %v\n%s",
			v.Feeds[0].Gaps[0], texts["sql/"+strings.TrimPrefix(v.Feeds[0].Gaps[0].Consumer, "public.")+".sql"])
	}
	return v.Feeds[0].Findings, files
}

func TestNoBreakIsGradedInformational(t *testing.T) {
	for _, e := range []engine{postgres, mariaDB, sqlite} {
		t.Run(string(e.dialect), func(t *testing.T) {
			t.Parallel()
			judge(t, e)
		})
	}
}

func judge(t *testing.T, e engine) {
	db, dir, counts := testbed.Open(t, e.dialect), t.TempDir(), map[string]int{}
	db.SetMaxOpenConns(1)
	db.Must(t, e.setUp...)
	if err := os.Mkdir(filepath.Join(dir, "sql"), 0o700); err != nil {
		t.Fatal(err)
	}
	for seed := *first; seed < *first+*cases; seed++ {
		c := &trial{T: t, db: db, g: newGenerator(seed, e), before: map[string]*result{}}
		c.setUp()
		after, kind := c.change()
		findings, files := c.grade(dir, after)
		broken, missed := c.rerun(findings)
		for _, what := range missed {
			counts["MISSED "+kind]++
			t.Errorf("seed %d: %s breaks %s, which no Warning or Stop names\n%s", seed, kind, what, files)
		}
		effect := "broke nothing"
		if broken > 0 {
			effect = "broke something"
		}
		counts["broken queries"] += broken
		grade := "no finding" // as when SQLite takes two types for one
		if len(findings) > 0 {
			grade = fmt.Sprintf("%s, %s", grader.Worst(findings), findings[0].Rule)
		}
		counts[grade+": "+effect]++
		if seed%200 == 0 && e.isPostgres {
			db.Must(t, "VACUUM") // the catalogue, which would slow down
		}
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[key], key)
	}
	if counts["broken queries"] < *cases/2 {
		t.Error("too little broke for this to prove anything")
	}
}

// rerun counts the queries that the change broke, and lists those of them that the findings do not account for.
func (t *trial) rerun(findings []grader.Finding) (broken int, missed []string) {
	named := map[string]bool{}
	for _, f := range findings {
		for _, r := range f.Consumers {
			if f.Band >= grader.Warning {
				named[strings.TrimPrefix(r.Name, "public.")] = true
			}
		}
	}
	failed := map[string]bool{}
	explains := func(view string) bool { return failed[view] && named[view] }
	for _, q := range t.queries {
		now := t.run(q)
		failed[q.name] = now == nil
		if now.keeps(t.before[q.name], nil) {
			continue
		}
		broken++
		if !named[q.name] && !slices.ContainsFunc(q.views, explains) {
			missed = append(missed, fmt.Sprintf("%s (fails: %t)", q.name, now == nil))
		}
	}
	return broken, missed
}
