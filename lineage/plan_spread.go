package lineage

import (
	"cmp"
	"slices"
	"strings"
)

// spread carries the models' own changes downstream.
// A model can alter a table that is built before it, and then it takes another round to reach that table's readers.
func (p *Plan) spread(own map[*node]ModelChange) {
	affected := func(n *node) bool { return p.effects[n.Name] != nil }
	for reached := -1; reached != p.reached(); {
		reached = p.reached()
		p.Rebuild = nil
		for _, n := range p.after.order {
			c, changed := own[n]
			was := p.before.byName[n.Name]
			if !changed && slices.ContainsFunc(slices.Concat(was.upstream(), n.upstream()), affected) {
				c = differences(was, n, p.after.cat.dialect)
			}
			p.follow(n, c)
		}
	}
}

// reached counts the effects so far. They only ever grow.
func (p *Plan) reached() (count int) {
	for _, e := range p.effects {
		count += len(e.columns)
		for _, is := range [...]bool{true, e.rows, e.rest, e.grown} {
			if is {
				count++
			}
		}
	}
	return count
}

// follow adds to a model's own change all that reaches it from upstream, and lists it if it must be rebuilt.
func (p *Plan) follow(n *node, c ModelChange) {
	m := impact{
		plan:    p,
		was:     p.before.byName[n.Name],
		now:     n,
		own:     c.Category,
		effect:  effectOf(c),
		rebuild: Rebuild{Model: n.Name, Category: Metadata.or(c.Category)},
	}
	if m.was != nil {
		m.followColumns()
		for _, up := range slices.Concat(m.was.upstream(), n.upstream()) {
			m.followTable(up)
		}
	}
	if m.rebuild.Category == Metadata {
		return
	}
	p.effects[n.Name] = m.effect
	if !n.Source {
		p.Rebuild = append(p.Rebuild, m.rebuild)
	}
}

// An impact gathers what the changes upstream do to one model.
type impact struct {
	plan     *Plan
	was, now *node
	own      Category // of the model's own change
	effect   *effect
	rebuild  Rebuild
}

func (m *impact) because(up *node, category Category) {
	m.rebuild.Category = m.rebuild.Category.or(category)
	if !slices.Contains(m.rebuild.Because, up.Name) {
		m.rebuild.Because = append(m.rebuild.Because, up.Name)
	}
}

// followUses notes the models whose changes alter any of the uses, and reports whether there are some.
func (m *impact) followUses(uses ...use) (altered bool) {
	for _, u := range uses {
		if o := m.plan.after.origins[u.column]; m.plan.alters(o) {
			altered = true
			m.because(o.node, Breaking)
		}
	}
	return altered
}

// followColumns takes in the changes to the columns that the model is known to read.
func (m *impact) followColumns() {
	output := m.now.output
	if m.followUses(output.rows...) {
		m.effect.rows = true
	}
	m.effect.rest = m.followUses(output.unlisted...)
	for _, f := range output.fields {
		if m.followUses(f.from...) {
			m.effect.columns[strings.ToLower(f.name)] = true
		}
	}
	for _, read := range cmp.Or(m.now.job, &job{}).reads { // also those that go nowhere, which can still fail
		m.followUses(use{column: read.column})
	}
}

// followTable takes in a change upstream that reaches the model by no one column.
func (m *impact) followTable(up *node) {
	theirs := m.plan.effects[up.Name]
	if theirs == nil || !up.declared {
		return
	}
	n := m.now
	untouched := !edited(m.was, n)
	rowsMayDiffer := theirs.breaks() && (m.readsUntraced(up) || theirs.rows && slices.Contains(n.reads, up))
	isNewModel := m.plan.before.byName[up.Name] == nil && !up.Source
	replacesItsTable := isNewModel && (m.own == Metadata || untouched)
	mayGainColumns := theirs.grown && (slices.Contains(n.mayRead, up) || up.opaque && n.output.open)
	builtTogether := slices.Contains(n.writes, up) && !up.Source || slices.Contains(n.writers, up) // a table, and what changes it
	changedThroughStar := m.rebuild.Category != Metadata && untouched && (theirs.grown || m.own == Breaking)
	switch {
	case rowsMayDiffer, replacesItsTable:
		m.effect.rows = true
		m.because(up, Breaking)
	case mayGainColumns:
		m.effect.grown = true
		m.because(up, NonBreaking)
	case builtTogether, changedThroughStar:
		m.because(up, NonBreaking)
	}
}

// readsUntraced reports whether the model may read up in ways that were not followed column by column.
func (m *impact) readsUntraced(up *node) bool {
	if slices.Contains(m.now.mayRead, up) || slices.Contains(m.was.mayRead, up) {
		return true
	}
	removed := m.plan.after.byName[up.Name] == nil
	return removed && slices.ContainsFunc(m.now.upstream(), func(n *node) bool { return n.entry.key == up.entry.key })
}

func (p *Plan) alters(o origin) bool {
	e := p.effects[o.node.Name]
	return e != nil && o.node.declared && (e.rows || o.rest && e.rest || e.columns[strings.ToLower(o.name)])
}
