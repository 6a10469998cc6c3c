package answer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/quarantine"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
)

// Discard gives up the kept deliveries, or those of one load id, or the file that a run has ended at. It clears nothing.
func Discard(ctx context.Context, w workspace.Workspace, patterns []string, by ledger.Signature, loadID string) (*Result, error) {
	result, err := run(ctx, w, patterns, by, func(d *oncall.Dispatcher, f *ledger.Feed) (answered Feed, _ error) {
		if loadID == "" && (f.Started != nil || f.Stuck != nil) {
			return discardFile(d, f, by)
		}
		for _, k := range f.Discard(loadID, by) {
			note := fmt.Sprintf("Discarded load %s of %s, with %s.", k.LoadID, f.Name, words.Count(k.Rows, "row"))
			answered.Notes = append(answered.Notes, note)
		}
		if loadID != "" && answered.Notes == nil {
			return answered, problem.New("%s keeps no delivery under the id %s", f.Name, loadID).
				Try("%s lists them", w.Policy.Command("status", f.Name))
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

// discardFile records a file as if it were loaded. One in quarantine stays there.
func discardFile(d *oncall.Dispatcher, f *ledger.Feed, by ledger.Signature) (Feed, error) {
	file := *cmp.Or(f.Started, f.Stuck)
	note := fmt.Sprintf("Discarded %s. It loads only if it comes again with other contents.", file.Name)
	if f.Started != nil {
		note = fmt.Sprintf("Took %s as loaded.", file.Name)
	}
	if closed := f.DiscardFile(file.Name, by); closed != nil {
		d.Released(f, *closed)
	}
	if f.LoadFailure != nil {
		d.GaveUp(f)
	}
	f.Quarantined = slices.DeleteFunc(f.Quarantined, func(q quarantine.File) bool { return strings.HasSuffix(q.Home, "/"+file.Name) })
	return Feed{Notes: []string{note}}, d.FinishFile(f, file)
}

// keptNotes are for a feed that is released: its stage would overtake what was kept.
func keptNotes(p *config.Policy, f *ledger.Feed) []string {
	if n := len(f.Waiting()); n > 0 && f.Hold == nil {
		return []string{fmt.Sprintf("%s kept. Before the next append, run: %s",
			words.Count(n, "delivery")+words.Pick(n, " is", " are"), oncall.HeldCommand(p, f.Name))}
	}
	return nil
}
