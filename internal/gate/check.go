package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/manifests"
)

// Options are the choices for one check.
type Options struct {
	Feeds           []string // names or patterns; all if empty
	Source          string   // a file or a glob, in place of the one feed's source
	Spooled         bool     // Source holds standard input
	LoadID          string
	FailOn          grader.Band // Stop if None
	DryRun          bool
	Backfill        bool
	Manifest        string // for a backfill: what to compare with
	RequireBaseline bool
	Bypass          *ledger.Signature

	Decided func(*Verdict) error        // is given the verdict before any load starts, and may stop the load by failing
	Load    func(context.Context) error // runs if the load may go on
	Append  bool                        // the load is the gate's own append
	Again   bool                        // and goes in regardless of earlier loads
	Guard   Guard
}

// A Guard stands before an append's rows. If it calls evolve, the target gains its new columns and stays without the rows.
type Guard func(ctx context.Context, s oncall.Service, c *estate.Connection, target manifests.Name, evolve func() error) error

// A run is one check.
type run struct {
	*Gate
	Options
	feeds   []string
	ledger  *ledger.Ledger
	survey  survey
	states  map[string]*ledger.Feed
	round   oncall.Round
	verdict *Verdict
}

// longestID is the most bytes that the warehouse's record of a load keeps of an id or a feed's name.
const longestID = 255

// loads reports whether the gate itself will run a load, and so will know how that ends.
func (r *run) loads() bool { return r.Append || r.Load != nil }

// writes reports whether the run may change the ledger, send alerts and move files.
func (r *run) writes() bool { return !r.DryRun && !r.Backfill }

// ErrLoadFailed is in the error for a load command or an append that failed.
var ErrLoadFailed = errors.New("the load failed")

// Check inspects the feeds, records and announces the verdict, and runs the load if it may go on.
// A feed that cannot be checked is in the verdict. The error is for a run that has none, or whose load failed.
func (g *Gate) Check(ctx context.Context, o Options) (*Verdict, error) {
	reader := *g
	reader.Cache.ReadOnly = o.DryRun
	r := &run{Gate: &reader, Options: o}
	var err error
	if r.feeds, err = g.Policy.Select(o.Feeds); err != nil {
		return nil, err
	}
	if err := r.validate(); err != nil {
		return nil, err
	}
	defer r.close()
	if r.ledger, err = estate.OpenLedger(ctx, g.Policy, !r.writes()); err == nil {
		r.round, err = r.service(r.ledger).NewRound(ctx, r.feeds)
	}
	if err == nil {
		err = r.decide(ctx)
	}
	if err != nil {
		r.failAll(ctx, err)
	}
	r.verdict.DryRun, r.verdict.Bypassed = o.DryRun, o.Bypass
	if r.writes() {
		r.announceBypass(ctx)
		r.moveFiles(ctx)
	}
	if r.writes() && r.ledger != nil { // beside the load, so that a dead destination does not delay it
		finish := r.round.Start(ctx)
		defer func() { r.Report(finish()) }()
	}
	if o.Decided != nil {
		if err := o.Decided(r.verdict); err != nil {
			return nil, err
		}
	}
	if r.verdict.ExitCode() != ExitGo {
		return r.verdict, nil
	}
	return r.verdict, r.load(ctx)
}

func (r *run) validate() error {
	switch {
	case len(r.feeds) == 0:
		return problem.At(r.Policy.File, "%w", config.ErrNoFeeds).Try("add a [feeds.NAME] table; watches are inspected by feedgate watch")
	case len(r.feeds) > 1 && (r.Source != "" || r.Manifest != "" || r.Append):
		return problem.New("this is for one feed, and %d are selected", len(r.feeds)).Try("name the feed, such as %s", r.feeds[0])
	case r.Manifest != "" && !r.Backfill:
		return problem.New("--manifest is for backfills").Try("add --backfill, or set the feed's manifest in the policy")
	case len(r.LoadID) > longestID:
		return problem.New("the load id is longer than %d bytes", longestID).Try("use a shorter one, or a hash of it")
	case r.Append:
		return r.validateAppend()
	}
	return nil
}

func (r *run) close() {
	if r.survey.estate != nil {
		r.survey.estate.Close()
	}
	if r.ledger != nil {
		_ = r.ledger.Close()
	}
}

// errOvertaken means that another worker advanced a feed's memory while this one was comparing with it.
var errOvertaken = errors.New("other checks of the feed keep overtaking this one")

func (r *run) decide(ctx context.Context) (err error) {
	for range 5 {
		if err = r.inspect(ctx); err != nil {
			return err
		}
		if err = r.settle(ctx); !errors.Is(err, errOvertaken) {
			return err
		}
		r.survey.estate.Close()
	}
	return problem.New("%w", err).Try("run again")
}

