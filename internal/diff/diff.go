// Package diff grades the step from one manifest, set of DDL, exported catalogue or data file to another. Start with [Run].
// It writes and sends nothing.
package diff

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// Options are the choices for one diff.
type Options struct {
	Old, New  string // paths; Old may also be a git revision of New
	Table     string
	Migration bool        // New is to be played over Old, whatever it looks like
	FailOn    grader.Band // Stop if None
	Arrives   bool        // DDL describes what arrives, and not the tables that reports read

	cite func(file string) string // how a file of Old is named to people, if not by its path
}

// Run observes and grades each table.
func Run(ctx context.Context, w workspace.Workspace, o Options) (*gate.Verdict, error) {
	results, err := observePathOrRevision(ctx, w, o)
	if err != nil {
		return nil, err
	}
	if len(results) == 0 {
		return nil, problem.New("neither side has a table").Try("check the paths")
	}
	terms := gate.Terms{FailOn: o.FailOn}
	feeds := make([]*gate.FeedVerdict, len(results))
	for i, r := range results {
		feeds[i] = gate.GradeAlone(w.Policy, r, terms, w.Now())
		if stopsOnlyInLatest(w, r, feeds[i]) {
			const note = "With no policy, this is graded by version 1. Pass --policy-version 2, and it is a Stop."
			feeds[i].Notes = append(feeds[i].Notes, note)
		}
	}
	return gate.NewVerdict(feeds, terms), nil
}

// stopsOnlyInLatest reports whether nobody chose a version, and the one that init writes would stop what passed.
func stopsOnlyInLatest(w workspace.Workspace, r observe.Result, v *gate.FeedVerdict) bool {
	if w.Policy.File != "" || w.Policy.Version != 0 || v.Band == grader.Stop {
		return false
	}
	latest := w.Policy.Policy
	latest.Version = grader.LatestVersion
	return grader.Worst(latest.Grade(r.Name, w.Now(), r.Observations)) == grader.Stop
}

// Observe takes a diff as far as its observations.
func Observe(ctx context.Context, w workspace.Workspace, o Options) ([]observe.Result, error) {
	finder := locate.ForFeeds(w.Policy, w.Log)
	defer finder.Close()
	s, err := readSides(ctx, finder, o)
	if err == nil {
		err = s.checkIncluded(finder.Dialect())
	}
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(s.old.Definitions) && o.cite != nil; i++ {
		s.old.Definitions[i].File = o.cite(s.old.Definitions[i].File)
	}
	nameHome(&s.old.Schema, s.next.Schema)
	nameHome(&s.next.Schema, s.old.Schema)
	if s.next.Scripts != nil && !o.Arrives {
		w.Policy = withoutMends(w.Policy)
	}
	isOneTable := o.Table != "" || s.areOfOneTable()
	observeThrough := func(views []manifests.Definition) (_ []observe.Result, err error) {
		observer := observe.Observer{Workspace: w, Finder: finder}
		if w.Policy.Lineage.HasSources() {
			if observer.References, err = gatherReferences(ctx, w, finder); err != nil {
				return nil, err
			}
			observer.References.Define(views)
		}
		if isOneTable {
			return observeOne(ctx, observer, s, o.Table)
		}
		return observeAll(ctx, observer, s)
	}
	results, err := observeThrough(s.old.Definitions)
	if err != nil || isOneTable || !s.redefinesViews() || !slices.ContainsFunc(results, touchesReaders) {
		return results, err
	}
	dropped := s.droppedRoutines() // which still lead to their callers, since nothing else says that those will fail
	afterwards, err := observeThrough(slices.Concat(s.next.Definitions, dropped))
	return withoutSpared(results, afterwards, dropped), err
}

// withoutMends is for a change to the tables themselves, which no rename or cast on the way in can make up for.
func withoutMends(p *config.Policy) *config.Policy {
	bare := *p
	bare.Defaults.Renames, bare.Defaults.Casts = nil, nil
	bare.Feeds = maps.Clone(p.Feeds)
	for name, feed := range bare.Feeds {
		feed.Renames, feed.Casts = nil, nil
		bare.Feeds[name] = feed
	}
	return &bare
}

type sides struct {
	old, next locate.Side
	played    bool // next is a migration, played over old
}

func readSides(ctx context.Context, finder *locate.Finder, o Options) (s sides, err error) {
	finder.AdoptDialect(ctx, o.Old, o.New)
	if s.old, err = finder.ReadSide(ctx, o.Old, nil); err != nil {
		return s, err
	}
	if !o.Migration {
		s.next, err = finder.ReadSide(ctx, o.New, nil)
		if s.old.Scripts == nil || !s.isMigration(err, finder.Dialect()) {
			return s, err
		}
	}
	s.played = true
	s.next, err = finder.ReadSide(ctx, o.New, s.old.Scripts)
	if err == nil && (s.old.Scripts == nil || s.next.Scripts == nil) {
		err = problem.New("a migration is SQL, and is played over SQL").
			Try("give DDL or an export as OLD and DDL as NEW, or leave out --migration")
	}
	return s, err
}

func (s sides) areOfOneTable() bool {
	isOne := func(side locate.Side) bool { return side.Files != nil || !side.NamesTables() && len(side.Tables) == 1 }
	return isOne(s.old) || isOne(s.next)
}

func gatherReferences(ctx context.Context, w workspace.Workspace, finder *locate.Finder) (*references.Set, error) {
	var refreshed readers.Refreshed
	if w.Policy.Lineage.Refreshes() {
		err := w.ViewLedger(ctx, func(tx *ledger.Tx) (err error) {
			refreshed, err = references.Refreshed(tx, w.Policy)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return references.Gather(ctx, w, finder, refreshed)
}

// feedFor stands a table in for a feed, with the settings of the policy's feed for that table if there is one.
func feedFor(p *config.Policy, name manifests.Name, before *manifests.Table) observe.Feed {
	feed := observe.Feed{Name: name.Table, Settings: p.Defaults, Tables: locate.Tables{SQLName: name, Before: before}}
	for _, candidate := range p.FeedNames() {
		settings := p.Feeds[candidate]
		table, err := manifests.ParseName(cmp.Or(settings.Target.Table, settings.Source.Table, candidate), "")
		if err == nil && table.Matches(name) {
			feed.Name, feed.Settings = candidate, settings
		}
	}
	feed.Settings.Parents = nil // they would need the warehouse
	return feed
}

// observeEach fails if any table cannot be looked at.
func observeEach(ctx context.Context, observer observe.Observer, requests ...observe.Request) ([]observe.Result, error) {
	results, _ := observer.Run(ctx, requests)
	for _, r := range results {
		if r.Err != nil {
			return nil, r.Err
		}
	}
	return results, nil
}
