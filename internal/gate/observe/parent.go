package observe

import (
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/manifests"
)

// lostParents gives each nested column that is dropped the outermost object that has gone with it, if others have gone with it too.
func (r Reading) lostParents(arrived manifests.Index) map[string]string {
	before, lostWith := r.Before.Index(), map[string][]string{}
	for _, c := range r.Changes {
		if i := before.Find(c.Column); c.Kind != manifests.Dropped || i < 0 || !r.Before.Columns[i].Nested {
			continue
		}
		for end, letter := range c.Column {
			if parent := c.Column[:end]; letter == '.' && end > 0 && !arrived.Has(parent) {
				lostWith[parent] = append(lostWith[parent], c.Column)
				break
			}
		}
	}
	parents := map[string]string{}
	for parent, columns := range lostWith {
		for _, column := range columns {
			if len(columns) > 1 {
				parents[column] = parent
			}
		}
	}
	return parents
}

// seeLostParent makes one finding of the drops of all an object's fields.
func seeLostParent(r Reading, usage grader.Usage, parent string, drops []manifests.Change) (seen Seen) {
	whole := manifests.Change{Kind: manifests.Dropped, Column: parent}
	o := usage.Observe(whole)
	for _, c := range drops {
		o.Readers = withReaders(o.Readers, usage.Observe(c).Readers)
	}
	cause := seen.observe(o)
	seen.update(cause, func(m *ledger.Memory) { m.Baseline = new(m.Baseline.ApplyAll(drops, r.Delivery.Table)) })
	seen.change(cause, whole)
	return seen
}
