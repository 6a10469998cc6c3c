// Package ledger is the gate's memory: baselines, findings, holds, loads and the alert outbox.
//
// Start with [Connect], and work inside [Ledger.Update] or [Ledger.View]. Updates run one at a time
// across all processes, so each may read a [Feed], change it in memory and save it.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
)

// A Ledger is an open ledger, on SQLite or PostgreSQL.
type Ledger struct {
	db       *sql.DB
	postgres bool
	place    string // for messages; never a URL
	scrub    func(error) string
}

// Options say where a ledger is and how it is used.
type Options struct {
	Location   string // a file, or a PostgreSQL URL or keyword string
	Deployment string // a ledger belongs to the first deployment that writes to it
	ReadOnly   bool   // write nothing; a ledger that does not exist reads as empty
}

// patience is how long any one transaction may take, waiting for others included.
const patience = 45 * time.Second

// keywordDSN finds one of libpq's keywords, as in "host=db user=gate".
var keywordDSN = regexp.MustCompile(`(^|\s)(host|hostaddr|port|dbname|user|password|passfile|service|sslmode)\s*=`)

// OnPostgres reports whether a location is a PostgreSQL URL or keyword string, and not a file.
func OnPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://") || keywordDSN.MatchString(location)
}

// Connect opens a ledger, and creates or upgrades it if need be.
func Connect(ctx context.Context, o Options) (*Ledger, error) {
	l := &Ledger{postgres: OnPostgres(o.Location), place: "ledger " + o.Location, scrub: error.Error}
	if l.postgres {
		l.place = "ledger"
	} else if _, err := os.Stat(o.Location); o.ReadOnly && errors.Is(err, fs.ErrNotExist) {
		return Blank(ctx)
	}
	if err := l.dial(o); err != nil {
		return nil, err
	}
	err := l.prepare(ctx, o)
	if err == nil {
		return l, nil
	}
	_ = l.Close()
	if errors.Is(err, errNotCreated) {
		return Blank(ctx)
	}
	return nil, err
}

// Blank returns an empty ledger that lives in memory.
func Blank(ctx context.Context) (*Ledger, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have a memory of its own
	l := &Ledger{db: db, place: "ledger", scrub: error.Error}
	return l, l.prepare(ctx, Options{})
}

func (l *Ledger) dial(o Options) error {
	if l.postgres {
		config, err := pgx.ParseConfig(o.Location)
		if err != nil { // whose text would quote the URL
			return problem.At(l.place, "the URL cannot be read").Try("write postgres://user:password@host:5432/database, with signs in the password percent-encoded")
		}
		l.scrub = func(err error) string { return secret.Scrub(err, o.Location, config.Password) }
		if config.ConnectTimeout == 0 {
			config.ConnectTimeout = 10 * time.Second
		}
		l.db = stdlib.OpenDB(*config)
		l.db.SetMaxOpenConns(2) // many workers share the server
		return nil
	}
	path, err := filepath.Abs(o.Location)
	if err == nil && !o.ReadOnly {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)"}
		l.db, err = sql.Open("sqlite", dsn.String())
	}
	if err == nil {
		l.db.SetMaxOpenConns(1)
	}
	return l.explain(err)
}

// Close closes the ledger.
func (l *Ledger) Close() error { return l.db.Close() }

// ErrUnavailable is in every error that comes from the ledger's own database.
var ErrUnavailable = errors.New("cannot be used")

func (l *Ledger) explain(err error) error {
	if err == nil {
		return nil
	}
	cause, hint := strings.Join(strings.Fields(l.scrub(err)), " "), "check that its folder or server is there, and that this user may write to it"
	switch {
	case strings.Contains(cause, "not a database"), strings.Contains(cause, "malformed"), strings.Contains(cause, "damaged"):
		hint = "restore it from a backup; moving it aside starts afresh, and forgets all holds and baselines"
	case l.postgres && (errors.Is(err, context.DeadlineExceeded) || pgconn.Timeout(err)):
		hint = "its server does not answer; check that it is up and reachable"
	case strings.Contains(cause, "locked"), strings.Contains(cause, "lock timeout"), errors.Is(err, context.DeadlineExceeded):
		hint = "another process is holding it; run again when that has finished"
	case strings.Contains(cause, "full"), strings.Contains(cause, "no space"):
		hint = "free some disk space, and run again"
	}
	return problem.At(l.place, "%w: %s", ErrUnavailable, cause).Try("%s", hint)
}

// lockKey is the advisory lock that makes PostgreSQL's updates take turns, as SQLite's do.
const lockKey = 0x66656564_67617465 // "feedgate"

// Update runs f in a transaction, and commits if it returns nil.
func (l *Ledger) Update(ctx context.Context, f func(*Tx) error) error {
	return l.transact(ctx, false, f)
}

// View runs f in a transaction that only reads.
func (l *Ledger) View(ctx context.Context, f func(*Tx) error) error { return l.transact(ctx, true, f) }

func (l *Ledger) transact(ctx context.Context, readOnly bool, f func(*Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	options := &sql.TxOptions{ReadOnly: readOnly}
	if l.postgres && readOnly {
		options.Isolation = sql.LevelRepeatableRead
	}
	sqlTx, err := l.db.BeginTx(ctx, options)
	if err != nil {
		return l.explain(err)
	}
	defer sqlTx.Rollback() //nolint:errcheck // after a commit there is nothing to undo
	tx := &Tx{ctx: ctx, tx: sqlTx, ledger: l}
	if l.postgres && !readOnly {
		// The server ends a long wait for the lock, so that the wait is not taken for a server that has stopped answering.
		if err := tx.exec(`SELECT pg_advisory_xact_lock($1) FROM set_config('lock_timeout', '30s', true)`, int64(lockKey)); err != nil {
			return err
		}
	}
	if err := f(tx); err != nil {
		return err
	}
	return l.explain(sqlTx.Commit())
}
