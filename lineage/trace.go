package lineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// A ModelColumn is a column of a model or of a source. A Column of "*" stands for any, where nobody can tell which.
type ModelColumn struct {
	Model  string `json:"model"`
	Column string `json:"column"`
}

func (c ModelColumn) String() string { return c.Model + "." + c.Column }

// A Dependency is one step back: a column, and those that it is worked out from.
type Dependency struct {
	ModelColumn
	From []ModelColumn `json:"from"`
}

// Dependencies traces a column back to its sources. The first step is the column's own, and each column comes once.
// What only decides a model's rows, such as a filter, is not listed.
func (p *Project) Dependencies(c ModelColumn) ([]Dependency, error) {
	names := slices.Sorted(maps.Keys(p.byName))
	n := p.byName[c.Model]
	if n == nil {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, c.Model) })
		if i < 0 {
			return nil, problem.New("there is no model %q", c.Model).Try("%s", problem.Suggest(c.Model, names))
		}
		n = p.byName[names[i]]
	}
	shape := n.shape()
	var queue []origin
	if i := shape.Find(c.Column); i >= 0 {
		queue = []origin{p.origins[int(n.entry.id)+1+i]}
	} else if n.output.open {
		queue = []origin{{node: n, name: c.Column, from: n.output.unlisted, rest: true}}
	} else {
		return nil, problem.New("the model %s has no column %q", n.Name, c.Column).Try("%s", problem.Suggest(c.Column, n.output.names()))
	}
	var steps []Dependency
	for seen := map[ModelColumn]bool{}; len(queue) > 0; queue = queue[1:] {
		step := Dependency{queue[0].column(), []ModelColumn{}}
		for _, o := range p.behind(queue[0]) {
			if !slices.Contains(step.From, o.column()) {
				step.From = append(step.From, o.column())
			}
			if !seen[o.column()] {
				seen[o.column()] = true
				queue = append(queue, o)
			}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (o origin) column() ModelColumn { return ModelColumn{o.node.Name, cmp.Or(o.name, "*")} }

func (p *Project) behind(o origin) (all []origin) {
	from := o.from
	for _, fill := range o.node.fills {
		for _, f := range fill.rows.fields {
			if strings.EqualFold(f.name, o.name) {
				from = union(from, f.from)
			}
		}
	}
	for _, u := range from {
		before := p.origins[u.column]
		if before.rest && before.name == "" && o.rest {
			before.name = o.name
		}
		if before.name != "" || before.rest { // and not only the count of its rows
			all = append(all, before)
		}
	}
	unfollowed := o.node.writers
	if o.node.opaque {
		unfollowed = o.node.upstream()
	}
	for _, n := range unfollowed {
		if !slices.ContainsFunc(o.node.fills, func(f fill) bool { return f.by == n }) {
			all = append(all, origin{node: n})
		}
	}
	return all
}

func (r *relation) names() (names []string) {
	for _, f := range r.fields {
		names = append(names, f.name)
	}
	return names
}

func (n *node) shape() manifests.Table {
	t := manifests.Table{Name: n.Table}
	for _, name := range n.output.names() {
		t.Columns = append(t.Columns, manifests.Column{Name: name})
	}
	return t
}
