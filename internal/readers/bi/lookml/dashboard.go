package lookml

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

type dashboard struct {
	artefact.Reader
	definition *artefact.Node
}

func dashboardsIn(file string, root *artefact.Node) (boards []dashboard) {
	for _, n := range root.Items() {
		name := cmp.Or(n.Text("title"), n.Text("dashboard"))
		boards = append(boards, dashboard{artefact.Reader{Name: name, Kind: lineage.Dashboard, File: file}, n})
	}
	return boards
}

func (board dashboard) queries(models []*model) (queries []artefact.Query) {
	for _, element := range board.definition.Items("elements") {
		by := board.Part("tile", cmp.Or(element.Text("title"), element.Text("name"))).At(board.File, element.Line())
		for _, tile := range append([]*artefact.Node{element}, element.Items("merged_queries")...) {
			queries = append(queries, tileQueries(by, tile, models)...)
		}
	}
	for _, filter := range board.definition.Items("filters") {
		by := board.Part("filter", cmp.Or(filter.Text("title"), filter.Text("name"))).At(board.File, filter.Line())
		queries = append(queries, tileQueries(by, filter, models)...)
	}
	return queries
}

// tileQueries uses the model that a tile names or, if that is not there, each that has its explore.
func tileQueries(by artefact.Reader, tile *artefact.Node, models []*model) (queries []artefact.Query) {
	name := tile.Text("explore")
	if name == "" { // it is text, or a button
		return nil
	}
	models = slices.DeleteFunc(slices.Clone(models), func(m *model) bool { return m.explores.byName[name] == nil })
	if i := slices.IndexFunc(models, func(m *model) bool { return m.name == tile.Text("model") }); i >= 0 {
		models = models[i : i+1]
	}
	if len(models) == 0 {
		return []artefact.Query{by.Lacks(artefact.Connection{}, "the explore "+name+" is not there")}
	}
	for _, m := range models {
		q := m.newQuery(m.explores.byName[name])
		q.addTile(tile)
		queries = append(queries, q.finish(by)...)
	}
	return queries
}

// qualified matches the name of a view's field. A tile's own calculations have no view, and name the fields that they use.
var qualified = regexp.MustCompile(`\b[A-Za-z_]\w*\.[A-Za-z_]\w*`)

func (q *query) addTile(tile *artefact.Node) {
	add := func(role lineage.Roles, texts ...string) {
		for _, name := range qualified.FindAllString(strings.Join(texts, " "), -1) {
			q.Add(role, q.field(name, ""))
		}
	}
	for _, key := range []string{"fields", "dimensions", "measures", "pivots"} {
		add(lineage.Select, tile.Texts(key)...)
	}
	add(lineage.Order, tile.Texts("sorts")...)
	add(lineage.Filter, slices.Concat(tile.Texts("listen"), tile.Texts("field"), tile.Texts("filter_expression"))...)
	for name := range tile.Get("filters").Pairs() {
		add(lineage.Filter, name)
	}
	for _, custom := range tile.Get("dynamic_fields").Embedded().Items() {
		add(lineage.Select, custom.Text("based_on"), custom.Text("expression"), custom.Text("filter_expression"))
	}
	q.addExplore()
}
