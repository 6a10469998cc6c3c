package estate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/internal/words"
)

func refreshMark(connection string) string { return "refresh " + connection }

// Refresh reads each connection's query history into the ledger, and says what it read.
func (e *Estate) Refresh(ctx context.Context, l *ledger.Ledger) (notes []string, err error) {
	for _, name := range e.Policy.Lineage.History {
		more, err := e.refresh(ctx, l, name)
		if notes = append(notes, more...); err != nil {
			return notes, err
		}
	}
	return notes, nil
}

func (e *Estate) refresh(ctx context.Context, l *ledger.Ledger, name string) ([]string, error) {
	c, err := e.Connection(ctx, name)
	if err != nil {
		return nil, err
	}
	var since time.Time
	if err := l.View(ctx, func(tx *ledger.Tx) (err error) { since, err = tx.Mark(refreshMark(name)); return err }); err != nil {
		return nil, err
	}
	if window := e.Policy.Lineage.Window.Or(0); window > 0 && since.Before(e.Now.Add(-window)) {
		since = e.Now.Add(-window)
	}
	digest := querylog.NewDigest(sqlparse.Dialect(c.DB.Dialect), readers.Filter(e.Policy.Lineage))
	info, err := c.History(ctx, since, digest.Add)
	if err != nil {
		return nil, err
	}
	merge := func(stored, s querylog.Statement) querylog.Statement {
		switch {
		case !info.Totals:
			s.Runs += stored.Runs
		case s.Runs != stored.Runs: // it has run since the last refresh, which is all that totals can tell
			s.LastRun = e.Now
		}
		if stored.LastRun.After(s.LastRun) {
			s.LastRun = stored.LastRun
		}
		return s
	}
	// In batches, so that checks are not kept waiting. The mark comes last: a refresh that dies is done again.
	for batch := range slices.Chunk(digest.Statements, 2000) {
		err := l.Update(ctx, func(tx *ledger.Tx) error {
			for _, s := range batch {
				if err := tx.SaveQuery(name, s, merge); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	notes := []string{fmt.Sprintf("Read %s from the history of %s.", words.Count(len(digest.Statements), "distinct statement"), name)}
	notes = append(append(notes, readers.LeftOutLines(digest.LeftOut)...), info.Limits...)
	return notes, l.Update(ctx, func(tx *ledger.Tx) error { return tx.SetMark(refreshMark(name), e.Now) })
}
