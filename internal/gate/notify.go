package gate

import (
	"context"
	"errors"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
)

// Notify sends whatever is due or, as a test, a sample to every destination.
func (g *Gate) Notify(ctx context.Context, test bool) (n oncall.Notified, err error) {
	if test && len(g.Policy.Alerts) == 0 {
		return n, problem.At(g.Policy.File, "the policy has no destinations").Try("add an [alerts.NAME] table")
	}
	if test {
		return oncall.Notified{Attempts: g.service(nil).Test(ctx)}, nil
	}
	err = g.OnCall(ctx, false, func(s oncall.Service) (err error) {
		n, err = s.Notify(ctx)
		return err
	})
	if errors.Is(err, ledger.ErrUnavailable) && ctx.Err() == nil {
		n.Attempts = append(n.Attempts, g.service(nil).LedgerAway(ctx, g.Policy.FeedNames(), err, g.Cache.Dir)...)
	}
	return n, err
}
