package manifests

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// A Kind is a kind of change.
type Kind string

// The kinds of change to a schema.
const (
	Added        Kind = "added"
	Dropped      Kind = "dropped"
	Widened      Kind = "widened"
	Narrowed     Kind = "narrowed"
	Retyped      Kind = "retyped"
	Nullable     Kind = "nullable" // NOT NULL was lost
	Reordered    Kind = "reordered"
	Hidden       Kind = "hidden"   // it became invisible
	Revealed     Kind = "revealed" // it was invisible
	TableAdded   Kind = "table_added"
	TableDropped Kind = "table_dropped"
)

// ChangesType reports whether k is a widening, a narrowing or a retyping.
func (k Kind) ChangesType() bool { return k == Widened || k == Narrowed || k == Retyped }

// A Change is one difference between two tables.
type Change struct {
	Kind      Kind
	Column    string // as the earlier table spells it, unless it is new
	From, To  Type
	RenamedTo string   // for Dropped: the added column that looks like its new name
	Moved     []string // for Reordered: the columns that changed place, in their new order
}

// Identity is the same for two changes exactly when they are the same change, however its types are spelled.
func (c Change) Identity() string {
	return strings.Join(append([]string{string(c.Kind), c.Column, c.From.meaning(), c.To.meaning()}, c.Moved...), "\x00")
}

// Diff lists the changes from before to after: those to existing columns in their order,
// then additions, then a change of order. A rename is a drop and an addition.
func Diff(before, after Table) []Change {
	partner := Pair(before, after)
	var added []int
	for j, i := range inverse(partner, len(after.Columns)) {
		if i < 0 {
			added = append(added, j)
		}
	}
	renamed := guessRenames(before, after, partner, added)

	var changes []Change
	for i, old := range before.Columns {
		if partner[i] < 0 {
			changes = append(changes, Change{Kind: Dropped, Column: old.Name, From: old.Type, RenamedTo: renamed[i]})
			continue
		}
		changes = append(changes, columnChanges(old, after.Columns[partner[i]], before, after)...)
	}
	for _, j := range added {
		changes = append(changes, Change{Kind: Added, Column: after.Columns[j].Name, To: after.Columns[j].Type})
	}
	if moved := movedColumns(before, partner); len(moved) > 0 {
		changes = append(changes, Change{Kind: Reordered, Moved: moved})
	}
	return changes
}

func columnChanges(old, now Column, before, after Table) (changes []Change) {
	if kind := Compare(old.Type, now.Type); kind != "" {
		changes = append(changes, Change{Kind: kind, Column: old.Name, From: old.Type, To: now.Type})
	}
	changes = append(changes, fieldChanges(old, now)...)
	if old.NotNull && !now.NotNull && !after.View { // a view declares nothing
		changes = append(changes, Change{Kind: Nullable, Column: old.Name})
	}
	isOneTable := before.Name == after.Name && before.Dialect == after.Dialect // a load does not carry visibility over
	switch {
	case !isOneTable:
	case now.Invisible && !old.Invisible:
		changes = append(changes, Change{Kind: Hidden, Column: old.Name})
	case old.Invisible && !now.Invisible:
		changes = append(changes, Change{Kind: Revealed, Column: old.Name})
	}
	return changes
}

// Pair returns, for each column of before, the position of the same column in after, or -1.
// Within one engine, names match by that engine's rule for letter case. Otherwise they match as in [Table.Find].
func Pair(before, after Table) []int {
	partner := slices.Repeat([]int{-1}, len(before.Columns))
	taken := make([]bool, len(after.Columns))
	pairBy := func(key func(string) string) {
		olds := positions(before, key, func(i int) bool { return partner[i] < 0 })
		for k, news := range positions(after, key, func(j int) bool { return !taken[j] }) {
			if len(news) == 1 && len(olds[k]) == 1 && !keysDiffer(before.Columns[olds[k][0]], after.Columns[news[0]]) {
				partner[olds[k][0]] = news[0]
				taken[news[0]] = true
			}
		}
	}
	pairBy(func(name string) string { return name })
	switch {
	case !slices.Contains(partner, -1):
	case before.Dialect != after.Dialect || before.Dialect == "":
		pairBy(strings.ToLower)
		longest := min(dialect.Of(before.Dialect).LongestName, dialect.Of(after.Dialect).LongestName)
		pairBy(func(name string) string { return looseKey(name, longest) })
	case before.Dialect.IgnoresCase():
		pairBy(strings.ToLower)
	}
	return partner
}

// inverse turns what [Pair] returns around.
func inverse(partner []int, n int) []int {
	back := slices.Repeat([]int{-1}, n)
	for i, j := range partner {
		if j >= 0 {
			back[j] = i
		}
	}
	return back
}

func positions(t Table, key func(string) string, free func(int) bool) map[string][]int {
	all := make(map[string][]int, len(t.Columns))
	for i, c := range t.Columns {
		if free(i) {
			k := key(c.Name)
			all[k] = append(all[k], i)
		}
	}
	return all
}

// movedColumns compares the order of the columns that both tables have.
func movedColumns(before Table, partner []int) []string {
	var kept []int
	for i, j := range partner {
		if j >= 0 {
			kept = append(kept, i)
		}
	}
	var moved []string
	for place, i := range slices.SortedFunc(slices.Values(kept), func(a, b int) int { return partner[a] - partner[b] }) {
		if kept[place] != i {
			moved = append(moved, before.Columns[i].Name)
		}
	}
	return moved
}
