// Package sqlite is the warehouse engine for SQLite files. It has no history, and can hide no column. Start with [Open].
package sqlite

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sqlitedriver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

type engine struct{}

var _ interface {
	warehouse.Engine
	warehouse.DefinitionReader
	warehouse.Loader
	warehouse.Masker
	warehouse.Format1Upgrader
} = engine{}

// Open is the engine's [warehouse.Opener].
func Open(at warehouse.Address) (warehouse.Driver, error) {
	registerFunctions()
	path := strings.TrimPrefix(strings.TrimPrefix(at.URL, "sqlite:"), "//")
	if !filepath.IsAbs(path) {
		path = filepath.Join(at.Dir, path)
	}
	if _, err := os.Stat(path); err != nil { // opening it would create an empty one
		return warehouse.Driver{}, problem.File(path, err)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return warehouse.Driver{}, err
	}
	dsn := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=rw&_pragma=busy_timeout(60000)"}
	pool, err := sql.Open("sqlite", dsn.String())
	return warehouse.Driver{Engine: engine{}, Pool: pool}, err
}

func (engine) Syntax() warehouse.Syntax {
	return warehouse.Syntax{
		Literal:      sqltext.Literal,
		Text:         "CAST(%s AS TEXT)",
		MD5:          "feedgate_md5(%s)",
		DistinctKeys: distinctKeys,
		Stray:        stray,
		JSON:         jsonSyntax,
		Begin:        "BEGIN EXCLUSIVE", // so that the only wait for readers comes first, and not at the commit
	}
}

func distinctKeys(columns []string) string {
	if len(columns) == 1 {
		return sqltext.CountDistinct(columns)
	}
	return "" // DISTINCT takes one value, and to join several as text would lose their collations
}

// rowText writes the values of several columns as one.
func rowText(columns []string) string {
	return joinCells(sqltext.Map(columns, func(c string) string { return "quote(" + c + ")" }))
}

// joinCells joins cells in pieces, since a function takes only so many arguments.
func joinCells(cells []string) string {
	var pieces []string
	for piece := range slices.Chunk(cells, 100) {
		pieces = append(pieces, "concat_ws(',', "+sqltext.List(piece)+")")
	}
	return strings.Join(pieces, " || ',' || ")
}

// PlanMask is here only to say why SQLite cannot.
func (engine) PlanMask(_ warehouse.Session, m warehouse.Mask) (warehouse.MaskPlan, error) {
	return warehouse.CannotMask(m, "sqlite has no roles or privileges"), nil
}

func (engine) Classify(err error) warehouse.ErrorKind {
	refusal, ok := errors.AsType[*sqlitedriver.Error](err)
	if !ok {
		return warehouse.Unreachable
	}
	switch refusal.Code() & 0xff { // the rest of the code is detail
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
		return warehouse.Locked
	case codes.SQLITE_CONSTRAINT, codes.SQLITE_MISMATCH, codes.SQLITE_TOOBIG:
		return warehouse.BadValue
	case codes.SQLITE_FULL, codes.SQLITE_NOMEM:
		return warehouse.OutOfSpace
	case codes.SQLITE_ERROR, codes.SQLITE_READONLY:
		return warehouse.Refused
	}
	return warehouse.Unreachable
}
