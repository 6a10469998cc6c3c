package watch

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

func isDrop(kind manifests.Kind) bool {
	return kind == manifests.Dropped || kind == manifests.TableDropped
}

// askFates finds out, where the engine can tell, whether what is missing was dropped.
func (s scope) askFates(ctx context.Context, tables []*busyTable) error {
	var losses []warehouse.Loss
	var losers []*busyTable
	for _, t := range tables {
		for _, c := range t.changes {
			if isDrop(c.Kind) {
				losses, losers = append(losses, warehouse.Loss{Table: t.before.Name, Column: c.Column}), append(losers, t)
			}
		}
	}
	fates, err := s.conn.Fates(ctx, losses)
	for i, fate := range fates {
		if fate.LostGrant != "" {
			losers[i].lostGrant = fate.LostGrant
		}
		if fate.Doubt != "" {
			losers[i].doubt = fate.Doubt
		}
	}
	return err
}

// setAsideHidden takes out the tables on which the role has lost a grant, so that their entries stay as they are.
// The error, if there are any, is for when the others have been dealt with.
func (s scope) setAsideHidden(c *comparison) error {
	var names, grants []string
	c.busy = slices.DeleteFunc(c.busy, func(t *busyTable) bool {
		if t.lostGrant != "" {
			names, grants = append(names, t.name), append(grants, t.lostGrant)
		}
		return t.lostGrant != ""
	})
	if c.isPartial = names != nil; !c.isPartial {
		return nil
	}
	return problem.At("connection "+s.Connection, "this role has lost its grant on %s, or on a column there", words.List(names, 8)).
		Try("run %s; or, if that is meant, exclude it under [watch.%s]", strings.Join(grants, "; "), s.name)
}

// filledParts names those of a table's partitions that may have rows.
func (s scope) filledParts(table manifests.Name) (names []string) {
	for _, p := range s.parts[table] {
		if p.Filled {
			names = append(names, p.Name)
		}
	}
	return names
}

// findEmptied adds a change for a table whose rows have all gone with its partitions. Rows that come later do not undo that.
func (s scope) findEmptied(ctx context.Context, t *busyTable) error {
	if t.now == nil || t.entry == nil || t.entry.Disabled {
		return nil
	}
	isStillThere := func(name string) bool {
		return slices.ContainsFunc(s.parts[t.now.Name], func(p warehouse.Part) bool { return p.Name == name })
	}
	t.lostParts = slices.DeleteFunc(slices.Clone(t.entry.Parts), isStillThere)
	if len(t.lostParts) == 0 {
		return nil
	}
	hasRows, err := s.conn.HasRows(ctx, t.now.Name, s.filledParts(t.now.Name) != nil)
	if !hasRows || t.entry.Emptied {
		t.changes = append(t.changes, manifests.Change{Kind: grader.PartitionsDropped})
	}
	return err
}

// explainLosses adds to a table's observations what only the inspection knows.
func (t *busyTable) explainLosses() {
	for i, o := range t.seen.Observations {
		switch {
		case isDrop(o.Kind):
			t.seen.Observations[i].Detail = t.doubt
		case o.Kind == grader.PartitionsDropped:
			t.seen.Observations[i].Detail = words.List(t.lostParts, 4)
		}
	}
}

// tableEcho is how long a dropped table is watched for new readers. Without a bound, scratch tables would pile up.
const tableEcho = 90 * 24 * time.Hour

// earlierDrops are those that were accepted and not undone, and so may yet gain a reader.
func (t *busyTable) earlierDrops(f *ledger.Feed, now time.Time) (drops []manifests.Change) {
	for _, r := range f.Findings {
		switch {
		case r.AcceptedAt.IsZero() || r.State == ledger.Ended:
		case r.Kind == manifests.Dropped && t.now != nil && t.now.Find(r.Column) < 0:
			drops = append(drops, manifests.Change{Kind: r.Kind, Column: r.Column, From: manifests.ParseType(r.From, t.now.Dialect)})
		case r.Kind == manifests.TableDropped && t.now == nil && now.Sub(r.AcceptedAt) < tableEcho:
			drops = append(drops, manifests.Change{Kind: r.Kind})
		}
	}
	return drops
}
