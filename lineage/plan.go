package lineage

import (
	"slices"
	"strings"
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
	record := func(c ModelChange, list *[]ModelChange) ModelChange {
		found := c.Category
		if classify != nil {
			c.Category = Metadata.or(classify(c))
		}
		*list = append(*list, c)
		return c.spreading(found)
	}
	for _, n := range before.order {
		if after.byName[n.Name] == nil {
			removal := ModelChange{Model: n.Name, Category: Breaking, Types: []ChangeType{TableRemoved}, Rows: true}
			p.effects[n.Name] = effectOf(record(removal, &p.Removed))
		}
	}
	own := map[*node]ModelChange{}
	for _, n := range after.order {
		if was := before.byName[n.Name]; was == nil {
			own[n] = record(addition(n, before), &p.Added)
		} else if edited(was, n) {
			own[n] = record(differences(was, n, after.cat.dialect), &p.Modified)
		}
	}
	p.spread(own)
	return p
}

// spreading returns as much of a change as reaches other models, now that its category may differ from the one found.
func (c ModelChange) spreading(found Category) ModelChange {
	if c.Category == Breaking {
		c.Rows = c.Rows || found != Breaking
		return c
	}
	c.Rows = false
	stops := func(column ColumnChange) bool { return column.Type != ColumnAdded || c.Category == Metadata }
	c.Columns = slices.DeleteFunc(slices.Clone(c.Columns), stops)
	return c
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
