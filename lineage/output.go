package lineage

import (
	"slices"

	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// An Output is a view, or a table that a query makes. Its columns have only names.
type Output struct {
	manifests.Table
	Open bool // it may have more columns than are known
}

// Outputs returns what the sources define, other than the catalogue's own tables.
func Outputs(c Catalog, sources []Source) (outputs []Output) {
	cat, _ := resolveAll(c, sources)
	for _, e := range cat.entries {
		isQuery := func(j *job) bool { return j.Class == script.View || j.Class == script.Build }
		if e.base != nil || e.private != nil || !slices.ContainsFunc(e.definitions, isQuery) {
			continue
		}
		built := cat.relation(e)
		o := Output{Table: manifests.Table{Name: e.name, Dialect: cat.dialect, View: true}, Open: built.open}
		for _, f := range built.present() {
			if f.name != "" {
				o.Columns = append(o.Columns, manifests.Column{Name: f.name})
			}
		}
		outputs = append(outputs, o)
	}
	return outputs
}
