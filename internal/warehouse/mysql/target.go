package mysql

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// factsQuery gives each fact as its kind and up to three values. Its arguments are the schema and the table.
const factsQuery = `
SELECT 'engine', t.engine, e.transactions, '', 0 FROM information_schema.tables t
JOIN information_schema.engines e ON e.engine = t.engine
WHERE t.table_schema = %[1]s AND t.table_name = %[2]s
UNION ALL
SELECT 'numbered', column_name, '', '', 0 FROM information_schema.columns
WHERE table_schema = %[1]s AND table_name = %[2]s AND extra LIKE '%%auto_increment%%'
UNION ALL
SELECT 'trigger', action_statement, '', '', 0 FROM information_schema.triggers
WHERE event_object_schema = %[1]s AND event_object_table = %[2]s AND event_manipulation = 'INSERT' AND action_timing = 'BEFORE'
UNION ALL
SELECT 'partition', partition_method, partition_expression, partition_description, partition_ordinal_position
FROM information_schema.partitions
WHERE table_schema = %[1]s AND table_name = %[2]s AND partition_description IS NOT NULL
ORDER BY 5`

func (e engine) TargetRules(s warehouse.Session, target manifests.Table) (warehouse.TargetRules, error) {
	if target.Columns == nil {
		return newTableRules(s)
	}
	if target.View {
		return warehouse.TargetRules{WhyColumnsFixed: "it is a view", WhyConstraintsUnknown: "it is a view"}, nil
	}
	rules, parts, err := readFacts(s, target.Name)
	if err != nil {
		return rules, err
	}
	name := s.Dialect.QuoteName(target.Name)
	_, err = s.One("EXPLAIN INSERT INTO " + name + " () VALUES ()")
	if e.Classify(err) == warehouse.Denied {
		denied := warehouse.TableObstacle("this user may not insert into the target", "Grant it INSERT on "+name+".")
		rules.Obstacles = append(rules.Obstacles, denied)
	}
	ddl, err := s.One("SHOW CREATE TABLE " + name)
	if err != nil {
		return rules, err
	}
	rules.Constraints = slices.DeleteFunc(constraintsIn(ddl[1], target.Name), func(c warehouse.Constraint) bool {
		return slices.Equal(c.Keys, []string{"`my_row_id`"}) && target.Find("my_row_id") < 0
	})
	hasCatchAllPartition := strings.Contains(ddl[1], "` DEFAULT ENGINE") // which only MariaDB has
	if !hasCatchAllPartition {
		rules.Constraints = append(rules.Constraints, parts.constraints()...)
	}
	return rules, nil
}

// newTableRules foresees that the server may refuse a table with no key, as the gate's are.
func newTableRules(s warehouse.Session) (rules warehouse.TargetRules, err error) {
	r, err := s.One("SELECT @@sql_require_primary_key AND NOT @@sql_generate_invisible_primary_key")
	if numberOf(err) == noSuchVariable {
		return rules, nil
	}
	if err == nil && r.Bool(0) {
		rules.Obstacles = append(rules.Obstacles, warehouse.TableObstacle(
			"the target does not exist, and sql_require_primary_key keeps the gate from creating it", "Create it, with a primary key."))
	}
	return rules, err
}

func readFacts(s warehouse.Session, table manifests.Name) (rules warehouse.TargetRules, parts partitions, err error) {
	err = s.Each(fmt.Sprintf(factsQuery, literal(table.Schema), literal(table.Table)), func(r warehouse.Row) {
		switch r[0] {
		case "numbered":
			rules.AutoNumbered = append(rules.AutoNumbered, r[1])
		case "trigger":
			rules.TriggerText += r[1] + "\n"
		case "partition":
			parts = partitions{method: r[1], key: r[2], bounds: append(parts.bounds, r[3])}
		case "engine":
			if r[2] != "YES" {
				rules.Obstacles = append(rules.Obstacles, warehouse.Obstacle{
					Subject: "engine", Harmful: true,
					Cause: "the target's engine, " + r[1] + ", cannot roll back, so a failed append would leave rows",
					Fix:   "Run: ALTER TABLE " + s.Dialect.QuoteName(table) + " ENGINE=InnoDB;",
				})
			}
		}
	})
	return rules, parts, err
}

// keyPrefix is a part of a key that takes only the start of its column.
var keyPrefix = regexp.MustCompile("^([`\"].*[`\"])\\((\\d+)\\)$")

func constraintsIn(ddl string, table manifests.Name) (all []warehouse.Constraint) {
	for _, found := range script.Constraints(ddl, dialect.Of(manifests.MySQL)) {
		c := warehouse.Constraint{
			Name:       cmp.Or(found.Name, "its primary key"),
			Condition:  found.Check,
			Keys:       sqltext.Map(found.Keys, func(key string) string { return keyPrefix.ReplaceAllString(key, "left($1, $2)") }),
			ParentKeys: found.ParentKeys,
		}
		switch {
		case found.Check != "":
			c.Name = cmp.Or(found.Name, "CHECK ("+found.Check+")")
		case found.Parent == "":
			c.Kind = warehouse.Unique
		default:
			c.Kind = warehouse.ForeignKey
			parent, _ := manifests.ParseName(found.Parent, manifests.MySQL)
			parent.Schema = cmp.Or(parent.Schema, table.Schema)
			if parent != table {
				c.Table = manifests.MySQL.QuoteName(parent)
			}
		}
		all = append(all, c)
	}
	return all
}

// partitions are those by range or by list. The others take every row.
type partitions struct {
	method, key string
	bounds      []string
}

func (p partitions) constraints() []warehouse.Constraint {
	if len(p.bounds) == 0 {
		return nil
	}
	c := warehouse.Constraint{Kind: warehouse.Partition, Name: "the partitions"}
	last := p.bounds[len(p.bounds)-1]
	switch {
	case strings.HasPrefix(p.method, "LIST"):
		values := sqltext.List(p.bounds)
		c.Condition = fmt.Sprintf("(%s) IN (%s)", p.key, values)
		if strings.Contains(values, "NULL") {
			c.Condition += " OR concat(" + p.key + ") IS NULL"
		}
	case strings.HasPrefix(p.method, "RANGE") && !strings.Contains(last, "MAXVALUE"):
		c.Condition = fmt.Sprintf("coalesce((%s) < (%s), true)", p.key, last) // a NULL goes in the first
	default:
		return nil
	}
	return []warehouse.Constraint{c}
}
