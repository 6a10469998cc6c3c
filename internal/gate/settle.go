package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
)

// settle grades the observations, moves each feed's findings on, and commits that with the alerts it calls for.
func (r *run) settle(ctx context.Context) error {
	verdicts := make([]*FeedVerdict, len(r.feeds))
	if !r.writes() {
		for i, in := range r.survey.all {
			state := r.states[in.name]
			if r.Backfill { // today's holds are not this file's
				state.Hold, state.Findings = nil, state.Where(func(f *ledger.Finding) bool { return f.State == ledger.Accepted || f.State == ledger.Cleared })
			}
			verdicts[i], _ = r.judge(in, state)
		}
		r.verdict = newVerdict(verdicts)
		return nil
	}
	return r.service(r.ledger).Update(ctx, func(d *oncall.Dispatcher) error {
		for i, in := range r.survey.all {
			state, err := d.Feed(in.name)
			if err != nil {
				return err
			}
			if state.Revision != r.states[in.name].Revision {
				return errOvertaken
			}
			verdicts[i], r.states[in.name] = r.settleFeed(d, in, state), state
		}
		r.verdict = newVerdict(verdicts)
		r.verdict.Bypassed = r.Bypass
		for _, in := range r.survey.all {
			// A delivery whose load is about to run has arrived only if that succeeds.
			if state := r.states[in.name]; !r.onlyLooksAt(in, state) && (!r.loads() || r.verdict.ExitCode() != ExitGo) {
				in.noteArrival(d, state)
			}
			if err := d.Save(r.states[in.name]); err != nil {
				return err
			}
		}
		return r.saveListHealth(d.Tx)
	})
}

// onlyLooksAt reports whether the run stands for no load: the feed is append's, or its last load failed and has yet to be run again.
func (r *run) onlyLooksAt(in *inspection, state *ledger.Feed) bool {
	return in.previews || !r.loads() && state.LoadFailure != nil
}

func (in *inspection) noteArrival(d *oncall.Dispatcher, state *ledger.Feed) {
	if in.err == nil && !in.repeats && (in.delivery == "" || in.delivery != state.LastDelivery) {
		state.LastDelivery = in.delivery
		d.Arrived(state)
	}
}

func (r *run) settleFeed(d *oncall.Dispatcher, in *inspection, state *ledger.Feed) *FeedVerdict {
	state.FirstKnown, state.TargetLost = cmp.Or(state.FirstKnown, r.Now()), errors.Is(in.err, estate.ErrTargetLost)
	state.Table, state.TargetSeen = cmp.Or(in.Name.String(), state.Table), state.TargetSeen || in.Basis == estate.LiveTarget
	if v := r.preview(in, state); v != nil {
		state.LastCheck = r.Now()
		d.Checked(state, nil)
		return v
	}
	v, closed := r.judge(in, state)
	switch {
	case in.err != nil && r.Bypass == nil:
		d.Failed(state, in.err)
	case in.err == nil:
		if r.Append {
			state.LastNamed = ledger.Naming{LoadID: in.loadID, Digest: in.profile.Digest}
		}
		if r.Bypass == nil || v.Action != Hold { // the bypass is announced instead
			d.Checked(state, closed)
		}
		if err := r.planMoves(in, state); err != nil {
			r.Warn(err)
		}
	}
	return v
}

// preview returns the verdict of a look that would end a hold or a clearance, which only the append itself may do.
// For any other it returns nil. It leaves the state as it is.
func (r *run) preview(in *inspection, state *ledger.Feed) *FeedVerdict {
	answered := state.Hold != nil || len(state.Where(func(f *ledger.Finding) bool { return f.State == ledger.Cleared })) > 0
	if !in.previews || in.err != nil || !answered {
		return nil
	}
	if v, _ := r.judge(in, state.Scratch()); v.Action != Hold {
		return v
	}
	return nil
}

