package warehouse

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/secret"
)

// A session is one connection, for the length of one call.
type session struct {
	ctx  context.Context
	conn *sql.Conn
	*DB
}

// cancelTime is how long a call that was cut short may take to stop its statement on the server.
const cancelTime = 750 * time.Millisecond

var errNoAnswer = errors.New("no answer")

// within runs f on one connection, and gives up on it after the timeout even if the driver does not.
func within[T any](ctx context.Context, d *DB, timeout time.Duration, f func(session) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		o.err = d.connected(ctx, func(s session) (err error) { o.value, err = f(s); return err })
		done <- o
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		select {
		case o = <-done:
		case <-time.After(cancelTime):
			o.err = ctx.Err()
		}
	}
	switch {
	case o.err == nil || ctx.Err() == nil:
		return o.value, d.explain(o.err)
	case errors.Is(ctx.Err(), context.Canceled):
		return o.value, problem.At(d.place(), "interrupted").Try("run again")
	}
	return o.value, problem.At(d.place(), "%w within %s", errNoAnswer, timeout).
		Try("check that the server is up and reachable; if it is only slow, raise timeout or query_timeout under [connections.%s]", d.Name)
}

// connected runs f, and sees that nothing of it goes on running on the server once the context has ended.
func (d *DB) connected(ctx context.Context, f func(session) error) error {
	conn, err := d.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	s := session{ctx, conn, d}
	e, ok := d.engine.(canceller)
	if !ok {
		return f(s)
	}
	cancellation, err := e.cancellation(s)
	if err != nil {
		return err
	}
	if err = f(s); err != nil && ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTime)
		defer cancel()
		_, _ = d.db.ExecContext(ctx, s.signed(cancellation)) // it fails if the server has noticed by itself
	}
	return err
}

// discard closes the connection, so that no later call inherits its transaction, locks or settings.
func (s session) discard() {
	_, _ = s.exec("ROLLBACK") // the server may notice a closed connection only later
	_ = s.engine.endTurn(s)
	_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
}

var nextSteps = [...]string{
	unreachable: "check that the server is up, the url is right, and the role has the grants in docs/engines.md",
	refused:     "the server refused a statement; mend what it names, and run again",
	badValue:    "mend the rows that the server refused, or what refuses them, and run again",
	denied:      "give the role the grants in docs/engines.md",
	locked:      "another session holds a lock; run again when it has finished",
	full:        "give the server more disk space or memory, and run again",
}

func (d *DB) explain(err error) error {
	if _, ours := errors.AsType[*problem.Error](err); err == nil || ours {
		return err
	}
	return problem.At(d.place(), "%s", d.said(err)).Try("%s", nextSteps[d.engine.fault(err)])
}

// said is a driver's error on one line, without secrets.
func (d *DB) said(err error) string {
	return strings.Join(strings.Fields(secret.Scrub(err, d.secrets()...)), " ")
}

func (s session) asText(expr string) string { return fmt.Sprintf(s.text, expr) }

// signed marks a statement, so that the gate knows its own in a query log. Snowflake strips leading comments.
func (s session) signed(query string) string {
	s.queries.Add(1)
	return query + " /* " + querylog.Marker + " */"
}

func (s session) exec(query string) (int64, error) {
	result, err := s.conn.ExecContext(s.ctx, s.signed(query))
	if err != nil {
		return 0, err
	}
	n, _ := result.RowsAffected() // DDL has none
	return n, nil
}

// A row is a result's cells as text, the one type that every driver gives alike. NULL is empty.
type row []string

// each calls f with every row. The row is reused.
func (s session) each(query string, f func(row)) error {
	return s.eachNamed(query, func(_ []string, r row) { f(r) })
}

func (s session) eachNamed(query string, f func(names []string, r row)) error {
	result, err := s.conn.QueryContext(s.ctx, s.signed(query))
	if err != nil {
		return err
	}
	defer result.Close()
	names, err := result.Columns()
	if err != nil {
		return err
	}
	cells, pointers, r := make([]sql.NullString, len(names)), make([]any, len(names)), make(row, len(names))
	for i := range cells {
		pointers[i] = &cells[i]
	}
	for result.Next() {
		if err := result.Scan(pointers...); err != nil {
			return err
		}
		for i, cell := range cells {
			r[i] = cell.String
		}
		f(names, r)
	}
	return result.Err()
}

// one returns the last row of a result, or nil.
func (s session) one(query string) (last row, err error) {
	err = s.each(query, func(r row) { last = r })
	return last, err
}
