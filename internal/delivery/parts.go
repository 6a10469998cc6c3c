package delivery

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/delivery/cells"
)

// add takes in a later part of the delivery. Merging pairs the columns by name, so what else differs is looked at first.
func (d *Delivery) add(part *Delivery, origin cells.Origin, o Options) error {
	ours, theirs := d.Table.Columns, part.Table.Columns
	find := d.Table.Index().Find
	for i := range min(len(ours), len(theirs)) {
		if o.ByPosition && find(theirs[i].Name) != i {
			return origin.Errorf(0, "the load goes by position, and column %d is %s here but %s in an earlier part",
				i+1, theirs[i].Name, ours[i].Name).
				Try("have the parts sent with the same columns in the same order")
		}
	}
	if changes, _ := part.Layout.Since(d.Layout); changes != "" {
		d.Notes = append(d.Notes, fmt.Sprintf("%s is not laid out as the first part is: %s.", origin.Name, changes))
	}
	d.Merge(&part.Result, o.Table)
	d.Sums = append(d.Sums, part.Sums...)
	return nil
}
