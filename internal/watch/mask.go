package watch

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/lineage"
)

// A Masking is what was done to hide a table's new columns, or to show them again.
type Masking struct {
	Feed    string   `json:"feed"`
	Columns []string `json:"columns"` // that should be hidden
	Masked  bool     `json:"masked"`
	Staged  bool     `json:"staged,omitempty"` // the SQL was not run
	SQL     []string `json:"sql,omitempty"`
	Problem string   `json:"problem,omitempty"`
	Breaks  []string `json:"breaks,omitempty"` // the reports whose * would be refused
}

func (in *inspector) mask(ctx context.Context) error {
	for _, s := range in.steps {
		if s.now == nil || s.entry.Mask == nil && (in.Mask == nil || s.entry.Awaiting() == nil) {
			continue
		}
		m, err := in.maskTable(ctx, s)
		if err != nil {
			return err
		}
		in.result.Masks = append(in.result.Masks, m)
	}
	return nil
}

// maskTable brings the warehouse into line with the entry, from whatever state it is in. What it will take away is stored
// first, and a column counts as masked only once a second plan finds nothing left to do.
func (in *inspector) maskTable(ctx context.Context, s *step) (Masking, error) {
	settings, stored := cmp.Or(in.Mask, &config.Mask{}), *cmp.Or(s.entry.Mask, &ledger.Mask{})
	job := warehouse.Mask{Table: *s.now, Roles: settings.Roles, Suspended: stored.Suspended, Settled: stored.Settled}
	if in.Mask != nil {
		job.Hidden = s.entry.Awaiting()
	}
	plan, err := in.conn.PlanMask(ctx, job)
	m := Masking{Feed: s.name, Columns: append([]string{}, job.Hidden...), SQL: plan.Statements, Staged: !settings.Apply.On() && plan.Statements != nil}
	if err == nil && plan.Statements != nil && !m.Staged {
		if err := in.storeMask(ctx, s, &ledger.Mask{Suspended: plan.Suspended, Problem: stored.Problem}); err != nil {
			return m, err
		}
		job.Suspended, job.Settled = plan.Suspended, false
		if err = in.conn.ApplyMask(ctx, plan); err == nil {
			plan, err = in.conn.PlanMask(ctx, job)
		}
		if err == nil && plan.Statements != nil {
			plan.Obstacles = append(plan.Obstacles, "the statements had no effect; the gate's role must own the table")
		}
	}
	next := &ledger.Mask{Suspended: plan.Suspended, Settled: plan.Statements == nil, Problem: strings.Join(plan.Obstacles, "; ")}
	switch {
	case ctx.Err() != nil:
		return m, ctx.Err()
	case err != nil:
		next = &ledger.Mask{Suspended: job.Suspended, Settled: job.Settled, Problem: err.Error()}
	case next.Settled && next.Problem == "" && job.Hidden == nil:
		return m, in.storeMask(ctx, s, nil)
	case next.Settled && next.Problem == "":
		next.Masked, m.Masked = job.Hidden, true
	}
	if m.Problem = next.Problem; next.Suspended != nil && job.Hidden != nil && m.Problem == "" {
		m.Breaks = starReaders(cmp.Or(s.usage.After, s.usage.Before))
	}
	return m, in.storeMask(ctx, s, next)
}

// storeMask also tells the channel of a problem that is new.
func (in *inspector) storeMask(ctx context.Context, s *step, mask *ledger.Mask) error {
	if reflect.DeepEqual(mask, s.entry.Mask) {
		return nil
	}
	service := in.service
	service.Policy, s.entry.Mask = in.policy(), mask
	return service.Update(ctx, func(d *oncall.Desk) error {
		entry, err := d.Table(s.name)
		if err != nil {
			return err
		}
		if mask != nil && mask.Problem != "" && (entry.Mask == nil || entry.Mask.Problem == "") {
			d.NotMasked(entry, mask.Problem)
		}
		entry.Mask = mask
		return d.SaveTables(entry)
	})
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
