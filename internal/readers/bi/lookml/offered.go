package lookml

import (
	"slices"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

// offered returns the queries for every field and every join.
func (m *model) offered() []artefact.Query {
	queries := slices.Clone(m.gaps)
	if m.elsewhere != nil {
		queries = slices.DeleteFunc(queries, func(q artefact.Query) bool { return m.elsewhere[q.File] })
	}
	unnested := m.unnested()
	for _, view := range m.views.list {
		if m.offers(view) {
			queries = append(queries, m.viewQueries(view, unnested[view])...)
		}
	}
	for _, explore := range m.explores.list {
		if m.offers(explore) {
			queries = append(queries, m.exploreQueries(explore)...)
		}
	}
	return queries
}

func (m *model) offers(o *object) bool {
	return !m.elsewhere[o.file] && o.text("extension") != "required"
}

func readerOf(o *object, at *param) artefact.Reader {
	return artefact.Reader{Name: "Looker " + o.key + " " + o.value, Kind: lineage.Semantic, File: at.file, Line: at.line}
}

// A home is where a view without a table gets its rows: from the SQL of a join.
type home struct {
	explore *object
	alias   string
}

func (m *model) unnested() map[*object]home {
	homes := map[*object]home{}
	for _, explore := range m.explores.list {
		for _, join := range explore.all("join") {
			if view := m.viewOf(explore, join.value); view != nil && join.get("sql") != nil && !view.hasTable() {
				homes[view] = home{explore, join.value}
			}
		}
	}
	return homes
}

// viewQueries has one for each field, so that each has its own place. A derived table is long, and is written out once.
func (m *model) viewQueries(view *object, h home) (queries []artefact.Query) {
	newQuery := func() *query {
		q := m.newQuery(h.explore)
		if h.explore == nil {
			q.own, h.alias = view, view.value
		}
		return q
	}
	whole, derived := newQuery(), view.get("derived_table")
	for _, field := range view.body {
		switch q := newQuery(); {
		case !slices.Contains(fieldKeys, field.key) || field.key == "parameter":
		case derived != nil:
			whole.Add(lineage.Select, whole.write(field, h.alias))
		default:
			q.Add(lineage.Select, q.write(field, h.alias))
			queries = append(queries, q.finish(readerOf(view, placeOf(field)))...)
		}
	}
	if derived != nil {
		whole.use(h.alias)
		queries = append(whole.finish(readerOf(view, placeOf(derived))), m.upkeep(view, derived)...)
	}
	if view.isPartial && view.hasTable() {
		q := newQuery()
		q.use(h.alias)
		gap := q.finish(readerOf(view, view.param))[0]
		gap.Unreadable = "a view that it builds on is not there"
		queries = append(queries, gap)
	}
	return queries
}

// placeOf prefers a block's SQL, which a refinement in another file may have given it.
func placeOf(block *param) *param {
	if sql := block.get("sql"); sql != nil && sql.file != block.file {
		return sql
	}
	return block
}

// upkeep returns the statements that decide when a derived table is built, and that build it in steps.
func (m *model) upkeep(view *object, derived *param) (queries []artefact.Query) {
	for _, sql := range slices.Concat(derived.all("sql_trigger_value"), derived.get("create_process").all("sql_step")) {
		queries = append(queries, m.statement(readerOf(view, sql), sql))
	}
	for _, group := range m.declared {
		if sql := group.get("sql_trigger"); sql != nil && group.value == derived.text("datagroup_trigger") {
			queries = append(queries, m.statement(readerOf(view, sql), sql))
		}
	}
	return queries
}

func (m *model) statement(by artefact.Reader, sql *param) artefact.Query {
	q := m.newQuery(nil)
	text := q.expand(sql, "")
	if q.derived == nil {
		return by.Runs(m.connection, text)
	}
	q.tables = []string{artefact.QueryIn(m.connection, text).From + " t"}
	return q.finish(by)[0]
}

func (m *model) exploreQueries(explore *object) []artefact.Query {
	q := m.newQuery(explore)
	q.use(baseAlias(explore))
	q.addExplore()
	queries := q.finish(readerOf(explore, explore.param))
	for _, join := range explore.all("join") {
		q := m.newQuery(explore)
		q.use(join.value)
		queries = append(queries, q.finish(readerOf(explore, join))...)
	}
	return queries
}
