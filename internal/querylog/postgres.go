package querylog

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/textfile"
)

// maxWaitingSessions bounds memory. Of so many sessions, most are long gone.
const maxWaitingSessions = 10_000

// A serverLog turns PostgreSQL's messages into entries. The server logs a statement before it runs,
// so each waits for its session's next message to tell whether it failed.
type serverLog struct {
	add     func(Entry)
	waiting map[string]Entry
}

func newServerLog(add func(Entry)) *serverLog { return &serverLog{add, map[string]Entry{}} }

func (s *serverLog) message(r *record, line int) {
	if r[fieldSeverity] == "ERROR" {
		s.markFailed(r[fieldSession], r[fieldSQL])
	}
	if r[fieldSeverity] != "LOG" {
		return
	}
	sql, ok := statementIn(r[fieldMessage])
	if !ok {
		return
	}
	session := r[fieldSession]
	if previous, waits := s.waiting[session]; waits {
		s.add(previous)
	}
	r[fieldSQL] = sql
	s.waiting[session] = r.entry(line)
	if len(s.waiting) > maxWaitingSessions {
		s.flush()
	}
}

// markFailed is given the statement that an error names, which may be one that was never logged.
func (s *serverLog) markFailed(session, sql string) {
	previous, waits := s.waiting[session]
	if !waits || sql == "" {
		return
	}
	if strings.TrimSpace(textfile.DecodeField(sql)) == strings.TrimSpace(previous.SQL) {
		previous.Failed = true
		s.waiting[session] = previous
	}
}

func (s *serverLog) flush() {
	for _, e := range slices.SortedFunc(maps.Values(s.waiting), func(a, b Entry) int { return a.Line - b.Line }) {
		s.add(e)
	}
	clear(s.waiting)
}

// statementIn finds the SQL in a message. Those of the parse and bind steps only repeat it.
func statementIn(message string) (string, bool) {
	if strings.HasPrefix(message, "duration: ") {
		_, message, _ = strings.Cut(message, " ms  ")
	}
	isExecute := strings.HasPrefix(message, "execute ") && !strings.HasPrefix(message, "execute fetch from ")
	if !isExecute && !strings.HasPrefix(message, "statement: ") {
		return "", false
	}
	_, sql, ok := strings.Cut(message, ": ")
	return sql, ok
}

func readCSVLog(in io.Reader, add func(Entry)) error {
	s := newServerLog(add)
	defer s.flush()
	return eachRow(csvlayout.NewReader(in, ','), 0, func(row []string, line int) error {
		if len(row) < 23 {
			return errors.New("the row is too short for PostgreSQL's csvlog")
		}
		s.message(&record{
			fieldTime:        row[0],
			fieldUser:        row[1],
			fieldDatabase:    row[2],
			fieldSession:     row[3],
			fieldSeverity:    row[11],
			fieldMessage:     row[13],
			fieldSQL:         row[19],
			fieldApplication: row[22],
		}, line)
		return nil
	})
}
