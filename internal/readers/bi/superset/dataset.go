package superset

import (
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

type dataset struct {
	artefact.Reader
	id         string
	connection artefact.Connection
	table, sql string
	alwaysBy   string // a column that every chart is filtered by

	columns, metrics map[string]string // the expression of each; a plain column has none
	formulas         []string
}

func datasetOf(by artefact.Reader, id, database string, n *artefact.Node) *dataset {
	by.Name, by.Kind = "Superset dataset "+n.Text("table_name"), lineage.Semantic
	ds := &dataset{
		Reader: by, id: id, table: n.Text("table_name"), sql: strings.TrimSpace(n.Text("sql")),
		connection: artefact.Connection{Name: database, Database: n.Text("catalog"), Schema: n.Text("schema")},
		columns:    map[string]string{}, metrics: map[string]string{},
	}
	if database, schema, isQualified := strings.Cut(ds.connection.Schema, "."); isQualified && ds.connection.Database == "" {
		ds.connection.Database, ds.connection.Schema = database, schema // as some drivers list their schemas
	}
	if n.Text("always_filter_main_dttm") == "true" {
		ds.alwaysBy = n.Text("main_dttm_col")
	}
	define := func(byName map[string]string, name string, field *artefact.Node) {
		if byName[name] = strings.TrimSpace(field.Text("expression")); byName[name] != "" {
			ds.formulas = append(ds.formulas, byName[name])
		}
	}
	for _, column := range n.Items("columns") {
		define(ds.columns, column.Text("column_name"), column)
	}
	for _, metric := range n.Items("metrics") {
		define(ds.metrics, metric.Text("metric_name"), metric)
	}
	return ds
}

// offered is what someone has defined on the dataset. Its plain columns are only a list that Superset has copied.
func (ds *dataset) offered(d manifests.Dialect) []artefact.Query {
	if ds.sql == "" && (ds.formulas == nil || len(ds.formulas) == 1 && strings.EqualFold(ds.formulas[0], "COUNT(*)")) {
		return nil
	}
	q := newQuery(ds, d)
	for _, formula := range ds.formulas {
		q.Add(lineage.Select, artefact.Enclosed(formula))
	}
	return q.finish(ds.Reader)
}

func (ds *dataset) from(d manifests.Dialect) string {
	if ds.sql != "" {
		return artefact.QueryIn(ds.connection, ds.sql).From + " virtual_table"
	}
	return artefact.TableIn(ds.connection, ds.connection.Schema, ds.table, d).From
}
