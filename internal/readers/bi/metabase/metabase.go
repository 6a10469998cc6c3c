// Package metabase reads Metabase's questions and dashboards, from a serialisation or from a server. Start with [Provider] or [Fetch].
package metabase

import (
	"cmp"
	"errors"
	"regexp"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads the YAML of a serialisation, and answers of the API that someone has saved.
type Provider struct{}

var signs = regexp.MustCompile(`(?m)^"?(serdes/meta|dataset_query|dashcards)"?:|"(dataset_query|dashcards|fk_target_field_id)"\s*:`)

// Claims implements [artefact.Provider].
func (Provider) Claims(_, head string) bool { return signs.MatchString(head) }

// Read implements [artefact.Provider].
func (Provider) Read(files []artefact.File, d manifests.Dialect) (found artefact.Found) {
	l := newLibrary(d)
	for _, f := range files {
		n, err := f.Tree()
		if found.Failed(f, err) {
			continue
		}
		entities := []*artefact.Node{n}
		if list := cmp.Or(n.Get("data"), n); list.IsList() { // the API wraps the lists that it gives in pages
			entities = list.Items()
		}
		for _, each := range entities {
			if kindOf(each) == "" && hasQuery(each) {
				found.Failed(f, errors.New("its questions are laid out in a way that is not known"))
			}
			l.add(kindOf(each), each, artefact.Reader{File: f.Name, Line: max(each.Get("dataset_query").Line(), 1)})
		}
	}
	found.Add(l.queries()...)
	return found
}

func hasQuery(n *artefact.Node) (has bool) {
	n.Walk("", func(key string, _ *artefact.Node) bool {
		has = has || key == "dataset_query"
		return !has
	})
	return has
}

// A kind is a kind of entity, as the API's paths spell it.
type kind string

const (
	card      kind = "card"
	dashboard kind = "dashboard"
	snippet   kind = "native-query-snippet"
	segment   kind = "segment"
	measure   kind = "measure"
	database  kind = "database"
	table     kind = "table"
	field     kind = "field"
)

var kindOfModel = map[string]kind{"NativeQuerySnippet": snippet, "Segment": segment, "Measure": measure, "Field": field}

func kindOf(n *artefact.Node) kind {
	meta := n.Get("serdes/meta")
	switch {
	case n.Get("dataset_query") != nil, n.Get("source", "query") != nil: // the latter is a transform
		return card
	case n.Get("dashcards") != nil:
		return dashboard
	case n.Get("tables") != nil:
		return database
	}
	return kindOfModel[meta.Item(len(meta.Items())-1).Text("model")]
}

type key struct {
	kind kind
	id   string
}

type entity struct {
	*artefact.Node
	reader artefact.Reader
}

// A library is the entities, by number, by entity_id and, for snippets, by name.
type library struct {
	dialect           manifests.Dialect
	byKey             map[key]*entity
	cards, dashboards []*entity
	fetch             func(key) // adds what is missing, if there is a server to ask
}

func newLibrary(d manifests.Dialect) *library {
	return &library{dialect: d, byKey: map[key]*entity{}, fetch: func(key) {}}
}

func (l *library) add(k kind, n *artefact.Node, by artefact.Reader) {
	by.Name, by.Kind = n.Text("name"), lineage.Dashboard
	if by.Owner = cmp.Or(n.Text("creator", "email"), n.Text("creator", "common_name")); !n.Get("creator_id").IsNumber() {
		by.Owner = cmp.Or(by.Owner, n.Text("creator_id"))
	}
	e := &entity{n, by}
	l.byKey[key{k, n.Text("id")}], l.byKey[key{k, n.Text("entity_id")}] = e, e
	delete(l.byKey, key{k, ""})
	switch k {
	case card:
		l.cards = append(l.cards, e)
	case dashboard:
		l.dashboards = append(l.dashboards, e)
	case snippet:
		l.byKey[key{k, by.Name}] = e
	case field:
		l.byKey[key{k, idOf(n.Get("table_id")) + "\x00" + by.Name}] = e
	case database:
		l.addAll(table, n.Items("tables"))
	case table:
		l.addAll(field, n.Items("fields"))
		l.addAll(segment, n.Items("segments"))
	}
}

func (l *library) addAll(k kind, all []*artefact.Node) {
	for _, n := range all {
		l.add(k, n, artefact.Reader{})
	}
}

// find returns an entity, which has no node if it is not there.
func (l *library) find(k kind, id string) entity {
	if l.byKey[key{k, id}] == nil && id != "" {
		l.fetch(key{k, id})
	}
	return *cmp.Or(l.byKey[key{k, id}], &entity{})
}

func (e entity) isArchived() bool { return e.Text("archived") == "true" }

func (l *library) queries() (queries []artefact.Query) {
	shown := map[*artefact.Node]bool{}
	for _, board := range l.dashboards {
		if !board.isArchived() {
			queries = append(queries, l.dashboardQueries(board, shown)...)
		}
	}
	for _, c := range l.cards {
		if !shown[c.Node] && !c.isArchived() {
			t := tracer{library: l}
			t.show(*c)
			queries = append(queries, t.reads.Queries(c.reader, l.dialect)...)
		}
	}
	return queries
}

func (l *library) dashboardQueries(board *entity, shown map[*artefact.Node]bool) (queries []artefact.Query) {
	for _, tile := range board.Items("dashcards") {
		for _, id := range cardsOn(tile) {
			c, t := l.find(card, id), tracer{library: l}
			if c.isArchived() {
				continue
			}
			by := board.reader.Part("card", c.reader.Name).At(cmp.Or(c.reader.File, board.reader.File), c.reader.Line)
			by.Owner, shown[c.Node] = cmp.Or(by.Owner, c.reader.Owner), true
			unaggregated := t.show(c)
			for _, mapping := range tile.Items("parameter_mappings") {
				if cmp.Or(mapping.Text("card_id"), id) == id {
					t.reads.Add(lineage.Filter, t.origins(mapping.Get("target"), unaggregated)...)
				}
			}
			queries = append(queries, t.reads.Queries(by, l.dialect)...)
		}
	}
	return queries
}

func cardsOn(tile *artefact.Node) (ids []string) {
	if id := tile.Text("card_id"); id != "" { // or else it is text
		ids = append(ids, id)
	}
	for _, series := range tile.Items("series") {
		ids = append(ids, cmp.Or(series.Text("card_id"), series.Text("id")))
	}
	return ids
}
