package answer

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// Clear lets through exactly the findings that are held now. With a hold's ID, it refuses if they have changed since.
func Clear(ctx context.Context, w workspace.Workspace, patterns []string, by ledger.Signature, hold string) (*Result, error) {
	return run(ctx, w, patterns, by, func(d *oncall.Dispatcher, f *ledger.Feed) (answered Feed, err error) {
		if f.TargetLost && hold == "" {
			f.StartAfresh(by)
			answered.Notes = []string{"The lost target is forgotten, and the feed starts afresh."}
		}
		switch {
		case f.Hold == nil && hold != "":
			return answered, checkCleared(d.Tx, f.Name, hold)
		case f.Hold == nil && f.LoadFailure != nil && answered.Notes == nil && slices.Contains(patterns, f.Name):
			return answered, problem.New("%s is not held, and clearing cannot mend its failed load: %s", f.Name, f.LoadFailure.Cause).
				Try("%s", f.LoadFailure.Hint)
		case f.Hold == nil:
			return answered, nil
		}
		if err := checkClearable(w.Policy, f, hold); err != nil {
			return answered, err
		}
		answered.Findings = oncall.Findings(f.Held())
		if err := clearHold(d, f, by); err != nil {
			return answered, err
		}
		for _, sentence := range oncall.LeftNull(w.Policy, f) {
			answered.Notes = append(answered.Notes, sentence+".")
		}
		if w.Policy.Feeds[f.Name].ByPosition() && slices.ContainsFunc(answered.Findings, movesColumns) {
			answered.Notes = append(answered.Notes, "Unless the loader or the target has changed to match, this delivery, "+
				"and each later one like it, will fail or put values in the wrong columns.")
		}
		answered.Notes = append(answered.Notes, costsOf(answered.Findings)...)
		answered.Notes = append(answered.Notes, keptNotes(w.Policy, f)...)
		return answered, nil
	})
}

func movesColumns(f grader.Finding) bool { return f.Rule == "append-unsafe" && !f.Kind.ChangesType() }

// costsOf says what harm the load will do, other than leave a column NULL.
func costsOf(cleared []grader.Finding) (costs []string) {
	var broken []string
	for _, f := range cleared {
		switch {
		case f.Kind == grader.Repeated, f.Kind == grader.AlreadyLoaded:
			costs = []string{"Once this delivery loads, rows that the target has already will be there twice."}
		case f.Kind == manifests.Added, f.Kind == manifests.Reordered, f.Kind.ChangesType():
			for _, reader := range f.Consumers {
				broken = append(broken, reader.Name)
			}
		}
	}
	if i := slices.IndexFunc(cleared, func(f grader.Finding) bool { return f.Kind.ChangesType() && f.First != "" }); i >= 0 {
		costs = append(costs, "The target may refuse or round the values of "+cleared[i].Column+" that are not "+cleared[i].From+".")
	}
	if broken = slices.Compact(slices.Sorted(slices.Values(broken))); len(broken) > 0 {
		costs = append(costs, "Once this delivery loads, "+words.List(broken, 3)+" may fail or give other results.")
	}
	return costs
}

func clearHold(d *oncall.Dispatcher, f *ledger.Feed, by ledger.Signature) error {
	for i := range f.Quarantined {
		f.Quarantined[i].Returning = true
	}
	return d.Answered(f, f.Clear(by))
}

func checkClearable(p *config.Policy, f *ledger.Feed, hold string) error {
	if blocking := f.Unclearable(); len(blocking) > 0 {
		first := blocking[0]
		return problem.New("%s would not load even if it were cleared, so nothing was: %s [%s]", f.Name, first.Message, first.Rule).
			Try("%s", first.WhatToDo())
	}
	return checkHold(p, f, hold)
}

func checkHold(p *config.Policy, f *ledger.Feed, hold string) error {
	if hold != "" && hold != f.Hold.ID {
		again := cmp.Or(oncall.MendCommand(p, f, f.Held()), oncall.ClearCommand(p, f))
		return problem.New("the findings that hold %s have changed since hold %s, so nothing was cleared", f.Name, hold).
			Try("look at %s, then run: %s", p.Command("status", f.Name), again)
	}
	return nil
}

// checkCleared lets the same clear be run twice, and refuses a hold that ended in any other way.
func checkCleared(tx *ledger.Tx, feed, hold string) error {
	past, err := tx.PastHolds(feed)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(past, func(h ledger.Hold) bool { return h.ID == hold })
	switch {
	case i < 0:
		return problem.New("%s has no hold %s", feed, hold).
			Try("see feedgate status, and check that this is the policy that the alert came from")
	case past[i].Outcome != ledger.ClearedByPerson && past[i].Outcome != ledger.Mended:
		return problem.New("hold %s of %s is over: %s", hold, feed, oncall.Outcome(past[i])).Try("there is nothing to clear")
	}
	return nil
}
