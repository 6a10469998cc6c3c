package querylog

import (
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/textfile"
)

// maxWaitingSessions bounds memory. Of so many sessions, most are long gone.
const maxWaitingSessions = 10_000

// A serverLog turns PostgreSQL's messages into entries. The server logs a statement before it runs,
// so each waits for its session's next message to tell whether it failed.
type serverLog struct {
	add     func(Entry)
	waiting map[string]Entry
	paths   map[string][][]string // the search path that each session has set
}

func newServerLog(add func(Entry)) *serverLog {
	return &serverLog{add, map[string]Entry{}, map[string][][]string{}}
}

func (s *serverLog) message(r *record, line int) {
	if r[fieldSeverity] == "ERROR" {
		s.markFailed(r[fieldSession], r.text())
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
		s.release(session, previous)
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
	byLine := func(a, b string) int { return s.waiting[a].Line - s.waiting[b].Line }
	for _, session := range slices.SortedFunc(maps.Keys(s.waiting), byLine) {
		s.release(session, s.waiting[session])
	}
	clear(s.waiting)
	if len(s.paths) > maxWaitingSessions {
		clear(s.paths)
	}
}

var (
	maySetPath = regexp.MustCompile(`(?i)^\s*(?:set|reset|discard|begin)\b`)
	resetsPath = regexp.MustCompile(`(?i)^(?:reset\s+(?:all|search_path)|discard\s+all)\b`)
)

// release adds an entry, and repeats it for each schema that its session has put on the search path.
// The entry itself keeps the policy's path, since a later session may have been given the same process id.
func (s *serverLog) release(session string, e Entry) {
	s.add(e)
	for _, schema := range s.paths[session] {
		repeat := e
		repeat.Original, repeat.Schema = e.SQL, schema[0]
		s.add(repeat)
	}
	if e.Failed || !maySetPath.MatchString(e.SQL) {
		return
	}
	for _, statement := range script.Split(e.SQL, dialect.Of("postgres")) {
		if resetsPath.MatchString(statement.Normalized()) {
			delete(s.paths, session)
		}
		if statement.Class == script.Setting {
			s.paths[session] = slices.DeleteFunc(statement.SearchPath(nil), func(schema []string) bool { return schema[0] == "$user" })
		}
	}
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
