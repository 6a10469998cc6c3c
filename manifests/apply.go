package manifests

import "slices"

// Apply returns t with one change made, taking from after what the change does not say.
func (t Table) Apply(c Change, after Table) Table { return t.ApplyAll([]Change{c}, after) }

// ApplyAll is [Table.Apply] for several changes of one [Diff].
func (t Table) ApplyAll(changes []Change, after Table) Table {
	t.Columns = slices.Clone(t.Columns)
	ours, theirs := t.Index(), after.Index()
	dropped, added := map[string]bool{}, map[int]bool{}
	for _, c := range changes {
		switch found := ours.exact[c.Column]; {
		case c.Kind == Reordered:
		case c.Kind == Added && found == nil && theirs.Find(c.Column) >= 0:
			added[theirs.Find(c.Column)] = true
		case found == nil:
			t.applyToField(c, after)
		case c.Kind == Dropped:
			dropped[c.Column] = true
		default:
			t.Columns[found[0]].apply(c)
		}
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c Column) bool { return dropped[c.Name] })
	if len(added) > 0 {
		t.Columns = withAdded(t, after, added)
	}
	if slices.ContainsFunc(changes, func(c Change) bool { return c.Kind == Reordered }) {
		t.Columns = reorder(t, after)
	}
	return t
}

func (c *Column) apply(change Change) {
	switch {
	case change.Kind == Nullable:
		c.NotNull = false
	case change.Kind == Hidden, change.Kind == Revealed:
		c.Invisible = change.Kind == Hidden
	case change.Kind.ChangesType():
		c.Type = change.To
	}
}

// withAdded puts some of after's columns among t's, each behind the last that precedes it in both.
func withAdded(t, after Table, added map[int]bool) (columns []Column) {
	placed := 0
	for j, i := range inverse(Pair(t, after), len(after.Columns)) {
		if added[j] {
			columns = append(columns, after.Columns[j])
		} else if i >= placed {
			columns, placed = append(columns, t.Columns[placed:i+1]...), i+1
		}
	}
	return append(columns, t.Columns[placed:]...)
}

// reorder sorts the columns that after has too, and leaves the others in their places.
func reorder(t, after Table) []Column {
	partner := Pair(t, after)
	ranks := slices.Sorted(slices.Values(partner))
	ranks = slices.DeleteFunc(ranks, func(j int) bool { return j < 0 })
	columns, back := slices.Clone(t.Columns), inverse(partner, len(after.Columns))
	for i, j := range partner {
		if j >= 0 {
			columns[i] = t.Columns[back[ranks[0]]]
			ranks = ranks[1:]
		}
	}
	return columns
}
