package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// A Tx is one transaction.
type Tx struct {
	ctx    context.Context
	tx     *sql.Tx
	ledger *Ledger
}

func (t *Tx) exec(query string, args ...any) error {
	_, err := t.tx.ExecContext(t.ctx, query, args...)
	return t.ledger.explain(err)
}

// each calls scan for every row of a query.
func (t *Tx) each(scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := t.tx.QueryContext(t.ctx, query, args...)
	if err != nil {
		return t.ledger.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return t.ledger.explain(err)
		}
	}
	return t.ledger.explain(rows.Err())
}

// nextSeq numbers a new row. It cannot clash, since updates take turns.
func (t *Tx) nextSeq(table string) (seq int64, err error) {
	err = t.each(func(r *sql.Rows) error { return r.Scan(&seq) }, `SELECT coalesce(max(seq), 0) + 1 FROM `+table)
	return seq, err
}

// asWritten reads what encoding/json wrote, in one pass where that takes two. A check reads every feed's record three times.
var asWritten = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// records decodes the bodies that a query returns.
func records[T any](t *Tx, query string, args ...any) ([]T, error) {
	var all []T
	err := t.each(func(r *sql.Rows) error {
		var body []byte
		var v T
		if err := r.Scan(&body); err != nil {
			return err
		}
		if err := jsonv2.Unmarshal(body, &v, asWritten); err != nil {
			return fmt.Errorf("a record is damaged: %w", err)
		}
		all = append(all, v)
		return nil
	}, query, args...)
	return all, err
}

func record[T any](t *Tx, query string, args ...any) (v T, found bool, err error) {
	all, err := records[T](t, query, args...)
	if len(all) == 0 {
		return v, false, err
	}
	return all[0], true, err
}

// write runs a statement whose first parameter is v as JSON.
func write[T any](t *Tx, query string, v T, args ...any) error {
	body, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return t.exec(query, append([]any{string(body)}, args...)...)
}

// put stores v under a name.
func put[T any](t *Tx, table, name string, v T) error {
	return write(t, `INSERT INTO `+table+` (body, name) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET body = excluded.body`, v, name)
}

// Mark returns the time last stored under a name, such as when a history was refreshed.
func (t *Tx) Mark(name string) (time.Time, error) {
	at, _, err := record[time.Time](t, `SELECT body FROM feedgate_meta WHERE name = $1`, "mark "+name)
	return at, err
}

// SetMark stores a time under a name.
func (t *Tx) SetMark(name string, at time.Time) error {
	return put(t, "feedgate_meta", "mark "+name, at)
}
