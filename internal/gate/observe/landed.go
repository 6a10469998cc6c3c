package observe

import (
	"cmp"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/manifests"
)

// A Landed is a table whose changes have already happened, so that there is no delivery to read.
type Landed struct {
	Before, After *manifests.Table // nil where the table is not there
	Changes       []manifests.Change
}

// Changes ties each table's changes to their readers. Only the readers and observations of the results are set.
func (o Observer) Changes(tables []Landed) []Result {
	usages := make([]grader.Usage, len(tables))
	if o.References != nil {
		subjects := make([]references.Subject, len(tables))
		for i, t := range tables {
			subjects[i] = t.subject()
		}
		usages, _ = o.Usage(subjects)
	}
	results := make([]Result, len(tables))
	for i, t := range tables {
		results[i].Usage = usages[i]
		for _, c := range t.Changes {
			results[i].observe(usages[i].Observe(c))
		}
	}
	return results
}

func (t Landed) subject() references.Subject {
	before := *cmp.Or(t.Before, t.After)
	return references.Subject{Before: before, After: withAdded(before, t.Changes, *cmp.Or(t.After, t.Before))}
}
