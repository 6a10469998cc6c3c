package readers

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A History is what refreshes have read from one connection.
type History struct {
	Connection  string
	Statements  []querylog.Statement
	RefreshedAt time.Time
}

// Filter returns the policy's way of leaving logged statements out.
func Filter(l config.Lineage) querylog.Filter {
	f := querylog.Filter{Users: l.ExcludeUsers}
	for _, p := range l.ExcludeQueries {
		f.Queries = append(f.Queries, querylog.Pattern{Text: p.Text, Matches: p.Matches})
	}
	return f
}

func (s *Set) addLogs() error {
	files, err := s.find("logs", s.options.Logs)
	if err != nil {
		return err
	}
	first := len(s.Sources)
	for _, f := range files {
		summary, err := s.readLog(f)
		if err != nil {
			return err
		}
		if info, err := os.Stat(f.Path); err == nil && summary.Newest.IsZero() && len(summary.Statements) > 0 {
			summary.Newest = info.ModTime() // an export without times is as old as its file
		}
		s.addLogged(f.Name, summary)
	}
	for _, h := range s.options.History {
		s.addLogged("history of "+h.Connection, querylog.Summary{Statements: h.Statements, Newest: h.RefreshedAt})
	}
	for i := first; i < len(s.Sources); i++ {
		s.Sources[i].Consumer = *s.logged[s.Sources[i].Consumer.Name]
	}
	return nil
}

func (s *Set) readLog(f glob.File) (querylog.Summary, error) {
	o := s.options
	key := o.Cache.Key("log").Add(string(o.Dialect)).Add(o.ExcludeUsers...)
	for _, p := range o.ExcludeQueries {
		key.Add(p.Text)
	}
	if err := key.AddFile(f.Path); err != nil {
		return querylog.Summary{}, problem.File(f.Path, err)
	}
	return cache.Memo(o.Cache, key, func() (querylog.Summary, error) {
		in, err := os.Open(f.Path)
		if err != nil {
			return querylog.Summary{}, problem.File(f.Path, err)
		}
		defer in.Close()
		digest := querylog.NewDigest(sqlparse.Dialect(o.Dialect), Filter(o.Lineage))
		err = querylog.Read(f.Path, in, digest.Add)
		return digest.Summary, err
	})
}

func (s *Set) addLogged(file string, summary querylog.Summary) {
	if s.Logged = true; summary.Newest.After(s.Newest) {
		s.Newest = summary.Newest
	}
	for reason, runs := range summary.LeftOut {
		s.LeftOut[reason] += runs
	}
	filter := Filter(s.options.Lineage)
	s.Sources = slices.Grow(s.Sources, len(summary.Statements))
	for _, stmt := range summary.Statements {
		if reason := cmp.Or(s.reasonToLeaveOut(stmt), filter.Reason(stmt.User, stmt.SQL)); reason != "" {
			s.LeftOut[reason] += stmt.Runs
			continue
		}
		if stmt.SQL == querylog.Hidden {
			s.blind = stmt.Unreadable
		}
		c := s.logged[stmt.Consumer]
		if c == nil {
			c = &lineage.Consumer{Name: stmt.Consumer, Kind: lineage.Logged}
			s.logged[stmt.Consumer] = c
		}
		if c.Runs += stmt.Runs; stmt.LastRun.After(c.LastRun) {
			c.LastRun = stmt.LastRun
		}
		s.Sources = append(s.Sources, lineage.Source{
			SQL: stmt.SQL, File: file, Line: stmt.Line, Consumer: *c, SearchPath: s.loggedPath(stmt), Unreadable: stmt.Unreadable,
		})
	}
}

func (s *Set) reasonToLeaveOut(stmt querylog.Statement) string {
	if window := s.options.Window.Or(0); window > 0 && !stmt.LastRun.IsZero() && s.options.Now.Sub(stmt.LastRun) > window {
		return "older than the window"
	}
	if len(s.options.Loaded) == 0 {
		return ""
	}
	for _, each := range sqlparse.Split(stmt.SQL, sqlparse.Dialect(s.options.Dialect)) {
		writes := each.Class == sqlparse.Write || each.Class == sqlparse.Build && !each.Temporary
		target := manifests.NameOf(each.Target...).In(s.loggedPath(stmt), s.options.Dialect)
		if each.Class != sqlparse.Inert && each.Class != sqlparse.Setting && (!writes || !slices.ContainsFunc(s.options.Loaded, target.Matches)) {
			return ""
		}
	}
	return "loading a feed"
}

// loggedPath is the session's schema, if the log has it. PostgreSQL's database is no part of a search path.
func (s *Set) loggedPath(stmt querylog.Statement) []string {
	d := s.options.Dialect
	switch {
	case d == manifests.Snowflake && stmt.Database != "":
		return []string{manifests.NameOf(stmt.Database, cmp.Or(stmt.Schema, "PUBLIC")).Quoted(d)}
	case d == manifests.MySQL && stmt.Database != "" && stmt.Schema == "":
		return []string{manifests.NameOf(stmt.Database).Quoted(d)}
	case stmt.Schema != "":
		return append([]string{manifests.NameOf(stmt.Schema).Quoted(d)}, s.options.SearchPath...)
	}
	return s.options.SearchPath
}

// LeftOutLines says what logged runs were left out, and why.
func LeftOutLines(leftOut map[string]int) (lines []string) {
	for _, reason := range slices.Sorted(maps.Keys(leftOut)) {
		if leftOut[reason] > 0 {
			lines = append(lines, "Left out "+words.Count(leftOut[reason], "logged run")+" "+reason+".")
		}
	}
	return lines
}
