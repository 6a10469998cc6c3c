package warehouse

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/querylog"
)

// A historian is an engine that remembers what ran.
type historian interface {
	history(s session, since time.Time, add func(querylog.Entry)) (HistoryInfo, error)
}

// HistoryInfo says how to take what [DB.History] gave.
type HistoryInfo struct {
	Totals bool     // run counts are since the server's statistics began, and there are no times
	Limits []string // what it could not cover
}

// History calls add for the statements that ran. Their run counts cover the time after since.
func (d *DB) History(ctx context.Context, since time.Time, add func(querylog.Entry)) (HistoryInfo, error) {
	h, ok := d.engine.(historian)
	if !ok {
		return HistoryInfo{}, problem.At(d.place(), "%s keeps no query history that the gate can read", d.Dialect).
			Try("take it out of lineage.history, and give an exported log under lineage.logs")
	}
	return within(ctx, d, d.queryTimeout, func(s session) (HistoryInfo, error) { return h.history(s, since, add) })
}

// historyLag is the longest that ACCOUNT_USAGE takes to show a query, so each refresh looks back that much further.
const historyLag = 3 * time.Hour

func (snowflake) history(s session, since time.Time, add func(querylog.Entry)) (info HistoryInfo, err error) {
	instant := func(t time.Time) string { return fmt.Sprintf("TO_TIMESTAMP_LTZ(%d)", max(t.Unix(), 0)) }
	// The text is grouped on, not its hash, which ignores the comments that tell reports apart.
	read := func(columns, time, source string, entry func(row) querylog.Entry) error {
		return s.each(fmt.Sprintf(`SELECT COUNT(CASE WHEN %[2]s > %[4]s THEN 1 END), DATE_PART('epoch_second', MAX(%[2]s)), %[1]s
			FROM %[3]s AND %[2]s > %[5]s GROUP BY %[1]s`, columns, time, source, instant(since), instant(since.Add(-historyLag))), func(r row) {
			e := entry(r[2:])
			e.Runs, _ = strconv.Atoi(r[0])
			e.At = unix(r[1])
			add(e)
		})
	}
	const columns, succeeded = "QUERY_TEXT, USER_NAME, DATABASE_NAME, SCHEMA_NAME, QUERY_TAG", " WHERE UPPER(EXECUTION_STATUS) = 'SUCCESS'"
	query := func(r row) querylog.Entry {
		return querylog.Entry{SQL: r[0], User: r[1], Database: r[2], Schema: r[3], Tag: r[4], Unreadable: querylog.Withheld(r[0])}
	}
	err = read(columns, "START_TIME", "SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY"+succeeded, query)
	if isRefusal(err) {
		info.Limits = append(info.Limits, "ACCOUNT_USAGE is closed to this role, so only the last 7 days and at most 10,000 queries were read, "+
			"and of other users only on warehouses that it may monitor. Grant SNOWFLAKE.GOVERNANCE_VIEWER for a year of all queries.")
		return info, read(columns, "START_TIME", "TABLE(INFORMATION_SCHEMA.QUERY_HISTORY(RESULT_LIMIT => 10000))"+succeeded, query)
	}
	if err != nil {
		return info, err
	}
	// Access history sees through what the text hides, such as secure views. The join brings the tag, which marks the gate's own.
	err = read("TO_VARCHAR(a.BASE_OBJECTS_ACCESSED), q.QUERY_TEXT, q.USER_NAME, q.QUERY_TAG", "q.START_TIME",
		`SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY a JOIN SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY q ON q.QUERY_ID = a.QUERY_ID WHERE q.QUERY_TYPE = 'SELECT'`,
		func(r row) querylog.Entry {
			e := querylog.Entry{Original: r[1], User: r[2], Tag: r[3]}
			e.SQL, e.Unreadable = querylog.AccessSQL("", r[0])
			return e
		})
	if isRefusal(err) {
		return HistoryInfo{Limits: []string{"ACCESS_HISTORY is not available (it needs Enterprise Edition), so only query text was read."}}, nil
	}
	return info, err
}

func unix(seconds string) time.Time {
	n, err := strconv.ParseFloat(seconds, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(int64(n), 0).UTC()
}
