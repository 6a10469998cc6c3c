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
	err := r.service(r.ledger).Update(ctx, func(d *oncall.Desk) error {
		for i, in := range r.survey.all {
			state, err := d.Feed(in.name)
			if err != nil {
				return err
			}
			if state.Revision != r.states[in.name].Revision {
				return errOvertaken
			}
			if verdicts[i], err = r.settleFeed(d, in, state); err != nil {
				return err
			}
			r.states[in.name] = state
		}
		return r.saveListHealth(d.Tx)
	})
	if err == nil {
		r.verdict = newVerdict(verdicts)
	}
	return err
}

func (r *run) settleFeed(d *oncall.Desk, in *inspection, state *ledger.Feed) (*FeedVerdict, error) {
	state.FirstKnown, state.TargetLost = cmp.Or(state.FirstKnown, r.Now()), errors.Is(in.err, estate.ErrTargetLost)
	state.Table, state.TargetSeen = cmp.Or(in.Name.String(), state.Table), state.TargetSeen || in.Basis == estate.LiveTarget
	v, closed := r.judge(in, state)
	switch {
	case in.err != nil && r.Bypass == nil:
		d.Failed(state, in.err)
	case in.err == nil:
		if !in.repeats && (in.delivery == "" || in.delivery != state.LastDelivery) {
			state.LastDelivery = in.delivery
			d.Arrived(state)
		}
		if r.Bypass == nil || v.Action != Hold { // the bypass is announced instead
			d.Checked(state, closed)
		}
		if err := r.planMoves(in, state); err != nil {
			r.Warn(err)
		}
	}
	return v, d.Save(state)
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
		Observations: in.observations, Manual: in.feed.ManualRelease(), Planned: r.planned(in), At: now,
	}
	if in.feed.Enforce.On() {
		check.HoldAt = cmp.Or(r.FailOn, grader.Stop)
	}
	closed := state.Observe(check)
	in.describe(v)
	pending := state.Where(func(f *ledger.Finding) bool { return f.Pending() && f.Kind != grader.Silent })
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
		if f.State == ledger.Cleared {
			v.Cleared[f.ID] = *f.Clearance
		} else if f.State == ledger.Held && !seen(f.ID) && in.feed.ManualRelease() {
			v.Notes = append(v.Notes, fmt.Sprintf("This delivery no longer has %q, but the feed's release is manual.", f.Message))
		}
	}
	switch v.Band = grader.Worst(v.Findings); {
	case state.Hold != nil:
		v.Action, v.Hold = Hold, state.Hold.ID
	case v.Band >= grader.Warning:
		v.Action = Flag
	}
	if closed != nil {
		v.Notes = append(v.Notes, "The hold is closed: "+oncall.Outcome(*closed)+".")
	}
	if !r.writes() {
		v.Words.Command = ""
	}
	if in.Before == nil {
		v.Notes = append(v.Notes, r.firstInspection(in, v))
	}
	return v, closed
}

func (r *run) firstInspection(in *inspection, v *FeedVerdict) string {
	outcome := "recorded as the baseline"
	if !r.writes() || v.Action == Hold {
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

// planned finds the changes that the policy has cleared in advance.
func (r *run) planned(in *inspection) map[string]ledger.Signature {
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
