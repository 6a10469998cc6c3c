package superset

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A query is one on a dataset, as it is put together.
type query struct {
	artefact.Select
	dataset *dataset // nil if it is not there
	dialect manifests.Dialect
}

func newQuery(ds *dataset, d manifests.Dialect) *query { return &query{dataset: ds, dialect: d} }

func (q *query) finish(by artefact.Reader) []artefact.Query {
	if q.dataset == nil {
		q.From = artefact.AnyTable
		return []artefact.Query{by.Runs(artefact.Connection{}, q.String()), by.Lacks(artefact.Connection{}, "its dataset is not there")}
	}
	q.From = q.dataset.from(q.dialect)
	return []artefact.Query{by.Runs(q.dataset.connection, q.String())}
}

func (q *query) has(column string) (known bool) {
	if q.dataset != nil {
		_, known = q.dataset.columns[column]
	}
	return known
}

func (q *query) column(name string) string {
	if q.has(name) && q.dataset.columns[name] != "" {
		return artefact.Enclosed(q.dataset.columns[name])
	}
	return q.dialect.Quote(name)
}

func (q *query) metric(name string) string {
	if q.dataset == nil || q.dataset.metrics[name] == "" {
		return ""
	}
	return artefact.Enclosed(q.dataset.metrics[name])
}

// Each type of chart has keys of its own, so any text that is a column's name counts, unless its key is known to be for looks.
var (
	keyForLooks = regexp.MustCompile(`(?i)(type|format|scheme|title|position|unit|orientation|mode|align|style|sort_series\w*|` +
		`label|labels|subheader|legend\w*|x_axis_sort|column_config|column_formats|extra_form_data|annotation_layers|` +
		`url_params|dashboards|datasource|time_range|stack|interpolation|shape|function|aggregation|normalize_across)(_b)?$`)
	keyOfColumns = regexp.MustCompile(`^(groupby\w*|all_columns\w*|columns|x_axis|granularity_sqla|entity|series|column|mapbox_label)$`)
	keyOfGroups  = regexp.MustCompile(`^(groupby\w*|columns|x_axis|series|entity)$`)
)

func (c *chart) queries(by artefact.Reader, ds *dataset, filtered []string, d manifests.Dialect) []artefact.Query {
	q := newQuery(ds, d)
	if !c.params.IsMap() {
		q.Add(lineage.Select, "*")
		all := q.finish(by)
		all[0].Unreadable = "the chart's params cannot be read"
		return all
	}
	for key := range c.params.Pairs() {
		if (keyOfColumns.MatchString(key) || !keyForLooks.MatchString(key)) && !c.isLeftOver(key) {
			q.addParams(c.params, key)
		}
	}
	if ds != nil {
		filtered = append(filtered, ds.alwaysBy)
	}
	for _, column := range filtered {
		if q.has(column) {
			q.Add(lineage.Filter, q.column(column))
		}
	}
	return q.finish(by)
}

// isLeftOver reports whether a key is of the mode that a table is not in.
func (c *chart) isLeftOver(key string) bool {
	switch key {
	case "all_columns", "order_by_cols":
		return c.params.Text("query_mode") == "aggregate"
	case "groupby", "metrics", "percent_metrics", "timeseries_limit_metric":
		return c.params.Text("query_mode") == "raw"
	}
	return false
}

func (q *query) addParams(params *artefact.Node, keys ...string) {
	for _, key := range keys {
		role := lineage.Select
		switch {
		case key == "granularity_sqla":
			role = lineage.Filter
		case key == "order_by_cols":
			role = lineage.Order
		case keyOfGroups.MatchString(key):
			role = lineage.Select | lineage.Group
		}
		params.Get(key).Walk(key, func(key string, n *artefact.Node) bool { return q.addItem(key, n, role) })
	}
}

// addItem reports whether there may be more within the item.
func (q *query) addItem(key string, n *artefact.Node, role lineage.Roles) bool {
	isSimple := n.Text("expressionType") == "SIMPLE"
	sql, name := strings.TrimSpace(n.Text("sqlExpression")), cmp.Or(n.Embedded().Item(0).Text(), n.Text())
	switch {
	case n.IsList():
		return true
	case sql != "" && !isSimple && n.Get("clause") != nil:
		q.Where(artefact.Enclosed(sql))
	case sql != "" && !isSimple && q.has(sql):
		q.Add(role, q.column(sql))
	case sql != "" && !isSimple:
		q.Add(role, artefact.Enclosed(sql))
	case n.Text("subject") != "":
		q.addSubject(n.Text("subject"), n.Text("clause"))
	case n.Text("column", "column_name") != "":
		q.Add(role, aggregated(n.Text("aggregate"), q.column(n.Text("column", "column_name"))))
	case n.IsMap():
		return n.Get("expressionType") == nil
	case keyOfColumns.MatchString(key) && name != "":
		q.Add(role, q.column(name))
	case keyForLooks.MatchString(key):
	case q.metric(name) != "":
		q.Add(role, q.metric(name))
	case q.has(name):
		q.Add(role, q.column(name))
	}
	return false
}

func (q *query) addSubject(subject, clause string) {
	if metric := q.metric(subject); metric != "" && (clause == "HAVING" || !q.has(subject)) {
		q.Add(lineage.Filter, metric)
		return
	}
	q.Add(lineage.Filter, q.column(subject))
}

// aggregated shows the resolver a sum, whose result depends on its column's type.
func aggregated(function, column string) string {
	if function == "SUM" {
		return "sum(" + column + ")"
	}
	return column
}