// judge applies one inspection to a feed's state in memory. It also returns the hold that this closed, if any.
func (r *run) judge(in *inspection, state *ledger.Feed) (*FeedVerdict, *ledger.Hold) {
	now, v := r.Now(), newFeedVerdict(in.name, in.Name.String())
	if !state.LastCleanLoad.IsZero() {
		v.LastCleanLoad = new(state.LastCleanLoad.UTC())
	}
	if in.err != nil {
		v.fail(in.err, in.feed.Enforce.On())
		return v, nil
	}
	check := ledger.Check{
		Findings: r.Policy.Grade(in.name, now, in.observations), Echoes: r.Policy.Grade(in.name, now, in.echoes),
		Observations: in.observations, Manual: in.feed.ManualRelease(), Planned: r.clearedInAdvance(in), Looking: !r.loads(), At: now,
	}
	if in.feed.Enforce.On() {
		check.HoldAt = cmp.Or(r.FailOn, grader.Stop)
	}
	closed := state.Observe(check)
	in.describe(v)
	pending := state.Where(func(f *ledger.Finding) bool { return f.Pending() && !f.IsRaised() })
	v.Findings, v.Words, v.Cleared = oncall.Findings(pending), oncall.Words(r.Policy, state, now), map[string]ledger.Signature{}
	seen := func(id string) bool {
		return slices.ContainsFunc(check.Findings, func(f grader.Finding) bool { return f.ID == id })
	}
	for _, f := range check.Findings {
		if state.Find(f.ID).State == ledger.Accepted {
			v.Accepted = append(v.Accepted, f)
		}
	}
	for _, f := range pending {
		switch {
		case f.State == ledger.Cleared:
			v.Cleared[f.ID] = *f.Clearance
		case f.State == ledger.Held && !seen(f.ID) && in.feed.ManualRelease():
			v.Notes = append(v.Notes, fmt.Sprintf("This delivery no longer has %q, but the feed's release is manual.", f.Message))
		case f.State == ledger.Held && f.Band < check.HoldAt:
			v.Notes = append(v.Notes, fmt.Sprintf("An earlier check's --fail-on holds %q.", f.Message))
		}
	}
	switch v.Band = grader.Worst(v.Findings); {
	case state.Hold != nil:
		v.Action, v.Hold = Hold, state.Hold.ID
	case v.Band >= grader.Warning:
		v.Action = Flag
	}
	v.Notes = append(v.Notes, r.standing(in, state, closed)...)
	if !r.writes() {
		v.Words.Command = ""
	}
	if in.Before == nil {
		v.Notes = append(v.Notes, r.firstInspection(in, v))
	}
	return v, closed
}

// standing says what the run does to a hold, and what it leaves for a load to do.
func (r *run) standing(in *inspection, state *ledger.Feed, closed *ledger.Hold) (notes []string) {
	switch {
	case closed != nil && in.previews:
		notes = append(notes, "The hold stays until append runs.")
	case closed != nil:
		notes = append(notes, "The hold is closed: "+oncall.Outcome(*closed)+".")
	}
	if in.previews && in.plan.Standing == warehouse.Retry {
		notes = append(notes, "These rows are in the target already, as load "+in.plan.Earlier+".")
	}
	if !r.loads() && !r.Backfill && state.LoadFailure != nil {
		notes = append(notes, "The last load failed, and stands until feedgate runs one that succeeds: "+state.LoadFailure.Cause+".")
	}
	return notes
}

func (r *run) firstInspection(in *inspection, v *FeedVerdict) string {
	outcome := "recorded as the baseline"
	if !r.writes() || v.Action == Hold || in.previews {
		outcome = "to be the baseline once a load goes on"
	}
	return fmt.Sprintf("First inspection: %s, %s.", words.Count(len(in.after.Columns), "column"), outcome)
}

// describe fills in what a verdict says whatever the ledger holds.
func (in *inspection) describe(v *FeedVerdict) {
	v.ComparedWith, v.Notes = in.Basis, slices.Clone(in.notes)
	if in.gaps != nil {
		v.Gaps = in.gaps
	}
	if in.profile != nil {
		v.Rows = &in.profile.Rows
	}
	if in.usage.Stale != "" {
		v.Notes = append(v.Notes, "The referenced list may be incomplete: "+in.usage.Stale+".")
	}
}

// clearedInAdvance finds the changes that the policy has planned.
func (r *run) clearedInAdvance(in *inspection) map[string]ledger.Signature {
	cleared, today := map[string]ledger.Signature{}, grader.DateOf(r.Policy.In(r.Now()))
	for _, plan := range in.feed.Planned {
		for _, o := range in.observations {
			if plan.Covers(o.Change, today) && o.Unsafe == "" {
				cleared[o.ID(in.name)] = ledger.Signature{By: plan.By, Reason: plan.Reason, At: r.Now(), Planned: true}
			}
		}
	}
	return cleared
}

func (r *run) saveListHealth(tx *ledger.Tx) error {
	l := r.survey.list
	if l == nil {
		return nil
	}
	refs := r.survey.references
	return tx.SaveListHealth(ledger.ListHealth{BuiltAt: r.Now(), Newest: refs.Newest, Stale: refs.Stale(), Gaps: len(l.Gaps), First: l.Gaps[:min(len(l.Gaps), 10)]})
}
