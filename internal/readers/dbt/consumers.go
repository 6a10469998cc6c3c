package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
		if src.Unreadable != "" {
			src.SQL = m.selectAll(n, d)
		}
		sources = append(sources, src)
	}
	return sources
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
			sql := n.sql() // an ephemeral model has no table
			if table := n.table(d); table.Table != "" {
				sql = "SELECT * FROM " + d.QuoteName(table)
			}
			sources = append(sources, lineage.Source{SQL: sql, File: cmp.Or(e.File, id), Consumer: consumer})
		}
	}
	return sources
}

// selectAll names the tables that n depends on, through any ephemeral models.
func (m manifest) selectAll(n node, d manifests.Dialect) string {
	tables := []string{"(SELECT 1) x"}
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
	return "SELECT * FROM " + strings.Join(tables, ", ")
}
