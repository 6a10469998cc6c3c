// Package check runs check and append from start to finish. Start with [Run].
package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/workspace"
)

// Options are the choices for one check.
type Options struct {
	Feeds           []string // names or patterns; all if empty
	Source          string   // a file or a glob, in place of the one feed's source
	CopyOf          string   // what Source is a temporary copy of, if it is one
	LoadID          string
	FailOn          grader.Band // Stop if None
	DryRun          bool
	Backfill        bool
	Manifest        string // for a backfill: what to compare with
	RequireBaseline bool
	Bypass          *ledger.Signature

	Decided func(*gate.Verdict) error   // is given the verdict before any load starts, and may stop the load by failing
	Load    func(context.Context) error // runs if the load may go on
	Append  bool                        // the load is the gate's own append
	Again   bool                        // and goes in regardless of earlier loads
	Held    bool                        // and is of the kept deliveries, in place of the stage
}

func (o Options) terms() gate.Terms {
	return gate.Terms{
		FailOn:   o.FailOn,
		Loads:    o.Append || o.Load != nil,
		Appends:  o.Append,
		DryRun:   o.DryRun,
		Backfill: o.Backfill,
		Bypass:   o.Bypass,
	}
}

func (o Options) access() workspace.Access {
	if o.terms().Writes() {
		return workspace.ReadWrite
	}
	return workspace.ReadOnly
}

// A job is what every stage of one check goes by. No stage changes it.
type job struct {
	Options
	workspace.Workspace
	feeds  []string
	finder *locate.Finder

	due     *due         // the delivery, if the feed takes each new file
	kept    *ledger.Kept // the delivery, if it is not the stage
	earlier []string     // the feeds that a dry run has let through, whose rows are therefore still staged
	stopped []string     // the feeds that the run has held or failed
}

// Run inspects the feeds, records and announces the verdict, and runs the load if it may go on.
// A feed that cannot be checked is in the verdict. The error is for a run that has none, or whose load failed.
func Run(ctx context.Context, w workspace.Workspace, o Options) (*gate.Verdict, error) {
	feeds, err := w.Policy.Select(o.Feeds)
	if err != nil {
		return nil, err
	}
	if err := validate(w.Policy, feeds, o); err != nil {
		return nil, err
	}
	w.Cache.ReadOnly = o.DryRun
	if o.Append {
		return appendEach(ctx, job{Options: o, Workspace: w}, w.Policy.InLoadOrder(feeds))
	}
	j := job{Options: o, Workspace: w, feeds: w.Policy.InOrder(feeds)}
	if slices.ContainsFunc(feeds, j.takesNew) {
		return checkInTurn(ctx, j)
	}
	return j.run(ctx)
}

func (j job) run(ctx context.Context) (*gate.Verdict, error) {
	j.finder = locate.ForFeeds(j.Policy, j.Log, j.feeds...)
	defer j.finder.Close()

	l, round, err := j.openLedger(ctx)
	if err != nil {
		return j.runWithoutLedger(ctx, err)
	}
	defer l.Close()
	decision, err := j.decide(ctx, l)
	if err != nil {
		return j.runWithoutLedger(ctx, err)
	}
	if j.terms().Writes() {
		j.announceBypass(ctx, l, decision)
		gate.MoveFiles(ctx, j.Workspace, l, decision, j.terms())
		finish := j.Deliver(ctx, round) // beside the load, so that a dead destination does not delay it
		defer finish()
		gate.KeepStages(ctx, j.Workspace, l, decision, func(v *gate.FeedVerdict) bool { return v.Action == gate.Hold && j.Bypass == nil })
	}
	return j.act(ctx, l, decision)
}

func (j job) openLedger(ctx context.Context) (*ledger.Ledger, oncall.Round, error) {
	l, err := j.OpenLedger(ctx, j.access())
	if err != nil {
		return nil, oncall.Round{}, err
	}
	round, err := j.OnCall(l).NewRound(ctx, j.feeds)
	if err != nil {
		_ = l.Close()
		return nil, oncall.Round{}, err
	}
	return l, round, nil
}

func (j job) decide(ctx context.Context, l *ledger.Ledger) (gate.Decision, error) {
	decision, err := gate.Retry(5, j.finder, func() (gate.Decision, error) {
		recalled, err := gate.Recall(ctx, l, j.Policy)
		if err != nil {
			return gate.Decision{}, err
		}
		observed := j.observe(ctx, recalled)
		if isAside := j.due != nil && j.due.Preview && j.due.more; isAside || !j.terms().Writes() {
			// Of the files that a preview goes through, only the one that it ends at is the feed's standing.
			if preview := gate.Preview(j.Workspace, observed, j.terms()); !j.terms().Writes() || preview.Verdict.ExitCode() == gate.ExitGo {
				return preview, nil
			}
		}
		return gate.Commit(ctx, j.Workspace, l, observed, j.terms())
	})
	if errors.Is(err, gate.ErrOvertaken) {
		return decision, problem.New("other checks of the feed %w", err).Try("run again")
	}
	return decision, err
}

// runWithoutLedger fails every feed. The load may still go on, in a trial or under a bypass.
func (j job) runWithoutLedger(ctx context.Context, cause error) (*gate.Verdict, error) {
	j.finder.Close()
	var feeds []*gate.FeedVerdict
	for _, name := range j.feeds {
		f := j.Policy.Feeds[name]
		feeds = append(feeds, gate.CannotCheck(name, cmp.Or(f.Target.Table, f.Source.Table), cause, f.Enforce.On()))
	}
	decision := gate.Decision{Verdict: gate.NewVerdict(feeds, j.terms())}
	switch {
	case !j.terms().Writes():
	case j.Bypass != nil:
		j.announceBypass(ctx, nil, decision)
	case ctx.Err() == nil && !errors.Is(cause, gate.ErrOvertaken):
		j.WarnUndelivered(j.AnnounceLedgerAway(ctx, j.feeds, cause))
	}
	return j.act(ctx, nil, decision)
}

// act shows the verdict, and runs the load if it may go on. The ledger is nil if it was lost.
func (j job) act(ctx context.Context, l *ledger.Ledger, decision gate.Decision) (*gate.Verdict, error) {
	if j.Decided != nil {
		if err := j.Decided(decision.Verdict); err != nil {
			return nil, err
		}
	}
	if decision.Verdict.ExitCode() != gate.ExitGo {
		return decision.Verdict, nil
	}
	if err := j.checkUnchanged(ctx, decision); err != nil {
		return decision.Verdict, err
	}
	if j.due != nil {
		return decision.Verdict, j.loadNew(ctx, l, decision)
	}
	if err := j.load(ctx, l, decision); err != nil {
		return decision.Verdict, j.announceFailure(ctx, l, decision, err)
	}
	j.recordBackfill(ctx, decision)
	return decision.Verdict, j.record(ctx, l, decision)
}

func (j job) announceBypass(ctx context.Context, l *ledger.Ledger, decision gate.Decision) {
	if j.Bypass == nil {
		return
	}
	var findings []grader.Finding
	occasion := j.LoadID
	for i, v := range decision.Verdict.Feeds {
		findings = append(findings, v.Findings...)
		delivery := ""
		if v.Err == nil {
			delivery = decision.Results[i].Delivery.ID
		}
		hour := j.Now().Format("2006-01-02 15") // for when nothing else tells a retry from another load
		occasion += v.Hold + cmp.Or(delivery, hour)
	}
	grader.Sort(findings)
	j.WarnUndelivered(j.OnCall(l).Bypassed(ctx, *j.Bypass, j.feeds, findings, occasion))
}
