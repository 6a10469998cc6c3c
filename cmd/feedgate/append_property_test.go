package main

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

var appendCases = flag.Int("append-cases", 150, "how many random appends to try")

// A sort is some types that a column may drift between.
type sort struct {
	types []string
	check string // a condition on a column that some of the values break
}

var (
	numbers = sort{strings.Fields("smallint int bigint numeric(5,1) numeric(10,2) numeric(14,4) numeric real float8 positive"), "%s <> 2"}
	texts   = sort{[]string{"text", "varchar(2)", "varchar(12)", "char(3)", "hue"}, "%s::text <> 'red'"}
	moments = sort{[]string{"date", "timestamp", "timestamp(0)", "timestamptz"}, "%s > '2027-01-01'"}
	others  = sort{[]string{"boolean", "uuid", "jsonb", "int[]", "interval"}, "length(%s::text) < 5"}
	sorts   = []sort{numbers, numbers, texts, moments, others}
)

// spellings are tried as values of every type. Each type takes those that it can.
var spellings = strings.Fields(`1 2 3 -1 40000 5000000000 1.5 1.25 007 NaN red blue Red
	2027-01-01 2027-01-02 2027-01-02T03:04:05.678 true a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 {1,2} {"a":1}`)

// A drift is one random stage and target. Both have the column id, which is unique across the two.
type drift struct {
	*rand.Rand
	t       *testing.T
	db      *testbed.Database
	columns []drifting
	script  []string
}

type drifting struct{ name, target, stage string } // a type is empty on the side that lacks the column

func (d *drift) oneIn(n int) bool { return d.IntN(n) == 0 }

// try runs a statement that PostgreSQL may refuse, and keeps it for the report if it does not.
func (d *drift) try(format string, args ...any) bool {
	statement := fmt.Sprintf(format, args...)
	_, err := d.db.Exec(statement)
	if err == nil {
		d.script = append(d.script, statement+";")
	}
	return err == nil
}

func (d *drift) build() {
	d.db.Must(d.t, "DROP SCHEMA public CASCADE; CREATE SCHEMA public",
		"CREATE TYPE hue AS ENUM ('red', 'blue'); CREATE DOMAIN positive AS int CHECK (VALUE > 0)")
	partitioning := ""
	if d.oneIn(5) {
		partitioning = " PARTITION BY RANGE (id)"
	}
	d.try("CREATE TABLE stage (id int); CREATE TABLE target (id int)%s", partitioning)
	d.try("CREATE TABLE low PARTITION OF target FOR VALUES FROM (0) TO (%d)", pick(d.Rand, 12, 20, 20))
	d.try("INSERT INTO target VALUES (1), (2); INSERT INTO stage VALUES (11), (12)")
	for i := range 1 + d.IntN(3) {
		d.addColumn(fmt.Sprint("c", i))
	}
}

func (d *drift) addColumn(name string) {
	s := pick(d.Rand, sorts...)
	c := drifting{name: name, target: pick(d.Rand, s.types...)}
	c.stage = pick(d.Rand, c.target, c.target, pick(d.Rand, s.types...), pick(d.Rand, s.types...),
		pick(d.Rand, pick(d.Rand, sorts...).types...), "text", "")
	if c.stage != "" && d.oneIn(8) {
		c.target = ""
	}
	d.columns = append(d.columns, c)
	for _, side := range [][2]string{{"target", c.target}, {"stage", c.stage}} {
		if side[1] != "" {
			d.try("ALTER TABLE %s ADD %s %s", side[0], name, side[1])
			d.fill(side[0], name)
		}
	}
	for range d.IntN(3) {
		d.constrain(name, c.target, s)
	}
}

func (d *drift) fill(table, column string) {
	for _, parity := range []int{0, 1} {
		for tries := 0; tries < 30 && !d.oneIn(25); tries++ {
			value := spellings[d.IntN(1+d.IntN(len(spellings)))]
			if d.try("UPDATE %s SET %s = '%s' WHERE id %% 2 = %d", table, column, value, parity) {
				break
			}
		}
	}
}

