package references

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/readers/logs"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
)

func refreshMark(connection string) string { return "refresh " + connection }

// Histories reads what refreshes have stored.
func Histories(tx *ledger.Tx, p *config.Policy) (all []readers.History, err error) {
	for _, name := range p.Lineage.History {
		h := readers.History{Connection: name}
		if h.Statements, err = tx.Queries(name); err != nil {
			return nil, err
		}
		if h.RefreshedAt, err = tx.Mark(refreshMark(name)); err != nil {
			return nil, err
		}
		all = append(all, h)
	}
	return all, nil
}

// Refresh reads each connection's query history into the ledger, and says what it read.
func Refresh(ctx context.Context, w workspace.Workspace, finder *locate.Finder, l *ledger.Ledger) (notes []string, err error) {
	defer timing.Stage(w.Log, "refresh history")()
	r := refresh{ledger: l, settings: w.Policy.Lineage, now: w.Now()}
	for _, name := range r.settings.History {
		c, err := finder.Connection(ctx, name)
		if err != nil {
			return nil, err
		}
		more, err := r.read(ctx, c)
		if err != nil {
			return nil, err
		}
		notes = append(notes, more...)
	}
	return notes, nil
}

type refresh struct {
	ledger   *ledger.Ledger
	settings config.Lineage
	now      time.Time
}

func (r refresh) read(ctx context.Context, c *locate.Connection) (notes []string, err error) {
	since, err := r.since(ctx, c.Name)
	if err != nil {
		return nil, err
	}
	digest := querylog.NewDigest(dialect.Of(c.DB.Dialect), logs.Filter(r.settings))
	info, err := c.History(ctx, since, digest.Add)
	if err != nil {
		return nil, err
	}
	if err := r.store(ctx, c.Name, digest.Statements, info.Totals); err != nil {
		return nil, err
	}
	summary := fmt.Sprintf("Read %s from the history of %s.", words.Count(len(digest.Statements), "distinct statement"), c.Name)
	return slices.Concat([]string{summary}, readers.LeftOutLines(digest.LeftOut), info.Limits), nil
}

// since is the time of the last refresh or, if that is later, the start of the policy's window.
func (r refresh) since(ctx context.Context, connection string) (since time.Time, err error) {
	err = r.ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		since, err = tx.Mark(refreshMark(connection))
		return err
	})
	window := r.settings.Window.Or(0)
	if window > 0 && since.Before(r.now.Add(-window)) {
		since = r.now.Add(-window)
	}
	return since, err
}

// store works in batches, so that checks are not kept waiting. The mark comes last: a refresh that dies is done again.
func (r refresh) store(ctx context.Context, connection string, statements []querylog.Statement, totals bool) error {
	merge := func(stored, read querylog.Statement) querylog.Statement { return r.merge(stored, read, totals) }
	for batch := range slices.Chunk(statements, 2000) {
		err := r.ledger.Update(ctx, func(tx *ledger.Tx) error {
			for _, s := range batch {
				if err := tx.SaveQuery(connection, s, merge); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return r.ledger.Update(ctx, func(tx *ledger.Tx) error { return tx.SetMark(refreshMark(connection), r.now) })
}

// merge adds what was read to what was stored. With totals, the engine counts every run that there has ever been.
func (r refresh) merge(stored, read querylog.Statement, totals bool) querylog.Statement {
	switch {
	case !totals:
		read.Runs += stored.Runs
	case read.Runs != stored.Runs: // it has run since the last refresh, which is all that totals can tell
		read.LastRun = r.now
	}
	if stored.LastRun.After(read.LastRun) {
		read.LastRun = stored.LastRun
	}
	return read
}
