// Package ledger is the gate's memory: baselines, findings, holds, loads and the alert outbox.
//
// Start with [Connect], and work inside [Ledger.Update] or [Ledger.View]. Updates run one at a time
// across all processes, so each may read a [Feed], change it in memory and save it.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/pressly/goose/v3/database"
	"github.com/zeebo/xxh3"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// A Ledger is an open ledger, on SQLite or PostgreSQL.
type Ledger struct {
	db      *sql.DB
	backend *backend
	place   string // for messages; never a URL
	scrub   func(error) string
	path    string // of its file, if it is one
}

// A backend is what differs between the databases that can hold a ledger.
type backend struct {
	// open sets the ledger's db, and its place and scrub if the location may hold a secret.
	open func(*Ledger, Options) error
	// migrations is goose's name for it.
	migrations database.Dialect
	// countTables counts the tables named $1.
	countTables string
	// lockUpdates makes updates take turns, if beginning a transaction does not.
	lockUpdates string
	// snapshot is the level at which a view sees one state throughout.
	snapshot sql.IsolationLevel
	// isUnreachable, if set, tells a server that does not answer from one that is busy.
	isUnreachable func(error) bool
	// tryLock is [Ledger.TryLock].
	tryLock func(ctx context.Context, l *Ledger, key int64) (unlock func(), err error)
	// tryWriting is given a ledger that has not been opened.
	tryWriting func(ctx context.Context, l *Ledger, location string) (grants []string, err error)
}

// Options say where a ledger is and how it is used.
type Options struct {
	Location   string // a file, or a PostgreSQL URL or keyword string
	Deployment string // a ledger belongs to the first deployment that writes to it
	ReadOnly   bool   // write nothing; a ledger that does not exist reads as empty
	MustExist  bool   // it has been opened before, so a file that is missing has been lost
}

// transactionTimeout is how long any one transaction may take, waiting for others included.
const transactionTimeout = 45 * time.Second

// Connect opens a ledger, and creates or upgrades it if need be.
func Connect(ctx context.Context, o Options) (*Ledger, error) {
	l := unopened(o.Location)
	err := l.backend.open(l, o)
	if err == nil {
		err = l.prepare(ctx, o)
		if err == nil {
			return l, nil
		}
		_ = l.Close()
	}
	if errors.Is(err, errNotCreated) {
		return Blank(ctx)
	}
	return nil, err
}

func unopened(location string) *Ledger {
	l := &Ledger{backend: &sqliteBackend, place: "ledger " + location, scrub: error.Error}
	if OnPostgres(location) {
		l.backend = &postgresBackend
	}
	return l
}

// TryWriting finds out whether a ledger could be created or changed, and does neither. It returns any grants that are missing.
func TryWriting(ctx context.Context, location string) (grants []string, err error) {
	l := unopened(location)
	return l.backend.tryWriting(ctx, l, location)
}

// Close closes the ledger.
func (l *Ledger) Close() error { return l.db.Close() }

// TryLock takes a lock that ends with the process, however that ends. It returns nil if another has it.
func (l *Ledger) TryLock(ctx context.Context, name string) (unlock func(), err error) {
	unlock, err = l.backend.tryLock(ctx, l, int64(xxh3.HashString(name)>>1))
	return unlock, l.explain(err)
}

// ErrUnavailable is in every error that comes from the ledger's own database.
var ErrUnavailable = errors.New("cannot be used")

func (l *Ledger) explain(err error) error {
	if err == nil {
		return nil
	}
	cause := words.OneLine(l.scrub(err))
	hint := "check that its folder or server is there, and that this user may write to it"
	switch {
	case strings.Contains(cause, "not a database"), strings.Contains(cause, "malformed"), strings.Contains(cause, "damaged"):
		hint = "restore it from a backup; moving it aside starts afresh, and forgets all holds and baselines"
	case l.backend.isUnreachable != nil && l.backend.isUnreachable(err):
		hint = "its server does not answer; check that it is up and reachable"
	case strings.Contains(cause, "locked"), strings.Contains(cause, "lock timeout"), errors.Is(err, context.DeadlineExceeded):
		hint = "another process is holding it; run again when that has finished"
	case strings.Contains(cause, "full"), strings.Contains(cause, "no space"):
		hint = "free some disk space, and run again"
	}
	return problem.At(l.place, "%w: %s", ErrUnavailable, cause).Try("%s", hint)
}

// Update runs f in a transaction, and commits if it returns nil.
func (l *Ledger) Update(ctx context.Context, f func(*Tx) error) error {
	return l.transact(ctx, false, f)
}

// View runs f in a transaction that only reads.
func (l *Ledger) View(ctx context.Context, f func(*Tx) error) error { return l.transact(ctx, true, f) }

func (l *Ledger) transact(ctx context.Context, readOnly bool, f func(*Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	options := &sql.TxOptions{ReadOnly: readOnly}
	if readOnly {
		options.Isolation = l.backend.snapshot
	}
	sqlTx, err := l.db.BeginTx(ctx, options)
	if err != nil {
		return l.explain(err)
	}
	defer func() { _ = sqlTx.Rollback() }() // after a commit there is nothing to undo
	tx := &Tx{ctx: ctx, tx: sqlTx, ledger: l}
	if !readOnly && l.backend.lockUpdates != "" {
		if err := tx.exec(l.backend.lockUpdates); err != nil {
			return err
		}
	}
	if err := f(tx); err != nil {
		return err
	}
	return l.explain(sqlTx.Commit())
}
