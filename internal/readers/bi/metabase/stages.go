package metabase

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

// A tracer follows one card's query, in MBQL 4 or 5, back to columns.
type tracer struct {
	*library
	reads      artefact.Reads
	connection artefact.Connection
	aliases    []string // of the joins so far
	steps      int
}

// mostSteps ends a cycle of cards, and a tangle of them.
const mostSteps = 500

func (t *tracer) step() bool {
	if t.steps++; t.steps > mostSteps {
		t.reads.Lack(t.connection, "its cards and snippets refer to each other too often to be followed")
	}
	return t.steps <= mostSteps
}

// A scope is the columns that a stage's clauses can name.
type scope struct {
	source, computed artefact.Table
	joins            map[string]artefact.Table
}

// show reads all that a card shows, and returns the scope of its last stage, which a dashboard's filters apply to.
func (t *tracer) show(c entity) scope {
	out, last := t.card(c)
	t.reads.Add(lineage.Select, out.All()...)
	return last
}

func (t *tracer) card(c entity) (artefact.Table, scope) {
	query := cmp.Or(c.Get("dataset_query"), c.Get("source", "query"))
	if query == nil {
		t.reads.Lack(t.connection, "a card that it needs is not there")
		return artefact.Table{}, scope{}
	}
	t.connection.Name = query.Text("database")
	if query.Get("database").IsNumber() {
		t.connection.Name = t.find(database, query.Text("database")).Text("name")
	}
	return t.stages(cmp.Or(query.Get("query"), query))
}

// stages follows a query or the right side of a join. MBQL 4 has one stage there, in which any others are nested.
func (t *tracer) stages(n *artefact.Node) (out artefact.Table, last scope) {
	stages := n.Items("stages")
	if stages == nil {
		stages = []*artefact.Node{n}
	}
	for i, stage := range stages {
		if i == 0 {
			out = t.source(stage)
		}
		out, last = t.stage(stage, out)
	}
	return out, last
}

func (t *tracer) source(stage *artefact.Node) (source artefact.Table) {
	ref := cmp.Or(stage.Get("source-table"), stage.Get("source-card"))
	switch {
	case !t.step():
	case stage.Get("native") != nil:
		source = artefact.TableOf(artefact.QueryIn(t.connection, t.native(stage)))
	case stage.Get("source-query") != nil:
		source, _ = t.stages(stage.Get("source-query"))
	case ref == nil:
		t.reads.Lack(t.connection, "a query has no source that is understood")
	case ref.IsList() || ref.IsNumber() && stage.Get("source-card") == nil:
		source = artefact.TableOf(t.table(ref))
	default:
		source, _ = t.card(t.find(card, strings.TrimPrefix(ref.Text(), "card__")))
	}
	t.reads.Run(source.Relations...)
	return source
}

func (t *tracer) stage(n *artefact.Node, source artefact.Table) (artefact.Table, scope) {
	s := scope{source: source, joins: map[string]artefact.Table{}}
	t.addExpressions(n.Get("expressions"), &s)
	out := source
	if n.Get("fields").IsList() {
		out = source.Bare()
	}
	for _, join := range n.Items("joins") {
		out = out.Beside(t.join(join, s))
	}
	t.addExpressions(n.Get("expressions"), &s) // again, since some may be made of joined columns
	t.reads.Add(lineage.Select, s.computed.All()...)
	t.reads.Add(lineage.Filter, t.origins(cmp.Or(n.Get("filters"), n.Get("filter")), s)...)
	t.reads.Add(lineage.Order, t.origins(n.Get("order-by"), s)...)
	t.reads.Add(lineage.Group, t.origins(n.Get("breakout"), s)...)
	if summaries := slices.Concat(n.Items("breakout"), n.Items("aggregation")); len(summaries) > 0 {
		return t.project(out.Bare(), summaries, s), s
	}
	return t.project(out.Beside(s.computed), n.Items("fields"), s), s
}

func (t *tracer) addExpressions(all *artefact.Node, s *scope) {
	names := map[*artefact.Node]string{}
	for name, clause := range all.Pairs() {
		names[clause] = name
	}
	for range min(len(all.Items()), 3) { // one may be made of another that is listed later
		for _, clause := range all.Items() {
			s.computed = s.computed.With(cmp.Or(names[clause], clause.Item(1).Text("lib/expression-name")), t.origins(clause, *s))
		}
	}
}

// join returns the columns that it adds to the result.
func (t *tracer) join(n *artefact.Node, s scope) artefact.Table {
	var right artefact.Table
	if n.Get("stages") != nil {
		right, _ = t.stages(n)
	} else {
		right = t.source(n)
	}
	s.joins[n.Text("alias")], t.aliases = right, append(t.aliases, n.Text("alias"))
	t.reads.Add(lineage.Join, t.origins(cmp.Or(n.Get("conditions"), n.Get("condition")), s)...)
	if n.Text("fields") == "all" {
		return right
	}
	return t.project(right.Bare(), n.Items("fields"), s)
}

// project adds a column for each clause, under the name that Metabase gives it.
func (t *tracer) project(out artefact.Table, clauses []*artefact.Node, s scope) artefact.Table {
	repeats := map[string]int{}
	for _, clause := range clauses {
		from := t.origins(clause, s)
		t.reads.Add(lineage.Select, from...)
		name := t.nameOf(clause)
		if repeats[name]++; repeats[name] > 1 {
			name += "_" + strconv.Itoa(repeats[name])
		}
		out = out.With(name, from)
	}
	return out
}
