package standin

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"
)

type session struct {
	*account
	user, role string
	parameters map[string]string
	client     net.Conn // that it last came on

	conn    *sql.Conn
	inTx    bool
	drafts  []draft
	lagging bool // it reads the rows as they were when it signed in
	aborts  int  // how often its client has been lost
}

// A result is a statement's rows. NULL is nil.
type result struct {
	names []string
	rows  [][]*string
	isDML bool
}

func (r *result) add(cells ...string) {
	row := make([]*string, len(cells))
	for i := range cells {
		if cells[i] != "" {
			row[i] = &cells[i]
		}
	}
	r.rows = append(r.rows, row)
}

func (a *account) signIn(user, role string, parameters map[string]string) (*session, error) {
	conn, err := a.rows.Conn(context.Background())
	s := &session{account: a, user: user, role: role, parameters: parameters, conn: conn}
	if err == nil && a.mood.ReadsLag {
		s.lagging = true
		err = s.exec("BEGIN; SELECT count(*) FROM sqlite_schema")
	}
	return s, err
}

func (s *session) exec(statement string) error {
	_, err := s.conn.ExecContext(context.Background(), statement)
	return err
}

func (s *session) query(statement string, args ...any) (r result, err error) {
	rows, err := s.conn.QueryContext(context.Background(), statement, args...)
	if err != nil {
		return r, err
	}
	r.names, r.rows, err = Rows(rows)
	return r, err
}

// cell returns the one value of a query, or "".
func (s *session) cell(query string) (value string) {
	_ = s.conn.QueryRowContext(context.Background(), query).Scan(&value)
	return value
}

// MostRows limits a result, as a generated join may have more than memory holds.
const MostRows = 1_000_000

// Rows reads and closes a result. NULL is nil.
func Rows(result *sql.Rows) (names []string, rows [][]*string, err error) {
	defer result.Close()
	if names, err = result.Columns(); err != nil {
		return nil, nil, err
	}
	for result.Next() {
		if len(rows) == MostRows {
			return nil, nil, fmt.Errorf("the result has more than %d rows", MostRows)
		}
		row, pointers := make([]*string, len(names)), make([]any, len(names))
		for i := range row {
			pointers[i] = &row[i]
		}
		if err := result.Scan(pointers...); err != nil {
			return nil, nil, err
		}
		rows = append(rows, row)
	}
	return names, rows, result.Err()
}

// nameOf moves past the name of an object of some kind. Every session is in DB.PUBLIC.
func (s *session) nameOf(kind string, q *tokens) name {
	path := q.path()
	switch kind {
	case database:
		return name{database: path[0]}
	case schema:
		path = slices.Concat([]string{"DB"}[:2-len(path)], path)
		return name{path[0], path[1], ""}
	}
	path = slices.Concat([]string{"DB", "PUBLIC"}[:3-len(path)], path)
	return name{path[0], path[1], path[2]}
}

// run runs a statement, and enters it in the history.
func (s *session) run(text string) (result, error) {
	q := tokenize(text)
	r, err := s.dispatch(q, text)
	entry := Query{SQL: text, User: s.user, Start: time.Now(), tag: s.parameters["QUERY_TAG"], failed: err != nil}
	s.record(entry)
	if r.names == nil {
		r.names = []string{"status"}
		r.add("Statement executed successfully.")
	}
	return r, err
}

func (s *session) dispatch(q tokens, text string) (result, error) {
	switch verb := q[0]; verb {
	case "SELECT", "WITH":
		translated, err := s.translate(q)
		if err != nil {
			return result{}, err
		}
		return s.query(translated.String())
	case "SHOW":
		return s.show(q[1:])
	case "DESCRIBE":
		return s.describe(q[1:])
	case "BEGIN":
		s.inTx = true
		return result{}, nil
	case "COMMIT":
		return result{}, s.commit()
	case "ROLLBACK":
		s.rollBack()
		return result{}, nil
	case "INSERT", "UPDATE", "DELETE", "MERGE":
		changed, err := s.write(q)
		r := result{names: []string{"number of rows"}, isDML: true}
		r.add(strconv.Itoa(changed))
		return r, err
	}
	if err := s.commit(); err != nil { // as all DDL does
		return result{}, err
	}
	s.catchUp()
	return result{}, s.define(q, text)
}
