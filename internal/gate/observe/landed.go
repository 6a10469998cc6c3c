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
	EarlierDrops  []manifests.Change // that may have gained a reader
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
		for _, c := range t.EarlierDrops {
			results[i].Echoes = append(results[i].Echoes, usages[i].Observe(c))
		}
	}
	return results
}

func (t Landed) subject() references.Subject {
	before := *cmp.Or(t.Before, t.After)
	subject := references.Subject{Before: before, After: withAdded(before, t.Changes, *cmp.Or(t.After, t.Before))}
	for _, c := range t.EarlierDrops {
		if c.Column != "" {
			subject.Dropped = append(subject.Dropped, c.Column)
		}
	}
	return subject
}

// Diff is [manifests.Diff] from a table as it was stored, perhaps by an earlier release.
func Diff(stored, now manifests.Table) []manifests.Change {
	return manifests.Diff(refined(stored, now, completeType), now)
}
