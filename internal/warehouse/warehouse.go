// Package warehouse reads catalogues, checks rows, appends them and masks columns, on any [Engine].
//
// To use a database, get a [DB] from engines.Open. To support another one, start with [Engine].
// Rows are checked by SQL that runs in the warehouse: only counts, hashes and a few samples come back.
// No call outlasts its timeout, and no error holds a secret.
package warehouse

import (
	"database/sql"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/manifests"
)

// A DB is a connection, which is not made until it is needed.
type DB struct {
	Name    string
	Dialect manifests.Dialect

	pool         *sql.DB
	engine       Engine
	syntax       Syntax
	log          *slog.Logger
	lockTimeout  time.Duration
	timeout      time.Duration
	queryTimeout time.Duration
	secrets      func() []string // a function, so that fmt cannot print them
	admission    func(refusal string) []string
	queries      atomic.Int64
	md5          atomic.Pointer[bool] // whether the server has it, once that is known
}

// New makes a connection of what an [Opener] returned, with the timeouts that the settings give.
func New(name string, dialect manifests.Dialect, driver Driver, settings config.Connection, log *slog.Logger) *DB {
	timeout := settings.Timeout.Or(time.Minute)
	return &DB{
		Name:         name,
		Dialect:      dialect,
		pool:         driver.Pool,
		engine:       driver.Engine,
		syntax:       driver.Engine.Syntax(),
		log:          log,
		admission:    driver.Admission,
		lockTimeout:  settings.LockTimeout.Or(2 * time.Second),
		timeout:      timeout,
		queryTimeout: settings.QueryTimeout.Or(timeout),
		secrets:      func() []string { return driver.Secrets },
	}
}

// Queries counts the statements sent so far.
func (d *DB) Queries() int64 { return d.queries.Load() }

// Close closes the connection. It does not wait long, since a driver may retry its goodbye for minutes.
func (d *DB) Close() {
	closed := make(chan struct{})
	go func() {
		_ = d.pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}
