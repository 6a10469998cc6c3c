package watch

import (
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/manifests"
)

// A busyTable is one that has changed, or that is not yet done with an earlier change.
type busyTable struct {
	name        string
	entry       *ledger.Table    // nil until it is registered
	before, now *manifests.Table // nil where the table is not there

	changes, earlier []manifests.Change // the latter are accepted drops
	lostParts        []string
	lostGrant, doubt string // see [warehouse.Fate]

	usage grader.Usage
	seen  observe.Seen

	suspended  []grants.Suspension // on this table
	formerLeft bool                // a masked table that had its name has left the watches
	onFormer   []grants.Suspension // still in force on that one
}

// load reads the table's entry and its feed. While a change is unsettled, the feed's baseline is what came before.
func (t *busyTable) load(tx *ledger.Tx) (f *ledger.Feed, err error) {
	if t.entry, err = tx.Table(t.name); err != nil {
		return nil, err
	}
	f, err = tx.Feed(t.name)
	switch {
	case err != nil || t.entry == nil:
	case t.entry.Unsettled:
		t.before = f.Baseline
	case !t.entry.Disabled:
		t.before = new(t.entry.Shape())
	}
	return f, err
}

func (t *busyTable) compare(w config.Watch) (changes []manifests.Change) {
	if t.before != nil && t.now != nil {
		changes = slices.DeleteFunc(observe.Diff(*t.before, *t.now), func(c manifests.Change) bool { return w.Ignores(c.Column) })
	}
	switch {
	case t.now != nil && (t.before == nil || t.entry.Disabled):
		changes = append(changes, manifests.Change{Kind: manifests.TableAdded})
	case t.now == nil && t.before != nil:
		changes = append(changes, manifests.Change{Kind: manifests.TableDropped})
	}
	return changes
}

// landed is the table as the observer takes it. One that went earlier is known by its entry.
func (t *busyTable) landed() observe.Landed {
	l := observe.Landed{Before: t.before, After: t.now, Changes: t.changes, EarlierDrops: t.earlier}
	if l.Before == nil && l.After == nil {
		l.Before = new(t.entry.Shape())
	}
	return l
}

// baselineAfter returns the baseline with the accepted changes made. It is needed only if a change is left over.
func (t *busyTable) baselineAfter(accepted []string) (baseline *manifests.Table, leftOver bool) {
	baseline = t.before
	for _, o := range t.seen.Observations {
		switch {
		case !slices.Contains(accepted, o.ID(t.name)):
			leftOver = true
		case baseline != nil && t.now != nil:
			baseline = new(baseline.Apply(o.Change, *t.now))
		}
	}
	if !leftOver {
		return nil, false
	}
	return baseline, true
}
