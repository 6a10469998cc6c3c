package references

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/readers/logs"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
)

// Refresh reads each BI server's list and each connection's query history into the ledger, and says what it read.
func Refresh(ctx context.Context, w workspace.Workspace, finder *locate.Finder, l *ledger.Ledger) (notes []string, err error) {
	defer timing.Stage(w.Log, "refresh history")()
	notes, ofServers := refreshServers(ctx, w, finder.Dialect(), l)
	for _, name := range w.Policy.Lineage.History {
		r := refresh{ledger: l, settings: w.Policy.Lineage, now: w.Now(), read: map[string]bool{}, leftOut: map[string]int{}}
		if r.conn, err = finder.Connection(ctx, name); err != nil {
			return nil, err
		}
		if err := r.run(ctx); err != nil {
			return nil, err
		}
		summary := fmt.Sprintf("Read %s from the history of %s.", words.Count(len(r.read), "distinct statement"), name)
		notes = slices.Concat(notes, []string{summary}, readers.LeftOutLines(r.leftOut), r.history.Limits)
	}
	return notes, ofServers
}

// A refresh reads one connection's history a slice at a time, and stores each before it asks for the next.
type refresh struct {
	ledger   *ledger.Ledger
	settings config.Lineage
	now      time.Time
	conn     *locate.Connection
	history  warehouse.History
	cover    querylog.Cover
	slicer   slicer

	read    map[string]bool
	leftOut map[string]int
}

func (r *refresh) run(ctx context.Context) (err error) {
	if r.history, err = r.conn.OpenHistory(ctx); err != nil {
		return err
	}
	if r.history.Totals {
		return r.readSlice(ctx, warehouse.Span{}, querylog.Cover{To: r.now})
	}
	err = r.ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		r.cover, err = tx.Cover(r.conn.Name)
		return err
	})
	if err != nil {
		return err
	}
	oldest := r.now.Add(-r.history.Keeps)
	start := oldest
	if window := r.settings.Window.Or(0); window > 0 && window < r.history.Keeps {
		start = r.now.Add(-window)
	}
	r.reviewCover(start, oldest)
	if err := r.catchUp(ctx, start); err != nil {
		return err
	}
	return r.backfill(ctx, start, oldest)
}

// reviewCover gives up the claim to whatever must be read again.
func (r *refresh) reviewCover(start, oldest time.Time) {
	c := &r.cover
	switch {
	case c.To.Before(start) && start.After(oldest): // the window has moved past all of it
		*c = querylog.Cover{}
	case c.To.IsZero():
	case c.From.IsZero(), c.Partial && !r.history.Partial: // an earlier release read it, or a role that saw less
		*c = querylog.Cover{From: c.To, To: c.To, Again: true}
	}
	c.Partial = r.history.Partial
}

// catchUp goes forward from the last refresh, with an overlap for the statements that had yet to show then.
func (r *refresh) catchUp(ctx context.Context, start time.Time) error {
	since := r.cover.To
	if since.IsZero() {
		return nil
	}
	from := latest(since.Add(-r.history.Overlap), start)
	for done := false; !done; {
		span, next := warehouse.Span{From: from, To: from.Add(r.slicer.length()), Since: since}, r.cover
		next.To = latest(next.To, span.To)
		if !span.To.Before(r.now) { // the server's clock may be ahead
			span.To, next.To = time.Time{}, r.now
		}
		taken, err := r.trySlice(ctx, span, next)
		if err != nil {
			return err
		}
		if taken {
			from, done = span.To, span.To.IsZero()
		}
	}
	return nil
}

// backfill goes back to the start, so that the newest are there first.
func (r *refresh) backfill(ctx context.Context, start, oldest time.Time) error {
	for r.cover.To.IsZero() || r.cover.From.After(start) && !r.cover.Whole {
		span, next := warehouse.Span{To: r.cover.From}, r.cover
		if next.To.IsZero() {
			next.From, next.To = r.now, r.now
		}
		span.From = latest(next.From.Add(-r.slicer.length()), start)
		next.From, next.Whole = span.From, !span.From.After(oldest)
		if _, err := r.trySlice(ctx, span, next); err != nil {
			return err
		}
	}
	return nil
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// trySlice reports whether the span was read. If not, the next one is shorter.
func (r *refresh) trySlice(ctx context.Context, span warehouse.Span, next querylog.Cover) (bool, error) {
	err := r.readSlice(ctx, span, next)
	switch {
	case !errors.Is(err, warehouse.ErrTooMuch):
		r.slicer.succeeded()
		return err == nil, err
	case r.slicer.shorten():
		return false, nil
	}
	return false, problem.At("connection "+r.conn.Name, "the history of %s from %s %w; what was read so far is kept",
		words.Span(r.slicer.length()), span.From.UTC().Format("2 Jan 2006 15:04 UTC"), err).
		Try("run again with a higher query_timeout or a larger warehouse, or set a shorter lineage.window")
}

// readSlice stores in batches, so that checks are not kept waiting. The cover comes last: a slice that dies is done again.
func (r *refresh) readSlice(ctx context.Context, span warehouse.Span, next querylog.Cover) error {
	digest := querylog.NewDigest(dialect.Of(r.conn.DB.Dialect), logs.Filter(r.settings))
	if err := r.conn.ReadHistory(ctx, r.history, span, digest); err != nil {
		return err
	}
	for reason, runs := range digest.LeftOut {
		r.leftOut[reason] += runs
	}
	wasCounted := r.cover.Again && span.Since.IsZero()
	merge := func(stored, read querylog.Statement) querylog.Statement { return r.merge(stored, read, wasCounted) }
	for batch := range slices.Chunk(digest.Statements, 2000) {
		err := r.ledger.Update(ctx, func(tx *ledger.Tx) error {
			for _, s := range batch {
				r.read[s.ID()] = true
				if err := tx.SaveQuery(r.conn.Name, s, merge); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	r.cover = next
	return r.ledger.Update(ctx, func(tx *ledger.Tx) error { return tx.SaveCover(r.conn.Name, next) })
}

// merge adds what was read to what was stored. With totals, the engine counts every run that there has ever been.
func (r *refresh) merge(stored, read querylog.Statement, wasCounted bool) querylog.Statement {
	switch {
	case wasCounted:
		read.Runs = max(read.Runs, stored.Runs)
	case !r.history.Totals:
		read.Runs += stored.Runs
	case read.Runs != stored.Runs: // it has run since the last refresh, which is all that totals can tell
		read.LastRun = r.now
	}
	read.LastRun = latest(read.LastRun, stored.LastRun)
	return read
}
