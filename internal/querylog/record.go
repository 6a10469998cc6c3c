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
	fieldIgnored field = iota
	fieldSQL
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

func (f field) holdsQuery() bool { return f == fieldSQL || f == fieldDirect || f == fieldBase }

var fieldNames = indexByName(map[field][]string{
	fieldSQL:         {"query_text", "query", "sql", "sql_text", "statement", "statement_text", "querytext"},
	fieldUser:        {"user_name", "user", "username", "usename", "rolname", "user_email"},
	fieldDatabase:    {"database_name", "database", "dbname", "datname"},
	fieldSchema:      {"schema_name", "schema"},
	fieldTag:         {"query_tag", "tag"},
	fieldApplication: {"application_name"},
	fieldTime: {
		"start_time", "query_start_time", "timestamp", "time", "at", "query_start",
		"event_time", "executed_at", "started_at", "last_run", "ts",
	},
	fieldRuns:     {"calls", "runs"},
	fieldStatus:   {"execution_status", "status"},
	fieldMessage:  {"message"},
	fieldSeverity: {"error_severity"},
	fieldSession:  {"pid"},
	fieldDirect:   {"direct_objects_accessed"},
	fieldBase:     {"base_objects_accessed"},
})

func indexByName(namesOf map[field][]string) map[string]field {
	index := map[string]field{}
	for f, names := range namesOf {
		for _, name := range names {
			index[name] = f
		}
	}
	return index
}

func fieldNamed(name string) field {
	if f, ok := fieldNames[name]; ok {
		return f
	}
	return fieldNames[words.Underscored(strings.ToLower(name))]
}

// A record is one row of an export.
type record [fields]string

// snowflakeCut is the length at which Snowflake's history cuts a query.
const snowflakeCut = 100_000

func (r *record) entry(line int) Entry {
	for _, f := range [...]field{fieldUser, fieldDatabase, fieldSchema, fieldTag, fieldApplication} {
		r[f] = strings.TrimSpace(r[f])
	}
	e := Entry{
		SQL:         textfile.DecodeField(r[fieldSQL]),
		User:        textfile.DecodeField(r[fieldUser]),
		Database:    r[fieldDatabase],
		Schema:      r[fieldSchema],
		Tag:         textfile.DecodeField(r[fieldTag]),
		Application: r[fieldApplication],
		At:          parseTime(r[fieldTime]),
		Runs:        1,
		Line:        line,
	}
	runs, err := strconv.Atoi(strings.TrimSpace(r[fieldRuns]))
	if err == nil && runs > 0 {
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

var timeLayouts = []string{
	"2006-01-02 15:04:05 MST", "2006-01-02 15:04:05 -0700", time.RFC3339, time.DateTime,
	"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05 Z07:00", "2006-01-02 15:04:05 Z07",
	"2006-01-02 15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700",
	"2006-01-02 15:04", time.DateOnly, "2006/01/02 15:04:05", "2.1.2006 15:04:05", "2.1.2006 15:04",
}

// parseTime returns the zero time for what it cannot read with certainty. Such a run is in every
// window and refreshes nothing, so it cannot lower a grade.
func parseTime(s string) time.Time {
	s = strings.TrimSpace(s)
	if s == "" {
		return time.Time{}
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC()
		}
	}
	sinceEpoch, err := strconv.ParseFloat(s, 64)
	isPlausible := err == nil && sinceEpoch > 1e9 && sinceEpoch < 1e13
	if !isPlausible {
		return time.Time{}
	}
	if sinceEpoch > 1e11 { // milliseconds
		sinceEpoch /= 1000
	}
	return time.Unix(int64(sinceEpoch), 0).UTC()
}
