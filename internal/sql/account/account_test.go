package account

import (
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// leftovers takes every name for resolved if a § marks it, and returns the rest as the account leaves them.
func leftovers(sql, dialectName string) string {
	resolved := map[int]bool{}
	for i := strings.Index(sql, "§"); i >= 0; i = strings.Index(sql, "§") {
		sql = strings.Replace(sql, "§", "", 1)
		resolved[i] = true
	}
	d := dialect.Of(dialectName)
	var names []string
	for _, t := range Leftovers(scan.All(sql, d), d, func(offset int) bool { return resolved[offset] }) {
		names = append(names, t.Text)
	}
	return strings.Join(names, " ")
}

// Each of these is a place where a parser or the resolver could lose a column.
func TestALostColumnIsLeftOver(t *testing.T) {
	for _, c := range [][2]string{
		{"mysql", "select §city, fax 'Fax number' from §reg"},
		{"mysql", "select fax from §reg"},
		{"mysql", "select §a from §reg where §b like fax"},
		{"mysql", "select §a + interval fax * 2 day from §reg"},
		{"mysql", "insert into §reg (§a) values (1) on duplicate key update §a = fax"},
		{"postgres", "select distinct on (§a) fax from §reg"},
		{"postgres", "select r.fax from §reg r"},
		{"postgres", "select sum(§a) over (partition by fax) total from §reg"},
		{"postgres", "select extract(year from fax), §a at time zone 'UTC' from §reg"},
		{"postgres", "select §a at time zone fax from §reg"},
		{"postgres", "select case when §a then fax end from §reg"},
		{"postgres", "with c (n) as (select f(n => fax) from §reg) select 1"},
		{"snowflake", "select top 5 fax from §reg"},
		{"snowflake", "select fax:a.b from §reg"},
		{"snowflake", "select dateadd(day, 1, fax) from §reg qualify §a"},
		{"snowflake", "create view v comment = 'x' as select §a from §reg r qualify fax"},
		{"snowflake", "select filter(§a, n -> n > fax) from §reg"},
	} {
		if got := leftovers(c[1], c[0]); got != "fax" {
			t.Errorf("%s leaves %q", c[1], got)
		}
		if got := leftovers(strings.NewReplacer("r.fax", "§r.fax", "fax", "§fax").Replace(c[1]), c[0]); got != "" {
			t.Errorf("%s leaves %q, though all is resolved", c[1], got)
		}
	}
}
