package manifests

import (
	"iter"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// An Index finds the columns of a table that stays as it is, in a time that does not grow with their number.
type Index struct {
	exact, loose map[string][]int
	longest      int
	holders      map[string]bool // in lower case: what has columns with dotted names under it
	columns      []Column
}

// Index returns the table's index. A nil table has no columns.
func (t *Table) Index() Index {
	if t == nil {
		return Index{}
	}
	x := Index{longest: dialect.Of(t.Dialect).LongestName, holders: map[string]bool{}, columns: t.Columns}
	all := func(int) bool { return true }
	x.exact = positions(*t, func(name string) string { return name }, all)
	x.loose = positions(*t, func(name string) string { return looseKey(name, x.longest) }, all)
	for _, c := range t.Columns {
		for holder := range holdersOf(c.Name) {
			x.holders[strings.ToLower(holder)] = true
		}
	}
	return x
}

// holdersOf yields each start of a name that a step into a field follows.
func holdersOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := 1; end < len(name); end++ {
			if (name[end] == '.' || strings.HasPrefix(name[end:], Element)) && !yield(name[:end]) {
				return
			}
		}
	}
}

// Find is [Table.Find].
func (x Index) Find(name string) int {
	if found := x.exact[name]; found != nil {
		return found[0]
	}
	if x.loose == nil {
		return -1
	}
	if found := x.loose[looseKey(name, x.longest)]; len(found) == 1 {
		return found[0]
	}
	return -1
}

// Has reports whether a name is that of a column, of a field within one, or of what holds the columns with dotted names under it.
func (x Index) Has(name string) bool {
	for holder := range holdersOf(name) {
		path, _ := PathIn(name, holder)
		if i := x.Find(holder); i >= 0 && x.columns[i].field(path) >= 0 {
			return true
		}
	}
	return x.Find(name) >= 0 || x.holders[strings.ToLower(name)]
}
