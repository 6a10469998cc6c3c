// Package report gathers what one page shows: what needs a person, each feed's past and columns, the gaps and a replay.
// Start with [Gather]. Package render draws the page.
package report

import (
	"context"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/refs"
	"github.com/feedgate/feedgate/internal/replay"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/lineage"
)

// A Report is all that the page shows.
type Report struct {
	Now        time.Time
	Feeds      []Feed // the held first, then the failing and the flagged
	References *refs.Result
	Replay     *replay.Result
}

// A Feed is one feed's part of the page.
type Feed struct {
	oncall.FeedStatus
	Owner    string
	JoinKeys []string // those that the policy declares
	Use      lineage.TableUse
	Changes  []oncall.PastChange
	Loads    []ledger.Load
}

// Gather reads the ledger and the SQL, and writes nothing.
func Gather(ctx context.Context, w workspace.Workspace, o replay.Options) (r *Report, err error) {
	r = &Report{Now: w.Policy.In(w.Now()), References: &refs.Result{}}
	if len(w.Policy.Feeds) > 0 {
		if r.References, err = refs.Run(ctx, w, "", false); err != nil {
			return nil, err
		}
	}
	if r.Replay, err = replay.Run(ctx, w, o); err != nil {
		return nil, err
	}
	err = w.WithLedger(ctx, workspace.ReadOnly, func(s oncall.Service) error { return r.addFeeds(ctx, s) })
	urgency := map[string]int{"held": 4, "failing": 3, "load-failed": 2, "flagged": 1}
	slices.SortStableFunc(r.Feeds, func(a, b Feed) int { return urgency[b.State] - urgency[a.State] })
	return r, err
}

func (r *Report) addFeeds(ctx context.Context, s oncall.Service) error {
	status, err := s.Status(ctx, s.Policy.FeedNames())
	if err != nil {
		return err
	}
	history, err := s.History(ctx, s.Policy.FeedNames())
	if err != nil {
		return err
	}
	changes := map[string][]oncall.PastChange{}
	for _, c := range history.Changes {
		changes[c.Feed] = append(changes[c.Feed], c)
	}
	return s.Ledger.View(ctx, func(tx *ledger.Tx) error {
		for _, each := range status.Feeds {
			settings := s.Policy.Feeds[each.Feed]
			f := Feed{
				FeedStatus: each,
				Owner:      settings.Owner,
				JoinKeys:   settings.JoinKeys,
				Use:        r.References.Feeds[each.Feed].Use,
				Changes:    changes[each.Feed],
			}
			if f.Loads, err = tx.Loads(each.Feed); err != nil {
				return err
			}
			r.Feeds = append(r.Feeds, f)
		}
		return nil
	})
}
