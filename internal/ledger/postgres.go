package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3/database"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
)

// lockKey is the advisory lock that makes updates take turns.
const lockKey int64 = 0x66656564_67617465 // "feedgate"

var postgresBackend = backend{
	open:        openPostgres,
	tryWriting:  tryWritingTables,
	tryLock:     tryAdvisoryLock,
	migrations:  database.DialectPostgres,
	countTables: `SELECT count(to_regclass($1))`,
	// The server ends a long wait for the lock, so that the wait is not taken for a server that has stopped answering.
	lockUpdates:   fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d) FROM set_config('lock_timeout', '30s', true)`, lockKey),
	snapshot:      sql.LevelRepeatableRead,
	isUnreachable: func(err error) bool { return errors.Is(err, context.DeadlineExceeded) || pgconn.Timeout(err) },
}

// keywordDSN finds one of libpq's keywords, as in "host=db user=gate".
var keywordDSN = regexp.MustCompile(`(^|\s)(host|hostaddr|port|dbname|user|password|passfile|service|sslmode)\s*=`)

// OnPostgres reports whether a location is a PostgreSQL URL or keyword string, and not a file.
func OnPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://") || keywordDSN.MatchString(location)
}

func openPostgres(l *Ledger, o Options) error {
	l.place = "ledger"
	config, err := pgx.ParseConfig(o.Location)
	if err != nil { // whose text would quote the URL
		return problem.At(l.place, "the URL cannot be read").
			Try("write postgres://user:password@host:5432/database, with signs in the password percent-encoded")
	}
	l.scrub = func(err error) string { return secret.Scrub(err, o.Location, config.Password) }
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	l.db = stdlib.OpenDB(*config)
	l.db.SetMaxOpenConns(2) // many workers share the server
	return nil
}

// missingGrantsQuery asks for CREATE even if the tables are there, since a later release may add one.
const missingGrantsQuery = `
SELECT format('GRANT USAGE, CREATE ON SCHEMA %I TO %I', coalesce(current_schema(), 'public'), current_user)
WHERE NOT coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)
UNION ALL
SELECT format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %I', oid::regclass, current_user) FROM pg_class
WHERE relkind = 'r' AND relname LIKE 'feedgate\_%' AND relname <> 'feedgate_appends' AND pg_table_is_visible(oid)
  AND NOT (has_table_privilege(oid, 'INSERT') AND has_table_privilege(oid, 'UPDATE') AND has_table_privilege(oid, 'DELETE'))`

func tryWritingTables(ctx context.Context, l *Ledger, location string) (grants []string, err error) {
	if err := openPostgres(l, Options{Location: location}); err != nil {
		return nil, err
	}
	defer l.Close()
	err = l.View(ctx, func(tx *Tx) error {
		return tx.each(func(r *sql.Rows) error {
			grants = append(grants, "")
			return r.Scan(&grants[len(grants)-1])
		}, missingGrantsQuery)
	})
	return grants, err
}

// tryAdvisoryLock holds a transaction open, since a pooler would hand a session's lock to someone else.
func tryAdvisoryLock(ctx context.Context, l *Ledger, key int64) (func(), error) {
	tx, err := l.db.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	unlock := func() { _ = tx.Rollback() }
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	var isOurs bool
	err = tx.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock($1 # hashtext(current_schema())::bigint)
		FROM set_config('idle_in_transaction_session_timeout', '0', true)`, key).Scan(&isOurs)
	if !isOurs {
		unlock()
		return nil, err
	}
	return unlock, nil
}
