package standin

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Query is an entry of the history.
type Query struct {
	SQL, User  string
	Start, End time.Time // End is Start if it is zero

	tag                string
	failed             bool
	accessed, modified string // as ACCESS_HISTORY has them
}

func (s *session) record(entry Query) {
	q := tokenize(entry.SQL)
	entry.End = cmp.Or(entry.End, entry.Start)
	var accessed, modified []access
	for i := 1; i < len(q); i++ {
		if !introducesTable(q, i) && q[i-1] != "INTO" && q[i-1] != "UPDATE" && q[i-1] != table {
			continue
		}
		rest := q[i:]
		o := s.objects[s.nameOf(table, &rest)]
		isWritten := q[0] != "SELECT" && q[0] != "COPY" && modified == nil
		if o != nil && isWritten {
			modified = append(modified, access{Domain: "Table", Name: o.String()})
		}
		if o != nil && (!isWritten || q[0] != "INSERT" && q[0] != "CREATE") {
			accessed = append(accessed, s.accessesUnder(o, q)...)
		}
	}
	entry.accessed, entry.modified = asJSON(accessed), asJSON(modified)
	s.history = append(s.history, entry)
}

type access struct {
	Domain  string           `json:"objectDomain"`
	Name    string           `json:"objectName"`
	Columns []accessedColumn `json:"columns"`
}

type accessedColumn struct {
	Name string `json:"columnName"`
}

func asJSON(accesses []access) string {
	text, _ := json.Marshal(append([]access{}, accesses...))
	return string(text)
}

// accessesUnder goes by the names in the statement and, through a view, by those in its text.
func (s *session) accessesUnder(o *object, q tokens) []access {
	if o.kind == view {
		text := tokenize(o.text)
		from := text.after("FROM")
		if from == nil {
			return nil
		}
		if base := s.objects[s.nameOf(table, &from)]; base != nil {
			return s.accessesUnder(base, text)
		}
	}
	a := access{Domain: "Table", Name: o.String()}
	for _, c := range o.columns {
		if q.has("SELECT *") || slices.ContainsFunc(q, func(t string) bool { return unquote(t) == c.name }) {
			a.Columns = append(a.Columns, accessedColumn{c.name})
		}
	}
	return []access{a}
}

func (q Query) kind() string {
	switch verb := tokenize(q.SQL)[0]; verb {
	case "CREATE":
		return "CREATE_TABLE_AS_SELECT"
	case "COPY":
		return "UNLOAD"
	default:
		return verb
	}
}

// Times are kept as seconds.
func seconds(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }

func (s *session) queries(wanted func(Query) bool) result {
	r := result{names: strings.Fields(
		"QUERY_ID QUERY_TEXT QUERY_TYPE USER_NAME QUERY_TAG EXECUTION_STATUS START_TIME END_TIME DATABASE_NAME SCHEMA_NAME")}
	for i, h := range s.history {
		if wanted(h) {
			status := map[bool]string{true: "FAIL", false: "SUCCESS"}[h.failed]
			r.add(strconv.Itoa(i), h.SQL, h.kind(), h.User, h.tag, status, seconds(h.Start), seconds(h.End), "DB", "PUBLIC")
		}
	}
	return r
}

// queryHistory times out if too many queries started between the bounds that the statement puts on START_TIME.
func (s *session) queryHistory(q tokens) (result, error) {
	from := max(timeAfter(q, "START_TIME >", 0), timeAfter(q, "START_TIME >=", 0))
	to := timeAfter(q, "START_TIME <", math.MaxInt64)
	scanned := s.queries(func(h Query) bool { return h.tag == "" && from <= h.Start.Unix() && h.Start.Unix() < to })
	if most := s.mood.MostHistory; most > 0 && len(scanned.rows) > most && !q.has("LIMIT 0") {
		return result{}, &refusal{"000630", "57014", "Statement reached its statement or warehouse timeout and was canceled."}
	}
	return s.queries(func(h Query) bool { return time.Since(h.End) < 365*24*time.Hour }), nil
}

// timeAfter reads the time that follows a phrase.
func timeAfter(q tokens, phrase string, fallback int64) int64 {
	rest := q.after(phrase + " TO_TIMESTAMP_LTZ (")
	if rest == nil {
		return fallback
	}
	n, _ := strconv.ParseInt(rest[0], 10, 64)
	return n
}

func (s *session) accessHistory() (result, error) {
	if s.mood.StandardEdition {
		return result{}, unsupported("ACCESS_HISTORY")
	}
	r := result{names: strings.Fields("QUERY_ID QUERY_START_TIME BASE_OBJECTS_ACCESSED OBJECTS_MODIFIED")}
	for i, h := range s.history {
		if !h.failed {
			r.add(strconv.Itoa(i), seconds(h.Start), h.accessed, h.modified)
		}
	}
	return r, nil
}

// recentQueries is the table function, which has a week, and applies its limit before any WHERE.
func (s *session) recentQueries(arguments tokens) (result, error) {
	weekAgo := time.Now().AddDate(0, 0, -7).Unix()
	from, to := timeAfter(arguments, "END_TIME_RANGE_START =>", weekAgo), timeAfter(arguments, "END_TIME_RANGE_END =>", math.MaxInt64)
	if from < weekAgo {
		return result{}, invalid("Cannot retrieve data from more than 7 days ago")
	}
	limit := 100
	if rest := arguments.after("RESULT_LIMIT =>"); rest != nil {
		limit, _ = strconv.Atoi(rest[0])
	}
	r := s.queries(func(h Query) bool { return from <= h.End.Unix() && h.End.Unix() <= to })
	r.rows = r.rows[max(0, len(r.rows)-limit):]
	return r, nil
}
