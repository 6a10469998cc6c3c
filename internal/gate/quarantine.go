package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/quarantine"
	"github.com/feedgate/feedgate/internal/workspace"
)

// planReturns notes in the feed's state which files are to leave quarantine, once a delivery may go on.
// Those that it has taken the place of stay there, forgotten and never loaded.
func planReturns(r observe.Result, state *ledger.Feed, goesOn bool) {
	var kept []quarantine.File
	for _, q := range state.Quarantined {
		isChecked := slices.ContainsFunc(r.Files.Parts, func(f arrivals.File) bool { return f.Location == q.Held })
		isAnother := (r.Files.New || r.Files.Absent) && !slices.Contains(r.Files.Homes(), q.Home)
		switch {
		case isChecked:
			q.Returning = goesOn
		case !isAnother && !q.Returning && state.Hold == nil:
			continue
		}
		kept = append(kept, q)
	}
	state.Quarantined = kept
}

// MoveFiles takes held files into quarantine, brings back those that are released, and notes that in the verdict.
func MoveFiles(ctx context.Context, w workspace.Workspace, l *ledger.Ledger, decision Decision, t Terms) {
	for i, state := range decision.states {
		v, r := decision.Verdict.Feeds[i], decision.Results[i]
		if v.Err != nil || r.Files.Absent {
			continue
		}
		m := newMover(w, l, state)
		if v.Action == Hold && r.Settings.Quarantine != "" && r.Files.CopyOf == "" && t.Bypass == nil {
			m.warn(m.record(ctx, r.Files.Parts))
		}
		alone, _ := json.MarshalIndent(NewVerdict([]*FeedVerdict{v}, Terms{}), "", "  ")
		isAnother := func(q quarantine.File) bool { return r.Files.New && q.Home != r.Files.Parts[0].Home }
		v.Notes = append(v.Notes, m.move(ctx, slices.DeleteFunc(slices.Clone(state.Quarantined), isAnother), append(alone, '\n'))...)
		m.stores.Close()
	}
}

// ReturnFiles brings back the files that a feed's state has released, and says where they are.
func ReturnFiles(ctx context.Context, w workspace.Workspace, l *ledger.Ledger, state *ledger.Feed) []string {
	m := newMover(w, l, state)
	defer m.stores.Close()
	return m.move(ctx, slices.DeleteFunc(slices.Clone(state.Quarantined), func(q quarantine.File) bool { return !q.Returning }), nil)
}

// A mover moves one feed's files. What goes wrong changes no verdict, and is only warned of.
type mover struct {
	workspace.Workspace
	ledger *ledger.Ledger
	state  *ledger.Feed
	stores *store.Stores
	place  arrivals.Place
}

func newMover(w workspace.Workspace, l *ledger.Ledger, state *ledger.Feed) mover {
	m := mover{Workspace: w, ledger: l, state: state, stores: &store.Stores{}}
	m.place, _ = arrivals.At(m.stores, w.Policy, state.Name, "") // a file from --source can move without the feed's own
	return m
}

func (m mover) warn(err error) {
	if err != nil {
		m.Warn(err)
	}
}

// record gives each part its place in quarantine. It takes the place of any earlier file from the same home.
func (m mover) record(ctx context.Context, parts []arrivals.File) error {
	if m.place.QuarantineErr != nil {
		return m.place.QuarantineErr
	}
	var added []quarantine.File
	for _, part := range parts {
		isRecorded := func(q quarantine.File) bool {
			return q.Home == part.Home && (q.Hash == part.Sum || q.Held == part.Location)
		}
		if slices.ContainsFunc(m.state.Quarantined, isRecorded) {
			continue
		}
		held, err := quarantine.FreeName(ctx, m.stores, m.place.Quarantine, part.Home, slices.Concat(m.state.Quarantined, added))
		if err != nil {
			return err
		}
		added = append(added, quarantine.File{Home: part.Home, Held: held, Hash: part.Sum, Changed: part.Changed})
	}
	if added == nil {
		return nil
	}
	return m.update(ctx, func(state *ledger.Feed) {
		for _, q := range added {
			if isAdded := func(old quarantine.File) bool { return old.Home == q.Home }; state.Hold != nil { // or it was cleared just now
				state.Quarantined = append(slices.DeleteFunc(state.Quarantined, isAdded), q)
			}
		}
	})
}

func (m mover) move(ctx context.Context, files []quarantine.File, verdict []byte) (notes []string) {
	var ended []string
	for _, q := range files {
		var err error
		note := "In quarantine: " + q.Held
		if q.Returning {
			note, err = "Back from quarantine: "+q.Home, q.Leave(ctx, m.stores)
		} else {
			err = q.Enter(ctx, m.stores, verdict)
		}
		if m.warn(err); err == nil {
			notes = append(notes, note)
		}
		if err == nil && q.Returning || errors.Is(err, quarantine.ErrGivenUp) {
			ended = append(ended, q.Held)
		}
	}
	if ended != nil {
		m.warn(m.update(ctx, func(state *ledger.Feed) {
			state.Quarantined = slices.DeleteFunc(state.Quarantined, func(q quarantine.File) bool { return slices.Contains(ended, q.Held) })
		}))
	}
	return notes
}

func (m mover) update(ctx context.Context, change func(*ledger.Feed)) error {
	saved, err := m.ledger.Change(ctx, m.state.Name, func(state *ledger.Feed) error {
		change(state)
		return nil
	})
	if err == nil {
		m.state.Quarantined = saved.Quarantined
	}
	return err
}
