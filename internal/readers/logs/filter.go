package logs

import (
	"regexp"
	"slices"
	"strings"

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
		return err == nil && onlyLoads(o.Loaded, target, stmt.SQL)
	}
	for _, s := range script.Split(stmt.SQL, dialect.Of(o.Dialect)) {
		if s.Class == script.Inert || s.Class == script.Setting {
			continue
		}
		writes := s.Class == script.Write || s.Class == script.Build && !s.Temporary
		target := manifests.NameOf(s.Target...).In(searchPath(o, stmt), o.Dialect)
		if !writes || !onlyLoads(o.Loaded, target, s.Text) {
			return false
		}
	}
	return true
}

// sourceList has the entries of a FROM, with their aliases. The statement's other names are of columns.
var sourceList = regexp.MustCompile(`(?i)\b(?:from|join|using)\s+((?:[^\s,()]+(?:\s+as)?(?:\s+\w+)?\s*,\s*)*[^\s,()]+)`)

// onlyLoads reports whether a table that is written to is a feed's, and the statement reads no other feed's.
func onlyLoads(feeds [][]manifests.Name, target manifests.Name, sql string) bool {
	var own, others []manifests.Name
	for _, tables := range feeds {
		if slices.ContainsFunc(tables, target.Matches) {
			own = append(own, tables...)
		} else {
			others = append(others, tables...)
		}
	}
	var sources []string
	for _, m := range sourceList.FindAllStringSubmatch(sql, -1) {
		sources = append(sources, m[1])
	}
	named := script.MentionsInText(strings.Join(sources, " "))
	isRead := func(table manifests.Name) bool {
		isNamesake := func(n manifests.Name) bool { return strings.EqualFold(n.Table, table.Table) }
		return named.Has(table.Table) && !slices.ContainsFunc(own, isNamesake)
	}
	return own != nil && !slices.ContainsFunc(others, isRead)
}
