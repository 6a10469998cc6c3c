package snowflake

import (
	"fmt"
	"strconv"
	"time"

	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/warehouse"
)

// historyLag is the longest that ACCOUNT_USAGE takes to show a query, so each refresh looks back that much further.
const historyLag = 3 * time.Hour

// A historySource is one of the places where Snowflake lists what ran.
type historySource struct {
	from      string // with a WHERE
	startTime string
	columns   string // these are grouped on: the text and not its hash, which ignores the comments that tell reports apart
	entry     func(columns warehouse.Row) querylog.Entry
}

var (
	accountQueries = queriesIn("SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY")
	recentQueries  = queriesIn("TABLE(INFORMATION_SCHEMA.QUERY_HISTORY(RESULT_LIMIT => 10000))")

	// accesses sees through what the text hides, such as secure views. The join brings the tag, which marks the gate's own.
	accesses = historySource{
		from: "SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY a JOIN SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY q ON q.QUERY_ID = a.QUERY_ID" +
			" WHERE q.QUERY_TYPE = 'SELECT'",
		startTime: "q.START_TIME",
		columns:   "TO_VARCHAR(a.BASE_OBJECTS_ACCESSED), q.QUERY_TEXT, q.USER_NAME, q.QUERY_TAG",
		entry: func(r warehouse.Row) querylog.Entry {
			e := querylog.Entry{Original: r[1], User: r[2], Tag: r[3]}
			e.SQL, e.Unreadable = querylog.AccessSQL("", r[0])
			return e
		},
	}
)

func queriesIn(table string) historySource {
	return historySource{
		from:      table + " WHERE UPPER(EXECUTION_STATUS) = 'SUCCESS'",
		startTime: "START_TIME",
		columns:   "QUERY_TEXT, USER_NAME, DATABASE_NAME, SCHEMA_NAME, QUERY_TAG",
		entry: func(r warehouse.Row) querylog.Entry {
			return querylog.Entry{SQL: r[0], User: r[1], Database: r[2], Schema: r[3], Tag: r[4], Unreadable: querylog.Withheld(r[0])}
		},
	}
}

const (
	withoutAccountUsage = "ACCOUNT_USAGE is closed to this role, so only the last 7 days and at most 10,000 queries were read, " +
		"and of other users only on warehouses that it may monitor. Grant SNOWFLAKE.GOVERNANCE_VIEWER for a year of all queries."
	withoutAccessHistory = "ACCESS_HISTORY is not available (it needs Enterprise Edition), so only query text was read."
)

func (engine) History(s warehouse.Session, since time.Time, add func(querylog.Entry)) (warehouse.HistoryInfo, error) {
	err := accountQueries.read(s, since, add)
	if isRefusal(err) {
		return warehouse.HistoryInfo{Limits: []string{withoutAccountUsage}}, recentQueries.read(s, since, add)
	}
	if err != nil {
		return warehouse.HistoryInfo{}, err
	}
	err = accesses.read(s, since, add)
	if isRefusal(err) {
		return warehouse.HistoryInfo{Limits: []string{withoutAccessHistory}}, nil
	}
	return warehouse.HistoryInfo{}, err
}

const historyQuery = `
SELECT COUNT(CASE WHEN %[2]s > %[4]s THEN 1 END), DATE_PART('epoch_second', MAX(%[2]s)), %[1]s
FROM %[3]s AND %[2]s > %[5]s GROUP BY %[1]s`

func (h historySource) read(s warehouse.Session, since time.Time, add func(querylog.Entry)) error {
	query := fmt.Sprintf(historyQuery, h.columns, h.startTime, h.from, timestamp(since), timestamp(since.Add(-historyLag)))
	return s.Each(query, func(r warehouse.Row) {
		e := h.entry(r[2:])
		e.Runs = r.Int(0)
		e.At = parseEpoch(r[1])
		add(e)
	})
}

func timestamp(t time.Time) string { return fmt.Sprintf("TO_TIMESTAMP_LTZ(%d)", max(t.Unix(), 0)) }

func parseEpoch(seconds string) time.Time {
	n, err := strconv.ParseFloat(seconds, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(int64(n), 0).UTC()
}
