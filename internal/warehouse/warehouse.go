// Package warehouse reads catalogues, checks rows and appends them, on PostgreSQL, Snowflake, MySQL and SQLite.
//
// Start with [Open]. Rows are checked by SQL that runs in the warehouse: only counts, hashes and
// a few samples come back. No call outlasts its timeout, and no error holds a secret.
package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/consumers/querylog"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/manifests"
)

// An engine is what differs between databases.
type engine interface {
	// catalog reads every table in a fixed number of queries. Wanted tells it where else to look.
	catalog(s session, wanted []manifests.Name) (Catalog, error)
	// definitions returns the views and routines, each as a CREATE statement.
	definitions(s session, c Catalog) ([]manifests.Definition, error)
	syntax() syntax
}

// A DB is a connection, which is not made until it is needed.
type DB struct {
	Name    string
	Dialect manifests.Dialect

	db           *sql.DB
	engine       engine
	timeout      time.Duration
	queryTimeout time.Duration
	secrets      func() []string
	queries      atomic.Int64
}

// DialectOf tells a connection's engine without connecting.
func DialectOf(c config.Connection) (manifests.Dialect, error) {
	url, err := c.URL.Reveal()
	if err != nil {
		return "", err
	}
	switch scheme, _, _ := strings.Cut(url, ":"); {
	case scheme == "postgres", scheme == "postgresql":
		return manifests.Postgres, nil
	case scheme == "snowflake", c.Profile != "":
		return manifests.Snowflake, nil
	case scheme == "mysql", scheme == "mariadb":
		return manifests.MySQL, nil
	case scheme == "sqlite":
		return manifests.SQLite, nil
	}
	return "", problem.New("the url is of no known engine").Try("start it with postgres://, snowflake://, mysql:// or sqlite:")
}

// Open prepares a connection. Files that it names are relative to dir.
func Open(name string, c config.Connection, dir string) (*DB, error) {
	d := &DB{Name: name, timeout: c.Timeout.Or(time.Minute)}
	d.queryTimeout = c.QueryTimeout.Or(d.timeout)
	err := d.open(c, dir)
	if err != nil {
		return nil, problem.At(d.place(), "%w", err)
	}
	return d, nil
}

func (d *DB) open(c config.Connection, dir string) (err error) {
	if d.Dialect, err = DialectOf(c); err != nil {
		return err
	}
	url, _ := c.URL.Reveal()
	secrets := []string{url}
	switch d.Dialect {
	case manifests.Postgres:
		d.engine = postgres{}
		d.db, err = openPostgres(url)
	case manifests.MySQL:
		d.engine = mysql{}
		d.db, err = openMySQL(url)
	case manifests.SQLite:
		d.engine, secrets = sqlite{}, nil
		d.db, err = openSQLite(url, dir)
	default:
		d.engine = snowflake{}
		d.db, secrets, err = openSnowflake(url, c, dir)
	}
	d.secrets = func() []string { return secrets }
	return err
}

// errBadURL stands in for a parser's own error, which would quote the URL.
func errBadURL(form string) error {
	return problem.New("the url cannot be read").Try("write %s, with signs in the password percent-encoded", form)
}

func (d *DB) place() string { return "connection " + d.Name }

// Queries counts the statements sent so far.
func (d *DB) Queries() int64 { return d.queries.Load() }

// Close closes the connection. It does not wait long: gosnowflake retries its goodbye for minutes.
func (d *DB) Close() {
	closed := make(chan struct{})
	go func() {
		_ = d.db.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}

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
		conn, err := d.db.Conn(ctx)
		if o.err = err; err == nil {
			o.value, o.err = f(session{ctx, conn, d})
			_ = conn.Close()
		}
		done <- o
	}()
	select {
	case o := <-done:
		if o.err == nil || ctx.Err() == nil {
			return o.value, d.explain(o.err)
		}
	case <-ctx.Done():
		select { // a moment for the driver to cancel the query on the server
		case <-done:
		case <-time.After(250 * time.Millisecond):
		}
	}
	var zero T
	if errors.Is(ctx.Err(), context.Canceled) {
		return zero, problem.At(d.place(), "interrupted").Try("run again")
	}
	return zero, problem.At(d.place(), "no answer within %s", timeout).
		Try("check that the server is up and reachable; if it is only slow, raise timeout or query_timeout under [connections.%s]", d.Name)
}

func (d *DB) explain(err error) error {
	var ours *problem.Error
	if err == nil || errors.As(err, &ours) {
		return err
	}
	return problem.At(d.place(), "%s", strings.Join(strings.Fields(secret.Scrub(err, d.secrets()...)), " ")).
		Try("check that the server is up, the url is right, and the role has the grants in docs/engines.md")
}

// A session is one connection, for the length of one call.
type session struct {
	ctx  context.Context
	conn *sql.Conn
	*DB
}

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
