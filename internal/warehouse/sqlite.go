package warehouse

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"hash/fnv"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	sqlitedriver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

type sqlite struct{}

// registerFunctions gives SQLite the hashes that the other engines have.
var registerFunctions = sync.OnceFunc(func() {
	sqlitedriver.MustRegisterDeterministicScalarFunction("feedgate_md5", 1, func(_ *sqlitedriver.FunctionContext, args []driver.Value) (driver.Value, error) {
		if args[0] == nil {
			return nil, nil
		}
		return string(rows.HashOf(fmt.Sprint(args[0]))), nil
	})
	sqlitedriver.MustRegisterDeterministicScalarFunction("feedgate_hash", 1, func(_ *sqlitedriver.FunctionContext, args []driver.Value) (driver.Value, error) {
		h := fnv.New64a()
		_, _ = fmt.Fprint(h, args[0])
		return int64(h.Sum64() * 0x9E3779B97F4A7C15 >> 32), nil // 32 bits, so that sum() cannot overflow
	})
	sqlitedriver.MustRegisterFunction("feedgate_checksum", &sqlitedriver.FunctionImpl{
		NArgs: 1, Deterministic: true,
		MakeAggregate: func(sqlitedriver.FunctionContext) (sqlitedriver.AggregateFunction, error) { return new(hashSum), nil },
	})
})

func openSQLite(text, dir string) (*sql.DB, error) {
	registerFunctions()
	path := strings.TrimPrefix(strings.TrimPrefix(text, "sqlite:"), "//")
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if _, err := os.Stat(path); err != nil { // opening it would create an empty one
		return nil, problem.File(path, err)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=rw&_pragma=busy_timeout(60000)"}
	return sql.Open("sqlite", dsn.String())
}

// A view whose table has lost a column makes pragma_table_xinfo fail, and one of those must not hide the rest.
const sqliteCatalog = `
SELECT '', '', m.name, m.type = 'view', c.name, c.type, c."notnull",
       c.dflt_value IS NOT NULL OR c.hidden > 1 OR c.pk > 0 AND upper(c.type) = 'INTEGER', c.pk, iif(c.hidden > 1, '*', '')
FROM pragma_table_list m, pragma_table_xinfo(m.name) c
WHERE m.schema = 'main' AND m.name NOT LIKE 'sqlite\_%' ESCAPE '\' AND m.ncol > 0 AND m.type IN ('table', 'view') AND c.hidden <> 1
ORDER BY m.name, c.cid`

func (sqlite) catalog(s session, _ []manifests.Name) (Catalog, error) {
	b := newBuilder(manifests.SQLite)
	err := s.each(sqliteCatalog, b.add)
	return b.finish(), err
}

func (sqlite) definitions(s session, _ Catalog) (all []manifests.Definition, err error) {
	err = s.each(`SELECT name, sql FROM sqlite_schema WHERE type = 'view' ORDER BY name`, func(r row) {
		all = append(all, manifests.Definition{Name: manifests.NameOf(r[0]), SQL: r[1]})
	})
	return all, err
}

// sqliteRow joins cells in pieces, since a function takes only so many arguments.
func sqliteRow(cells []string) string {
	var pieces []string
	for piece := range slices.Chunk(cells, 100) {
		pieces = append(pieces, "concat_ws(',', "+list(piece)+")")
	}
	return strings.Join(pieces, " || ',' || ")
}

func (sqlite) syntax() syntax {
	row := func(columns []string) string {
		return sqliteRow(mapped(columns, func(c string) string { return "quote(" + c + ")" }))
	}
	return syntax{
		literal:    standardLiteral,
		text:       "CAST(%s AS TEXT)",
		hash:       "feedgate_md5(%s)",
		format1Sum: func(columns []string) string { return "sum(feedgate_hash(" + row(columns) + "))" },
		distinctKeys: func(columns []string) string {
			if len(columns) == 1 {
				return countDistinct(columns)
			}
			return "count(DISTINCT " + row(columns) + ") FILTER (WHERE " + noneNull(columns) + ")"
		},
		collate:   manifests.SQLite.Quote,
		timestamp: "timestamp",
		anyText:   "text",
		exactText: "varchar(255)",
		begin:     "BEGIN EXCLUSIVE", // so that the only wait for readers comes first, and not at the commit
		addColumn: "ADD COLUMN",
	}
}

func (sqlite) fault(err error) fault {
	refusal, ok := errors.AsType[*sqlitedriver.Error](err)
	if !ok {
		return unreachable
	}
	switch refusal.Code() & 0xff { // the rest of the code is detail
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
		return locked
	case codes.SQLITE_CONSTRAINT, codes.SQLITE_MISMATCH, codes.SQLITE_TOOBIG:
		return badValue
	case codes.SQLITE_FULL, codes.SQLITE_NOMEM:
		return full
	case codes.SQLITE_ERROR, codes.SQLITE_READONLY:
		return refused
	}
	return unreachable
}
