package logs

import (
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers/source"
)

// Filter returns the policy's way of leaving logged statements out.
func Filter(l config.Lineage) querylog.Filter {
	f := querylog.Filter{Users: l.ExcludeUsers}
	for _, p := range l.ExcludeQueries {
		f.Queries = append(f.Queries, querylog.Pattern{Text: p.Text, Matches: p.Matches})
	}
	return f
}

// reasonToLeaveOut returns "" for a statement that the policy does not exclude.
func reasonToLeaveOut(o source.Options, filter querylog.Filter, stmt querylog.Statement) string {
	if window := o.Window.Or(0); window > 0 && !stmt.LastRun.IsZero() && o.Now.Sub(stmt.LastRun) > window {
		return "older than the window"
	}
	return filter.Reason(stmt.User, stmt.SQL)
}
