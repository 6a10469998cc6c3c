package logs

import (
	"slices"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// Filter returns the policy's way of leaving logged statements out.
func Filter(l config.Lineage) querylog.Filter {
	f := querylog.Filter{Users: l.ExcludeUsers}
	for _, p := range l.ExcludeQueries {
		f.Queries = append(f.Queries, querylog.Pattern{Text: p.Text, Matches: p.Matches})
	}
	return f
}

// reasonToLeaveOut returns "" for a statement that counts.
func reasonToLeaveOut(o source.Options, filter querylog.Filter, stmt querylog.Statement) string {
	window := o.Window.Or(0)
	switch {
	case window > 0 && !stmt.LastRun.IsZero() && o.Now.Sub(stmt.LastRun) > window:
		return "older than the window"
	case len(o.Loaded) > 0 && onlyLoadsFeeds(o, stmt):
		return "loading a feed"
	}
	return filter.Reason(stmt.User, stmt.SQL)
}

func onlyLoadsFeeds(o source.Options, stmt querylog.Statement) bool {
	if stmt.Writes != "" {
		target, err := manifests.ParseName(stmt.Writes, o.Dialect)
		return err == nil && slices.ContainsFunc(o.Loaded, target.Matches)
	}
	for _, s := range script.Split(stmt.SQL, dialect.Of(o.Dialect)) {
		if s.Class == script.Inert || s.Class == script.Setting {
			continue
		}
		writes := s.Class == script.Write || s.Class == script.Build && !s.Temporary
		target := manifests.NameOf(s.Target...).In(searchPath(o, stmt), o.Dialect)
		if !writes || !slices.ContainsFunc(o.Loaded, target.Matches) {
			return false
		}
	}
	return true
}
