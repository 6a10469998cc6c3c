package gate

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/quarantine"
	"github.com/feedgate/feedgate/internal/workspace"
)

// planMoves notes in the feed's state which files are to enter quarantine, and which to leave it.
func planMoves(p *config.Policy, r observe.Result, state *ledger.Feed, t Terms) error {
	switch {
	case r.Files.Quarantined:
		for i := range state.Quarantined {
			state.Quarantined[i].Returning = state.Hold == nil || t.Bypass != nil
		}
	case state.Hold == nil: // the files of a hold that was fixed at source stay where they are, never loaded
		state.Quarantined = slices.DeleteFunc(state.Quarantined, func(q quarantine.File) bool { return !q.Returning })
	case r.Settings.Quarantine != "" && r.Files.CopyOf == "" && t.Bypass == nil:
		return planQuarantine(p, r, state)
	}
	return nil
}

func planQuarantine(p *config.Policy, r observe.Result, state *ledger.Feed) error {
	dir, err := p.Path(r.Settings.Quarantine)
	if err != nil {
		return err
	}
	for _, path := range r.Files.Paths {
		file, err := quarantine.Identify(path)
		if err != nil {
			return err
		}
		if state.Quarantined, err = quarantine.Place(state.Quarantined, file, dir); err != nil {
			return err
		}
	}
	return nil
}

// MoveFiles makes the moves that a commit has recorded, and notes them in the verdict.
func MoveFiles(ctx context.Context, w workspace.Workspace, l *ledger.Ledger, decision Decision) {
	for i, state := range decision.states {
		v := decision.Verdict.Feeds[i]
		if v.Err != nil || len(state.Quarantined) == 0 {
			continue
		}
		alone, _ := json.MarshalIndent(NewVerdict([]*FeedVerdict{v}, Terms{}), "", "  ")
		v.Notes = append(v.Notes, MoveFilesOf(ctx, w, l, state, append(alone, '\n'))...)
	}
}

// MoveFilesOf brings a feed's files to where its state says that they belong, and says where that is.
// The verdict is kept beside those that enter quarantine.
func MoveFilesOf(ctx context.Context, w workspace.Workspace, l *ledger.Ledger, state *ledger.Feed, verdict []byte) (notes []string) {
	var returned []quarantine.File
	for _, q := range state.Quarantined {
		if q.Returning {
			returned = append(returned, q)
		}
		note, err := move(q, verdict)
		if err != nil {
			w.Warn(err)
			continue
		}
		notes = append(notes, note)
	}
	if returned == nil {
		return notes
	}
	if err := forget(ctx, l, state.Name, returned); err != nil {
		w.Warn(err)
	}
	return notes
}

func move(q quarantine.File, verdict []byte) (note string, err error) {
	if q.Returning {
		return "Back from quarantine: " + q.Home, q.Leave()
	}
	return "In quarantine: " + q.Held, q.Enter(verdict)
}

func forget(ctx context.Context, l *ledger.Ledger, feed string, returned []quarantine.File) error {
	return l.Update(ctx, func(tx *ledger.Tx) error {
		state, err := tx.Feed(feed)
		if err != nil {
			return err
		}
		state.Quarantined = slices.DeleteFunc(state.Quarantined, func(q quarantine.File) bool { return slices.Contains(returned, q) })
		return tx.Save(state)
	})
}
