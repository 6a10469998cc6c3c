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
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/manifests"
)

// A step is a table that has changed, or that is still busy from an earlier change.
type step struct {
	name        string
	entry       *ledger.Table    // nil until it is registered
	before, now *manifests.Table // nil where the table is not there

	changes      []manifests.Change
	usage        grader.Usage
	observations []grader.Observation
}

// load reads the table's entry and its feed. While a change is unsettled, the feed's baseline is what came before.
func (s *step) load(tx *ledger.Tx) (f *ledger.Feed, err error) {
	if s.entry, err = tx.Table(s.name); err != nil {
		return nil, err
	}
	switch f, err = tx.Feed(s.name); {
	case err != nil || s.entry == nil:
	case s.entry.Unsettled:
		s.before = f.Baseline
	case !s.entry.Disabled:
		s.before = new(s.entry.Shape())
	}
	return f, err
}

func (s *step) compare(w config.Watch) {
	if s.before != nil && s.now != nil {
		s.changes = slices.DeleteFunc(manifests.Diff(*s.before, *s.now), func(c manifests.Change) bool { return w.Ignores(c.Column) })
	}
	switch {
	case s.now != nil && (s.before == nil || s.entry.Disabled):
		s.changes = append(s.changes, manifests.Change{Kind: manifests.TableAdded})
	case s.now == nil && s.before != nil:
		s.changes = append(s.changes, manifests.Change{Kind: manifests.TableDropped})
	}
}

// observe ties the changes to their readers. If there are none, it reads no SQL.
func (in *inspector) observe(ctx context.Context) error {
	changed := slices.DeleteFunc(slices.Clone(in.steps), func(s *step) bool { return len(s.changes) == 0 })
	if len(changed) > 0 && in.service.Policy.Lineage.HasSources() {
		references, err := in.estate.References(ctx, in.histories)
		if err != nil {
			return err
		}
		subjects := make([]estate.Subject, len(changed))
		for i, s := range changed {
			subject := &subjects[i]
			subject.Before = *cmp.Or(s.before, s.now)
			subject.After = subject.Before
			for _, c := range s.changes {
				if c.Kind == manifests.Added {
					subject.After = subject.After.Apply(c, *s.now)
				}
			}
		}
		usages, _ := references.Usage(subjects)
		for i, s := range changed {
			s.usage = usages[i]
		}
	}
	for _, s := range changed {
		for _, c := range s.changes {
			s.observations = append(s.observations, s.usage.Observe(c))
		}
	}
	return nil
}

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
	return service.Update(ctx, func(d *oncall.Desk) error {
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
func (in *inspector) settleStep(d *oncall.Desk, p *config.Policy, s *step) (bool, error) {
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
