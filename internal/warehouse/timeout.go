package warehouse

import (
	"context"
	"errors"
	"time"
)

// CancelTime is how long a call that was cut short may take to stop its statement on the server.
const CancelTime = 750 * time.Millisecond

var errNoAnswer = errors.New("no answer")

// within runs f on one connection, and gives up on it after the timeout even if the driver does not.
func within[T any](ctx context.Context, d *DB, timeout time.Duration, f func(Session) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		o.err = d.withSession(ctx, func(s Session) (err error) {
			o.value, err = f(s)
			return err
		})
		done <- o
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		select {
		case o = <-done:
		case <-time.After(CancelTime):
			o.err = ctx.Err()
		}
	}
	switch {
	case o.err == nil || ctx.Err() == nil:
		return o.value, d.explain(o.err)
	case errors.Is(ctx.Err(), context.Canceled):
		return o.value, d.problem("interrupted").Try("run again")
	}
	const hint = "check that the server is up and reachable; if it is only slow, raise timeout or query_timeout under [connections.%s]"
	return o.value, d.problem("%w within %s", errNoAnswer, timeout).Try(hint, d.Name)
}

// withSession runs f, and sees that nothing of it goes on running on the server once the context has ended.
func (d *DB) withSession(ctx context.Context, f func(Session) error) error {
	conn, err := d.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	s := Session{Dialect: d.Dialect, ctx: ctx, conn: conn, db: d}
	canceller, ok := d.engine.(Canceller)
	if !ok {
		return f(s)
	}
	cancelStatement, err := canceller.CancelStatement(s)
	if err != nil {
		return err
	}
	err = f(s)
	if err != nil && ctx.Err() != nil {
		d.cancelOnServer(ctx, cancelStatement)
	}
	return err
}

// cancelOnServer ignores a failure, which means that the server has noticed by itself.
func (d *DB) cancelOnServer(ended context.Context, statement string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ended), CancelTime)
	defer cancel()
	_ = d.send(ctx, statement, func(marked string) error {
		_, err := d.pool.ExecContext(ctx, marked)
		return err
	})
}
