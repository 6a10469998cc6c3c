// Package observe is the first stage of the gate, and does all its reading of deliveries.
//
// Start with [Observer.Run]: request → delivery → changes → (+ readers) → observations. It grades nothing, and it
// writes nothing: what the ledger should remember is part of the result.
package observe

import (
	"context"
	"log/slog"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// An Observer looks at several deliveries against one body of SQL.
type Observer struct {
	Workspace  workspace.Workspace
	Finder     *locate.Finder
	References *references.Set // nil if no SQL is configured
	Others     []Feed          // whose tables the SQL may also name
	Along      []Feed          // that load in the same run, and so may bring parents
}

// reports says whether a rule could make a finding on a feed now.
func (o Observer) reports(feed, rule string) bool {
	p := o.Workspace.Policy
	return p.Reports(feed, p.In(o.Workspace.Now()), rule)
}

// A Request is one delivery to look at. It is the feed's source table, unless Files or Given says otherwise.
type Request struct {
	Feed
	Err error // why it cannot be looked at; its readers are still wanted

	Files  Files
	Given  *manifests.Table // a schema with no rows to read
	Append *Append          // set if the verdict is on the gate's own append

	LoadID       string
	LastDelivery string
}

// An Append says how the gate's own append would run.
type Append struct {
	Again     bool // regardless of earlier loads
	Preview   bool // not now
	LastNamed ledger.Naming

	GivenID    string // the load's, before a forerunner's takes its place
	Forerunner *ledger.Forerunner

	CopyOf manifests.Name // the stage, if the source is a delivery that was kept from it
	Kept   ledger.Kept    // and the record of that
}

// A Result is all that was found out about one delivery. With an error, it has as much as was found before that.
type Result struct {
	Reading
	Readers
	Seen
	Err error
}

// Run returns a result for each request, and the referenced list if there is SQL.
func (o Observer) Run(ctx context.Context, requests []Request) ([]Result, *lineage.List) {
	readings := make([]Reading, len(requests))
	errs := make([]error, len(requests))
	for i, request := range requests {
		readings[i], errs[i] = request.Unread(), request.Err
	}
	readers, list := o.Readers(readings) // they decide what to look for in the rows
	for i, request := range requests {
		if errs[i] == nil {
			readings[i], errs[i] = o.Read(ctx, request, readers[i].Usage)
		}
	}
	if slices.ContainsFunc(readings, Reading.bringsColumns) {
		readers, list = o.Readers(readings)
	}
	results := make([]Result, len(requests))
	for i := range results {
		results[i] = Result{Reading: readings[i], Readers: readers[i], Err: errs[i]}
		if errs[i] == nil {
			results[i].Seen, results[i].Err = o.see(ctx, readings[i], readers[i].Usage)
		}
	}
	return results, list
}

func (o Observer) see(ctx context.Context, r Reading, usage grader.Usage) (Seen, error) {
	defer timing.Stage(o.Workspace.Log, "observe", slog.String("feed", r.Name))()
	if r.Files.Absent {
		return seeUncertain(o.Workspace.Policy, r, usage), nil
	}
	seen := seeSchema(r, usage)
	seen.add(seeMappings(r, usage))
	if r.Plan != nil {
		seen.add(seeProspects(r, usage, seen.Observations))
	}
	inRows, err := seeRows(ctx, r, usage)
	seen.add(inRows)
	seen.addDetails()
	seen.add(seeVolume(answer{r, usage}, o.Workspace.Policy.In(o.Workspace.Now())))
	return seen, err
}
