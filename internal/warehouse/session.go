package warehouse

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// A Session is one connection, for the length of one call. An engine sends every statement through it.
type Session struct {
	Dialect manifests.Dialect

	ctx  context.Context
	conn *sql.Conn
	db   *DB
}

// A Row is a result's cells as text, the one type that every driver gives alike. NULL is empty.
type Row []string

// Bool reads a cell as a condition. NULL is false.
func (r Row) Bool(i int) bool { return r[i] == "1" || r[i] == "true" }

// Int reads a cell as a whole number. NULL is 0.
func (r Row) Int(i int) int { return int(number(r[i])) }

func number(cell string) int64 {
	n, _ := strconv.ParseInt(cell, 10, 64) // NULL counts as 0
	return n
}

// Literal writes a string in the engine's SQL.
func (s Session) Literal(text string) string { return s.db.syntax.Literal(text) }

// AsText casts an expression to text.
func (s Session) AsText(expr string) string { return fmt.Sprintf(s.db.syntax.Text, expr) }

// textOf is [Session.AsText] for a value of a known type, which may be bytes that are no text.
func (s Session) textOf(expr string, t manifests.Type) string {
	if s.db.syntax.TextOf != nil {
		return s.db.syntax.TextOf(expr, t)
	}
	return s.AsText(expr)
}

// Problem starts an error about this connection. It reaches the user as it is, so it must hold no secret.
func (s Session) Problem(format string, args ...any) *problem.Error {
	return s.db.problem(format, args...)
}

func (s Session) classify(err error) ErrorKind { return s.db.engine.Classify(err) }

// Exec runs a statement, and returns the number of rows that it touched.
func (s Session) Exec(statement string) (touched int64, err error) {
	err = s.db.send(s.ctx, statement, func(marked string) error {
		result, err := s.conn.ExecContext(s.ctx, marked)
		if err == nil {
			touched, _ = result.RowsAffected() // DDL has none
		}
		return err
	})
	return touched, err
}

// One returns the last row of a result, or nil.
func (s Session) One(query string) (last Row, err error) {
	err = s.Each(query, func(r Row) { last = r })
	return last, err
}

// Each calls f with every row. The row is reused.
func (s Session) Each(query string, f func(Row)) error {
	return s.eachNamed(query, func(_ []string, r Row) { f(r) })
}

// A Record is a row of a result whose columns are known only by name.
type Record struct {
	names []string
	row   Row
}

// Get returns a cell, or "" if there is no such column.
func (r Record) Get(name string) string {
	if i := slices.Index(r.names, name); i >= 0 {
		return r.row[i]
	}
	return ""
}

// Records returns every row of a result.
func (s Session) Records(query string) (all []Record, err error) {
	err = s.eachNamed(query, func(names []string, r Row) { all = append(all, Record{names, slices.Clone(r)}) })
	return all, err
}

func (s Session) eachNamed(query string, f func(names []string, r Row)) error {
	return s.db.send(s.ctx, query, func(marked string) error {
		result, err := s.conn.QueryContext(s.ctx, marked)
		if err != nil {
			return err
		}
		defer result.Close()
		return readRows(result, f)
	})
}

func readRows(result *sql.Rows, f func(names []string, r Row)) error {
	names, err := result.Columns()
	if err != nil {
		return err
	}
	cells := make([]sql.NullString, len(names))
	pointers := make([]any, len(names))
	for i := range cells {
		pointers[i] = &cells[i]
	}
	r := make(Row, len(names))
	for result.Next() {
		if err := result.Scan(pointers...); err != nil {
			return err
		}
		for i, cell := range cells {
			r[i] = cell.String
		}
		f(names, r)
	}
	return result.Err()
}
