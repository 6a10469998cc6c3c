package watch

import (
	"cmp"
	"context"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
)

// Daemon keeps the watches' schedules, and sends what notify would, until the context ends.
// The last inspection's time is in the ledger, so however many runs were missed, one is due.
func Daemon(ctx context.Context, g *gate.Gate, patterns []string, show func(*Result) error) error {
	names, err := g.Policy.SelectWatches(patterns)
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		pause, err := tick(ctx, g, names, show)
		if n, failure := g.Notify(ctx, false); ctx.Err() == nil {
			g.Report(n.Attempts, nil)
			if err = cmp.Or(err, failure); err != nil {
				g.Warn(err)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return nil
}

// tick inspects what is due, and returns how long to wait. A watch that fails stays due, and is tried at the next tick.
func tick(ctx context.Context, g *gate.Gate, names []string, show func(*Result) error) (pause time.Duration, err error) {
	var due []string
	pause = time.Minute
	for _, name := range names {
		pause = min(pause, g.Policy.Watch[name].Every.Or(pause))
	}
	err = g.OnCall(ctx, true, func(s oncall.Service) error {
		return s.Ledger.View(ctx, func(tx *ledger.Tx) error {
			for _, name := range names {
				f, err := tx.Feed(config.WatchFeed(name))
				if err != nil {
					return err
				}
				if wait := g.Policy.Watch[name].Next(f.LastCheck).Sub(g.Now()); wait > 0 {
					pause = min(pause, wait)
				} else {
					due = append(due, name)
				}
			}
			return nil
		})
	})
	if err != nil || due == nil {
		return pause, err
	}
	result, err := Run(ctx, g, due)
	if err == nil {
		err = show(result)
	}
	return pause, err
}
