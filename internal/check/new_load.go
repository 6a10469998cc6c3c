package check

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
)

// lockPatience is how long a run waits for another that is loading the same feed's files.
const lockPatience = 30 * time.Second

var errBusy = errors.New("another run is loading the new files")

// stateAlone reads a feed's state while no other run is loading its files. That is what tells a load that was
// cut short from one that is still going on. A preview needs the lock only for that.
func (j job) stateAlone(ctx context.Context, l *ledger.Ledger, feed string) (state *ledger.Feed, unlock func(), err error) {
	read := func(tx *ledger.Tx) (err error) {
		state, err = tx.Feed(feed)
		return err
	}
	loads := j.Load != nil && !j.DryRun
	if err := l.View(ctx, read); err != nil || !loads && state.Started == nil {
		return state, func() {}, err
	}
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(100 * time.Millisecond) {
		switch unlock, err = l.TryLock(ctx, "files of "+feed); {
		case unlock != nil:
			err = l.View(ctx, read)
			return state, unlock, err
		case err != nil || ctx.Err() != nil:
			return nil, func() {}, cmp.Or(err, ctx.Err())
		case !loads || time.Now().After(deadline):
			return nil, func() {}, problem.New("%w of %s", errBusy, feed).Try("run again when it has finished")
		}
	}
}

// loadNew ends a turn whose verdict lets the load go on. The ledger is nil if it was lost.
func (j job) loadNew(ctx context.Context, l *ledger.Ledger, decision gate.Decision) error {
	switch {
	case j.due.Preview:
		j.due.carryOn(decision)
		return nil
	case l == nil || j.due.err != nil: // in a trial, or under a bypass
		return problem.New("nothing was loaded, since it cannot be told which files of %s are new", j.feeds[0]).
			Try("mend the cause, and run again")
	case j.due.Uncertain != nil: // nothing holds it, so it loads again
		return j.endStarted(ctx, l)
	case j.due.Absent:
		return nil
	}
	if err := j.markStarted(ctx, l, &decision.Results[0].Files.Parts[0]); err != nil {
		return err
	}
	err := j.load(ctx, l, decision)
	if err == nil {
		return j.record(ctx, l, decision)
	}
	if ctx.Err() == nil { // a command that the gate itself has stopped may have got as far as its commit
		if err := j.endStarted(ctx, l); err != nil {
			j.Warn(err)
		}
	}
	return j.announceFailure(ctx, l, decision, err)
}

// carryOn has the next file of a preview compared with what this one's load would leave.
func (d *due) carryOn(decision gate.Decision) {
	if decision.Results == nil || decision.Results[0].Err != nil || d.Absent {
		return
	}
	d.after = new(decision.Results[0].Memory)
	d.after.Columns = maps.Clone(d.after.Columns)
	decision.Results[0].RememberAll(d.after)
}

func (j job) markStarted(ctx context.Context, l *ledger.Ledger, file *arrivals.File) (err error) {
	if file.Sum == "" { // a trial or a bypass loads what could not be checked
		if file.Sum, err = j.finder.Stores.Sum(ctx, file.Home); err != nil {
			return err
		}
	}
	_, err = l.Change(ctx, j.feeds[0], func(state *ledger.Feed) error {
		if state.Started != nil {
			return problem.New("%s waits, since the load of %s is not recorded as ended", file.Name, state.Started.Name).Try("run again")
		}
		state.Started = new(file.Record(j.Now()))
		return nil
	})
	return err
}

// endStarted leaves the file to be loaded again, or discarded.
func (j job) endStarted(ctx context.Context, l *ledger.Ledger) error {
	return l.ChangeFeed(ctx, j.feeds[0], func(state *ledger.Feed) {
		if state.Hold == nil {
			state.Stuck = state.Started
		}
		state.Started = nil
	})
}
