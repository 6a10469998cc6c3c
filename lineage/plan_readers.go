package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// Affects returns those of the sources' consumers, such as reports, that the plan may make fail or return something else.
func (p *Plan) Affects(sources []Source) (affected []Consumer) {
	catalog, effects := p.asCatalog()
	list := Resolve(catalog, sources)
	reached := map[*Consumer]bool{}
	for _, t := range list.Tables {
		if e := effects[t.Name]; e != nil {
			e.markReaders(t, reached)
		}
	}
	for _, consumer := range list.Consumers {
		if reached[consumer] {
			affected = append(affected, *consumer)
		}
	}
	return affected
}

// asCatalog makes a table of each model, with the columns of both its versions, and says what happens to each table.
func (p *Plan) asCatalog() (Catalog, map[manifests.Name]*effect) {
	c := p.after.settings
	c.Tables = slices.Clone(c.Tables)
	effects := map[manifests.Name]*effect{}
	for _, n := range slices.Concat(p.before.order, p.after.order) {
		_, have := effects[n.Table]
		if have || n.Table.Table == "" {
			continue
		}
		t := n.shape()
		for _, column := range cmp.Or(p.after.byName[n.Name], n).shape().Columns {
			if t.Find(column.Name) < 0 {
				t.Columns = append(t.Columns, column)
			}
		}
		effects[n.Table] = p.effects[n.Name]
		c.Tables = append(c.Tables, t)
	}
	breaks := func(writer *node) bool { return p.effects[writer.Name].breaks() }
	for _, t := range slices.Concat(p.before.written, p.after.written) {
		if effects[t.Table] == nil && slices.ContainsFunc(t.writers, breaks) {
			effects[t.Table] = &effect{rows: true}
			c.Tables = append(c.Tables, t.shape())
		}
	}
	return c, effects
}

// markReaders marks those of a table's readers that the effect reaches.
func (e *effect) markReaders(t TableUse, reached map[*Consumer]bool) {
	for _, r := range t.Readers {
		if e.rows || e.rest || e.breaks() && !r.Certain {
			reached[r.Consumer] = true
		}
	}
	for _, column := range t.Columns {
		altered := e.columns[strings.ToLower(column.Name)]
		for _, r := range column.Readers {
			if altered || e.grown && r.How&ByShape != 0 {
				reached[r.Consumer] = true
			}
		}
	}
}
