package lookml

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

// A statement is the SQL that Looker would write for some fields, with what all its queries share.
type statement struct {
	*model
	derived  []string // WITH's entries, each after those that it reads
	named    map[*object]string
	choices  []artefact.Choice
	unknown  string // the first reference that could not be followed
	size     int
	spelling []*param // the fields that are being written out
}

// longestSQL bounds a statement, since fields that use each other twice double at each step.
const longestSQL = 1 << 20

// A query is one SELECT of a statement.
type query struct {
	*statement
	artefact.Select
	explore *object // nil for a view by itself
	own     *object // that view, which may share its name with another

	aliases, tables, rawJoins []string
}

func (m *model) newQuery(explore *object) *query {
	return &query{statement: &statement{model: m, named: map[*object]string{}}, explore: explore}
}

func (q *query) sql() string {
	q.From = strings.TrimSpace(strings.Join(q.tables, ", ") + " " + strings.Join(q.rawJoins, "\n"))
	return q.String()
}

func (q *query) finish(by artefact.Reader) (queries []artefact.Query) {
	sql := q.sql()
	if q.derived != nil {
		sql = "WITH " + strings.Join(q.derived, ", ") + " " + sql
	}
	for _, variant := range artefact.Variants(sql, q.choices) {
		queries = append(queries, by.Runs(q.connection, variant))
	}
	if q.size > longestSQL {
		queries = append(queries, by.Lacks(q.connection, "its SQL is too long to be written out"))
	}
	if q.unknown != "" && q.gaps == nil { // a missing include says as much, and once
		queries = append(queries, by.Lacks(q.connection, q.unknown+" is not there"))
	}
	return queries
}

func (q *query) view(alias string) *object {
	if q.own != nil && q.own.value == alias {
		return q.own
	}
	return q.viewOf(q.explore, alias)
}

// use brings a view into the FROM, with the join that leads to it.
func (q *query) use(alias string) {
	view, join := q.view(alias), joinNamed(q.explore, alias)
	if slices.Contains(q.aliases, alias) {
		return
	}
	q.aliases = append(q.aliases, alias)
	switch raw := join.get("sql"); {
	case raw != nil: // as for an array's elements
		q.use(baseAlias(q.explore))
		q.rawJoins = append(q.rawJoins, q.expand(raw, alias)+"\n")
	case view == nil:
		q.unknown = cmp.Or(q.unknown, "the view "+alias)
		q.tables = append(q.tables, artefact.AnyTable+" AS "+q.dialect.Quote(alias))
	default:
		q.tables = append(q.tables, q.relation(view)+" AS "+q.dialect.Quote(alias))
	}
	q.where(alias, join.get("sql_on"), join.get("sql_where"), join.get("sql_having"))
	if key := join.text("foreign_key"); key != "" && view != nil {
		q.Add(lineage.Join, q.field(key, baseAlias(q.explore)))
		for _, dimension := range view.all("dimension") {
			if dimension.text("primary_key") == "yes" {
				q.Add(lineage.Join, q.field(dimension.value, alias))
			}
		}
	}
}

func (q *query) where(alias string, conditions ...*param) {
	for _, condition := range conditions {
		if condition != nil && condition.value != "" {
			q.Where(artefact.Enclosed(q.expand(condition, alias)))
		}
	}
}

// filterBy names fields as an explore does.
func (q *query) filterBy(fields ...string) {
	for _, name := range fields {
		q.Add(lineage.Filter, q.field(name, baseAlias(q.explore)))
	}
}

// addExplore adds what every query on the explore has.
func (q *query) addExplore() {
	e := q.explore
	q.where(baseAlias(e), e.get("sql_always_where"), e.get("sql_always_having"))
	q.filterBy(slices.Concat(e.get("always_filter").names("filters"), e.get("conditionally_filter").names("filters"))...)
	q.filterBy(e.names("access_filter")...)
}

// relation returns a view's table, as it stands in a FROM.
func (q *query) relation(view *object) string {
	derived, table := view.get("derived_table"), view.get("sql_table_name")
	switch {
	case q.named[view] != "":
		return q.named[view]
	case table == nil && derived == nil && view.isPartial:
		return artefact.AnyTable
	case table == nil && derived == nil:
		return q.dialect.Quote(view.value)
	}
	q.named[view] = artefact.AnyTable // for a cycle
	inner := &query{statement: q.statement, own: view}
	if table != nil {
		q.named[view] = inner.expand(table, view.value) + "\n"
		return q.named[view]
	}
	sql := inner.derive(derived)
	q.named[view] = q.dialect.Quote("derived " + view.value)
	q.derived = append(q.derived, q.named[view]+" AS "+artefact.QueryIn(q.connection, sql).From)
	return q.named[view]
}

var createdAs = regexp.MustCompile(`(?is)^\s*create\b[^;]*?\bas\s*(\(?\s*(?:select|with)\b.*)`)

// derive returns the SQL of a derived table.
func (q *query) derive(derived *param) string {
	if source := derived.get("explore_source"); source != nil {
		return q.native(source)
	}
	for _, sql := range slices.Concat(derived.all("sql"), derived.all("sql_create"), derived.get("create_process").all("sql_step")) {
		text := q.expand(sql, q.own.value)
		if m := createdAs.FindStringSubmatch(text); m != nil {
			return m[1]
		} else if sql.key == "sql" {
			return text
		}
	}
	return "SELECT * FROM " + artefact.AnyTable
}

// native writes out a derived table that is a query on an explore.
func (q *query) native(source *param) string {
	if q.explore, q.own = q.explores.byName[source.value], nil; q.explore == nil {
		q.unknown = cmp.Or(q.unknown, "the explore "+source.value)
		return "SELECT * FROM " + artefact.AnyTable
	}
	for _, column := range source.all("column") {
		field := q.field(cmp.Or(column.text("field"), column.value), baseAlias(q.explore))
		q.Add(lineage.Select, field+" AS "+q.dialect.Quote(column.value))
	}
	q.filterBy(source.names("filters")...)
	for _, bound := range source.all("bind_filters") {
		q.filterBy(bound.text("to_field"))
	}
	q.addExplore()
	columns := []string{"*"}
	for _, column := range source.all("derived_column") {
		columns = append(columns, artefact.Enclosed(column.text("sql"))+" AS "+q.dialect.Quote(column.value))
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM " + artefact.Enclosed(q.sql()) + " t"
}
