package watch

import (
	"cmp"
	"context"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/workspace"
)

// Daemon keeps the watches' schedules, and sends what notify would, until the context ends.
// The last inspection's time is in the ledger, so however many runs were missed, one is due.
func Daemon(ctx context.Context, w workspace.Workspace, patterns []string, show func(*Result) error) error {
	names, err := w.Policy.SelectWatches(patterns)
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		pause, inspectErr := tick(ctx, w, names, show)
		notified, notifyErr := w.Notify(ctx)
		if ctx.Err() != nil {
			break
		}
		w.WarnUndelivered(notified.Attempts)
		if err := cmp.Or(inspectErr, notifyErr); err != nil {
			w.Warn(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return nil
}

// tick inspects what is due, and returns how long to wait. A watch that fails stays due, and is tried at the next tick.
func tick(ctx context.Context, w workspace.Workspace, names []string, show func(*Result) error) (time.Duration, error) {
	due, pause, err := schedule(ctx, w, names)
	if err != nil || due == nil {
		return pause, err
	}
	result, err := Run(ctx, w, due)
	if err != nil {
		return pause, err
	}
	return pause, show(result)
}

func schedule(ctx context.Context, w workspace.Workspace, names []string) (due []string, pause time.Duration, err error) {
	pause = time.Minute
	for _, name := range names {
		pause = min(pause, w.Policy.Watch[name].Every.Or(pause))
	}
	err = w.ViewLedger(ctx, func(tx *ledger.Tx) error {
		for _, name := range names {
			f, err := tx.Feed(config.WatchFeed(name))
			if err != nil {
				return err
			}
			if wait := w.Policy.Watch[name].Next(f.LastCheck).Sub(w.Now()); wait > 0 {
				pause = min(pause, wait)
			} else {
				due = append(due, name)
			}
		}
		return nil
	})
	return due, pause, err
}
