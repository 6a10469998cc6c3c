// Package gate runs one check from start to finish.
//
// Start with [Gate.Check]: source → table → changes → (+ references) → findings → verdict → ledger → alerts.
// The slow work, on warehouses and files, is done outside any ledger transaction.
package gate

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
)

// A Gate is a policy, ready to be applied.
type Gate struct {
	Policy *config.Policy
	Now    func() time.Time
	Cache  cache.Cache
	// Warn is told what went wrong without changing the outcome, such as an alert that was not delivered.
	Warn func(error)
	// Progress, if set, returns a writer that is given each byte of a delivery as it is read.
	Progress func(label string, size int64) io.WriteCloser
}

func (g *Gate) estate(feeds []string) *estate.Estate {
	return &estate.Estate{Policy: g.Policy, Feeds: feeds, Now: g.Now(), Cache: g.Cache}
}

// OnCall opens the ledger, and gives f the service that works on it.
func (g *Gate) OnCall(ctx context.Context, readOnly bool, f func(oncall.Service) error) error {
	l, err := estate.OpenLedger(ctx, g.Policy, readOnly)
	if err != nil {
		return err
	}
	defer l.Close()
	s := g.service(l)
	if err := s.KnowWatched(ctx, false); err != nil {
		return err
	}
	return f(s)
}

// Alerting is OnCall for work that may raise alerts. It delivers them afterwards.
func (g *Gate) Alerting(ctx context.Context, f func(oncall.Service) error) error {
	return g.OnCall(ctx, false, func(s oncall.Service) error {
		round, err := s.NewRound(ctx, s.Policy.FeedNames())
		if err != nil {
			return err
		}
		err = f(s)
		g.Report(round.Start(ctx)())
		return err
	})
}

func (g *Gate) service(l *ledger.Ledger) oncall.Service {
	return oncall.Service{Policy: g.Policy, Ledger: l, Now: g.Now, HTTP: http.DefaultClient, Log: slog.New(slog.DiscardHandler)}
}
