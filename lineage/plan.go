package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// A Plan is the difference between two projects, and what it takes to get from one to the other.
type Plan struct {
	Added, Removed, Modified []ModelChange
	Rebuild                  []Rebuild // each after those that it reads

	before, after *Project
	effects       map[string]*effect // by model
}

// A Rebuild is a model that must be built again.
type Rebuild struct {
	Model    string   `json:"model"`
	Category Category `json:"category"`          // of what happens to it, by its own change or another's
	Because  []string `json:"because,omitempty"` // the models upstream whose changes reach it
}

// An effect is what the plan does to one model's table.
type effect struct {
	rows    bool
	columns map[string]bool // existing ones, in lower case, whose values may differ or which are gone
	rest    bool            // likewise those that are not known
	grown   bool
}

func (e *effect) breaks() bool { return e != nil && (e.rows || e.rest || len(e.columns) > 0) }

// Compare plans the step from one project to the next. It compares meaning, not text, and follows changes column by column.
//
// If classify is not nil, it is given each change and returns its category. To lower a breaking change stops it from
// spreading, and to raise one to [Breaking] rebuilds everything downstream.
func Compare(before, after *Project, classify func(ModelChange) Category) *Plan {
	p := &Plan{before: before, after: after, effects: map[string]*effect{}}
	decide := func(c ModelChange, list *[]ModelChange) ModelChange {
		found := c.Category
		if classify != nil {
			c.Category = Metadata.or(classify(c))
		}
		*list = append(*list, c)
		if c.Rows = c.Category == Breaking && (c.Rows || found != Breaking); c.Category != Breaking {
			c.Columns = slices.DeleteFunc(slices.Clone(c.Columns), func(column ColumnChange) bool { return column.Type != ColumnAdded || c.Category == Metadata })
		}
		return c
	}
	for _, n := range before.order {
		if after.byName[n.Name] == nil {
			p.effects[n.Name] = effectOf(decide(ModelChange{Model: n.Name, Category: Breaking, Types: []ChangeType{TableRemoved}, Rows: true}, &p.Removed))
		}
	}
	own := map[*node]ModelChange{}
	for _, n := range after.order {
		if was := before.byName[n.Name]; was == nil {
			own[n] = decide(addition(n, before), &p.Added)
		} else if edited(was, n) {
			own[n] = decide(differences(was, n, after.cat.dialect), &p.Modified)
		}
	}
	// A model can alter a table that is built before it, and then it takes another round to reach that table's readers.
	for reached := -1; reached != p.reached(); {
		reached, p.Rebuild = p.reached(), nil
		for _, n := range after.order {
			c, decided := own[n]
			if was := before.byName[n.Name]; !decided && slices.ContainsFunc(slices.Concat(was.upstream(), n.upstream()), func(up *node) bool { return p.effects[up.Name] != nil }) {
				c = differences(was, n, after.cat.dialect)
			}
			p.follow(n, c)
		}
	}
	return p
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

func effectOf(c ModelChange) *effect {
	e := &effect{rows: c.Rows, columns: map[string]bool{}}
	for _, column := range c.Columns {
		if column.Type == ColumnAdded {
			e.grown = true
		} else {
			e.columns[strings.ToLower(column.Column)] = true
		}
	}
	return e
}

// follow adds to a model's own change all that reaches it from upstream, and lists it if it must be rebuilt.
func (p *Plan) follow(n *node, c ModelChange) {
	e, was := effectOf(c), p.before.byName[n.Name]
	r := Rebuild{Model: n.Name, Category: Metadata.or(c.Category)}
	reach := func(up string, category Category) {
		if r.Category = r.Category.or(category); !slices.Contains(r.Because, up) {
			r.Because = append(r.Because, up)
		}
	}
	if was != nil {
		touched := func(uses []use) (found bool) {
			for _, u := range uses {
				if o := p.after.origins[u.column]; p.alters(o) {
					found = true
					reach(o.node.Name, Breaking)
				}
			}
			return found
		}
		e.rows, e.rest = touched(n.output.rows) || e.rows, touched(n.output.beyond)
		for _, f := range n.output.fields {
			if touched(f.from) {
				e.columns[strings.ToLower(f.name)] = true
			}
		}
		for _, read := range cmp.Or(n.job, &job{}).reads { // also those that go nowhere, which can still fail
			touched([]use{{column: read.column}})
		}
		for _, up := range slices.Concat(was.upstream(), n.upstream()) {
			unsure := slices.Contains(n.mayRead, up) || slices.Contains(was.mayRead, up) || p.after.byName[up.Name] == nil && slices.ContainsFunc(n.upstream(), func(now *node) bool { return now.entry.key == up.entry.key })
			switch theirs := p.effects[up.Name]; {
			case theirs == nil || !up.declared:
			case theirs.breaks() && (unsure || theirs.rows && slices.Contains(n.reads, up)),
				p.before.byName[up.Name] == nil && !up.Source && (c.Category == Metadata || !edited(was, n)): // a new model stands in the place of a table that it read
				e.rows = true
				reach(up.Name, Breaking)
			case theirs.grown && (slices.Contains(n.mayRead, up) || up.opaque && n.output.open):
				e.grown = true
				reach(up.Name, NonBreaking)
			case slices.Contains(n.writes, up) && !up.Source, slices.Contains(n.writers, up): // a table and what changes it are built together
				reach(up.Name, NonBreaking)
			case r.Category != Metadata && !edited(was, n) && (theirs.grown || c.Category == Breaking):
				reach(up.Name, NonBreaking)
			}
		}
	}
	if r.Category != Metadata {
		if p.effects[n.Name] = e; !n.Source {
			p.Rebuild = append(p.Rebuild, r)
		}
	}
}

func (p *Plan) alters(o origin) bool {
	e := p.effects[o.node.Name]
	return e != nil && o.node.declared && (e.rows || o.rest && e.rest || e.columns[strings.ToLower(o.name)])
}

// Category returns the worst of the plan's, or [Metadata] if nothing changed.
func (p *Plan) Category() Category {
	worst := Metadata
	for _, c := range slices.Concat(p.Added, p.Removed, p.Modified) {
		worst = worst.or(c.Category)
	}
	for _, r := range p.Rebuild {
		worst = worst.or(r.Category)
	}
	return worst
}

// Affects returns those of the sources' consumers, such as reports, that the plan may make fail or return something else.
func (p *Plan) Affects(sources []Source) (affected []Consumer) {
	c := p.after.settings
	c.Tables = slices.Clone(c.Tables)
	effects := map[manifests.Name]*effect{}
	for _, n := range slices.Concat(p.before.order, p.after.order) {
		if _, have := effects[n.Table]; have || n.Table.Table == "" {
			continue
		}
		t := n.shape()
		for _, column := range cmp.Or(p.after.byName[n.Name], n).shape().Columns {
			if t.Find(column.Name) < 0 {
				t.Columns = append(t.Columns, column)
			}
		}
		effects[n.Table], c.Tables = p.effects[n.Name], append(c.Tables, t)
	}
	for _, t := range slices.Concat(p.before.written, p.after.written) {
		if effects[t.Table] == nil && slices.ContainsFunc(t.writers, func(w *node) bool { return p.effects[w.Name].breaks() }) {
			effects[t.Table], c.Tables = &effect{rows: true}, append(c.Tables, t.shape())
		}
	}
	list, hit := Resolve(c, sources), map[*Consumer]bool{}
	for _, t := range list.Tables {
		e := effects[t.Name]
		if e == nil {
			continue
		}
		for _, r := range t.Readers {
			hit[r.Consumer] = hit[r.Consumer] || e.rows || e.rest || e.breaks() && !r.Certain
		}
		for _, column := range t.Columns {
			for _, r := range column.Readers {
				hit[r.Consumer] = hit[r.Consumer] || e.columns[strings.ToLower(column.Name)] || e.grown && r.How&ByShape != 0
			}
		}
	}
	for _, consumer := range list.Consumers {
		if hit[consumer] {
			affected = append(affected, *consumer)
		}
	}
	return affected
}
