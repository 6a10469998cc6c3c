package observe

import (
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// lostParent returns the outermost object that has gone with a nested column, if others have gone with it too.
func (r Reading) lostParent(c manifests.Change) string {
	i := slices.IndexFunc(r.Before.Columns, func(column manifests.Column) bool { return column.Name == c.Column })
	if c.Kind != manifests.Dropped || i < 0 || !r.Before.Columns[i].Nested {
		return ""
	}
	for end, letter := range c.Column {
		parent := c.Column[:end]
		isSibling := func(other manifests.Change) bool {
			_, isWithin := manifests.PathIn(other.Column, parent)
			return isWithin && other.Column != c.Column
		}
		if letter == '.' && end > 0 && !r.Delivery.Table.Has(parent) && slices.ContainsFunc(r.Changes, isSibling) {
			return parent
		}
	}
	return ""
}

// seeLostParent makes one finding of the drops of all an object's fields.
func seeLostParent(r Reading, usage grader.Usage, parent string, drops []manifests.Change) (seen Seen) {
	whole := manifests.Change{Kind: manifests.Dropped, Column: parent}
	o := usage.Observe(whole)
	for _, c := range drops {
		for _, reader := range usage.Observe(c).Readers {
			if !slices.ContainsFunc(o.Readers, func(have lineage.Reference) bool { return have.Consumer == reader.Consumer }) {
				o.Readers = append(slices.Clip(o.Readers), reader)
			}
		}
	}
	seen.update(seen.observe(o), func(m *ledger.Memory) {
		for _, c := range drops {
			m.Baseline = new(m.Baseline.Apply(c, r.Delivery.Table))
		}
		acceptChange(m, whole, r.Delivery.Table)
	})
	return seen
}
