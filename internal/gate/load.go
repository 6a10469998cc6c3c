package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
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

func (r *run) validateAppend() error {
	name := r.feeds[0]
	switch f := r.Policy.Feeds[name]; {
	case f.Source.Table == "" || f.Source.Connection != f.Target.Connection:
		return problem.At(r.Policy.Place("feeds", name), "append needs the source and target of feed %q to be tables on one connection", name).
			Try("for any other load, use feedgate check %s -- LOAD COMMAND", name)
	case f.Cursor != "" || f.Source.Table == f.Target.Table:
		return problem.At(r.Policy.Place("feeds", name), "the rows of feed %q have landed already, so there is nothing to append", name).Try("use feedgate check")
	}
	return nil
}

func (r *run) append(ctx context.Context) error {
	v := r.verdict.Feeds[0]
	if len(r.survey.all) == 0 { // a trial or a bypass without a ledger
		e := r.estate(r.feeds)
		r.survey = survey{Gate: r.Gate, estate: e, all: []*inspection{{name: v.Feed, feed: r.Policy.Feeds[v.Feed]}}}
		r.survey.all[0].Shape, _ = e.Shape(ctx, v.Feed, ledger.Memory{}, estate.ShapeOptions{})
	}
	in := r.survey.all[0]
	if in.Source == nil || in.Target == nil || !in.Source.Exists || errors.Is(in.err, estate.ErrTargetLost) {
		return cmp.Or(v.Err, errors.New("the source and the target are one table"))
	}
	if in.delivery == "" && r.LoadID == "" { // the check did not get as far as the rows
		in.feed.RowChecks, in.feed.PrimaryKey, in.feed.Parents = config.Off, nil, nil
		if err := r.read(ctx, r.survey.estate, in, true); err != nil {
			return err
		}
	}
	job := warehouse.Append{Source: in.Source.Table, Target: in.Target.Table.Name, LoadID: cmp.Or(r.LoadID, in.delivery), Rows: -1, Feed: in.feed, DryRun: r.DryRun}
	if in.profile != nil && in.feed.Where == "" {
		job.Rows = in.profile.Rows
	}
	var evolved warehouse.Appended
	if r.Guard != nil && !r.DryRun {
		first := job
		first.WithoutRows = true
		err := r.Guard(ctx, r.service(r.ledger), in.Source.Connection, job.Target, func() (err error) { evolved, err = in.Source.Append(ctx, first); return err })
		if err != nil {
			return err
		}
	}
	done, err := in.Source.Append(ctx, job)
	done.Created, done.Statements = done.Created || evolved.Created, slices.Insert(done.Statements, 0, evolved.Statements...)
	if err == nil {
		v.Appended = &done
	}
	return err
}
