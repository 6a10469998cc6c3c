package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
)

// record looks for ways round a mask that is in force, and stores the outcome.
func (m *masker) record(ctx context.Context, a *appliedMask) error {
	t := a.on
	if a.next.Suspended != nil && len(a.Columns) > 0 && a.next.Problem == "" {
		a.Breaks = starReaders(cmp.Or(t.usage.After, t.usage.Before))
	}
	if len(a.next.Masked) > 0 {
		routes, err := m.conn.Routes(ctx, warehouse.Mask{Table: t.entry.Shape(), Hidden: a.Columns, Roles: m.Mask.Roles})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			a.next.Masked, a.next.Problem, a.next.Routine = nil, err.Error(), false
		case routes != nil:
			m.expose(a, routes)
		}
	}
	a.Unmasked = slices.DeleteFunc(slices.Clone(a.Columns), func(c string) bool { return slices.Contains(a.next.Masked, c) })
	a.Masked = len(a.Columns) > 0 && len(a.Unmasked) == 0
	a.Problem, a.routine = a.next.Problem, a.next.Routine
	return m.store(ctx, t, a.next)
}

// expose names the routes. It is routine that a partition shows through its parent, if the partition is new
// or the parent is watched, for then the parent answers for the columns.
func (m *masker) expose(a *appliedMask, routes []warehouse.Route) {
	through := map[string][]string{} // by role
	a.next.Masked = slices.Clone(a.next.Masked)
	a.next.Routine = true
	for _, r := range routes {
		a.next.Masked = slices.DeleteFunc(a.next.Masked, func(c string) bool { return c == r.Column })
		isRoutine := r.Parent.Table != "" && (a.on.entry.New || m.entryAt(r.Parent) != "")
		a.next.Routine = a.next.Routine && isRoutine
		through[r.Role] = append(through[r.Role], r.Through.String())
	}
	columns := words.Pick(len(a.Columns)-len(a.next.Masked), "it", "them")
	var problems []string
	for _, role := range slices.Sorted(maps.Keys(through)) {
		names := slices.Compact(slices.Sorted(slices.Values(through[role])))
		problems = append(problems, role+" may read "+columns+" through "+words.List(names, 8))
	}
	a.next.Problem = strings.Join(problems, "; ")
}

// starReaders names those who select * from the table itself, which column privileges refuse. A view runs as its owner.
func starReaders(use *lineage.TableUse) (names []string) {
	for _, r := range cmp.Or(use, &lineage.TableUse{}).Readers {
		if r.How&lineage.ByStar != 0 && r.Consumer.Kind != lineage.View {
			names = append(names, r.Consumer.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// recheckMasks looks again for ways round the masks that remain, since a view or a parent that is approved may be one.
// It returns those that now hide less.
func (in inspector) recheckMasks(ctx context.Context, lifted []string) (exposed []Masking, err error) {
	var entries []*ledger.Table
	var listings []ledger.Listing
	err = in.service.Ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		if entries, err = tx.BusyTables(); err != nil {
			return err
		}
		listings, err = tx.Listings()
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		s := scope{inspector: in, Watch: in.workspace.Policy.Watch[entry.Watch], name: entry.Watch, listings: listings}
		if s.Mask == nil || !hidesColumns(entry) || !slices.ContainsFunc(lifted, s.sameConnection) {
			continue
		}
		s.state = &ledger.Feed{Name: config.WatchFeed(entry.Watch)}
		if s.conn, err = in.finder.Connection(ctx, s.Connection); err != nil {
			return exposed, err
		}
		hidden := len(entry.Mask.Masked)
		table := &busyTable{name: entry.Name, entry: entry}
		a := &appliedMask{Masking{Feed: entry.Name, Columns: entry.Awaiting()}, table, *entry.Mask}
		m := &masker{scope: s, tables: []*busyTable{table}}
		if err := m.record(ctx, a); err != nil {
			return exposed, err
		}
		if len(a.next.Masked) < hidden {
			exposed = append(exposed, a.Masking)
		}
	}
	return exposed, nil
}

func hidesColumns(entry *ledger.Table) bool {
	return entry.Mask != nil && len(entry.Mask.Masked) > 0 && entry.Awaiting() != nil
}
