package artefact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// A Table is the output of a step in a tool's own query language, and says where each of its columns comes from.
// Its methods return changed copies.
type Table struct {
	Relations []Relation // all that it is made from
	rest      []Relation // whose columns it has under their own names, unless they are named or gone
	named     []column
	gone      []string
}

type column struct {
	name string
	from []Origin
}

// TableOf has all the columns of a relation.
func TableOf(r Relation) Table { return Table{Relations: []Relation{r}, rest: []Relation{r}} }

// Column returns the origins of a column.
func (t Table) Column(name string) (origins []Origin) {
	for _, c := range t.named {
		if c.name == name {
			origins = append(origins, c.from...)
		}
	}
	if slices.Contains(t.gone, name) {
		return origins
	}
	for _, r := range t.rest {
		origins = append(origins, Origin{Relation: r, Column: name})
	}
	return origins
}

// All returns the origins of every column.
func (t Table) All() (origins []Origin) {
	for _, c := range t.named {
		origins = append(origins, c.from...)
	}
	for _, r := range t.rest {
		origins = append(origins, Origin{Relation: r, Column: "*"})
	}
	return origins
}

// With adds a column, or replaces one.
func (t Table) With(name string, from []Origin) Table {
	t = t.Without(name)
	t.named = append(t.named, column{name, Distinct(from)})
	return t
}

// Without takes columns away.
func (t Table) Without(names ...string) Table {
	t.named = slices.DeleteFunc(slices.Clone(t.named), func(c column) bool { return slices.Contains(names, c.name) })
	t.gone = slices.Concat(t.gone, names)
	return t
}

// Bare has the same rows, and no columns.
func (t Table) Bare() Table { return Table{Relations: t.Relations} }

// Beside has the columns of both tables. A name that either has given away is not looked for in the relations of the other.
func (t Table) Beside(other Table) Table {
	both := Table{
		Relations: Distinct(slices.Concat(t.Relations, other.Relations)),
		rest:      Distinct(slices.Concat(t.rest, other.rest)),
		gone:      Distinct(slices.Concat(t.gone, other.gone)),
	}
	for _, name := range both.gone {
		if from := Distinct(slices.Concat(t.Column(name), other.Column(name))); from != nil {
			both.named = append(both.named, column{name, from})
		}
	}
	return both
}

// SQL returns a query that has the same columns.
func (t Table) SQL(d manifests.Dialect) string {
	alias := func(r Relation) string { return "t" + strconv.Itoa(slices.Index(t.Relations, r)) }
	var columns, from []string
	for _, c := range t.named {
		terms := []string{"NULL"}
		for _, o := range c.from {
			if o.Column != "" && slices.Contains(t.Relations, o.Relation) {
				terms = append(terms, o.sql(alias(o.Relation), d))
			}
		}
		columns = append(columns, "coalesce("+strings.Join(terms, ", ")+") AS "+d.Quote(c.name))
	}
	for _, r := range t.rest {
		columns = append(columns, alias(r)+".*")
	}
	for _, r := range t.Relations {
		from = append(from, r.From+" "+alias(r))
	}
	return (&Select{shown: columns, From: strings.Join(from, ", ")}).String()
}

// Distinct keeps the first of each.
func Distinct[T comparable](all []T) (kept []T) {
	seen := make(map[T]bool, len(all))
	for _, each := range all {
		if !seen[each] {
			seen[each] = true
			kept = append(kept, each)
		}
	}
	return kept
}