func (d *drift) constrain(column, typ string, s sort) {
	d.try(pick(d.Rand,
		"ALTER TABLE target ALTER %[1]s SET NOT NULL",
		"ALTER TABLE target ALTER %[1]s SET DEFAULT '1'",
		"ALTER TABLE target ADD UNIQUE (%[1]s)",
		"ALTER TABLE target ADD UNIQUE NULLS NOT DISTINCT (%[1]s) DEFERRABLE INITIALLY DEFERRED",
		"CREATE UNIQUE INDEX ON target (lower(%[1]s::text)) WHERE id <> 12",
		"CREATE UNIQUE INDEX ON low (%[1]s)",
		"ALTER TABLE low ALTER %[1]s SET NOT NULL",
		"ALTER TABLE target ADD EXCLUDE (%[1]s WITH =)",
		"ALTER TABLE target ADD CHECK (%[3]s) NOT VALID",
		"ALTER TABLE target ADD %[1]s_made smallint GENERATED ALWAYS AS (%[1]s * 2) STORED",
		"CREATE TABLE %[1]s_parent (k %[2]s PRIMARY KEY);"+
			"INSERT INTO %[1]s_parent SELECT DISTINCT %[1]s FROM target WHERE %[1]s IS NOT NULL;"+
			"ALTER TABLE target ADD FOREIGN KEY (%[1]s) REFERENCES %[1]s_parent",
		"CREATE VIEW %[1]s_view AS SELECT %[1]s FROM target",
		"CREATE MATERIALIZED VIEW %[1]s_view AS SELECT %[1]s FROM target; CREATE VIEW %[1]s_above AS TABLE %[1]s_view",
		"CREATE VIEW %[1]s_part AS SELECT %[1]s FROM low",
	), column, typ, fmt.Sprintf(s.check, column))
}

// A querier is a database or a transaction.
type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

// intact reports whether the target has each staged row, with values that read the same or are the same number or moment.
func (d *drift) intact(q querier) bool {
	same := []string{"t.id = s.id"}
	for _, c := range d.columns {
		as := "::text"
		is := func(s sort, typ string) bool { return slices.Contains(s.types, typ) }
		switch {
		case c.stage == "":
			continue
		case is(numbers, c.stage) && is(numbers, c.target):
			as = "::text::numeric"
		case is(texts, c.stage) && is(numbers, c.target) && !strings.Contains(c.target, "int") && c.target != "positive":
			as, same = "::text::numeric", append(same, "coalesce(s."+c.name+"::text, '') NOT LIKE '00%'")
		case is(moments, c.stage) && is(moments, c.target) && c.stage != "timestamptz" && c.target != "timestamptz":
			as = "::timestamp"
		case c.stage == "boolean" && is(numbers, c.target), c.target == "boolean" && is(numbers, c.stage):
			as = "::int::numeric"
		}
		same = append(same, fmt.Sprintf("t.%s%s IS NOT DISTINCT FROM s.%[1]s%[2]s", c.name, as))
	}
	var matches int
	err := q.QueryRow("SELECT count(*) FROM stage s JOIN target t ON " + strings.Join(same, " AND ")).Scan(&matches)
	return err == nil && matches == 2
}

// forcedInsertIsHarmless inserts the stage into the target as it is, and reports whether that worked and altered nothing.
func (d *drift) forcedInsertIsHarmless(cast string) bool {
	tx, err := d.db.Begin()
	if err != nil {
		d.t.Fatal(err)
	}
	defer func() { _ = tx.Rollback() }()
	script, names, values := "SET CONSTRAINTS ALL IMMEDIATE;", "id", "id"
	for _, c := range d.columns {
		if c.target == "" {
			script, c.target = script+fmt.Sprintf("ALTER TABLE target ADD %s %s;", c.name, c.stage), c.stage
		}
		if c.stage != "" {
			names, values = names+", "+c.name, values+", "+c.name+cast+"::"+c.target
		}
	}
	_, err = tx.Exec(script + "INSERT INTO target (" + names + ") SELECT " + values + " FROM stage")
	return err == nil && d.intact(tx)
}

func TestTheVerdictPredictsTheAppend(t *testing.T) {
	t.Parallel()
	db, loaded, held := testbed.Open(t, manifests.Postgres), 0, 0
	for seed := range *appendCases {
		d, s := &drift{Rand: rand.New(rand.NewPCG(13, uint64(seed))), t: t, db: db}, newSite(t)
		d.build()
		s.write("report.sql", "SELECT count(*) FROM target")
		s.write("policy.toml", "lineage.sql = ['report.sql']\n"+stagePolicy(db.URL))
		code, v, out := s.verdict("append", "f")
		problem := ""
		unsafe := slices.ContainsFunc(v.Findings, func(f grader.Finding) bool { return f.Rule == "append-unsafe" })
		switch {
		case strings.Contains(out, "beforehand"):
			problem = "a constraint was not tried"
		case code == 0:
			loaded++
			if !d.intact(db) {
				problem = "a value was altered"
			}
		case code == 1 && unsafe:
			held++
			if d.forcedInsertIsHarmless("") || d.forcedInsertIsHarmless("::text") {
				problem = "the load was held for nothing"
			}
		default:
			problem = fmt.Sprint("exit code ", code)
		}
		if problem != "" {
			t.Errorf("seed %d: %s\n%s\n%s", seed, problem, strings.Join(d.script, "\n"), out)
		}
	}
	t.Logf("%d loaded, %d held", loaded, held)
	if min(loaded, held) < *appendCases/5 {
		t.Error("the cases are too one-sided to prove much")
	}
}
