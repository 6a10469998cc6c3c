package answer

import (
	"context"
	"fmt"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
)

// Discard gives up the kept deliveries, or those of one load id. It clears nothing.
func Discard(ctx context.Context, w workspace.Workspace, patterns []string, by ledger.Signature, loadID string) (*Result, error) {
	result, err := run(ctx, w, patterns, by, func(_ *oncall.Dispatcher, f *ledger.Feed) (answered Feed, _ error) {
		for _, k := range f.Discard(loadID, by) {
			answered.Notes = append(answered.Notes, fmt.Sprintf("Discarded load %s of %s, with %s.", k.LoadID, f.Name,
				words.Count(k.Rows, "row")))
		}
		if loadID != "" && answered.Notes == nil {
			return answered, problem.New("%s keeps no delivery under the id %s", f.Name, loadID).
				Try("feedgate status %s lists them", words.Shell(f.Name))
		}
		return answered, nil
	})
	if err != nil {
		return nil, err
	}
	return result, w.WithLedger(ctx, workspace.ReadWrite, func(s oncall.Service) error {
		for _, f := range result.Feeds {
			finder := locate.ForFeeds(w.Policy, w.Log, f.Feed)
			err := gate.DropKept(ctx, s.Ledger, finder, f.Feed)
			finder.Close()
			if err != nil {
				w.Warn(err)
			}
		}
		return nil
	})
}

// keptNotes are for a feed that is released: its stage would overtake what was kept.
func keptNotes(p *config.Policy, f *ledger.Feed) []string {
	if n := len(f.Waiting()); n > 0 && f.Hold == nil {
		return []string{fmt.Sprintf("%s kept. Before the next append, run: %s",
			words.Count(n, "delivery")+words.Pick(n, " is", " are"), oncall.HeldCommand(p, f.Name))}
	}
	return nil
}
