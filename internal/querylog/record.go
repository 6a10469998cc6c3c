package querylog

import (
	"cmp"
	"regexp"
	"slices"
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
	fieldQuery // which is the text in some exports, and its id in others
	fieldUser
	fieldDatabase
	fieldSchema
	fieldTag
	fieldApplication
	fieldTime
	fieldRuns
	fieldStatus
	fieldErrorResult // of BigQuery's JOBS
	fieldErrorReason
	fieldProject
	fieldLabel // of Redshift's SYS_QUERY_HISTORY
	fieldUserID
	fieldOnlyRedshift
	fieldCutOff
	fieldStatementID // of Databricks' system.query.history
	fieldMessage     // of a PostgreSQL log
	fieldSeverity
	fieldSession
	fieldDirect // of Snowflake's access history
	fieldBase
	fields
)

func (f field) holdsQuery() bool {
	return f == fieldSQL || f == fieldQuery || f == fieldDirect || f == fieldBase
}

var fieldNames = indexByName(map[field][]string{
	fieldSQL:         {"query_text", "sql", "sql_text", "statement", "statement_text", "querytext", "querytxt"},
	fieldQuery:       {"query"},
	fieldUser:        {"user_name", "user", "username", "usename", "rolname", "user_email", "executed_by"},
	fieldDatabase:    {"database_name", "database", "dbname", "datname"},
	fieldSchema:      {"schema_name", "schema"},
	fieldTag:         {"query_tag", "tag"},
	fieldApplication: {"application_name", "client_application"},
	fieldTime: {
		"start_time", "query_start_time", "timestamp", "time", "at", "query_start",
		"event_time", "executed_at", "started_at", "last_run", "ts", "creation_time",
	},
	fieldRuns:     {"calls", "runs"},
	fieldStatus:   {"execution_status", "status"},
	fieldMessage:  {"message"},
	fieldSeverity: {"error_severity"},
	fieldSession:  {"pid"},
	fieldDirect:   {"direct_objects_accessed"},
	fieldBase:     {"base_objects_accessed"},

	fieldErrorResult:  {"error_result"},
	fieldErrorReason:  {"error_result.reason", "error_result_reason", "error_reason"},
	fieldProject:      {"project_id"},
	fieldLabel:        {"query_label"},
	fieldUserID:       {"user_id"},
	fieldOnlyRedshift: {"result_cache_hit", "redshift_version", "generic_query_hash"},
	fieldCutOff:       {"cut_off"},
	fieldStatementID:  {"statement_id"},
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
	for _, f := range [...]field{fieldUser, fieldDatabase, fieldSchema, fieldTag, fieldApplication, fieldLabel, fieldUserID} {
		r[f] = strings.TrimSpace(r[f])
	}
	fromRedshift := cmp.Or(r[fieldLabel], r[fieldOnlyRedshift], r[fieldCutOff]) != ""
	if fromRedshift && r[fieldUser] == "" && r[fieldUserID] != "" {
		r[fieldUser] = "user " + r[fieldUserID]
	}
	if r[fieldLabel] != "default" { // which all have that were given none
		r[fieldTag] = cmp.Or(r[fieldTag], r[fieldLabel])
	}
	e := Entry{
		SQL:         textfile.DecodeField(r.text()),
		User:        textfile.DecodeField(r[fieldUser]),
		Database:    r[fieldDatabase],
		Schema:      r[fieldSchema],
		Tag:         textfile.DecodeField(r[fieldTag]),
		Application: r[fieldApplication],
		At:          parseTime(r[fieldTime]),
		Runs:        1,
		Line:        line,
		Failed:      r.failed(),

		project:      strings.TrimSpace(r[fieldProject]),
		fromRedshift: fromRedshift,
		extent:       parseExtent(r[fieldCutOff]),
	}
	runs, err := strconv.Atoi(strings.TrimSpace(r[fieldRuns]))
	if err == nil && runs > 0 {
		e.Runs = runs
	}
	if isNull(e.SQL) && r[fieldStatementID] != "" { // as under a key that the customer manages
		e.SQL = redacted
	}
	if e.SQL == "" && cmp.Or(r[fieldDirect], r[fieldBase]) != "" {
		e.SQL, e.Unreadable = AccessSQL(r[fieldDirect], r[fieldBase])
	}
	e.Unreadable = cmp.Or(e.Unreadable, Withheld(e.SQL))
	return e
}

// text chooses between two columns that may have the SQL. An id, or a kind of statement, is one word.
func (r *record) text() string {
	if !strings.ContainsAny(r[fieldSQL], " \n") && strings.ContainsAny(r[fieldQuery], " \n") {
		return r[fieldQuery]
	}
	return cmp.Or(r[fieldSQL], r[fieldQuery])
}

// givesReason matches BigQuery's error_result if it is one. Some clients write its NULL as a record of NULLs.
var givesReason = regexp.MustCompile(`reason["']\s*:\s*["']\w`)

func (r *record) failed() bool {
	status := strings.ToLower(strings.TrimSpace(r[fieldStatus]))
	hasError := !isNull(r[fieldErrorReason]) || r[fieldErrorResult] != "" && givesReason.MatchString(r[fieldErrorResult])
	return hasError || strings.HasPrefix(status, "fail") || status == "incident" || status == "error"
}

// isNull knows the ways in which clients and data frames write a NULL in CSV.
func isNull(cell string) bool {
	cell = strings.TrimSpace(cell)
	isIt := func(null string) bool { return strings.EqualFold(cell, null) }
	return slices.ContainsFunc([]string{"", "null", `\N`, "none", "nan", "NA", "N/A", "<NA>"}, isIt)
}

// What a history shows in place of a statement that the role may not see.
const (
	unprivileged = "<insufficient privilege>" // pg_stat_statements
	redacted     = "<REDACTED>"               // Databricks
)

// Ledgers store these reasons.
const (
	cutBySnowflake = "the history cut it off at 100,000 characters"
	cutAccess      = "the access history cut this record short"
	onlyAnID       = "the log has a number where the text of a query should be (name the column of the text query_text)"
)

// Withheld says why a statement from a history is not all there, or returns "".
func Withheld(sql string) string {
	switch {
	case sql == unprivileged:
		return "the history hides other users' statements (grant pg_read_all_stats)"
	case sql == redacted:
		return "the history hides the text of statements (export it as a user who may see statement_text)"
	case len(sql) >= snowflakeCut && utf8.RuneCountInString(sql) == snowflakeCut:
		return cutBySnowflake
	case sql != "" && strings.Trim(sql, "0123456789") == "":
		return onlyAnID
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
