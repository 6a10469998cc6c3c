package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// ErrLoadFailed is in the error for a load command or an append that failed.
var ErrLoadFailed = errors.New("the load failed")

// load runs the load, if there is one. What an append did goes into the verdict.
func (j job) load(ctx context.Context, l *ledger.Ledger, decision gate.Decision) (err error) {
	switch {
	case j.Append:
		decision.Verdict.Feeds[0].Appended, err = j.append(ctx, l, decision.Results)
	case j.Load != nil && !j.DryRun:
		defer timing.Stage(j.Log, "load")()
		err = j.Load(ctx)
		j.warnIfChanged(ctx, decision)
	}
	return err
}

// announceFailure ties a failed load to each feed's readers, as far as the check got to know them. It returns the run's error.
func (j job) announceFailure(ctx context.Context, l *ledger.Ledger, decision gate.Decision, cause error) error {
	cause = fmt.Errorf("%w: %w", ErrLoadFailed, cause)
	if !j.terms().Writes() {
		return cause
	}
	failed := make([]oncall.FailedLoad, len(j.feeds))
	for i, name := range j.feeds {
		var usage grader.Usage
		if decision.Results != nil {
			usage = decision.Results[i].Usage
		}
		o := usage.Observe(manifests.Change{Kind: grader.LoadFailed})
		o.Detail = cause.Error()
		if hint := problem.Hint(cause); hint != "" {
			o.Fix = words.Sentence(hint)
		}
		o.Fix = strings.TrimSpace(j.likelyCause(decision.Verdict.Feeds[i]) + " " + o.Fix)
		failed[i] = oncall.FailedLoad{Feed: name, Observation: o}
	}
	j.WarnUndelivered(j.OnCall(l).LoadFailed(context.WithoutCancel(ctx), failed))
	if ctx.Err() == nil {
		gate.KeepStages(ctx, j.Workspace, l, decision, func(*gate.FeedVerdict) bool { return true })
	}
	return cause
}

// likelyCause names a change that was let through, and that a user's own loader may refuse.
func (j job) likelyCause(v *gate.FeedVerdict) string {
	if j.Append {
		return ""
	}
	for _, f := range v.Findings {
		switch {
		case j.Policy.Feeds[v.Feed].ByPosition() && (f.Kind == manifests.Added || f.Kind == manifests.Dropped):
			return "The likely cause is " + f.Message + ", as the load goes by position: give the target the delivery's columns."
		case f.Kind.ChangesType() && f.Rows > 0:
			return "The likely cause is " + f.Message + ": have those values put right, or give the target a type that holds them."
		}
	}
	return ""
}

func (j job) record(ctx context.Context, l *ledger.Ledger, decision gate.Decision) error {
	terms := j.terms()
	if !terms.Writes() || l == nil {
		return nil
	}
	// The rows are in, so this must be tried even if the process has been told to stop.
	err := gate.RecordLoad(context.WithoutCancel(ctx), j.Workspace, l, decision, terms)
	if err == nil {
		j.dropKept(ctx, l)
		return nil
	}
	anyEnforced := slices.ContainsFunc(decision.Results, func(r observe.Result) bool { return r.Settings.Enforce.On() })
	if terms.Loads || j.Bypass != nil || !anyEnforced { // to fail now would have the scheduler load the rows again
		j.Warn(fmt.Errorf("the load went on, and was not recorded: %w", err))
		return nil
	}
	j.WarnUndelivered(j.AnnounceLedgerAway(ctx, j.feeds, err))
	return fmt.Errorf("the load is held after all, since it could not be recorded: %w", err)
}
