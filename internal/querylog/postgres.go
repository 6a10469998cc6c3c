package querylog

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A serverLog turns PostgreSQL's messages into entries. The server logs a statement before it runs,
// so each waits for its session's next message to tell whether it failed.
type serverLog struct {
	add     func(Entry)
	waiting map[string]Entry
}

func newServerLog(add func(Entry)) *serverLog { return &serverLog{add, map[string]Entry{}} }

func (s *serverLog) message(r *record, line int) {
	session := r[fieldSession]
	previous, waits := s.waiting[session]
	if r[fieldSeverity] != "LOG" {
		// An error names its statement, which may be one that was never logged.
		if waits && r[fieldSQL] != "" && strings.TrimSpace(asUTF8(r[fieldSQL])) == strings.TrimSpace(previous.SQL) && r[fieldSeverity] == "ERROR" {
			previous.Failed = true
			s.waiting[session] = previous
		}
		return
	}
	sql, ok := statementIn(r[fieldMessage])
	if !ok {
		return
	}
	if waits {
		s.add(previous)
	}
	r[fieldSQL] = sql
	if s.waiting[session] = r.entry(line); len(s.waiting) > 10_000 { // most of those sessions are long gone
		s.flush()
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
	if !strings.HasPrefix(message, "statement: ") && (!strings.HasPrefix(message, "execute ") || strings.HasPrefix(message, "execute fetch from ")) {
		return "", false
	}
	_, sql, ok := strings.Cut(message, ": ")
	return sql, ok
}

func readCSVLog(in io.Reader, add func(Entry)) error {
	s := newServerLog(add)
	defer s.flush()
	return eachRow(newCSV(in, ','), 0, func(row []string, line int) error {
		if len(row) < 23 {
			return errors.New("the row is too short for PostgreSQL's csvlog")
		}
		s.message(&record{
			fieldTime: row[0], fieldUser: row[1], fieldDatabase: row[2], fieldSession: row[3], fieldSeverity: row[11],
			fieldMessage: row[13], fieldSQL: row[19], fieldApplication: row[22],
		}, line)
		return nil
	})
}

// The prefix of a stderr line is configurable, so its parts are picked out wherever they stand.
var (
	prefixTime    = regexp.MustCompile(`\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?: [A-Z]{3,4}\b| ?[+-]\d\d)?`)
	prefixSession = regexp.MustCompile(`\[(\d+)`)
	prefixUser    = regexp.MustCompile(`user=([^, ]*)|([^\s:\[\]]+)@[^\s:]`)
)

func readStderr(in io.Reader, add func(Entry)) error {
	s := newServerLog(add)
	defer s.flush()
	var (
		prefix, severity string
		text             []byte
		start            int
	)
	emit := func() {
		r := record{fieldSeverity: severity, fieldMessage: string(text)}
		if severity == "STATEMENT" { // the second half of an error, as far as it matters here
			r[fieldSeverity], r[fieldSQL] = "ERROR", r[fieldMessage]
		} else if severity != "LOG" {
			return
		}
		readPrefix(prefix, &r)
		s.message(&r, start)
	}
	failing := false
	err := eachLine(in, func(line []byte, n int) error {
		head, rest, found := bytes.Cut(line, []byte(":  "))
		if len(line) == 0 || line[0] == '\t' || !found {
			text = append(append(text, '\n'), bytes.TrimPrefix(line, []byte("\t"))...)
			return nil
		}
		emit()
		i := bytes.LastIndexFunc(head, func(r rune) bool { return r < 'A' || r > 'Z' }) + 1
		prefix, severity, text, start = string(head[:i]), string(head[i:]), append(text[:0], rest...), n
		switch severity {
		case "ERROR", "LOG", "WARNING":
			failing = severity == "ERROR"
		case "STATEMENT":
			if !failing { // it also follows notices, such as of a temporary file
				severity = ""
			}
		}
		return nil
	})
	emit()
	return err
}

func readPrefix(prefix string, r *record) {
	r[fieldTime] = prefixTime.FindString(prefix)
	if m := prefixSession.FindStringSubmatch(prefix); m != nil {
		r[fieldSession] = m[1]
	}
	if strings.ContainsAny(prefix, "@=") {
		if m := prefixUser.FindStringSubmatch(prefix); m != nil {
			r[fieldUser] = m[1] + m[2]
		}
	}
}
