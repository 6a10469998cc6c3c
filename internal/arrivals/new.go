package arrivals

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/ledger"
)

// A Backlog is what a feed that takes each new file has yet to load.
type Backlog struct {
	Files   []File // in the order in which they load
	Notes   []string
	Blocked bool // by the file that a run has ended at, which comes next and is not there

	Recognized []ledger.File // loaded files that had to be read to be known, with the versions that will save that next time
}

// Known looks up what was loaded under some names.
type Known func(names []string) (map[string][]ledger.File, error)

// Backlog finds the new files. Those in quarantine are among them.
func (p Place) Backlog(ctx context.Context, state *ledger.Feed, known Known, now time.Time) (b Backlog, err error) {
	listed, err := p.list(ctx)
	if err != nil && !errors.Is(err, store.ErrNoFile) {
		return b, err
	}
	held, _, err := p.held(ctx, state, listed)
	if err != nil {
		return b, err
	}
	all := slices.Concat(listed, held)
	glob.Sort(all, func(f File) string { return f.Name })
	if all, err = b.withoutLoaded(ctx, p.stores, all, known); err != nil {
		return b, err
	}
	var waits []string
	stuck := cmp.Or(state.Stuck, &ledger.File{})
	isAwaited := state.Hold != nil && stuck.Name != "" && p.location == p.usual
	for _, f := range all {
		wait, err := p.waitFor(ctx, f, now)
		switch isStuck := f.Name == stuck.Name; {
		case err != nil:
			return b, err
		case wait == "" || isStuck && f.Size == stuck.Size && store.IsRemote(f.Home): // whose return from quarantine was a change
			b.Files = append(b.Files, f)
			isAwaited = isAwaited && !isStuck
		default:
			waits = append(waits, wait)
			isAwaited = isAwaited || isStuck
		}
	}
	b.Notes = waitingNotes(waits)
	if listed == nil && held == nil {
		b.Notes = append(b.Notes, "No file at all matches "+p.location+".")
	}
	if isAwaited {
		b.blockAt(stuck.Name)
	}
	return b, nil
}

// blockAt leaves out the files that come after one that is not there.
func (b *Backlog) blockAt(name string) {
	all := slices.Concat(b.Files, []File{{Name: name}})
	glob.Sort(all, func(f File) string { return f.Name })
	b.Files, b.Blocked = all[:slices.IndexFunc(all, func(f File) bool { return f.Name == name })], true
}

func (b *Backlog) withoutLoaded(ctx context.Context, stores *store.Stores, files []File, known Known) (left []File, err error) {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	loaded, err := known(names)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		f.CameBefore = len(loaded[f.Name]) > 0
		alike := slices.DeleteFunc(loaded[f.Name], func(r ledger.File) bool { return r.Size != f.Size })
		if slices.ContainsFunc(alike, func(r ledger.File) bool { return r.Version != "" && r.Version == f.Version }) {
			continue
		}
		if len(alike) > 0 {
			if f.Sum, err = stores.Sum(ctx, f.Location); err != nil {
				return nil, err
			}
		}
		if i := slices.IndexFunc(alike, func(r ledger.File) bool { return r.Sum == f.Sum }); i >= 0 {
			b.Recognized = append(b.Recognized, f.Record(alike[i].At))
		} else {
			left = append(left, f)
		}
	}
	return left, nil
}
