package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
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
		if err = fmt.Errorf("%w: %w", ErrLoadFailed, err); r.writes() {
			r.Report(r.service(r.ledger).LoadFailed(context.WithoutCancel(ctx), r.failures(err)), nil)
		}
		return err
	}
	if !r.writes() || r.ledger == nil {
		return nil
	}
	// The rows are in, so this must be tried even if the process has been told to stop.
	if err = r.service(r.ledger).Update(context.WithoutCancel(ctx), r.record); err == nil {
		return nil
	}
	if r.loads() || r.Bypass != nil || !slices.ContainsFunc(r.survey.all, func(in *inspection) bool { return in.feed.Enforce.On() }) {
		// To fail now would have the scheduler load the rows again.
		r.Warn(fmt.Errorf("the load went on, and was not recorded: %w", err))
		return nil
	}
	r.Report(r.service(nil).LedgerAway(ctx, r.feeds, err, r.Cache.Dir), nil)
	return fmt.Errorf("the load is held after all, since it could not be recorded: %w", err)
}

// failures ties a failed load to each feed's readers, as far as the check got to know them.
func (r *run) failures(cause error) []oncall.FailedLoad {
	failed := make([]oncall.FailedLoad, len(r.feeds))
	for i, name := range r.feeds {
		var usage grader.Usage
		if i < len(r.survey.all) {
			usage = r.survey.all[i].usage
		}
		o := usage.Observe(manifests.Change{Kind: grader.LoadFailed})
		if o.Detail = cause.Error(); problem.Hint(cause) != "" {
			o.Fix = words.Sentence(problem.Hint(cause))
		}
		failed[i] = oncall.FailedLoad{Feed: name, Observation: o}
	}
	return failed
}

func (r *run) record(d *oncall.Dispatcher) error {
	for i, in := range r.survey.all {
		v := r.verdict.Feeds[i]
		state, err := d.Feed(in.name)
		if err != nil {
			return err
		}
		if in.previews || v.Appended != nil && v.Appended.Reused {
			continue
		}
		if r.loads() {
			d.Loaded(state)
			in.noteArrival(d, state)
		}
		if v.Err == nil && v.Action != Hold { // else a trial or a bypass let it through, and nothing was accepted
			if err := r.recordFeed(d.Tx, in, v, state); err != nil {
				return err
			}
		}
		if err := d.Save(state); err != nil {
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
	if v.Appended != nil && !v.Appended.Already { // rows have moved, whatever they are called
		state.LastLoad.Delivery = ""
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
	if state.Accept(reported, load.At); r.onlyLooksAt(in, state) {
		return nil
	}
	return tx.RecordLoad(state, load)
}

// teach advances the memory: change by change, and only for the changes that were reported.
func (in *inspection) teach(m *ledger.Memory, reported []string) {
	for _, l := range in.lessons {
		if l.finding == "" || slices.Contains(reported, l.finding) {
			l.learn(m)
		}
	}
}
