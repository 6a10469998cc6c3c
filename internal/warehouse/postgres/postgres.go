// Package postgres is the warehouse engine for PostgreSQL. It masks by column privileges. Start with [Open].
package postgres

import (
	"cmp"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

type engine struct{}

var _ interface {
	warehouse.Engine
	warehouse.DefinitionReader
	warehouse.HistoryReader
	warehouse.Loader
	warehouse.Auditor
	warehouse.PartLister
	warehouse.Masker
	warehouse.RouteFinder
	warehouse.TableLocator
	warehouse.Format1Upgrader
} = engine{}

// Open is the engine's [warehouse.Opener].
func Open(at warehouse.Address) (warehouse.Driver, error) {
	settings, err := pgx.ParseConfig(at.URL)
	if err != nil {
		return warehouse.Driver{}, warehouse.BadURL("postgres://user:password@host:5432/database")
	}
	settings.RuntimeParams["application_name"] = querylog.Marker
	settings.RuntimeParams["client_encoding"] = "UTF8" // which a checksum depends on
	settings.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: warehouse.CancelTime}
	}
	settings.DefaultQueryExecMode = pgx.QueryExecModeExec // nothing is prepared, so a pooler may sit between
	quote := manifests.Postgres.Quote
	admission := func(string) []string {
		return []string{"GRANT CONNECT ON DATABASE " + quote(cmp.Or(settings.Database, settings.User)) + " TO " + quote(settings.User)}
	}
	return warehouse.Driver{Engine: engine{}, Pool: stdlib.OpenDB(*settings), Secrets: []string{at.URL}, Admission: admission}, nil
}

func (engine) Syntax() warehouse.Syntax {
	return warehouse.Syntax{
		Literal: literal,
		Text:    "CAST(%s AS text)",
		MD5:     "md5(%s)",
		DistinctKeys: func(columns []string) string {
			return "count(DISTINCT (" + sqltext.List(columns) + ")) FILTER (WHERE " + sqltext.NoneNull(columns) + ")"
		},
		JSON:  jsonSyntax,
		Begin: "BEGIN ISOLATION LEVEL READ COMMITTED",
	}
}

// literal means the same whatever standard_conforming_strings says.
func literal(s string) string {
	if strings.Contains(s, `\`) {
		return "E" + sqltext.Literal(strings.ReplaceAll(s, `\`, `\\`))
	}
	return sqltext.Literal(s)
}

// regclass is a table's OID, or NULL if there is no such table.
func regclass(table manifests.Name) string {
	return "to_regclass(" + literal(manifests.Postgres.QuoteName(table)) + ")"
}

// Classify goes by the SQLSTATE, whose first two characters are its class.
func (engine) Classify(err error) warehouse.ErrorKind {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return warehouse.Unreachable
	}
	code := refusal.Code
	class := code[:min(2, len(code))]
	fromNumeric := strings.HasPrefix(refusal.Routine, "numeric_") // NaN as an integer is "not supported"
	switch {
	case code == "42501":
		return warehouse.Denied
	case code == "55P03", code == "40P01":
		return warehouse.Locked
	case class == "22", class == "23", class == "44", fromNumeric:
		return warehouse.BadValue
	case class == "53" && code != "53300":
		return warehouse.OutOfSpace
	case class == "08", class == "28", class == "3D", class == "53", class == "57":
		return warehouse.Unreachable
	}
	return warehouse.Refused
}
