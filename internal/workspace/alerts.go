package workspace

import (
	"context"
	"errors"
	"fmt"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/timing"
)

// WithAlerts is WithLedger for work that may raise alerts. It delivers them afterwards.
func (w Workspace) WithAlerts(ctx context.Context, f func(oncall.Service) error) error {
	return w.WithLedger(ctx, ReadWrite, func(s oncall.Service) error {
		round, err := s.NewRound(ctx, s.Policy.FeedNames())
		if err != nil {
			return err
		}
		err = f(s)
		w.Deliver(ctx, round)()
		return err
	})
}

// Deliver starts to send a round's alerts. Finish waits for them, and warns of those that were not delivered.
func (w Workspace) Deliver(ctx context.Context, round oncall.Round) (finish func()) {
	wait := round.Start(ctx)
	return func() {
		defer timing.Stage(w.Log, "wait for alerts")()
		attempts, err := wait()
		w.WarnUndelivered(attempts)
		if err != nil {
			w.Warn(fmt.Errorf("delivering alerts: %w", err))
		}
	}
}

// WarnUndelivered warns of the attempts that failed. They never change an exit code.
func (w Workspace) WarnUndelivered(attempts []oncall.Attempt) {
	for _, a := range attempts {
		if a.Error != "" {
			w.Warn(problem.New("an alert was not delivered to %s: %s", a.Destination, a.Error).
				Try("the next check or notify tries again; feedgate notify --test tries every destination"))
		}
	}
}

// AnnounceLedgerAway tells the feeds' destinations directly, since there is no outbox to put the alert in.
func (w Workspace) AnnounceLedgerAway(ctx context.Context, feeds []string, cause error) []oncall.Attempt {
	return w.OnCall(nil).LedgerAway(ctx, feeds, cause, w.Cache.Dir)
}

// Notify sends whatever is due.
func (w Workspace) Notify(ctx context.Context) (n oncall.Notified, err error) {
	defer timing.Stage(w.Log, "notify")()
	err = w.WithLedger(ctx, ReadWrite, func(s oncall.Service) (err error) {
		n, err = s.Notify(ctx)
		return err
	})
	if errors.Is(err, ledger.ErrUnavailable) && ctx.Err() == nil {
		n.Attempts = append(n.Attempts, w.AnnounceLedgerAway(ctx, w.Policy.FeedNames(), err)...)
	}
	return n, err
}

// SendSamples sends a marked sample to every destination.
func (w Workspace) SendSamples(ctx context.Context) (oncall.Notified, error) {
	if len(w.Policy.Alerts) == 0 {
		return oncall.Notified{}, problem.At(w.Policy.File, "the policy has no destinations").Try("add an [alerts.NAME] table")
	}
	return oncall.Notified{Attempts: w.OnCall(nil).Test(ctx)}, nil
}
