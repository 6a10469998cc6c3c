package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/manifests"
)

// observe does all the reading. An error belongs to the feeds that it touches, and is in their results.
func (j job) observe(ctx context.Context, recalled gate.Recalled) gate.Observed {
	if j.due != nil && j.due.Absent && j.due.Uncertain == nil { // which needs no warehouse and no SQL
		feed := observe.Feed{Name: j.feeds[0], Settings: j.Policy.Feeds[j.feeds[0]]}
		feed.SQLName, _ = manifests.ParseName(recalled.States[feed.Name].Table, "")
		reading := observe.Reading{Feed: feed, Files: j.due.Files, Delivery: observe.Delivery{Notes: j.due.Notes}}
		return gate.Observed{Recalled: recalled, Results: []observe.Result{{Reading: reading, Err: j.due.err}}}
	}
	requests := make([]observe.Request, len(j.feeds))
	for i, name := range j.feeds {
		requests[i] = j.request(ctx, name, recalled.States[name])
	}
	observer := observe.Observer{Workspace: j.Workspace, Finder: j.finder}
	observer.Along = j.along(ctx, requests, recalled)
	anyToRead := slices.ContainsFunc(requests, func(r observe.Request) bool { return r.Err == nil })
	if anyToRead && j.Policy.Lineage.HasSources() {
		var err error
		observer.Others = recalled.OtherFeeds(ctx, j.finder)
		observer.References, err = references.Gather(ctx, j.Workspace, j.finder, recalled.Refreshed)
		for i := range requests {
			requests[i].Err = cmp.Or(requests[i].Err, err)
		}
	}
	results, list := observer.Run(ctx, requests)
	observed := gate.Observed{Recalled: recalled, Results: results, Passed: j.earlier, Stopped: j.stopped}
	if list != nil {
		observed.Health = &ledger.ListHealth{
			BuiltAt: j.Now(),
			Newest:  observer.References.Newest,
			Stale:   observer.References.Stale(),
			Gaps:    len(list.Gaps),
			First:   list.Gaps[:min(len(list.Gaps), 10)],
		}
	}
	return observed
}

// along lists the feeds whose stages load with this job's, or just before.
func (j job) along(ctx context.Context, requests []observe.Request, recalled gate.Recalled) (feeds []observe.Feed) {
	for _, r := range requests {
		feeds = append(feeds, r.Feed)
	}
	for _, name := range j.earlier {
		if feed, err := observe.Locate(ctx, j.finder, name, recalled.States[name].Memory, locate.Overrides{}); err == nil {
			feeds = append(feeds, feed)
		}
	}
	return feeds
}

// request finds a feed's tables and files.
func (j job) request(ctx context.Context, name string, state *ledger.Feed) observe.Request {
	overrides := locate.Overrides{FromFile: j.Source != "", Manifest: j.Manifest}
	memory := state.Memory
	if j.due != nil && j.due.after != nil {
		memory = *j.due.after
	}
	feed, err := observe.Locate(ctx, j.finder, name, memory, overrides)
	r := observe.Request{Feed: feed, Err: err, LoadID: j.LoadID, LastDelivery: state.LastDelivery}
	if j.due != nil {
		r.Files, r.LoadID = j.due.Files, ""
		_, _ = arrivals.At(j.finder.Stores, j.Policy, name, j.Source) // for its passwords
	}
	isMended := state.ByAppend && len(state.Mends) > 0 && feed.Settings.CanAppend()
	isPreview := (feed.Settings.LoadedByAppend() || isMended) && !j.terms().Loads && j.Source == "" && !j.Backfill
	if j.Append || isPreview {
		r.Append = &observe.Append{Again: j.Again, Preview: isPreview, LastNamed: state.LastNamed}
		r.Append.GivenID, r.Append.Forerunner = r.LoadID, state.Forerunner
	}
	switch {
	case err != nil:
	case feed.Before == nil && j.RequireBaseline:
		r.Err = problem.New("feed %q has no target, manifest or baseline to be compared with", name).
			Try("if the ledger was lost, restore it; for a new feed, run once without --require-baseline")
	case j.kept != nil:
		r.Err = j.fromKept(&r, *j.kept)
	case feed.Source == nil && j.due == nil:
		r.Files, r.Err = j.findFiles(ctx, name, state)
	}
	if err != nil && j.due == nil && (j.Source != "" || feed.Settings.Source.File != "") { // a trial's load needs them even so
		r.Files, _ = j.findFiles(ctx, name, state)
	}
	r.Files = r.Files.Accepting(feed, state, j.finder.Dialect())
	return r
}
