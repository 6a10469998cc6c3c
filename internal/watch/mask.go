package watch

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// A Masking is what was done to hide a table's new columns, or to show them again.
type Masking struct {
	Feed     string   `json:"feed"`
	Columns  []string `json:"columns"`            // that should be hidden
	Unmasked []string `json:"unmasked,omitempty"` // those of them that were not seen to be
	Masked   bool     `json:"masked"`
	Staged   bool     `json:"staged,omitempty"` // the SQL was not run
	SQL      []string `json:"sql,omitempty"`
	Problem  string   `json:"problem,omitempty"`
	Breaks   []string `json:"breaks,omitempty"` // the reports whose * would be refused

	table   manifests.Name
	routine bool
}

// A masker brings the masks of an inspection's tables into line with their entries.
type masker struct {
	scope
	tables []*busyTable
	notes  []string
}

// An appliedMask has yet to be checked for ways round it, and recorded.
type appliedMask struct {
	Masking
	on   *busyTable
	next ledger.Mask
}

// mask applies every mask before it looks for ways round any, since one table's mask may close the route to another.
func (m *masker) mask(ctx context.Context) (masks []Masking, err error) {
	if !slices.ContainsFunc(m.tables, m.needsMask) {
		return nil, nil
	}
	defer timing.Stage(m.workspace.Log, "mask", slog.String("watch", m.name))()
	if err := m.followRenames(ctx); err != nil {
		return nil, err
	}
	applied, err := m.applyAll(ctx)
	if err != nil {
		return nil, err
	}
	for _, a := range applied {
		if err := m.record(ctx, a); err != nil {
			return masks, err
		}
		masks = append(masks, a.Masking)
	}
	return masks, nil
}

func (m *masker) needsMask(t *busyTable) bool {
	return t.entry.Mask != nil || m.Mask != nil && t.entry.Awaiting() != nil
}

func (m *masker) applyAll(ctx context.Context) (applied []*appliedMask, err error) {
	for _, t := range m.tables {
		if t.now == nil || !m.needsMask(t) {
			continue
		}
		a, err := m.apply(ctx, t)
		if err != nil {
			return nil, err
		}
		// No mask was lifted if the only one was on a table that has left.
		nothingToTell := t.formerLeft && a.SQL == nil && len(a.Columns) == 0 && a.next.Problem == ""
		if !nothingToTell {
			applied = append(applied, a)
			continue
		}
		if err := m.store(ctx, t, ledger.Mask{}); err != nil {
			return nil, err
		}
	}
	return applied, nil
}

// apply brings the warehouse into line with the entry, from whatever state it is in. What it will take away is stored first.
func (m *masker) apply(ctx context.Context, t *busyTable) (*appliedMask, error) {
	settings := cmp.Or(m.Mask, &config.Mask{})
	stored := *cmp.Or(t.entry.Mask, &ledger.Mask{})
	job := warehouse.Mask{Table: *t.now, Roles: settings.Roles, Suspended: t.suspended, Settled: stored.Settled}
	if m.Mask != nil {
		job.Hidden = t.entry.Awaiting()
	}
	plan, failure := m.conn.PlanMask(ctx, job)
	m.notes = append(m.notes, plan.Notes...)
	masking := Masking{
		Feed:    t.name,
		Columns: append([]string{}, job.Hidden...),
		SQL:     plan.Statements,
		Staged:  !settings.Apply.On() && plan.Statements != nil,
		table:   t.now.Name,
	}
	if failure == nil && plan.Statements != nil && !masking.Staged {
		if err := m.store(ctx, t, ledger.Mask{Suspended: plan.Suspended, Problem: stored.Problem, Routine: stored.Routine}); err != nil {
			return nil, err
		}
		job.Suspended, job.Settled = plan.Suspended, false
		plan, failure = m.runAndPlanAgain(ctx, job, plan)
	}
	return &appliedMask{masking, t, maskAfter(job, plan, failure)}, ctx.Err()
}

// runAndPlanAgain returns what is left to do, since a column counts as masked only once nothing is.
func (m *masker) runAndPlanAgain(ctx context.Context, job warehouse.Mask, plan warehouse.MaskPlan) (warehouse.MaskPlan, error) {
	if err := m.conn.ApplyMask(ctx, plan); err != nil {
		return plan, err
	}
	left, err := m.conn.PlanMask(ctx, job)
	if err == nil && left.Statements != nil {
		left.Obstacles = append(left.Obstacles, "the statements had no effect; the gate's role must own the table")
	}
	return left, err
}

func maskAfter(job warehouse.Mask, left warehouse.MaskPlan, failure error) ledger.Mask {
	next := ledger.Mask{Suspended: left.Suspended, Settled: left.Statements == nil, Problem: strings.Join(left.Obstacles, "; ")}
	isDone := next.Settled && next.Problem == ""
	switch {
	case failure != nil:
		return ledger.Mask{Suspended: job.Suspended, Settled: job.Settled, Problem: failure.Error()}
	case isDone && job.Hidden == nil:
		return ledger.Mask{}
	case isDone:
		next.Masked = job.Hidden
	}
	return next
}

// store also keeps the suspensions on a former table, and tells the channel of a problem that is new.
func (m *masker) store(ctx context.Context, t *busyTable, next ledger.Mask) error {
	next.Suspended = slices.Concat(t.onFormer, next.Suspended)
	mask := &next
	if reflect.ValueOf(next).IsZero() {
		mask = nil
	}
	if reflect.DeepEqual(mask, t.entry.Mask) {
		return nil
	}
	t.entry.Mask = mask
	service := m.service
	service.Policy = m.policyWith(m.tables)
	return service.Update(ctx, func(d *oncall.Dispatcher) error {
		entry, err := d.Table(t.name)
		if err != nil {
			return err
		}
		isNews := worthTelling(mask) && !worthTelling(entry.Mask)
		entry.Mask = mask
		if isNews {
			d.NotMasked(entry, mask.Problem)
		}
		return d.SaveTables(entry)
	})
}

func worthTelling(m *ledger.Mask) bool { return m != nil && m.Problem != "" && !m.Routine }
