package gate

import (
	"context"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// An Answer is the result of clear and ack.
type Answer struct {
	Version int `json:"version"`
	ledger.Signature
	Feeds []FeedAnswer `json:"feeds"`
}

// A FeedAnswer is what was answered on one feed. It may be nothing.
type FeedAnswer struct {
	Feed     string           `json:"feed"`
	Findings []grader.Finding `json:"findings"`
	Notes    []string         `json:"notes,omitempty"`
}

// answer applies f to each selected feed in one transaction, then moves files and sends what that brought due.
func (g *Gate) answer(ctx context.Context, patterns []string, by ledger.Signature, f func(*oncall.Dispatcher, *ledger.Feed, *FeedAnswer) error) (*Answer, error) {
	a := &Answer{Version: 1, Signature: by}
	return a, g.Alerting(ctx, func(s oncall.Service) error {
		names, err := s.Select(ctx, patterns)
		if err != nil {
			return err
		}
		a.Feeds = make([]FeedAnswer, len(names))
		states := make([]*ledger.Feed, len(names))
		err = s.Update(ctx, func(d *oncall.Dispatcher) (err error) {
			for i, name := range names {
				a.Feeds[i] = FeedAnswer{Feed: name, Findings: []grader.Finding{}}
				if states[i], err = d.Feed(name); err != nil {
					return err
				}
				if err = f(d, states[i], &a.Feeds[i]); err == nil && len(a.Feeds[i].Findings)+len(a.Feeds[i].Notes) > 0 {
					err = d.Save(states[i])
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for i, state := range states {
			if state.Hold == nil {
				a.Feeds[i].Notes = append(a.Feeds[i].Notes, g.move(ctx, s.Ledger, state, nil)...)
			}
		}
		return nil
	})
}

// Clear lets through exactly the findings that are held now. With a hold's ID, it refuses if they have changed since.
func (g *Gate) Clear(ctx context.Context, patterns []string, by ledger.Signature, hold string) (*Answer, error) {
	return g.answer(ctx, patterns, by, func(d *oncall.Dispatcher, f *ledger.Feed, a *FeedAnswer) error {
		if f.TargetLost && hold == "" {
			f.StartAfresh(by)
			a.Notes = append(a.Notes, "The lost target is forgotten, and the feed starts afresh.")
		}
		switch blocking := f.Unclearable(); {
		case f.Hold == nil && hold != "":
			return checkCleared(d.Tx, f.Name, hold)
		case f.Hold == nil && f.LoadFailure != nil && len(a.Notes) == 0 && slices.Contains(patterns, f.Name):
			return problem.New("%s is not held, and clearing cannot mend its failed load: %s", f.Name, f.LoadFailure.Cause).Try("%s", f.LoadFailure.Hint)
		case f.Hold == nil:
			return nil
		case len(blocking) > 0:
			return problem.New("%s would not load even if it were cleared, so nothing was: %s [%s]", f.Name, blocking[0].Message, blocking[0].Rule).
				Try("%s", blocking[0].WhatToDo())
		case hold != "" && hold != f.Hold.ID:
			return problem.New("the findings that hold %s have changed since hold %s, so nothing was cleared", f.Name, hold).
				Try("look at feedgate status %s, then run: %s", words.Shell(f.Name), oncall.ClearCommand(g.Policy, f))
		}
		a.Findings = oncall.Findings(f.Held())
		d.Released(f, *f.Clear(by))
		for i := range f.Quarantined {
			f.Quarantined[i].Returning = true
		}
		return nil
	})
}

// checkCleared lets the same clear be run twice, and refuses a hold that ended in any other way.
func checkCleared(tx *ledger.Tx, feed, hold string) error {
	past, err := tx.PastHolds(feed)
	i := slices.IndexFunc(past, func(h ledger.Hold) bool { return h.ID == hold })
	switch {
	case err != nil || i >= 0 && past[i].Outcome == ledger.ClearedByPerson:
		return err
	case i >= 0:
		return problem.New("hold %s of %s is over: %s", hold, feed, oncall.Outcome(past[i])).Try("there is nothing to clear")
	}
	return problem.New("%s has no hold %s", feed, hold).Try("see feedgate status, and check that this is the policy that the alert came from")
}

// Ack records who has looked at the feeds' Warnings. With a time, it also pauses a hold's reminders until then.
func (g *Gate) Ack(ctx context.Context, patterns []string, by ledger.Signature, until time.Time) (*Answer, error) {
	return g.answer(ctx, patterns, by, func(d *oncall.Dispatcher, f *ledger.Feed, a *FeedAnswer) error {
		looked := f.Where(func(r *ledger.Finding) bool { return r.AwaitsLook() || r.State == ledger.Held })
		for _, r := range looked {
			r.Acknowledgement = &by
		}
		switch a.Findings = oncall.Findings(looked); {
		case f.Hold == nil:
		case !until.IsZero() && d.Quiet(f.Name, by, until):
			a.Notes = append(a.Notes, "The feed stays held. Reminders are paused until "+words.Clock(g.Policy.In(until))+".")
		default:
			a.Notes = append(a.Notes, "The feed stays held, and reminders go on; --until pauses them.")
		}
		return nil
	})
}
