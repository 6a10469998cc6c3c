package querylog

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/internal/words"
)

// A field is a column of an export that means something here.
type field int

const (
	fieldSQL field = iota + 1
	fieldUser
	fieldDatabase
	fieldSchema
	fieldTag
	fieldApplication
	fieldTime
	fieldRuns
	fieldStatus
	fieldMessage // of a PostgreSQL log
	fieldSeverity
	fieldSession
	fieldDirect // of Snowflake's access history
	fieldBase
	fields
)

var fieldNames = map[string]field{
	"query_text": fieldSQL, "query": fieldSQL, "sql": fieldSQL, "sql_text": fieldSQL, "statement": fieldSQL, "statement_text": fieldSQL, "querytext": fieldSQL,
	"user_name": fieldUser, "user": fieldUser, "username": fieldUser, "usename": fieldUser, "rolname": fieldUser, "user_email": fieldUser,
	"database_name": fieldDatabase, "database": fieldDatabase, "dbname": fieldDatabase, "datname": fieldDatabase,
	"schema_name": fieldSchema, "schema": fieldSchema, "query_tag": fieldTag, "tag": fieldTag, "application_name": fieldApplication,
	"start_time": fieldTime, "query_start_time": fieldTime, "timestamp": fieldTime, "time": fieldTime, "at": fieldTime, "query_start": fieldTime,
	"event_time": fieldTime, "executed_at": fieldTime, "started_at": fieldTime, "last_run": fieldTime, "ts": fieldTime,
	"calls": fieldRuns, "runs": fieldRuns, "execution_status": fieldStatus, "status": fieldStatus,
	"message": fieldMessage, "error_severity": fieldSeverity, "pid": fieldSession,
	"direct_objects_accessed": fieldDirect, "base_objects_accessed": fieldBase,
}

func fieldNamed(name string) field {
	if f, ok := fieldNames[name]; ok {
		return f
	}
	return fieldNames[words.Underscored(strings.ToLower(name))]
}

// A record is one row of an export. Slot 0 takes the columns that mean nothing.
type record [fields]string

// snowflakeCut is the length at which Snowflake's history cuts a query.
const snowflakeCut = 100_000

func (r *record) entry(line int) Entry {
	for _, f := range [...]field{fieldUser, fieldDatabase, fieldSchema, fieldTag, fieldApplication} {
		r[f] = strings.TrimSpace(r[f])
	}
	e := Entry{
		SQL: asUTF8(r[fieldSQL]), User: asUTF8(r[fieldUser]), Database: r[fieldDatabase], Schema: r[fieldSchema], Tag: asUTF8(r[fieldTag]),
		Application: r[fieldApplication], At: parseTime(r[fieldTime]), Runs: 1, Line: line,
	}
	if runs, err := strconv.Atoi(strings.TrimSpace(r[fieldRuns])); err == nil && runs > 0 {
		e.Runs = runs
	}
	status := strings.ToLower(strings.TrimSpace(r[fieldStatus]))
	e.Failed = strings.HasPrefix(status, "fail") || status == "incident" || status == "error"
	if e.SQL == "" && cmp.Or(r[fieldDirect], r[fieldBase]) != "" {
		e.SQL, e.Unreadable = AccessSQL(r[fieldDirect], r[fieldBase])
	}
	e.Unreadable = cmp.Or(e.Unreadable, Withheld(e.SQL))
	return e
}

// Hidden is what pg_stat_statements shows in place of another user's statement.
const Hidden = "<insufficient privilege>"

// Withheld says why a statement from a history is not all there, or returns "".
func Withheld(sql string) string {
	switch {
	case sql == Hidden:
		return "the history hides other users' statements (grant pg_read_all_stats)"
	case len(sql) >= snowflakeCut && utf8.RuneCountInString(sql) == snowflakeCut:
		return "the history cut it off at 100,000 characters"
	}
	return ""
}

func asUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return textfile.Decode([]byte(s))
}

var timeLayouts = []string{
	"2006-01-02 15:04:05 MST", "2006-01-02 15:04:05 -0700", time.RFC3339, time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07",
	"2006-01-02 15:04:05 Z07:00", "2006-01-02 15:04:05 Z07", "2006-01-02 15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700",
	"2006-01-02 15:04", time.DateOnly, "2006/01/02 15:04:05", "2.1.2006 15:04:05", "2.1.2006 15:04",
}

// parseTime returns the zero time for what it cannot read with certainty. Such a run is in every
// window and refreshes nothing, so it cannot lower a grade.
func parseTime(s string) time.Time {
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC()
		}
	}
	if n, err := strconv.ParseFloat(s, 64); err == nil && n > 1e9 && n < 1e13 {
		if n > 1e11 {
			n /= 1000
		}
		return time.Unix(int64(n), 0).UTC()
	}
	return time.Time{}
}
