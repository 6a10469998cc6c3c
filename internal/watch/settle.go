package watch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/manifests"
)

// policy knows the steps' tables as feeds. Unless the watch has a group, the Stops of one inspection are one incident.
func (in *inspector) policy() *config.Policy {
	p, w, tables := *in.service.Policy, in.Watch, map[string]string{}
	w.Group = cmp.Or(w.Group, in.state.Name+" at "+p.In(in.estate.Now).Format("2 Jan 15:04:05"))
	p.Watch = maps.Clone(p.Watch)
	p.Watch[in.result.Watch] = w
	for _, s := range in.steps {
		tables[s.name] = in.result.Watch
	}
	return p.WithWatched(tables)
}

// settle commits the dictionary, the findings and their alerts together.
func (in *inspector) settle(ctx context.Context) error {
	service := in.service
	service.Policy = in.policy()
	return service.Update(ctx, func(d *oncall.Dispatcher) error {
		state, err := d.Feed(in.state.Name)
		if err != nil {
			return err
		}
		if state.Revision != in.state.Revision {
			return errOvertaken
		}
		changed := in.fresh
		for _, s := range in.steps {
			if differs, err := in.settleStep(d, service.Policy, s); err != nil {
				return err
			} else if differs {
				changed = append(changed, s.entry)
			}
			if s.entry.Awaiting() != nil {
				in.result.Waiting++
			}
		}
		if len(changed) > 0 {
			state.Revision++
		}
		if in.only == nil {
			state.Schemas, state.TargetSeen, state.TargetLost = nil, true, false
			for _, schema := range in.schemas {
				state.Schemas = append(state.Schemas, schema.String())
			}
			state.FirstKnown, state.LastCheck = cmp.Or(state.FirstKnown, in.estate.Now), in.estate.Now
			d.Checked(state, nil)
		}
		return errors.Join(d.SaveTables(changed...), d.Save(state))
	})
}

// settleStep moves a table's findings and its entry on, and reports whether the entry has changed.
func (in *inspector) settleStep(d *oncall.Dispatcher, p *config.Policy, s *step) (bool, error) {
	f, err := s.load(d.Tx) // again, since an approval or a clearance may have come meanwhile
	if err != nil {
		return false, err
	}
	if s.entry == nil {
		s.entry = &ledger.Table{Name: s.name, Watch: in.result.Watch, Registered: in.estate.Now.UTC()}
	}
	was := *s.entry
	if s.now != nil {
		s.entry.Update(*s.now, true)
	} else {
		s.entry.Disabled = true
	}
	if len(s.changes) == 0 && !was.Unsettled {
		return !reflect.DeepEqual(&was, s.entry), nil
	}
	now := in.estate.Now
	if f.FirstKnown, f.Table = cmp.Or(f.FirstKnown, now), s.entry.Shape().Name.String(); !was.Unsettled {
		f.LastCleanLoad = in.state.LastCheck
	}
	check := ledger.Check{Findings: p.Grade(s.name, now, s.observations), Observations: s.observations, Gone: ledger.Undone, At: now}
	if in.Enforce.On() {
		check.HoldAt = grader.Stop
	}
	d.Checked(f, f.Observe(check))
	if words := oncall.Words(p, f, now); len(words.Findings) > 0 {
		in.result.Changed = append(in.result.Changed, Changed{s.name, f.Table, grader.Worst(words.Findings), words.Findings, words.Hold, words})
	}
	f.Baseline, s.entry.Unsettled = s.advance(f.AcceptUnheld(now))
	return !reflect.DeepEqual(&was, s.entry), d.Save(f)
}

// advance returns the baseline with the accepted changes made, and whether any change is left over.
func (s *step) advance(accepted []string) (baseline *manifests.Table, unsettled bool) {
	baseline = s.before
	for _, o := range s.observations {
		switch {
		case !slices.Contains(accepted, o.ID(s.name)):
			unsettled = true
		case baseline != nil && s.now != nil:
			baseline = new(baseline.Apply(o.Change, *s.now))
		}
	}
	if !unsettled {
		return nil, false
	}
	return baseline, true
}
