package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// Files are the parts of a delivery that is not a table.
type Files struct {
	Parts  []arrivals.File
	CopyOf string // what a lone temporary file stands for, such as "standard input"
	Notes  []string

	// These are for a feed that takes each new file.
	New       bool         // the one part is such a file
	Preview   bool         // and is not to be loaded now
	Absent    bool         // there is none to read
	Uncertain *ledger.File // as this one's load was never heard to end

	accepted map[string]manifests.Type // the types that accepted findings gave to columns
}

// FilesAt returns the files at some locations, for a command that has found them by itself.
func FilesAt(entries ...store.Entry) Files { return Files{Parts: arrivals.Given(entries)} }

// FindFiles finds the delivery at a place. Of a feed that takes each new file, that is the newest.
func FindFiles(ctx context.Context, place arrivals.Place, state *ledger.Feed, now time.Time) (files Files, err error) {
	if place.Take == "new" {
		place.Take = "newest"
	}
	files.Parts, files.Notes, err = place.Delivery(ctx, state, now)
	return files, err
}

// Accepting returns the files with the types that the feed's findings have given to columns.
func (f Files) Accepting(feed Feed, state *ledger.Feed, ofNewColumns manifests.Dialect) Files {
	f.accepted = acceptedTypes(feed, state.Findings, ofNewColumns)
	return f
}

// Homes are where a load finds the parts.
func (f Files) Homes() (locations []string) {
	for _, part := range f.Parts {
		locations = append(locations, part.Home)
	}
	return locations
}

// read also gives each part its sum. A new file gets one even if it cannot be read, so that it can be discarded.
func (f *Files) read(ctx context.Context, stores *store.Stores, o delivery.Options) (*delivery.Delivery, error) {
	f.Parts = slices.Clone(f.Parts)
	entries := make([]store.Entry, len(f.Parts))
	for i, part := range f.Parts {
		entries[i] = part.Entry
	}
	d, err := delivery.Read(ctx, stores, entries, o)
	switch {
	case err == nil:
		for i, sum := range d.Sums {
			f.Parts[i].Sum = sum
		}
	case f.New && !errors.Is(err, store.ErrSilent):
		f.Parts[0].Sum, _ = stores.Sum(ctx, entries[0].Location)
	}
	return d, err
}

// withWayPast says how to go on without a new file that cannot be read.
func withWayPast(p *config.Policy, r Reading, err error) error {
	if !r.Files.New || r.Files.Parts[0].Sum == "" {
		return err
	}
	mend := cmp.Or(problem.Hint(err), "have it corrected")
	return problem.New("%w", err).Try("%s. Later files wait for it; to go on without it: %s", mend, p.ClearCommand(r.Name, "--discard"))
}

func seeUncertain(p *config.Policy, r Reading, usage grader.Usage) (seen Seen) {
	if file := r.Files.Uncertain; file != nil {
		o := usage.Observe(manifests.Change{Kind: grader.LoadUncertain})
		o.Delivery = fmt.Sprint(file.Name, " ", file.At.UnixNano())
		o.Detail = "the load of " + file.Name + " was started, and never heard to end"
		o.Fix = fmt.Sprintf("Look in the target for its rows. If they are there: %s. "+
			"If they are not, clear the hold, and it loads again.", p.ClearCommand(r.Name, "--discard"))
		seen.observe(o)
	}
	return seen
}

func acceptedTypes(feed Feed, findings []*ledger.Finding, ofNewColumns manifests.Dialect) map[string]manifests.Type {
	types, before := map[string]manifests.Type{}, feed.Before.Index()
	for _, f := range findings {
		givesType := f.Kind.ChangesType() || f.Kind == manifests.Added
		if f.State == ledger.Ended || !givesType {
			continue
		}
		d := ofNewColumns
		if i := before.Find(f.Column); i >= 0 && f.Kind != manifests.Added {
			d = feed.Before.Columns[i].Type.Dialect()
		}
		types[f.Column] = manifests.ParseType(f.To, d)
	}
	return types
}
