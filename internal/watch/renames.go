package watch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// followRenames keeps each suspended grant with its table, whatever that is called now, and gives the busy tables theirs.
func (m *masker) followRenames(ctx context.Context) error {
	masked, err := m.maskedTables(ctx)
	if err != nil {
		return err
	}
	places, err := m.conn.Locate(ctx, tableIDs(masked))
	if err != nil {
		return err
	}
	for _, entry := range masked {
		if err := m.handOver(ctx, entry, places); err != nil {
			return err
		}
	}
	for _, t := range m.tables {
		if err := m.sortSuspensions(ctx, t, places); err != nil {
			return err
		}
	}
	return nil
}

// maskedTables returns the entries that have a mask, of every watch on the connection.
func (m *masker) maskedTables(ctx context.Context) (entries []*ledger.Table, err error) {
	err = m.service.Ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		entries, err = tx.BusyTables()
		return err
	})
	return slices.DeleteFunc(entries, func(t *ledger.Table) bool { return t.Mask == nil || !m.sameConnection(t.Watch) }), err
}

func tableIDs(masked []*ledger.Table) (ids []string) {
	for _, entry := range masked {
		for _, grant := range entry.Mask.Suspended {
			if grant.ID != "" {
				ids = append(ids, grant.ID)
			}
		}
	}
	return ids
}

// handOver moves those of an entry's suspensions whose table is now another entry's.
func (m *masker) handOver(ctx context.Context, entry *ledger.Table, places map[string]manifests.Name) error {
	for _, grant := range entry.Mask.Suspended {
		place, found := places[grant.ID]
		if !found || place == manifests.NameOf(entry.Place...) {
			continue
		}
		to := m.entryAt(place)
		if to == "" {
			continue
		}
		if err := m.move(ctx, grant, entry.Name, to); err != nil {
			return err
		}
	}
	return nil
}

// entryAt names the entry of a table that some watch on the connection has registered, or is "".
func (m *masker) entryAt(place manifests.Name) string {
	for _, t := range m.tables {
		if t.now != nil && t.now.Name == place {
			return t.name
		}
	}
	for _, l := range m.listings {
		if l.Place == place && l.Fingerprint != "" && m.sameConnection(l.Watch) {
			return l.Name
		}
	}
	return ""
}

// move hands a suspension from one entry to another, in one transaction.
func (m *masker) move(ctx context.Context, grant grants.Suspension, from, to string) error {
	isSame := func(s grants.Suspension) bool { return s.ID == grant.ID && s.Role == grant.Role }
	entries := map[string]*ledger.Table{}
	err := m.service.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, name := range []string{from, to} {
			entry, err := tx.Table(name)
			if err != nil {
				return err
			}
			entry.Mask = cmp.Or(entry.Mask, &ledger.Mask{Settled: true})
			entry.Mask.Masked = nil
			entry.Mask.Suspended = slices.DeleteFunc(entry.Mask.Suspended, isSame)
			entries[name] = entry
		}
		entries[to].Mask.Suspended = append(entries[to].Mask.Suspended, grant)
		return tx.SaveTables(slices.Collect(maps.Values(entries))...)
	})
	if err != nil {
		return err
	}
	for _, t := range m.tables {
		if entry, moved := entries[t.name]; moved {
			t.entry.Mask = entry.Mask
		}
	}
	return nil
}

// sortSuspensions tells those on the table from those on a former bearer of its name.
func (m *masker) sortSuspensions(ctx context.Context, t *busyTable, places map[string]manifests.Name) error {
	if t.entry.Mask == nil {
		return nil
	}
	for _, grant := range t.entry.Mask.Suspended {
		place, found := places[grant.ID]
		if !found {
			grant.Identity = grants.Identity{} // it goes by name from now on
		}
		if !found || place == manifests.NameOf(t.entry.Place...) {
			t.suspended = append(t.suspended, grant)
			continue
		}
		t.formerLeft = true
		if err := m.noteUnwatched(ctx, t, grant, place); err != nil {
			return err
		}
	}
	if t.now != nil {
		return nil
	}
	return m.store(ctx, t, ledger.Mask{Suspended: t.suspended, Settled: t.suspended != nil && t.entry.Mask.Settled})
}

// noteUnwatched says how to give a grant back, since the gate does not lift a mask that nobody has approved.
func (m *masker) noteUnwatched(ctx context.Context, t *busyTable, grant grants.Suspension, place manifests.Name) error {
	table := manifests.Table{Name: place, Dialect: m.conn.DB.Dialect}
	if i := indexOf(m.conn.Tables, place); i >= 0 {
		table = m.conn.Tables[i]
	}
	plan, err := m.conn.PlanMask(ctx, warehouse.Mask{Table: table, Suspended: []grants.Suspension{grant}, Settled: true})
	if err != nil {
		return err
	}
	m.notes = append(m.notes, plan.Notes...)
	if plan.Statements == nil {
		return nil
	}
	t.onFormer = append(t.onFormer, grant)
	m.notes = append(m.notes, fmt.Sprintf(
		"%s is now %s, which no watch has registered, and the grant of %s on it is still suspended. To give it back, run: %s;",
		t.name, place, grant.Role, strings.Join(plan.Statements, "; ")))
	return nil
}

func indexOf(tables []manifests.Table, name manifests.Name) int {
	return slices.IndexFunc(tables, func(t manifests.Table) bool { return t.Name == name })
}
