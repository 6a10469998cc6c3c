// Package arrivals says which of the files at a feed's source are a delivery: all that are ready, the newest, or each that is new.
//
// Start with [At]. It lists files and, to know them again, takes their sums. It reads no rows, and moves nothing.
package arrivals

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/words"
)

// A File is one that has arrived.
type File struct {
	store.Entry        // where it is now, which may be in quarantine
	Home        string // where a load finds it
	Name        string // by which the ledger knows it
	Sum         string // of its contents, once they have been read
	CameBefore  bool   // with other contents, under the same name
}

// isHeld reports whether the file is in quarantine.
func (f File) isHeld() bool { return store.Absolute(f.Location) != f.Home }

// AtHome is the file as a load would have to find it.
func (f File) AtHome() store.Entry {
	e := f.Entry
	if f.isHeld() {
		e.Location, e.Fresh = f.Home, true
	}
	return e
}

// Record is what the ledger keeps of the file.
func (f File) Record(now time.Time) ledger.File {
	r := ledger.File{Name: f.Name, Sum: f.Sum, Size: f.Size, At: now}
	if !f.Fresh && !f.isHeld() {
		r.Version = f.Version
	}
	return r
}

// Given returns files that were named one by one, and are taken as they are.
func Given(entries []store.Entry) (files []File) {
	for _, e := range entries {
		files = append(files, File{Entry: e, Home: store.Absolute(e.Location), Name: path.Base(e.Location)})
	}
	return files
}

// A Place is where a feed's files arrive.
type Place struct {
	config.Arrival
	Quarantine    string // its folder, if the feed has one
	QuarantineErr error  // which stops a move, and no check

	stores   *store.Stores
	location string
	usual    string // the feed's own source, which --source may have replaced
}

// At returns a feed's place, and gives the stores any passwords for it. A source that is given replaces the feed's own.
func At(stores *store.Stores, p *config.Policy, feed, source string) (place Place, err error) {
	settings := p.Feeds[feed]
	resolve := func(key, written string) (string, error) {
		location, err := secret.Expand(written)
		if err == nil && written != "" {
			location, err = stores.Resolve(p.Dir(), location)
		}
		if err != nil {
			return "", problem.At(p.Place("feeds", feed, key), "%w", err)
		}
		return location, nil
	}
	place = Place{Arrival: settings.Arrival, stores: stores}
	place.Quarantine, place.QuarantineErr = resolve("quarantine", settings.Quarantine)
	place.usual, err = resolve("source", settings.Source.File)
	place.location = place.usual
	if source != "" {
		place.location, err = stores.Resolve(".", source)
	}
	return place, err
}

// list returns the files at the source, less markers and what is in quarantine. To have none is [store.ErrNoFile].
func (p Place) list(ctx context.Context) ([]File, error) {
	entries, err := p.stores.Find(ctx, p.location)
	if err != nil {
		return nil, err
	}
	_, looksInQuarantine := store.Below(p.Quarantine, p.location)
	files := slices.DeleteFunc(Given(entries), func(f File) bool {
		_, isHeld := store.Below(p.Quarantine, f.Home)
		return p.Quarantine != "" && isHeld && !looksInQuarantine || p.isMarker(f.Name) || p.isUnfinished(f.Name)
	})
	for i, f := range files {
		files[i].Name = p.nameOf(f.Home)
	}
	if len(files) == 0 {
		return nil, problem.At(p.location, "%w file but markers, and those in quarantine", store.ErrNoFile).
			Try("check that it has been sent")
	}
	return files, nil
}

// nameOf leaves out the fixed part of the source, so that a folder can move without its files becoming new.
func (p Place) nameOf(home string) string {
	if name, isUsual := store.Below(p.usual, home); isUsual && p.usual != "" {
		return name
	}
	return path.Base(home)
}

// held returns the files in quarantine that came from the source, and whether any is yet to be moved there.
// One is left out if another has arrived in its place.
func (p Place) held(ctx context.Context, state *ledger.Feed, listed []File) (files []File, midMove bool, err error) {
	for _, q := range state.Quarantined {
		if _, isOurs := store.Below(p.location, q.Home); !isOurs {
			continue
		}
		isAtHome := slices.ContainsFunc(listed, func(f File) bool { return f.Home == q.Home })
		e, err := p.stores.Stat(ctx, q.Held)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			midMove = midMove || isAtHome
		case err != nil:
			return nil, false, err
		case !isAtHome:
			e.Changed = cmp.Or(q.Changed, e.Changed)
			files = slices.DeleteFunc(files, func(earlier File) bool { return earlier.Home == q.Home })
			files = append(files, File{Entry: e, Home: q.Home, Name: p.nameOf(q.Home)})
		}
	}
	return files, midMove, nil
}

// Delivery returns the parts of the one delivery that is there, and notes on any files that it leaves out.
func (p Place) Delivery(ctx context.Context, state *ledger.Feed, now time.Time) (parts []File, notes []string, err error) {
	listed, none := p.list(ctx)
	if none != nil && !errors.Is(none, store.ErrNoFile) && !errors.Is(none, fs.ErrNotExist) {
		return nil, nil, none
	}
	held, midMove, err := p.held(ctx, state, listed)
	if err != nil {
		return nil, nil, err
	}
	if p.Take == "newest" {
		listed, held = slices.Concat(listed, held), nil
		glob.Sort(listed, func(f File) string { return f.Name })
		slices.SortStableFunc(listed, func(a, b File) int { return a.Changed.Compare(b.Changed) })
		slices.Reverse(listed)
	}
	parts, waits, err := p.ready(ctx, listed, now)
	if parts == nil || midMove { // a retry means what is in quarantine
		parts = append(parts, held...)
		glob.Sort(parts, func(f File) string { return f.Home })
	} else if held != nil {
		notes = []string{strandedNote(held)}
	}
	if err == nil && parts == nil {
		err = cmp.Or(none, problem.At(p.location, "no file is there yet: %s", words.List(waits, 3)).Try("run again when it has arrived"))
	}
	return parts, append(notes, waitingNotes(waits)...), err
}

// strandedNote is for the held parts of an earlier delivery. Only a person knows whether what has come since replaces them.
func strandedNote(held []File) string {
	var locations []string
	for _, f := range held {
		locations = append(locations, f.Location)
	}
	return "Left in quarantine, and no part of this delivery: " + words.List(locations, 3) + "."
}
