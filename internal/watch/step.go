package watch

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/manifests"
)

// A step is a table that has changed, or that is still busy from an earlier change.
type step struct {
	name        string
	entry       *ledger.Table    // nil until it is registered
	before, now *manifests.Table // nil where the table is not there

	changes      []manifests.Change
	usage        grader.Usage
	observations []grader.Observation

	suspended []grants.Suspension // on this table
	left      bool                // a masked table that had its name has left the watches
	strays    []grants.Suspension // on that one
}

// load reads the table's entry and its feed. While a change is unsettled, the feed's baseline is what came before.
func (s *step) load(tx *ledger.Tx) (f *ledger.Feed, err error) {
	if s.entry, err = tx.Table(s.name); err != nil {
		return nil, err
	}
	switch f, err = tx.Feed(s.name); {
	case err != nil || s.entry == nil:
	case s.entry.Unsettled:
		s.before = f.Baseline
	case !s.entry.Disabled:
		s.before = new(s.entry.Shape())
	}
	return f, err
}

func (s *step) compare(w config.Watch) {
	if s.before != nil && s.now != nil {
		s.changes = slices.DeleteFunc(manifests.Diff(*s.before, *s.now), func(c manifests.Change) bool { return w.Ignores(c.Column) })
	}
	switch {
	case s.now != nil && (s.before == nil || s.entry.Disabled):
		s.changes = append(s.changes, manifests.Change{Kind: manifests.TableAdded})
	case s.now == nil && s.before != nil:
		s.changes = append(s.changes, manifests.Change{Kind: manifests.TableDropped})
	}
}

// observe ties the changes to their readers. If there are none, it reads no SQL.
func (in *inspector) observe(ctx context.Context) error {
	changed := slices.DeleteFunc(slices.Clone(in.steps), func(s *step) bool { return len(s.changes) == 0 })
	if len(changed) > 0 && in.service.Policy.Lineage.HasSources() {
		references, err := in.estate.References(ctx, in.histories)
		if err != nil {
			return err
		}
		subjects := make([]estate.Subject, len(changed))
		for i, s := range changed {
			subject := &subjects[i]
			subject.Before = *cmp.Or(s.before, s.now)
			subject.After = subject.Before
			for _, c := range s.changes {
				if c.Kind == manifests.Added {
					subject.After = subject.After.Apply(c, *s.now)
				}
			}
		}
		usages, _ := references.Usage(subjects)
		for i, s := range changed {
			s.usage = usages[i]
		}
	}
	for _, s := range changed {
		for _, c := range s.changes {
			s.observations = append(s.observations, s.usage.Observe(c))
		}
	}
	return nil
}
