package observe

import (
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Readers are those who read one feed's table.
type Readers struct {
	Usage grader.Usage
	Gaps  []lineage.Gap // those that may hide a reader
}

// Readers resolves the SQL against the tables, and once more against any columns that the readings add.
func (o Observer) Readers(readings []Reading) ([]Readers, *lineage.List) {
	readers := make([]Readers, len(readings))
	if o.References == nil {
		return readers, nil
	}
	var subjects []references.Subject
	var owners []int // the reading that each subject is for
	for i, r := range readings {
		readers[i].Usage = grader.Usage{Before: &lineage.TableUse{Name: r.SQLName}, Stale: o.References.Stale()}
		if subject, ok := r.subject(); ok {
			subjects = append(subjects, subject)
			owners = append(owners, i)
		}
	}
	usages, list := o.Usage(subjects)
	for n, i := range owners {
		readers[i] = Readers{usages[n], gapsTouching(list, *usages[n].Before)}
	}
	return readers, list
}

// Usage resolves the SQL against the subjects, beside the tables of the other feeds.
func (o Observer) Usage(subjects []references.Subject) ([]grader.Usage, *lineage.List) {
	all := slices.Clip(subjects)
	for _, feed := range o.Others {
		if subject, ok := (Reading{Feed: feed}).subject(); ok {
			all = append(all, subject)
		}
	}
	usages, list := o.References.Usage(all)
	return usages[:len(subjects)], list
}

func (r Reading) subject() (references.Subject, bool) {
	known, ok := r.Known()
	subject := references.Subject{Before: known, Dropped: r.droppedNames()}
	if !hasKind(r.Changes, manifests.Added) {
		return subject, ok
	}
	subject.After = withAdded(known, r.Changes, r.Delivery.Table)
	if r.Delivery.Table.Dialect != known.Dialect { // nobody knows yet in which case the target will spell them
		subject.Before.Dialect = ""
		subject.After.Dialect = ""
	}
	return subject, ok
}

// withAdded returns a table with the new columns in their places, and no other change made.
func withAdded(t manifests.Table, changes []manifests.Change, after manifests.Table) manifests.Table {
	return t.ApplyAll(slices.DeleteFunc(slices.Clone(changes), func(c manifests.Change) bool { return c.Kind != manifests.Added }), after)
}

// gapsTouching returns the gaps that may read a table.
func gapsTouching(l *lineage.List, t lineage.TableUse) []lineage.Gap {
	unsure := map[string]bool{}
	note := func(readers []lineage.Reference) {
		for _, r := range readers {
			if !r.Certain {
				unsure[r.Consumer.Name] = true
			}
		}
	}
	note(t.Readers)
	for _, c := range t.Columns {
		note(c.Readers)
	}
	gaps := []lineage.Gap{}
	for _, gap := range l.Gaps {
		if unsure[gap.Consumer] {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}
