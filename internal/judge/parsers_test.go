package judge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// postgresForms need not run, so they take no care of types.
var postgresForms = []string{
	"(§ + 1) * -2", "(§)::numeric(9, 2)", "CAST(§ AS double precision)", "(§)::text[]", "((§) ->> 'k')", "((§) #>> '{k}')", "((§) @> '{}')",
	"((§) ?| ARRAY['k'])", "((§) !~* 'k')", "((§) IS NOT NULL)", "((§) IS DISTINCT FROM 1)", "((§) IS NOT TRUE)", "((§) ISNULL)",
	"((§) BETWEEN SYMMETRIC 1 AND (§))", "((§) NOT ILIKE 'k' ESCAPE '!')", "((§) SIMILAR TO 'k')", "((§) = ANY (ARRAY[1, §]))",
	"((§) AT TIME ZONE 'UTC')", "((§) COLLATE \"C\")", "(§)[1:2]", "(§ + interval '1' day)", "(§ > timestamp with time zone '2027-01-01')",
	"extract(day FROM §)", "substring(§ FROM 1 FOR 2)", "trim(BOTH 'k' FROM §)", "position('k' IN (§))", "overlay(§ PLACING 'k' FROM 1)",
	"nullif(§, 0)", "greatest(§, 0)", "coalesce(0, §)", "f(n => §)", "f(VARIADIC ARRAY[§])", "ROW(1, §)", "((§, 1) OVERLAPS (1, 2))",
	"(CASE § WHEN 1 THEN 2 ELSE § END)", "count(DISTINCT §) FILTER (WHERE § IS NULL)", "string_agg('k', ',' ORDER BY § DESC NULLS LAST)",
	"percentile_cont(0.5) WITHIN GROUP (ORDER BY §)", "sum(1) OVER (ORDER BY § ROWS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES)",
	"ARRAY(SELECT §)", "(§ || $q$ note $q$ || E'\\' name')", "(§ /* k /* n */ m */)", "((§) OPERATOR(pg_catalog.+) 1)",
	"(NOT (§) OR false)",
}

// A command to psql changes nothing in a statement, but keeps it from PostgreSQL's own parser.
func forOurParser(sql string) string { return strings.Replace(sql, " ", " \\echo\n", 1) }

func TestBothParsersGiveTheSameReads(t *testing.T) {
	e := postgres
	e.forms = postgresForms
	resolved := 0
	for seed := *first; seed < *first+*cases*10; seed++ {
		g := newGenerator(seed, e)
		g.relations = []relation{g.table("a"), g.table("b"), g.table("c")}
		schema, err := manifests.ParseDDL([]manifests.Script{{SQL: ddl(g.relations...)}}, e.dialect, nil)
		testbed.Check(t, err)
		sql := g.named("report").sql
		if _, refusal := pgquery.Parse(sql); refusal != nil {
			t.Fatalf("seed %d: %s\n%s", seed, refusal.Reason, sql)
		}
		want, gaps := readsOf(schema, sql)
		if got, _ := readsOf(schema, forOurParser(sql)); got != want {
			t.Errorf("seed %d: %s\n got %s\nwant %s", seed, sql, got, want)
		}
		if gaps == 0 {
			resolved++
		}
	}
	if resolved < *cases*7 {
		t.Errorf("only %d were resolved in full, which is too few to prove anything", resolved)
	}
}

func readsOf(schema manifests.Schema, sql string) (reads string, gaps int) {
	list := lineage.Resolve(lineage.Catalog{Tables: schema.Tables}, []lineage.Source{{SQL: sql, File: "report.sql"}})
	for _, table := range list.Tables {
		for _, c := range table.Columns {
			for _, r := range c.Readers {
				reads += fmt.Sprintf("%s.%s%v/%d/%t ", table.Name, c.Name, r.Roles.Names(), r.How, r.Certain)
			}
		}
	}
	return reads, len(list.Gaps)
}
