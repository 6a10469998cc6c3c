package snowflake

import (
	"fmt"
	"strconv"
	"time"

	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

const (
	day = 24 * time.Hour
	// historyLag is the longest that ACCOUNT_USAGE takes to show a query that has ended.
	historyLag = 3 * time.Hour
	// longestQuery is the default limit on a statement's time.
	longestQuery = 2 * day

	queryHistory  = "SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY"
	accessHistory = "SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY"

	withoutAccountUsage = "ACCOUNT_USAGE is closed to this role, so only the last 7 days were read, " +
		"and of other users only on warehouses that it may monitor. Grant SNOWFLAKE.GOVERNANCE_VIEWER for a year of all queries."
	withoutAccessHistory = "ACCESS_HISTORY is not available (it needs Enterprise Edition), so only query text was read."
)

func (engine) History(s warehouse.Session) (warehouse.History, error) {
	h := warehouse.History{Keeps: 365 * day, Overlap: longestQuery + historyLag, Read: readWithAccesses}
	err := tryReading(s, queryHistory)
	if isClosed(err) {
		const almostAWeek = 7*day - time.Hour // to ask for more is an error
		return warehouse.History{
			Keeps: almostAWeek, Overlap: historyLag, Partial: true, Limits: []string{withoutAccountUsage}, Read: readRecent,
		}, nil
	}
	if err == nil {
		err = tryReading(s, accessHistory)
	}
	if isClosed(err) {
		h.Read, h.Limits, err = readTexts, []string{withoutAccessHistory}, nil
	}
	return h, err
}

func tryReading(s warehouse.Session, quotedTable string) error {
	_, err := s.One("SELECT 1 FROM " + quotedTable + " LIMIT 0")
	return err
}

// textColumns has the text and not its hash, which ignores the comments that tell reports apart.
const textColumns = "QUERY_TEXT, USER_NAME, DATABASE_NAME, SCHEMA_NAME, QUERY_TAG"

func textEntry(r warehouse.Row) querylog.Entry {
	return querylog.Entry{SQL: r[0], User: r[1], Database: r[2], Schema: r[3], Tag: r[4], Unreadable: querylog.Withheld(r[0])}
}

func readTexts(s warehouse.Session, span warehouse.Span, add func(querylog.Entry)) error {
	return historyQuery{textColumns, queryHistory, during(span, "START_TIME"), textEntry}.read(s, span, add)
}

// readWithAccesses also sees through what the text hides, such as secure views. The join brings the tag, which marks the gate's own.
func readWithAccesses(s warehouse.Session, span warehouse.Span, add func(querylog.Entry)) error {
	if err := readTexts(s, span, add); err != nil {
		return err
	}
	return historyQuery{
		columns: "TO_VARCHAR(a.BASE_OBJECTS_ACCESSED), TO_VARCHAR(a.OBJECTS_MODIFIED), q.QUERY_TEXT, q.USER_NAME, q.QUERY_TAG",
		from:    accessHistory + " a JOIN " + queryHistory + " q ON q.QUERY_ID = a.QUERY_ID",
		where:   sqltext.AllOf(during(span, "q.START_TIME"), during(span, "a.QUERY_START_TIME")),
		entry: func(r warehouse.Row) querylog.Entry {
			e := querylog.Entry{Writes: querylog.OnlyModified(r[1]), Original: r[2], User: r[3], Tag: r[4]}
			e.SQL, e.Unreadable = querylog.AccessSQL("", r[0])
			return e
		},
	}.read(s, span, add)
}

// readRecent uses the table function, which goes by when a query ended, and cuts its list short without a word.
func readRecent(s warehouse.Session, span warehouse.Span, add func(querylog.Entry)) error {
	const most = 10_000
	bounds := "END_TIME_RANGE_START => " + timestamp(span.From)
	if !span.To.IsZero() {
		bounds += ", END_TIME_RANGE_END => " + timestamp(span.To)
	}
	from := fmt.Sprintf("TABLE(INFORMATION_SCHEMA.QUERY_HISTORY(%s, RESULT_LIMIT => %d))", bounds, most)
	count, err := s.One("SELECT COUNT(*) FROM " + from)
	if err != nil {
		return err
	}
	if count.Int(0) >= most {
		return warehouse.ErrTooMuch
	}
	return historyQuery{textColumns, from, during(span, "END_TIME"), textEntry}.read(s, span, add)
}

func during(span warehouse.Span, column string) string {
	condition := column + " >= " + timestamp(span.From)
	if !span.To.IsZero() {
		condition += " AND " + column + " < " + timestamp(span.To)
	}
	return condition
}

// A historyQuery groups what ran by some columns.
type historyQuery struct {
	columns, from, where string
	entry                func(columns warehouse.Row) querylog.Entry
}

const groupedHistory = `
SELECT COUNT(CASE WHEN END_TIME > %[4]s THEN 1 END), DATE_PART('epoch_second', MAX(START_TIME)), %[1]s FROM %[2]s
WHERE %[3]s AND END_TIME > %[5]s AND UPPER(EXECUTION_STATUS) = 'SUCCESS' GROUP BY %[1]s`

func (h historyQuery) read(s warehouse.Session, span warehouse.Span, add func(querylog.Entry)) error {
	query := fmt.Sprintf(groupedHistory, h.columns, h.from, h.where, timestamp(span.Since), timestamp(span.Since.Add(-historyLag)))
	err := s.Each(query, func(r warehouse.Row) {
		e := h.entry(r[2:])
		e.Runs = r.Int(0)
		e.At = parseEpoch(r[1])
		add(e)
	})
	if numberOf(err) == timedOut {
		return warehouse.ErrTooMuch
	}
	return err
}

func timestamp(t time.Time) string { return fmt.Sprintf("TO_TIMESTAMP_LTZ(%d)", max(t.Unix(), 0)) }

func parseEpoch(seconds string) time.Time {
	n, err := strconv.ParseFloat(seconds, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(int64(n), 0).UTC()
}
