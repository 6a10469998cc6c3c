package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
)

// Grade returns the verdict on a delivery, given the feed's state. It changes nothing.
func Grade(p *config.Policy, r observe.Result, state *ledger.Feed, t Terms, now time.Time) *FeedVerdict {
	state = state.Scratch()
	if t.Backfill || isAhead(r, state) { // today's holds are not this file's
		state.Hold, state.Stuck = nil, nil
		state.Findings = state.Where(func(f *ledger.Finding) bool { return f.State == ledger.Accepted || f.State == ledger.Cleared })
	}
	v, _ := advance(p, r, state, t, now)
	return v
}

// isAhead reports whether a new file is another than the one that the feed's hold, or its clearance, is for.
func isAhead(r observe.Result, state *ledger.Feed) bool {
	return r.Files.New && state.Stuck != nil && state.Stuck.Name != r.Files.Parts[0].Name && awaitsLoad(state)
}

// GradeAlone returns the verdict on a change that has no past, by the settings that it was observed with.
func GradeAlone(p *config.Policy, r observe.Result, t Terms, now time.Time) *FeedVerdict {
	policy := p.Policy
	policy.Feeds = map[string]grader.Feed{r.Name: r.Settings.Feed}
	v := describe(r)
	v.Findings = policy.Grade(r.Name, now, r.Observations)
	v.Band = grader.Worst(v.Findings)
	v.Action = actionFor(v.Band, v.Band >= t.HoldAt(true))
	return v
}

// Findings grades what was seen, in the form that a feed's state takes it.
func Findings(p *config.Policy, feed string, seen observe.Seen, holdAt grader.Band, now time.Time) ledger.Check {
	return ledger.Check{
		Findings:     p.Grade(feed, now, seen.Observations),
		Observations: seen.Observations,
		Echoes:       p.Grade(feed, now, seen.Echoes),
		Worsened:     p.Grade(feed, now, seen.Worsened),
		HoldAt:       holdAt,
		At:           now,
	}
}

// advance moves a feed's findings on, in the state that it is given. It also returns the hold that this closed, if any.
func advance(p *config.Policy, r observe.Result, state *ledger.Feed, t Terms, now time.Time) (*FeedVerdict, *ledger.Hold) {
	if r.Err != nil {
		v := CannotCheck(r.Name, r.SQLName.String(), r.Err, r.Settings.Enforce.On())
		v.LastCleanLoad, v.Files = lastCleanLoad(state), r.Files.Homes()
		return v, nil
	}
	check := Findings(p, r.Name, r.Seen, t.HoldAt(r.Settings.Enforce.On()), now)
	check.Manual = r.Settings.ManualRelease()
	check.Looking = !t.Loads
	check.Partial = r.Files.Absent || isAhead(r, state)
	check.Planned = clearedInAdvance(p, r, now)
	check.Gone = howGone(r, state, check.Findings)
	closed := state.Observe(check)

	v := describe(r)
	v.LastCleanLoad = lastCleanLoad(state)
	if r.Files.Absent && state.Hold == nil {
		v.Idle = true
		return v, closed
	}
	v.addFindings(state, check)
	v.Action = actionFor(v.Band, state.Hold != nil)
	if state.Hold != nil {
		v.Hold = state.Hold.ID
	}
	v.Words = oncall.Words(p, state, now)
	if !t.Writes() {
		v.Words.Command, v.Words.Mend, v.Words.Advice = "", "", ""
	}
	if r.Files.New { // the verdict's own notes name the file
		v.Words.Notes = nil
	}
	v.Mend = v.Words.Mend
	v.Notes = append(v.Notes, standingNotes(r, state, closed, t)...)
	v.Notes = append(v.Notes, positionNotes(r, v)...)
	if t.Appends && v.Action != Hold {
		v.Notes = append(v.Notes, overtakingNotes(p, r, state)...)
	}
	if r.Before == nil && !r.Files.Absent {
		v.Notes = append(v.Notes, firstInspectionNote(r, t.Writes() && v.Action != Hold && !r.IsPreview()))
	}
	return v, closed
}

// howGone says why the held findings would no longer be seen, since the source is not always to thank.
func howGone(r observe.Result, state *ledger.Feed, seen []grader.Finding) ledger.Outcome {
	isMapped := func(f *ledger.Finding) bool {
		maps := func(s grader.Finding) bool { return s.Kind == grader.Mapped && strings.EqualFold(s.Column, f.Column) }
		return slices.ContainsFunc(seen, maps)
	}
	isSameFile := r.Source == nil && r.LoadID == "" && r.Delivery.ID != "" && r.Delivery.ID == state.LastDelivery
	isSameStage := r.Append != nil && r.Delivery.Profile != nil && r.Delivery.Profile.Digest == state.LastNamed.Digest
	switch {
	case slices.ContainsFunc(state.Held(), isMapped):
		return ledger.Regraded
	case isSameFile, isSameStage:
		return ledger.Passed
	}
	return ledger.FixedAtSource
}

func lastCleanLoad(state *ledger.Feed) *time.Time {
	if state.LastCleanLoad.IsZero() {
		return nil
	}
	return new(state.LastCleanLoad.UTC())
}

// clearedInAdvance finds the changes that the policy has planned.
func clearedInAdvance(p *config.Policy, r observe.Result, now time.Time) map[string]ledger.Signature {
	cleared := map[string]ledger.Signature{}
	today := grader.DateOf(p.In(now))
	for _, plan := range r.Settings.Planned {
		for _, o := range r.Observations {
			if plan.Covers(o.Change, today) && o.Unsafe == "" {
				cleared[o.ID(r.Name)] = ledger.Signature{By: plan.By, Reason: plan.Reason, At: now, Planned: true}
			}
		}
	}
	return cleared
}

// addFindings sorts the findings of a state that has just taken in a check.
func (v *FeedVerdict) addFindings(state *ledger.Feed, check ledger.Check) {
	seenNow, current := map[string]bool{}, state.Current()
	for _, f := range check.Findings {
		seenNow[f.ID] = true
		if current[f.ID].State == ledger.Accepted {
			v.Accepted = append(v.Accepted, f)
		}
	}
	pending := state.Where(func(f *ledger.Finding) bool { return f.Pending() && !f.IsRaised() })
	v.Findings = oncall.Findings(pending)
	v.Band = grader.Worst(v.Findings)
	v.Cleared = map[string]ledger.Signature{}
	for _, f := range pending {
		switch {
		case f.State == ledger.Cleared:
			v.Cleared[f.ID] = *f.Clearance
		case f.State == ledger.Held && !seenNow[f.ID] && check.Manual:
			v.Notes = append(v.Notes, fmt.Sprintf("This delivery no longer has %q, but the feed's release is manual.", f.Message))
		case f.State == ledger.Held && f.Band < check.HoldAt:
			v.Notes = append(v.Notes, fmt.Sprintf("An earlier check's --fail-on holds %q.", f.Message))
		}
	}
}
