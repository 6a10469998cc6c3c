// Package warehouse reads catalogues, checks rows and appends them, on PostgreSQL, Snowflake, MySQL and SQLite.
//
// Start with [Open]. Rows are checked by SQL that runs in the warehouse: only counts, hashes and
// a few samples come back. No call outlasts its timeout, and no error holds a secret.
package warehouse

import (
	"database/sql"
	"strings"
	"sync/atomic"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// An engine is what differs between databases.
type engine interface {
	// catalog reads every table in a fixed number of queries. Wanted tells it where else to look.
	catalog(s session, wanted []manifests.Name) (Catalog, error)
	// definitions returns the views and routines, each as a CREATE statement.
	definitions(s session, c Catalog) ([]manifests.Definition, error)
	syntax() syntax
	// fault sorts an error of the driver's.
	fault(err error) fault
	loader
}

// A canceller is an engine whose driver leaves a statement running on the server when its context ends.
type canceller interface {
	// cancellation returns the statement by which another connection ends this one's work.
	cancellation(s session) (string, error)
}

// A DB is a connection, which is not made until it is needed.
type DB struct {
	Name    string
	Dialect manifests.Dialect

	syntax
	db           *sql.DB
	engine       engine
	lockTimeout  time.Duration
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
	d := &DB{Name: name, timeout: c.Timeout.Or(time.Minute), lockTimeout: c.LockTimeout.Or(2 * time.Second)}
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
	d.syntax, d.secrets = d.engine.syntax(), func() []string { return secrets }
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
