package watch

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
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

// A draft is a mask that has been applied, and not yet recorded.
type draft struct {
	Masking
	step *step
	next ledger.Mask
}

// mask applies every mask before it looks for ways round any, since one table's mask may close the route to another.
func (in *inspector) mask(ctx context.Context) error {
	if !slices.ContainsFunc(in.steps, in.needsMask) {
		return nil
	}
	if err := in.follow(ctx); err != nil {
		return err
	}
	var drafts []*draft
	for _, s := range in.steps {
		if s.now == nil || !in.needsMask(s) {
			continue
		}
		d, err := in.apply(ctx, s)
		if err != nil {
			return err
		}
		// No mask was lifted if the only one was on a table that has left.
		if d.SQL != nil || len(d.Columns) > 0 || d.next.Problem != "" || !s.left {
			drafts = append(drafts, d)
		} else if err := in.storeMask(ctx, s, ledger.Mask{}); err != nil {
			return err
		}
	}
	for _, d := range drafts {
		if err := in.record(ctx, d); err != nil {
			return err
		}
		in.result.Masks = append(in.result.Masks, d.Masking)
	}
	return nil
}

func (in *inspector) needsMask(s *step) bool {
	return s.entry.Mask != nil || in.Mask != nil && s.entry.Awaiting() != nil
}

// apply brings the warehouse into line with the entry, from whatever state it is in. What it will take away is stored
// first, and a column counts as masked only once a second plan finds nothing left to do.
func (in *inspector) apply(ctx context.Context, s *step) (*draft, error) {
	settings, stored := cmp.Or(in.Mask, &config.Mask{}), *cmp.Or(s.entry.Mask, &ledger.Mask{})
	job := warehouse.Mask{Table: *s.now, Roles: settings.Roles, Suspended: s.suspended, Settled: stored.Settled}
	if in.Mask != nil {
		job.Hidden = s.entry.Awaiting()
	}
	plan, err := in.conn.PlanMask(ctx, job)
	in.result.Notes = append(in.result.Notes, plan.Notes...)
	m := Masking{Feed: s.name, table: s.now.Name, Columns: append([]string{}, job.Hidden...), SQL: plan.Statements, Staged: !settings.Apply.On() && plan.Statements != nil}
	if err == nil && plan.Statements != nil && !m.Staged {
		if err := in.storeMask(ctx, s, ledger.Mask{Suspended: plan.Suspended, Problem: stored.Problem, Routine: stored.Routine}); err != nil {
			return nil, err
		}
		job.Suspended, job.Settled = plan.Suspended, false
		if err = in.conn.ApplyMask(ctx, plan); err == nil {
			plan, err = in.conn.PlanMask(ctx, job)
		}
		if err == nil && plan.Statements != nil {
			plan.Obstacles = append(plan.Obstacles, "the statements had no effect; the gate's role must own the table")
		}
	}
	next := ledger.Mask{Suspended: plan.Suspended, Settled: plan.Statements == nil, Problem: strings.Join(plan.Obstacles, "; ")}
	switch {
	case err != nil:
		next = ledger.Mask{Suspended: job.Suspended, Settled: job.Settled, Problem: err.Error()}
	case next.Settled && next.Problem == "" && job.Hidden == nil:
		next = ledger.Mask{}
	case next.Settled && next.Problem == "":
		next.Masked = job.Hidden
	}
	return &draft{m, s, next}, ctx.Err()
}

// record looks for ways round a mask that is in force, and stores the outcome.
func (in *inspector) record(ctx context.Context, d *draft) error {
	s := d.step
	if d.next.Suspended != nil && len(d.Columns) > 0 && d.next.Problem == "" {
		d.Breaks = starReaders(cmp.Or(s.usage.After, s.usage.Before))
	}
	if len(d.next.Masked) > 0 {
		routes, err := in.conn.Routes(ctx, warehouse.Mask{Table: s.entry.Shape(), Hidden: d.Columns, Roles: in.Mask.Roles})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			d.next.Masked, d.next.Problem, d.next.Routine = nil, err.Error(), false
		case routes != nil:
			in.expose(d, routes)
		}
	}
	d.Unmasked = slices.DeleteFunc(slices.Clone(d.Columns), func(c string) bool { return slices.Contains(d.next.Masked, c) })
	d.Problem, d.routine, d.Masked = d.next.Problem, d.next.Routine, len(d.Columns) > 0 && len(d.Unmasked) == 0
	return in.storeMask(ctx, s, d.next)
}

// expose names the routes. It is routine that a partition shows through its parent, if the partition is new
// or the parent is watched, for then the parent answers for the columns.
func (in *inspector) expose(d *draft, routes []warehouse.Route) {
	through := map[string][]string{}
	d.next.Masked, d.next.Routine = slices.Clone(d.next.Masked), true
	for _, r := range routes {
		d.next.Masked = slices.DeleteFunc(d.next.Masked, func(c string) bool { return c == r.Column })
		d.next.Routine = d.next.Routine && r.Parent.Table != "" && (d.step.entry.New || in.entryAt(r.Parent) != "")
		through[r.Role] = append(through[r.Role], r.Through.String())
	}
	var problems []string
	for _, role := range slices.Sorted(maps.Keys(through)) {
		names := slices.Compact(slices.Sorted(slices.Values(through[role])))
		problems = append(problems, role+" may read "+words.Pick(len(d.Columns)-len(d.next.Masked), "it", "them")+" through "+words.List(names, 8))
	}
	d.next.Problem = strings.Join(problems, "; ")
}

// storeMask also keeps the step's strays, and tells the channel of a problem that is new.
func (in *inspector) storeMask(ctx context.Context, s *step, next ledger.Mask) error {
	mask := &next
	if next.Suspended = slices.Concat(s.strays, next.Suspended); reflect.ValueOf(next).IsZero() {
		mask = nil
	}
	if reflect.DeepEqual(mask, s.entry.Mask) {
		return nil
	}
	service := in.service
	service.Policy, s.entry.Mask = in.policy(), mask
	return service.Update(ctx, func(d *oncall.Dispatcher) error {
		entry, err := d.Table(s.name)
		if err != nil {
			return err
		}
		told := worthTelling(entry.Mask)
		if entry.Mask = mask; worthTelling(mask) && !told {
			d.NotMasked(entry, mask.Problem)
		}
		return d.SaveTables(entry)
	})
}

func worthTelling(m *ledger.Mask) bool { return m != nil && m.Problem != "" && !m.Routine }

// starReaders names those who select * from the table itself, which column privileges refuse. A view runs as its owner.
func starReaders(use *lineage.TableUse) (names []string) {
	for _, r := range cmp.Or(use, &lineage.TableUse{}).Readers {
		if r.How&lineage.ByStar != 0 && r.Consumer.Kind != lineage.View {
			names = append(names, r.Consumer.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
