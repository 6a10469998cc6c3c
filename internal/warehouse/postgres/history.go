package postgres

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/warehouse"
)

const historyQuery = `
SELECT s.query, pg_get_userbyid(s.userid), s.calls FROM pg_stat_statements s
WHERE s.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())`

func (engine) History(s warehouse.Session) (warehouse.History, error) {
	_, err := s.One(historyQuery + " LIMIT 1")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = s.Problem("pg_stat_statements cannot be read: %s", refusal.Message).
			Try("add it to shared_preload_libraries, and run CREATE EXTENSION pg_stat_statements")
	}
	return warehouse.History{Totals: true, Read: readStatements}, err
}

func readStatements(s warehouse.Session, _ warehouse.Span, add func(querylog.Entry)) error {
	return s.Each(historyQuery, func(r warehouse.Row) {
		add(querylog.Entry{SQL: r[0], User: r[1], Runs: r.Int(2), Unreadable: querylog.Withheld(r[0])})
	})
}
