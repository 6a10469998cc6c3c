package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/bi/semantic"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

func (m manifest) models(d manifests.Dialect) []lineage.Source {
	var sources []lineage.Source
	for _, id := range slices.Sorted(maps.Keys(m.Nodes)) {
		n := m.Nodes[id]
		if !n.isModel() {
			continue
		}
		src := lineage.Source{
			SQL:        n.sql(),
			File:       cmp.Or(n.File, id),
			Builds:     n.table(d),
			Consumer:   lineage.Consumer{Name: n.Name, Kind: lineage.Model, Owner: string(n.Config.Meta.Owner)},
			Unreadable: n.unreadable(),
		}
		switch {
		case src.Unreadable == notCompiled && n.Template != "":
			sources = append(sources, m.asTemplate(src, n, d)...)
		case src.Unreadable != "":
			src.SQL = "SELECT * FROM " + strings.Join(append(m.parentTables(n, d), "(SELECT 1) x"), ", ")
			sources = append(sources, src)
		default:
			sources = append(sources, src)
		}
	}
	return sources
}

// asTemplate takes a model's roles from its text. A macro in that may read any column of its parents, and may hand it on.
func (m manifest) asTemplate(gap lineage.Source, n node, d manifests.Dialect) []lineage.Source {
	text := gap
	text.SQL, text.Unreadable = n.Template, ""
	sources := []lineage.Source{text}
	if hasMacros(n.Template) {
		for _, table := range m.parentTables(n, d) {
			gap.SQL = "SELECT * FROM " + table
			sources = append(sources, gap)
		}
	}
	return sources
}

// semantics returns the queries of the semantic models and the metrics.
func (m manifest) semantics(file string, d manifests.Dialect) []artefact.Query {
	if len(m.SemanticModels) <= len("null") {
		return nil
	}
	root, err := artefact.Parse(`{"semantic_models":` + string(m.SemanticModels) + `,"metrics":` + cmp.Or(string(m.Metrics), "null") + `}`)
	if err != nil {
		by := artefact.Reader{Name: "Semantic models", Kind: lineage.Semantic, File: file}
		return []artefact.Query{by.Lacks(artefact.Connection{}, "its semantic models cannot be read: "+err.Error())}
	}
	return semantic.InManifest(file, root, dialect.OrDefault(d))
}

// exposures says that a dashboard reads all of each model that it depends on, since dbt says no more.
func (m manifest) exposures(d manifests.Dialect) []lineage.Source {
	var sources []lineage.Source
	for _, id := range slices.Sorted(maps.Keys(m.Exposures)) {
		e := m.Exposures[id]
		if e.disabled() {
			continue
		}
		owner := cmp.Or(e.Owner.Name, e.Owner.Email)
		consumer := lineage.Consumer{Name: cmp.Or(e.Label, e.Name), Kind: lineage.Exposure, Owner: string(owner)}
		for _, dependency := range e.DependsOn.Nodes {
			n := m.node(dependency)
			sql := cmp.Or(n.sql(), n.Template) // an ephemeral model has no table
			if table := n.table(d); table.Table != "" {
				sql = "SELECT * FROM " + d.QuoteName(table)
			}
			sources = append(sources, lineage.Source{SQL: sql, File: cmp.Or(e.File, id), Consumer: consumer})
		}
	}
	return sources
}

// parentTables names the tables that n depends on, through any ephemeral models.
func (m manifest) parentTables(n node, d manifests.Dialect) (tables []string) {
	followed := map[string]bool{}
	for queue := slices.Clone(n.DependsOn.Nodes); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		parent := m.node(id)
		table := parent.table(d)
		switch {
		case table.Table != "":
			tables = append(tables, d.QuoteName(table))
		case !followed[id]:
			followed[id] = true
			queue = append(queue, parent.DependsOn.Nodes...)
		}
	}
	return tables
}
