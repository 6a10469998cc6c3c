package gate

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/quarantine"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/manifests"
)

// findFiles finds a feed's delivery. With none there, a retry means the one in quarantine.
func (r *run) findFiles(ctx context.Context, in *inspection, state *ledger.Feed) error {
	in.accepted = map[string]manifests.Type{}
	for _, f := range state.Findings {
		if f.State != ledger.Ended && (f.Kind.ChangesType() || f.Kind == manifests.Added) {
			d := r.survey.estate.Dialect()
			if in.Before != nil && f.Kind != manifests.Added && in.Before.Find(f.Column) >= 0 {
				d = in.Before.Columns[in.Before.Find(f.Column)].Type.Dialect()
			}
			in.accepted[f.Column] = manifests.ParseType(f.To, d)
		}
	}
	dir, pattern := ".", r.Source
	var err error
	if pattern == "" {
		dir = r.Policy.Dir()
		pattern, err = secret.Expand(in.feed.Source.File)
	}
	if err != nil {
		return problem.At(r.Policy.Place("feeds", in.name, "source"), "%w", err)
	}
	if r.Spooled {
		in.shownAs = "standard input"
	}
	in.files, err = delivery.Find(ctx, dir, pattern)
	if err != nil && !r.Backfill {
		for _, q := range state.Quarantined {
			if q.Matches(dir, pattern) {
				in.files, in.quarantined, err = append(in.files, q.Held), true, nil
			}
		}
	}
	return err
}

// planMoves notes in the feed's state which files are to enter quarantine, and which to leave it.
func (r *run) planMoves(in *inspection, state *ledger.Feed) error {
	switch {
	case in.quarantined:
		for i := range state.Quarantined {
			state.Quarantined[i].Returning = state.Hold == nil || r.Bypass != nil
		}
	case state.Hold == nil: // the files of a hold that was fixed at source stay where they are, never loaded
		state.Quarantined = slices.DeleteFunc(state.Quarantined, func(q quarantine.File) bool { return !q.Returning })
	case in.feed.Quarantine != "" && !r.Spooled && r.Bypass == nil:
		dir, err := r.Policy.Path(in.feed.Quarantine)
		for i := 0; i < len(in.files) && err == nil; i++ {
			var f quarantine.File
			if f, err = quarantine.Identify(in.files[i]); err == nil {
				state.Quarantined, err = quarantine.Place(state.Quarantined, f, dir)
			}
		}
		return err
	}
	return nil
}

// moveFiles makes the moves that the ledger now records.
func (r *run) moveFiles(ctx context.Context) {
	for _, v := range r.verdict.Feeds {
		if state := r.states[v.Feed]; r.ledger != nil && v.Err == nil {
			verdict, _ := json.MarshalIndent(newVerdict([]*FeedVerdict{v}), "", "  ")
			v.Notes = append(v.Notes, r.move(ctx, r.ledger, state, append(verdict, '\n'))...)
		}
	}
}

// move brings a feed's files to where its state says that they belong, and says where that is.
func (g *Gate) move(ctx context.Context, l *ledger.Ledger, state *ledger.Feed, verdict []byte) (notes []string) {
	var returned []quarantine.File
	for _, q := range state.Quarantined {
		var err error
		note := "In quarantine: " + q.Held
		if q.Returning {
			err, note, returned = q.Leave(), "Back from quarantine: "+q.Home, append(returned, q)
		} else {
			err = q.Enter(verdict)
		}
		if err != nil {
			g.Warn(err)
		} else {
			notes = append(notes, note)
		}
	}
	if returned == nil {
		return notes
	}
	err := l.Update(ctx, func(tx *ledger.Tx) error {
		f, err := tx.Feed(state.Name)
		if err != nil {
			return err
		}
		f.Quarantined = slices.DeleteFunc(f.Quarantined, func(q quarantine.File) bool { return slices.Contains(returned, q) })
		return tx.Save(f)
	})
	if err != nil {
		g.Warn(err)
	}
	return notes
}
