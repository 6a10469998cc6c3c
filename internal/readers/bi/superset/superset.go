// Package superset reads Superset's charts and dashboards, from an export or from a server. Start with [Provider] or [Fetch].
package superset

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads the YAML of an export.
type Provider struct{}

var signs = regexp.MustCompile(`(?m)^(slice_name|dashboard_title|dataset_uuid|database_uuid|main_dttm_col|sqlalchemy_uri):`)

// Claims implements [artefact.Provider].
func (Provider) Claims(_, head string) bool { return signs.MatchString(head) }

// A site is the objects of an export or a server. They refer to each other by UUID in the one, and by number in the other.
type site struct {
	datasets   []*dataset
	charts     []*chart
	dashboards []dashboard
}

type chart struct {
	artefact.Reader
	id, dataset string
	params      *artefact.Node
}

type dashboard struct {
	artefact.Reader
	tiles   []tile
	filters []*artefact.Node
}

// A tile is a chart on a dashboard, whose filters know it by a number.
type tile struct{ chart, number string }

// Read implements [artefact.Provider].
func (Provider) Read(files []artefact.File, d manifests.Dialect) (found artefact.Found) {
	var s site
	databases := map[string]string{}
	for _, f := range files {
		n, err := f.Tree()
		by := artefact.Reader{File: f.Name, Line: 1, Kind: lineage.Dashboard}
		switch {
		case found.Failed(f, err):
		case n.Get("database_name") != nil:
			databases[n.Text("uuid")] = n.Text("database_name")
		case n.Get("dashboard_title") != nil:
			by.Name = n.Text("dashboard_title")
			s.dashboards = append(s.dashboards, dashboardOf(by, n))
		case n.Get("table_name") != nil:
			s.datasets = append(s.datasets, datasetOf(by, n.Text("uuid"), n.Text("database_uuid"), n))
		default:
			by.Name = cmp.Or(n.Text("slice_name"), artefact.Stem(f.Name))
			s.charts = append(s.charts, &chart{by, n.Text("uuid"), n.Text("dataset_uuid"), paramsOf(n)})
		}
	}
	for _, ds := range s.datasets {
		ds.connection.Name = databases[ds.connection.Name]
	}
	found.Add(s.queries(d)...)
	return found
}

func paramsOf(chart *artefact.Node) *artefact.Node {
	return cmp.Or(chart.Get("params").Embedded(), chart.Get("query_context").Embedded().Get("form_data"))
}

func dashboardOf(by artefact.Reader, n *artefact.Node) dashboard {
	d := dashboard{Reader: by, filters: n.Items("metadata", "native_filter_configuration")}
	for _, part := range n.Items("position") {
		if part.Text("meta", "uuid") != "" {
			d.tiles = append(d.tiles, tile{part.Text("meta", "uuid"), part.Text("meta", "chartId")})
		}
	}
	return d
}

func (s site) queries(d manifests.Dialect) (queries []artefact.Query) {
	datasets, charts := map[string]*dataset{}, map[string]*chart{}
	for _, ds := range s.datasets {
		datasets[ds.id] = ds
		queries = append(queries, ds.offered(d)...)
	}
	for _, c := range s.charts {
		charts[c.id] = c
	}
	shown := map[*chart]bool{}
	for _, board := range s.dashboards {
		queries = append(queries, board.filterLists(datasets, d)...)
		for _, t := range board.tiles {
			c := charts[t.chart]
			if c == nil {
				queries = append(queries, board.Lacks(artefact.Connection{}, "one of its charts is not there"))
				continue
			}
			shown[c] = true
			by := board.Part("chart", c.Name).At(c.File, c.Line)
			by.Owner = cmp.Or(by.Owner, c.Owner)
			queries = append(queries, c.queries(by, datasets[c.dataset], board.filtered(t), d)...)
		}
	}
	for _, c := range s.charts {
		if !shown[c] {
			queries = append(queries, c.queries(c.Reader, datasets[c.dataset], nil, d)...)
		}
	}
	return queries
}

// filtered returns the columns that a dashboard's filters apply to a chart, if its dataset has them.
func (board dashboard) filtered(t tile) (columns []string) {
	for _, filter := range board.filters {
		if !slices.Contains(filter.Texts("scope", "excluded"), t.number) {
			columns = append(columns, filter.Get("targets").Item(0).Text("column", "name"))
		}
	}
	return columns
}

// filterLists returns the queries that fill a dashboard's filters with their values.
func (board dashboard) filterLists(datasets map[string]*dataset, d manifests.Dialect) (queries []artefact.Query) {
	for _, filter := range board.filters {
		for _, target := range filter.Items("targets") {
			ds := datasets[cmp.Or(target.Text("datasetUuid"), target.Text("datasetId"))]
			if column := target.Text("column", "name"); column != "" {
				q := newQuery(ds, d)
				q.Add(lineage.Filter, q.column(column))
				q.addParams(filter, "adhoc_filters", "sortMetric", "granularity_sqla")
				queries = append(queries, q.finish(board.Part("filter", filter.Text("name")))...)
			}
		}
	}
	return queries
}