// inspect does all the reading. Its error is the ledger's; any other belongs to the feeds that it touches.
func (r *run) inspect(ctx context.Context) error {
	e := r.estate(r.feeds)
	r.survey = survey{Gate: r.Gate, estate: e, again: r.Again}
	var histories []readers.History
	err := r.ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		r.states, histories, err = readLedger(tx, e)
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range r.feeds {
		r.survey.all = append(r.survey.all, r.begin(ctx, name))
	}
	if r.Policy.Lineage.HasSources() && slices.ContainsFunc(r.survey.all, func(in *inspection) bool { return in.err == nil }) {
		r.survey.others = otherFeeds(ctx, e, r.states)
		r.survey.references, err = e.References(ctx, histories)
		r.survey.each(func(*inspection) error { return err })
	}
	r.survey.run(ctx)
	return nil
}

func readLedger(tx *ledger.Tx, e *estate.Estate) (map[string]*ledger.Feed, []readers.History, error) {
	states := map[string]*ledger.Feed{}
	for _, name := range e.Policy.FeedNames() {
		var err error
		if states[name], err = tx.Feed(name); err != nil {
			return nil, nil, err
		}
	}
	histories, err := e.Histories(tx)
	return states, histories, err
}

// otherFeeds supplies the tables of the feeds that are not being checked. One that cannot be had only makes gaps.
func otherFeeds(ctx context.Context, e *estate.Estate, states map[string]*ledger.Feed) (others []*inspection) {
	for _, name := range e.Policy.FeedNames() {
		if !slices.Contains(e.Feeds, name) {
			if shape, err := e.Shape(ctx, name, states[name].Memory, estate.ShapeOptions{}); err == nil {
				others = append(others, &inspection{name: name, Shape: shape, memory: states[name].Memory})
			}
		}
	}
	return others
}

func (r *run) begin(ctx context.Context, name string) *inspection {
	state := r.states[name]
	in := &inspection{name: name, feed: r.Policy.Feeds[name], memory: state.Memory, loadID: r.LoadID, lastDelivery: state.LastDelivery}
	if in.previews = in.feed.LoadedByAppend() && !r.loads() && r.Source == "" && !r.Backfill; in.previews {
		in.lastNamed = state.LastNamed
	}
	in.appends = r.Append || in.previews
	in.Shape, in.err = r.survey.estate.Shape(ctx, name, state.Memory, estate.ShapeOptions{FromFile: r.Source != "", Manifest: r.Manifest})
	switch {
	case in.err != nil:
	case in.Before == nil && r.RequireBaseline:
		in.err = problem.New("feed %q has no target, manifest or baseline to be compared with", name).
			Try("if the ledger was lost, restore it; for a new feed, run once without --require-baseline")
	case in.Source == nil:
		in.err = r.findFiles(ctx, in, state)
	}
	return in
}

// failAll makes the verdict of a run that has lost its ledger.
func (r *run) failAll(ctx context.Context, err error) {
	var feeds []*FeedVerdict
	for _, name := range r.feeds {
		f := r.Policy.Feeds[name]
		v := newFeedVerdict(name, cmp.Or(f.Target.Table, f.Source.Table))
		v.fail(err, f.Enforce.On())
		feeds = append(feeds, v)
	}
	if r.close(); r.writes() && r.Bypass == nil && ctx.Err() == nil && !errors.Is(err, errOvertaken) {
		r.Report(r.service(nil).LedgerAway(ctx, r.feeds, err, r.Cache.Dir), nil)
	}
	r.verdict, r.ledger, r.survey = newVerdict(feeds), nil, survey{}
}

func (r *run) announceBypass(ctx context.Context) {
	if r.Bypass == nil {
		return
	}
	var findings []grader.Finding
	occasion := r.LoadID
	for i, v := range r.verdict.Feeds {
		findings, occasion = append(findings, v.Findings...), occasion+v.Hold
		if v.Err != nil || r.survey.all[i].delivery == "" { // then nothing tells a retry from another load, but the hour
			occasion += r.Now().Format("2006-01-02 15")
		} else {
			occasion += r.survey.all[i].delivery
		}
	}
	grader.Sort(findings)
	r.Report(r.service(r.ledger).Bypassed(ctx, *r.Bypass, r.feeds, findings, occasion), nil)
}

// Report warns of the alerts that were not delivered. That never changes the exit code.
func (g *Gate) Report(attempts []oncall.Attempt, err error) {
	for _, a := range attempts {
		if a.Error != "" {
			g.Warn(problem.New("an alert was not delivered to %s: %s", a.Destination, a.Error).Try("the next check or notify tries again; feedgate notify --test tries every destination"))
		}
	}
	if err != nil {
		g.Warn(fmt.Errorf("delivering alerts: %w", err))
	}
}
