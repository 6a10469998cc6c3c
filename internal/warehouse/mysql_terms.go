package warehouse

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/manifests"
)

// mysqlFacts gives each fact as its kind and up to three values. Its arguments are the schema and the table.
const mysqlFacts = `
SELECT 'engine', t.engine, e.transactions, '', 0 FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine
WHERE t.table_schema = %[1]s AND t.table_name = %[2]s
UNION ALL
SELECT 'numbered', column_name, '', '', 0 FROM information_schema.columns
WHERE table_schema = %[1]s AND table_name = %[2]s AND extra LIKE '%%auto_increment%%'
UNION ALL
SELECT 'trigger', action_statement, '', '', 0 FROM information_schema.triggers
WHERE event_object_schema = %[1]s AND event_object_table = %[2]s AND event_manipulation = 'INSERT' AND action_timing = 'BEFORE'
UNION ALL
SELECT 'partition', partition_method, partition_expression, partition_description, partition_ordinal_position FROM information_schema.partitions
WHERE table_schema = %[1]s AND table_name = %[2]s AND partition_description IS NOT NULL
ORDER BY 5`

func (e mysql) terms(s session, target manifests.Table, _ manifests.Name) (t terms, err error) {
	if target.Columns == nil {
		return t, nil
	}
	if target.View {
		return terms{frozen: "it is a view", opaque: "it is a view"}, nil
	}
	name := s.Dialect.QuoteName(target.Name)
	var partitions mysqlPartitions
	err = s.each(fmt.Sprintf(mysqlFacts, s.literal(target.Name.Schema), s.literal(target.Name.Table)), func(r row) {
		switch r[0] {
		case "numbered":
			t.numbered = append(t.numbered, r[1])
		case "trigger":
			t.triggers += r[1] + "\n"
		case "partition":
			partitions = mysqlPartitions{r[1], r[2], append(partitions.bounds, r[3])}
		case "engine":
			if r[2] != "YES" {
				t.closed = append(t.closed, Obstacle{
					Subject: "engine", harmful: true,
					Cause: "the target's engine, " + r[1] + ", cannot roll back, so a failed append would leave rows",
					Fix:   "Run: ALTER TABLE " + name + " ENGINE=InnoDB;",
				})
			}
		}
	})
	if err != nil {
		return t, err
	}
	if _, err := s.one("EXPLAIN INSERT INTO " + name + " () VALUES ()"); e.fault(err) == denied {
		cause := "this user may not insert into the target"
		t.closed = append(t.closed, Obstacle{Subject: cause, Cause: cause, Fix: "Grant it INSERT on " + name + "."})
	}
	ddl, err := s.one("SHOW CREATE TABLE " + name)
	if err != nil {
		return t, err
	}
	if t.constraints = e.constraints(ddl[1], target.Name); !strings.Contains(ddl[1], "` DEFAULT ENGINE") { // MariaDB's catch-all partition
		t.constraints = append(t.constraints, partitions.constraints()...)
	}
	return t, nil
}

// keyPrefix is a part of a key that takes only the start of its column.
var keyPrefix = regexp.MustCompile("^([`\"].*[`\"])\\((\\d+)\\)$")

func (mysql) constraints(ddl string, table manifests.Name) (all []constraint) {
	for _, found := range sqlparse.Constraints(ddl, sqlparse.MySQL) {
		c := constraint{name: cmp.Or(found.Name, "its primary key"), condition: found.Check, parentKeys: found.ParentKeys}
		c.keys = mapped(found.Keys, func(key string) string { return keyPrefix.ReplaceAllString(key, "left($1, $2)") })
		switch {
		case found.Check != "":
			c.name = cmp.Or(found.Name, "CHECK ("+found.Check+")")
		case found.Parent == "":
			c.kind = unique
		default:
			parent, _ := manifests.ParseName(found.Parent, manifests.MySQL)
			if c.kind, parent.Schema = foreign, cmp.Or(parent.Schema, table.Schema); parent != table {
				c.table = manifests.MySQL.QuoteName(parent)
			}
		}
		all = append(all, c)
	}
	return all
}

// mysqlPartitions are those by range or by list. The others take every row.
type mysqlPartitions struct {
	method, key string
	bounds      []string
}

func (p mysqlPartitions) constraints() []constraint {
	if len(p.bounds) == 0 {
		return nil
	}
	c, last := constraint{kind: partitioned, name: "the partitions"}, p.bounds[len(p.bounds)-1]
	switch values := list(p.bounds); {
	case strings.HasPrefix(p.method, "LIST"):
		if c.condition = fmt.Sprintf("(%s) IN (%s)", p.key, values); strings.Contains(values, "NULL") {
			c.condition += " OR concat(" + p.key + ") IS NULL"
		}
	case strings.HasPrefix(p.method, "RANGE") && !strings.Contains(last, "MAXVALUE"):
		c.condition = fmt.Sprintf("coalesce((%s) < (%s), true)", p.key, last) // a NULL goes in the first
	default:
		return nil
	}
	return []constraint{c}
}
