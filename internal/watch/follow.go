package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// follow keeps each suspended grant with its table, whatever that is called now, and gives the steps theirs.
func (in *inspector) follow(ctx context.Context) error {
	masked, err := in.maskedTables(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, entry := range masked {
		for _, was := range entry.Mask.Suspended {
			if was.ID != "" {
				ids = append(ids, was.ID)
			}
		}
	}
	places, err := in.conn.Locate(ctx, ids)
	if err != nil {
		return err
	}
	for _, entry := range masked {
		for _, was := range entry.Mask.Suspended {
			place, found := places[was.ID]
			if !found || place == manifests.NameOf(entry.Place...) {
				continue
			}
			if to := in.entryAt(place); to != "" {
				if err := in.move(ctx, was, entry.Name, to); err != nil {
					return err
				}
			}
		}
	}
	for _, s := range in.steps {
		if err := in.sortSuspensions(ctx, s, places); err != nil {
			return err
		}
	}
	return nil
}

// maskedTables returns the entries that have a mask, of every watch on the connection.
func (in *inspector) maskedTables(ctx context.Context) (entries []*ledger.Table, err error) {
	err = in.service.Ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		entries, err = tx.BusyTables()
		return err
	})
	return slices.DeleteFunc(entries, func(t *ledger.Table) bool { return t.Mask == nil || !in.sameConnection(t.Watch) }), err
}

func (in *inspector) sameConnection(watch string) bool {
	return in.service.Policy.Watch[watch].Connection == in.Connection
}

// entryAt names the entry of a table that some watch on the connection has registered, or is "".
func (in *inspector) entryAt(place manifests.Name) string {
	for _, s := range in.steps {
		if s.now != nil && s.now.Name == place {
			return s.name
		}
	}
	for _, l := range in.listings {
		if l.Place == place && l.Fingerprint != "" && in.sameConnection(l.Watch) {
			return l.Name
		}
	}
	return ""
}

// move hands a suspension from one entry to another, in one transaction.
func (in *inspector) move(ctx context.Context, was grants.Suspension, from, to string) error {
	entries := map[string]*ledger.Table{from: nil, to: nil}
	err := in.service.Ledger.Update(ctx, func(tx *ledger.Tx) (err error) {
		for name := range entries {
			if entries[name], err = tx.Table(name); err != nil {
				return err
			}
			mask := cmp.Or(entries[name].Mask, &ledger.Mask{Settled: true})
			mask.Masked, entries[name].Mask = nil, mask
			mask.Suspended = slices.DeleteFunc(mask.Suspended, func(s grants.Suspension) bool { return s.ID == was.ID && s.Role == was.Role })
		}
		entries[to].Mask.Suspended = append(entries[to].Mask.Suspended, was)
		return tx.SaveTables(slices.Collect(maps.Values(entries))...)
	})
	for _, s := range in.steps {
		if entry := entries[s.name]; entry != nil && err == nil {
			s.entry.Mask = entry.Mask
		}
	}
	return err
}

// sortSuspensions sets the strays apart. The gate does not lift a mask that nobody has approved, so it says how to.
func (in *inspector) sortSuspensions(ctx context.Context, s *step, places map[string]manifests.Name) error {
	if s.entry.Mask == nil {
		return nil
	}
	for _, was := range s.entry.Mask.Suspended {
		place, found := places[was.ID]
		if !found {
			was.Identity = grants.Identity{} // it goes by name from now on
		}
		if !found || place == manifests.NameOf(s.entry.Place...) {
			s.suspended = append(s.suspended, was)
			continue
		}
		s.left = true
		table := manifests.Table{Name: place, Dialect: in.conn.DB.Dialect}
		if i := slices.IndexFunc(in.conn.Tables, func(t manifests.Table) bool { return t.Name == place }); i >= 0 {
			table = in.conn.Tables[i]
		}
		plan, err := in.conn.PlanMask(ctx, warehouse.Mask{Table: table, Suspended: []grants.Suspension{was}, Settled: true})
		if err != nil {
			return err
		}
		if in.result.Notes = append(in.result.Notes, plan.Notes...); plan.Statements != nil {
			s.strays = append(s.strays, was)
			in.note("%s is now %s, which no watch has registered, and the grant of %s on it is still suspended. To give it back, run: %s;",
				s.name, place, was.Role, strings.Join(plan.Statements, "; "))
		}
	}
	if s.now == nil {
		return in.storeMask(ctx, s, ledger.Mask{Suspended: s.suspended, Settled: s.suspended != nil && s.entry.Mask.Settled})
	}
	return nil
}
