package warehouse

import (
	"context"
	"errors"
	"time"

	"github.com/feedgate/feedgate/internal/querylog"
)

// A History is what an engine remembers of the statements that ran, as far as this role may read it.
type History struct {
	Totals  bool          // it has no times, and its run counts are since the server's statistics began
	Keeps   time.Duration // how far back it goes
	Overlap time.Duration // how long after its start a statement may first show in it
	Partial bool          // a grant would show more
	Limits  []string      // what it does not cover

	Read func(s Session, span Span, add func(querylog.Entry)) error
}

// A Span is a slice of a history: the statements that started from one time, and before another.
type Span struct {
	From, To time.Time // a zero To is no bound
	Since    time.Time // if set, the runs that had ended by then have been counted
}

// ErrTooMuch says that a span cannot be read at once, and a shorter one may be.
var ErrTooMuch = errors.New("timed out, or has too many statements for one query")

// OpenHistory finds out what history there is.
func (d *DB) OpenHistory(ctx context.Context) (History, error) {
	reader, ok := d.engine.(HistoryReader)
	if !ok {
		return History{}, d.problem("%s keeps no query history that the gate can read", d.Dialect).
			Try("take it out of lineage.history, and give an exported log under lineage.logs")
	}
	return within(ctx, d, d.timeout, reader.History)
}

// ReadHistory adds the statements of a span to a digest, which must not be used after an error such as [ErrTooMuch].
func (d *DB) ReadHistory(ctx context.Context, h History, span Span, digest *querylog.Digest) error {
	tooMuch, err := within(ctx, d, d.queryTimeout, func(s Session) (bool, error) {
		err := h.Read(s, span, digest.Add)
		if errors.Is(err, ErrTooMuch) {
			return true, nil
		}
		return false, err
	})
	if tooMuch || errors.Is(err, errNoAnswer) && !h.Totals {
		return ErrTooMuch
	}
	return err
}
