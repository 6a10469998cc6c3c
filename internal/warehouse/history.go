package warehouse

import (
	"context"
	"time"

	"github.com/feedgate/feedgate/internal/querylog"
)

// HistoryInfo says how to take what [DB.History] gave.
type HistoryInfo struct {
	Totals bool     // run counts are since the server's statistics began, and there are no times
	Limits []string // what it could not cover
}

// History calls add for the statements that ran. Their run counts cover the time after since.
func (d *DB) History(ctx context.Context, since time.Time, add func(querylog.Entry)) (HistoryInfo, error) {
	reader, ok := d.engine.(HistoryReader)
	if !ok {
		return HistoryInfo{}, d.problem("%s keeps no query history that the gate can read", d.Dialect).
			Try("take it out of lineage.history, and give an exported log under lineage.logs")
	}
	return within(ctx, d, d.queryTimeout, func(s Session) (HistoryInfo, error) { return reader.History(s, since, add) })
}
