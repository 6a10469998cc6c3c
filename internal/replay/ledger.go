package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/workspace"
)

// fromLedger also returns the policy that has the ledger's watched tables as feeds.
func fromLedger(ctx context.Context, w workspace.Workspace) (p *config.Policy, history []grader.Past, err error) {
	err = w.WithLedger(ctx, workspace.ReadOnly, func(s oncall.Service) error {
		p = s.Policy
		return s.Ledger.View(ctx, func(tx *ledger.Tx) error {
			for _, feed := range p.FeedNames() {
				more, err := feedHistory(tx, feed)
				if err != nil {
					return err
				}
				history = append(history, more...)
			}
			return nil
		})
	})
	return p, history, err
}

func feedHistory(tx *ledger.Tx, feed string) (history []grader.Past, err error) {
	findings, err := tx.History(feed)
	for _, f := range findings {
		o, found, err := tx.Observation(f)
		if err != nil {
			return nil, err
		}
		c := grader.Past{Observation: o, At: f.SeenAt, Feed: feed, Followed: followed(f)}
		if f.Aftermath != nil {
			c.Outcome = f.Aftermath.Outcome
		}
		if found {
			history = append(history, c)
		}
	}
	return history, err
}

func followed(f *ledger.Finding) string {
	var steps []string
	if f.Aftermath != nil {
		steps = append(steps, f.Aftermath.Note)
	}
	switch {
	case f.Clearance != nil:
		steps = append(steps, "cleared by "+f.Clearance.By+": "+f.Clearance.Reason)
	case !f.AcceptedAt.IsZero() && !f.Pending():
		steps = append(steps, "loaded")
	case f.State == ledger.Ended:
		steps = append(steps, "no longer seen")
	default:
		steps = append(steps, "still "+string(f.State))
	}
	return strings.Join(slices.DeleteFunc(steps, func(s string) bool { return s == "" }), "; ")
}

// Mark records what a past change did, for later replays. The number is the one that history shows.
func Mark(ctx context.Context, w workspace.Workspace, number int64, a ledger.Aftermath) (marked *ledger.Finding, err error) {
	err = w.WithLedger(ctx, workspace.ReadWrite, func(s oncall.Service) error {
		return s.Ledger.Update(ctx, func(tx *ledger.Tx) (err error) {
			marked, err = tx.MarkAftermath(number, a)
			return err
		})
	})
	return marked, err
}
