package watch

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
)

// graded is what a commit has found.
type graded struct {
	changed []Changed
	waiting int // tables that await approval
}

// commit stores the dictionary, the findings and their alerts together.
func (s scope) commit(ctx context.Context, found comparison) (result graded, err error) {
	service := s.service
	service.Policy = s.policyWith(found.busy)
	err = service.Update(ctx, func(d *oncall.Dispatcher) error {
		state, err := gate.Unchanged(d, s.state)
		if err != nil {
			return err
		}
		toSave := found.fresh
		for _, t := range found.busy {
			outcome, err := s.commitTable(d, service.Policy, t)
			if err != nil {
				return err
			}
			result.add(t, outcome)
			if outcome.entryChanged {
				toSave = append(toSave, t.entry)
			}
		}
		if len(toSave) > 0 {
			state.Revision++
		}
		if s.only == nil {
			s.noteInspection(d, state, found.isPartial)
		}
		return errors.Join(d.SaveTables(toSave...), d.Save(state))
	})
	return result, err
}

func (g *graded) add(t *busyTable, outcome tableOutcome) {
	if t.entry.Awaiting() != nil {
		g.waiting++
	}
	if words := outcome.words; len(words.Findings) > 0 {
		g.changed = append(g.changed, Changed{
			Feed:     t.name,
			Table:    t.entry.Shape().Name.String(),
			Band:     grader.Worst(words.Findings),
			Findings: words.Findings,
			Hold:     words.Hold,
			Words:    words,
		})
	}
}

func (s scope) noteInspection(d *oncall.Dispatcher, state *ledger.Feed, isPartial bool) {
	state.Schemas = nil
	for _, schema := range s.schemas {
		state.Schemas = append(state.Schemas, schema.String())
	}
	state.TargetSeen, state.TargetLost = true, false
	state.FirstKnown = cmp.Or(state.FirstKnown, s.now)
	if !isPartial {
		state.LastCheck = s.now
		d.Checked(state, nil)
	}
}

type tableOutcome struct {
	words        alerts.Alert
	entryChanged bool
}

// commitTable moves a table's findings and its entry on.
func (s scope) commitTable(d *oncall.Dispatcher, p *config.Policy, t *busyTable) (outcome tableOutcome, err error) {
	f, err := t.load(d.Tx) // again, since an approval or a clearance may have come meanwhile
	if err != nil {
		return outcome, err
	}
	if t.entry == nil {
		t.entry = &ledger.Table{Name: t.name, Watch: s.name, Registered: s.now.UTC()}
	}
	was := *t.entry
	if t.now != nil {
		t.entry.Update(*t.now, true)
	} else {
		t.entry.Disabled = true
	}
	if len(t.seen.Observations) > 0 || was.Unsettled || was.HasDrops {
		outcome.words = s.advance(d, p, t, f)
		err = d.Save(f)
	}
	if t.now != nil && !t.entry.Emptied {
		t.entry.Parts = s.filledParts(t.now.Name)
	}
	outcome.entryChanged = !reflect.DeepEqual(&was, t.entry)
	return outcome, err
}

// advance grades a table's changes into its feed, and accepts those that are not held.
func (s scope) advance(d *oncall.Dispatcher, p *config.Policy, t *busyTable, f *ledger.Feed) alerts.Alert {
	f.FirstKnown = cmp.Or(f.FirstKnown, s.now)
	f.Table = t.entry.Shape().Name.String()
	if !t.entry.Unsettled {
		f.LastCleanLoad = s.state.LastCheck
	}
	check := gate.Findings(p, t.name, t.seen, gate.Terms{}.HoldAt(s.Enforce.On()), s.now)
	check.Gone = ledger.Undone
	d.Checked(f, f.Observe(check))
	words := oncall.Words(p, f, s.now)
	var accepted []string
	accepted, t.entry.HasDrops = f.AcceptUnheld(s.now)
	f.Baseline, t.entry.Unsettled = t.baselineAfter(accepted)
	t.entry.Emptied = slices.ContainsFunc(f.Held(), func(r *ledger.Finding) bool { return r.Kind == grader.PartitionsDropped })
	return words
}
