// Package logs finds readers in what actually ran: query logs, and the history that refreshes have stored. Start with [Source].
package logs

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Source is the files under the key logs, and the connections under history.
type Source struct{}

// Find returns each distinct statement, with all the runs of its consumer.
func (Source) Find(o source.Options, _ []lineage.Source) (found source.Found, err error) {
	files, err := o.Files("logs", o.Logs)
	if err != nil {
		return found, err
	}
	for _, f := range files {
		summary, err := summarize(o, f)
		if err != nil {
			return found, err
		}
		found.Add(readersIn(o, f.Name, summary))
	}
	for _, h := range o.Histories {
		summary := querylog.Summary{Statements: h.Statements, Newest: h.Cover.To}
		if h.Cover.Lacks(o.Window.Or(0), o.Now) {
			found.Hidden = "the history of " + h.Connection + " before " + h.Cover.From.Format("2 Jan 2006") + " has not been read yet"
		}
		found.Add(readersIn(o, "history of "+h.Connection, summary))
	}
	totalRuns(found.Sources)
	found.Hidden = cmp.Or(found.Hidden, laggingHistory(o, found.Newest))
	return found, nil
}

// laggingHistory names one that is out of date although the newest of all is not, and so would stand in for it.
func laggingHistory(o source.Options, newest time.Time) string {
	isOld := func(t time.Time) bool { return o.Now.Sub(t) > o.OldestAllowed() }
	for _, h := range o.Histories {
		if isOld(h.Cover.To) && !isOld(newest) {
			return "the history of " + h.Connection + " has not been refreshed within max_age"
		}
	}
	return ""
}

func summarize(o source.Options, f glob.File) (querylog.Summary, error) {
	key := o.Cache.Key("log").Add(string(o.Dialect)).Add(o.ExcludeUsers...)
	for _, p := range o.ExcludeQueries {
		key.Add(p.Text)
	}
	if err := key.AddFile(f.Path); err != nil {
		return querylog.Summary{}, problem.File(f.Path, err)
	}
	summary, err := cache.Memo(o.Cache, key, func() (querylog.Summary, error) { return readLog(o, f.Path) })
	lacksTimes := summary.Newest.IsZero() && len(summary.Statements) > 0
	if lacksTimes { // then it is as old as its file
		if info, err := os.Stat(f.Path); err == nil {
			summary.Newest = info.ModTime()
		}
	}
	return summary, err
}

func readLog(o source.Options, path string) (querylog.Summary, error) {
	in, err := os.Open(path)
	if err != nil {
		return querylog.Summary{}, problem.File(path, err)
	}
	defer in.Close()
	digest := querylog.NewDigest(dialect.Of(o.Dialect), Filter(o.Lineage))
	err = querylog.Read(path, in, digest.Add)
	return digest.Summary, err
}

// readersIn gives each statement's consumer only the runs of that statement.
func readersIn(o source.Options, file string, summary querylog.Summary) source.Found {
	found := source.Found{Logged: true, Newest: summary.Newest, LeftOut: summary.LeftOut}
	found.Sources = slices.Grow(found.Sources, len(summary.Statements))
	filter := Filter(o.Lineage)
	for _, stmt := range summary.Statements {
		if reason := reasonToLeaveOut(o, filter, stmt); reason != "" {
			found.LeaveOut(reason, stmt.Runs)
			continue
		}
		found.Hidden = cmp.Or(found.Hidden, stmt.Hides())
		if onlyLoadsFeeds(o, stmt) {
			found.LeaveOut("loading a feed", stmt.Runs)
			found.Loads = append(found.Loads, lineage.Source{SQL: stmt.SQL})
			continue
		}
		found.Sources = append(found.Sources, lineage.Source{
			SQL:        stmt.SQL,
			File:       file,
			Line:       stmt.Line,
			Consumer:   lineage.Consumer{Name: stmt.Consumer, Kind: lineage.Logged, Runs: stmt.Runs, LastRun: stmt.LastRun},
			SearchPath: searchPath(o, stmt),
			Unreadable: stmt.Unreadable,
		})
	}
	return found
}

// totalRuns gives the statements of one consumer the sum of their runs, and the last of them.
func totalRuns(statements []lineage.Source) {
	totals := map[string]lineage.Consumer{}
	for i := range statements {
		c := statements[i].Consumer
		earlier := totals[c.Name]
		c.Runs += earlier.Runs
		if !c.LastRun.After(earlier.LastRun) {
			c.LastRun = earlier.LastRun
		}
		totals[c.Name] = c
	}
	for i := range statements {
		statements[i].Consumer = totals[statements[i].Consumer.Name]
	}
}

// searchPath is that of the statement's session, as far as the log tells.
func searchPath(o source.Options, stmt querylog.Statement) []string {
	d := dialect.Of(o.Dialect)
	switch {
	case d.NamesIncludeDatabase && stmt.Database != "" && cmp.Or(stmt.Schema, d.FallbackSchema) == "":
		return append(pathIn(stmt.Database, o), o.SearchPath...)
	case d.NamesIncludeDatabase && stmt.Database != "":
		return []string{manifests.NameOf(stmt.Database, cmp.Or(stmt.Schema, d.FallbackSchema)).Quoted(o.Dialect)}
	case d.DatabaseIsSchema && stmt.Database != "" && stmt.Schema == "":
		return []string{manifests.NameOf(stmt.Database).Quoted(o.Dialect)}
	case stmt.Schema != "":
		return append([]string{manifests.NameOf(stmt.Schema).Quoted(o.Dialect)}, o.SearchPath...)
	}
	return o.SearchPath
}

// pathIn moves the policy's schemas to a database, for a session whose own schema is not logged.
func pathIn(database string, o source.Options) (path []string) {
	for _, entry := range o.SearchPath {
		if name, err := manifests.ParseName(entry, o.Dialect); err == nil {
			path = append(path, manifests.NameOf(database, name.Table).Quoted(o.Dialect))
		}
	}
	return path
}
