package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
)

// load runs the load, and records it if it succeeded.
func (r *run) load(ctx context.Context) error {
	var err error
	switch {
	case r.Append:
		err = r.append(ctx)
	case r.Load != nil && !r.DryRun:
		err = r.Load(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrLoadFailed, err)
	}
	if !r.writes() || r.ledger == nil {
		return nil
	}
	// The rows are in, so this must be tried even if the process has been told to stop.
	if err = r.ledger.Update(context.WithoutCancel(ctx), r.record); err == nil {
		return nil
	}
	loaded := r.Load != nil || r.Append || r.Bypass != nil
	if loaded || !slices.ContainsFunc(r.survey.all, func(in *inspection) bool { return in.feed.Enforce.On() }) {
		// To fail now would have the scheduler load the rows again.
		r.Warn(fmt.Errorf("the load went on, and was not recorded: %w", err))
		return nil
	}
	r.Report(r.service(nil).LedgerAway(ctx, r.feeds, err, r.Cache.Dir), nil)
	return fmt.Errorf("the load is held after all, since it could not be recorded: %w", err)
}

func (r *run) record(tx *ledger.Tx) error {
	for i, in := range r.survey.all {
		v := r.verdict.Feeds[i]
		if v.Err != nil || v.Action == Hold { // a trial or a bypass let it through, and nothing was accepted
			continue
		}
		state, err := tx.Feed(in.name)
		if err != nil {
			return err
		}
		if err := r.recordFeed(tx, in, v, state); err != nil {
			return err
		}
		if err := tx.Save(state); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) recordFeed(tx *ledger.Tx, in *inspection, v *FeedVerdict, state *ledger.Feed) error {
	load := ledger.Load{Delivery: in.delivery, Class: ledger.CleanLoad, At: r.Now()}
	switch {
	case len(v.Cleared) > 0 && v.Band >= grader.Warning:
		load.Class = ledger.ClearedLoad
	case v.Band >= grader.Warning:
		load.Class = ledger.FlaggedLoad
	}
	if in.repeats {
		load.Delivery = state.LastLoad.Delivery
	}
	var reported []string
	for _, f := range slices.Concat(v.Findings, v.Accepted) {
		reported = append(reported, f.ID)
	}
	was, _ := json.Marshal(state.Memory)
	in.teach(&state.Memory, reported)
	state.TargetSeen = state.TargetSeen || r.Append
	if now, _ := json.Marshal(state.Memory); string(now) != string(was) {
		state.Revision++
	}
	return tx.RecordLoad(state, load, reported)
}

// teach advances the memory: change by change, and only for the changes that were reported.
func (in *inspection) teach(m *ledger.Memory, reported []string) {
	for _, l := range in.lessons {
		if l.finding == "" || slices.Contains(reported, l.finding) {
			l.learn(m)
		}
	}
}
