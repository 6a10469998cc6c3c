package warehouse

import (
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/manifests"
)

type postgres struct{}

func openPostgres(url string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errBadURL("postgres://user:password@host:5432/database")
	}
	config.RuntimeParams["application_name"] = querylog.Marker
	config.RuntimeParams["client_encoding"] = "UTF8" // which a checksum depends on
	config.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: cancelTime}
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // nothing is prepared, so a pooler may sit between
	return stdlib.OpenDB(*config), nil
}

const ownSchemas = `n.nspname NOT IN ('pg_catalog', 'information_schema') AND n.nspname !~ '^pg_(toast|temp)'`

// postgresCatalog reads pg_attribute, since information_schema hides ungranted columns and materialized views.
// A domain counts as its base type. The first row is the search path.
const postgresCatalog = `
WITH RECURSIVE domains AS (
    SELECT oid, typbasetype AS base, typtypmod AS modifier, typnotnull AS required, typdefault IS NOT NULL AS filled
    FROM pg_type WHERE typtype = 'd'
  UNION ALL
    SELECT d.oid, t.typbasetype, greatest(d.modifier, t.typtypmod), d.required OR t.typnotnull, d.filled OR t.typdefault IS NOT NULL
    FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype = 'd'
)
SELECT '', n.nspname, c.relname, c.relkind IN ('v', 'm'), a.attname,
       format_type(coalesce(d.base, a.atttypid), coalesce(d.modifier, a.atttypmod))
         || coalesce(' collate ' || nullif(o.collname, 'default'), ''),
       a.attnotnull OR coalesce(d.required, false),
       a.atthasdef OR a.attidentity <> '' OR coalesce(d.filled, false),
       array_position(k.conkey, a.attnum),
       CASE WHEN a.attgenerated <> '' THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum) END,
       a.attnum
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN domains d ON d.oid = a.atttypid AND d.base NOT IN (SELECT oid FROM pg_type WHERE typtype = 'd')
LEFT JOIN pg_collation o ON o.oid = a.attcollation
LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND ` + ownSchemas + `
UNION ALL
SELECT '', '', '', false, s, '', false, false, 0, '', i FROM unnest(current_schemas(false)) WITH ORDINALITY p (s, i)
ORDER BY 2, 3, 11`

func (postgres) catalog(s session, _ []manifests.Name) (Catalog, error) {
	b := newBuilder(manifests.Postgres)
	err := s.each(postgresCatalog, func(r row) {
		if r[atTable] == "" {
			b.SearchPath = append(b.SearchPath, manifests.NameOf(r[atColumn]).Quoted(manifests.Postgres))
		} else {
			b.add(r)
		}
	})
	return b.finish(), err
}

// postgresDefinitions leaves out what belongs to extensions.
const postgresDefinitions = `
SELECT n.nspname, c.relname, format('CREATE VIEW %I.%I AS', n.nspname, c.relname) || pg_get_viewdef(c.oid)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('v', 'm') AND ` + ownSchemas + `
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
UNION ALL
SELECT n.nspname, p.proname, pg_get_functiondef(p.oid)
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
WHERE p.prokind IN ('f', 'p') AND l.lanname NOT IN ('c', 'internal') AND ` + ownSchemas + `
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e')
ORDER BY 1, 2, 3`

func (postgres) definitions(s session, _ Catalog) (all []manifests.Definition, err error) {
	err = s.each(postgresDefinitions, func(r row) {
		all = append(all, manifests.Definition{Name: manifests.NameOf(r[0], r[1]), SQL: r[2]})
	})
	return all, err
}

func (postgres) history(s session, _ time.Time, add func(querylog.Entry)) (HistoryInfo, error) {
	err := s.each(`SELECT s.query, pg_get_userbyid(s.userid), s.calls FROM pg_stat_statements s
		WHERE s.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())`, func(r row) {
		runs, _ := strconv.Atoi(r[2])
		add(querylog.Entry{SQL: r[0], User: r[1], Runs: runs, Unreadable: querylog.Withheld(r[0])})
	})
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		err = problem.At(s.place(), "pg_stat_statements cannot be read: %s", refusal.Message).
			Try("add it to shared_preload_libraries, and run CREATE EXTENSION pg_stat_statements")
	}
	return HistoryInfo{Totals: true}, err
}

func (postgres) syntax() syntax {
	return syntax{
		literal: func(s string) string {
			if strings.Contains(s, `\`) { // the same whatever standard_conforming_strings says
				return "E" + standardLiteral(strings.ReplaceAll(s, `\`, `\\`))
			}
			return standardLiteral(s)
		},
		text:       "CAST(%s AS text)",
		hash:       "md5(%s)",
		format1Sum: func(columns []string) string { return "sum(hashtextextended(ROW(" + list(columns) + ")::text, 0))" },
		distinctKeys: func(columns []string) string {
			return "count(DISTINCT (" + list(columns) + ")) FILTER (WHERE " + noneNull(columns) + ")"
		},
		collate:    manifests.Postgres.Quote,
		timestamp:  "timestamptz",
		anyText:    "text",
		exactText:  "varchar(255)",
		begin:      "BEGIN ISOLATION LEVEL READ COMMITTED",
		addColumn:  "ADD COLUMN",
		overriding: " OVERRIDING SYSTEM VALUE",
	}
}

// fault goes by the SQLSTATE, whose first two characters are its class.
func (postgres) fault(err error) fault {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return unreachable
	}
	switch code, class := refusal.Code, refusal.Code[:min(2, len(refusal.Code))]; {
	case code == "42501":
		return denied
	case code == "55P03", code == "40P01":
		return locked
	case class == "22", class == "23", class == "44", strings.HasPrefix(refusal.Routine, "numeric_"): // NaN as an integer is "not supported"
		return badValue
	case class == "53" && code != "53300":
		return full
	case class == "08", class == "28", class == "3D", class == "53", class == "57":
		return unreachable
	}
	return refused
}
