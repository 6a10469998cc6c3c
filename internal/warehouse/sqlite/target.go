package sqlite

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// factsQuery gives each fact as its kind, a name and some SQL.
// Foreign keys are left out, as the gate's connection does not enforce them.
const factsQuery = `
SELECT type, name, sql FROM sqlite_schema WHERE tbl_name = %[1]s COLLATE NOCASE AND sql IS NOT NULL
UNION ALL
SELECT 'key', iif(i.origin = 'pk', 'its primary key', 'UNIQUE'), group_concat(format('"%%w" COLLATE "%%w"', c.name, c.coll), char(31))
FROM pragma_index_list(%[1]s) i, pragma_index_xinfo(i.name) c WHERE i.origin <> 'c' AND c.key GROUP BY i.name
UNION ALL
SELECT 'rowid', name, '' FROM pragma_table_info(%[1]s)
WHERE pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(%[1]s) WHERE origin = 'pk')
UNION ALL
SELECT 'default', name, dflt_value FROM pragma_table_info(%[1]s) WHERE dflt_value IS NOT NULL AND dflt_value NOT LIKE '"%%'
UNION ALL
SELECT 'strict', name, '' FROM pragma_table_list(%[1]s) WHERE strict`

func (engine) TargetRules(s warehouse.Session, target manifests.Table) (rules warehouse.TargetRules, err error) {
	if target.Columns == nil {
		return rules, nil
	}
	addUnique := func(name, scope string, keys ...string) {
		rules.Constraints = append(rules.Constraints, warehouse.Constraint{Kind: warehouse.Unique, Name: name, Keys: keys, Scope: scope})
	}
	err = s.Each(fmt.Sprintf(factsQuery, s.Literal(target.Name.Table)), func(r warehouse.Row) {
		kind, name, sql := r[0], r[1], r[2]
		switch kind {
		case "view":
			rules.WhyColumnsFixed = "it is a view"
			rules.WhyConstraintsUnknown = "it is a view"
		case "table":
			addTableRules(&rules, sql)
		case "index":
			for _, c := range script.Constraints(sql, dialect.Of(manifests.SQLite)) {
				addUnique(name, c.Where, c.Keys...)
			}
		case "trigger":
			rules.DivertsRows = true
			if strings.Contains(strings.ToUpper(sql), "BEFORE") {
				rules.TriggerText += sql + "\n"
			}
		case "key":
			addUnique(name, "", strings.Split(sql, "\x1f")...)
		case "rowid":
			rules.AutoNumbered = []string{name}
			addUnique("its primary key", "", s.Dialect.Quote(name))
			rules.Constraints = append(rules.Constraints, storageClass(name, "INTEGER"))
		case "default":
			rules.Defaults = append(rules.Defaults, warehouse.Default{Column: name, Value: "(" + sql + ")"})
		case "strict":
			addStrictRules(&rules, target)
		}
	})
	if target.View && !rules.DivertsRows {
		noRows := warehouse.TableObstacle("the target is a view that takes no rows", "Make the table behind it the feed's target.")
		rules.Obstacles = append(rules.Obstacles, noRows)
	}
	return rules, err
}

var resolvesConflicts = regexp.MustCompile(`(?i)\bON\s+CONFLICT\s+(IGNORE|REPLACE)`)

func addTableRules(rules *warehouse.TargetRules, ddl string) {
	if resolvesConflicts.MatchString(ddl) {
		rules.DivertsRows = true
		rules.WhyConstraintsUnknown = "it settles conflicts by itself"
	}
	// A check compares by its column's collation, which the catalogue does not give.
	if script.MentionsIn(ddl, dialect.Of(manifests.SQLite)).Has("collate") {
		return
	}
	for _, c := range script.Constraints(ddl, dialect.Of(manifests.SQLite)) {
		if c.Check != "" {
			name := cmp.Or(c.Name, "CHECK ("+c.Check+")")
			rules.Constraints = append(rules.Constraints, warehouse.Constraint{Name: name, Condition: c.Check})
		}
	}
}

func addStrictRules(rules *warehouse.TargetRules, target manifests.Table) {
	rules.NewColumnType = func(arriving manifests.Type) manifests.Type {
		return manifests.ParseType(strings.Replace(affinity(arriving), "NUMERIC", "ANY", 1), manifests.SQLite)
	}
	for _, c := range target.Columns {
		class := strings.Replace(affinity(c.Type), "ANY", c.Type.String(), 1)
		if class != "any" && !slices.Contains(rules.AutoNumbered, c.Name) {
			rules.Constraints = append(rules.Constraints, storageClass(c.Name, class))
		}
	}
}

func storageClass(column, class string) warehouse.Constraint {
	condition := fmt.Sprintf("typeof(%s) IN ('null', '%s')", manifests.SQLite.Quote(column), strings.ToLower(class))
	return warehouse.Constraint{Name: "the type of " + column, Condition: condition}
}
