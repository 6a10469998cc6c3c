package ledger

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/feedgate/feedgate/internal/problem"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	versionTable = "feedgate_versions"
	version      = 1 // of the last migration
)

var errNotCreated = errors.New("the ledger has not been created")

func (l *Ledger) prepare(ctx context.Context, o Options) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	var failure error
	// Workers that start together race to migrate. A migration is one transaction, so the losers just look again.
	for attempt := range 8 {
		have, err := l.version(ctx)
		switch {
		case err != nil:
			return l.explain(err)
		case have > version:
			return problem.At(l.place, "%w: a newer feedgate wrote it (format %d; this one knows %d)", ErrUnavailable, have, version).
				Try("upgrade feedgate; the ledger was not touched")
		case have == version:
			return l.claim(ctx, o)
		case o.ReadOnly && have == 0:
			return errNotCreated
		}
		failure = l.migrate(ctx)
		if failure != nil {
			time.Sleep(time.Duration(attempt) * 25 * time.Millisecond)
		}
	}
	return l.explain(failure)
}

// version reads the format without goose, which would create its table in a ledger that must stay untouched.
func (l *Ledger) version(ctx context.Context) (int, error) {
	var n int
	err := l.db.QueryRowContext(ctx, l.backend.countTables, versionTable).Scan(&n)
	if err != nil || n == 0 {
		return 0, err
	}
	err = l.db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM `+versionTable).Scan(&n)
	return n, err
}

func (l *Ledger) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(l.backend.migrations, l.db, files,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// claim keeps one deployment out of another's ledger, so that staging cannot close production's hold.
func (l *Ledger) claim(ctx context.Context, o Options) error {
	return l.transact(ctx, o.ReadOnly || o.Deployment == "", func(tx *Tx) error {
		owner, _, err := record[string](tx, `SELECT body FROM feedgate_meta WHERE name = 'deployment'`)
		switch {
		case err != nil || owner == o.Deployment:
			return err
		case owner != "":
			return problem.At(l.place, "belongs to the deployment %q, and this is %q", owner, o.Deployment).
				Try("give each deployment a ledger of its own, or correct deployment in the policy")
		case o.ReadOnly:
			return nil
		}
		return put(tx, "feedgate_meta", "deployment", o.Deployment)
	})
}
