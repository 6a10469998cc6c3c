// Package readers finds the SQL that reads the warehouse: report files, DDL, query logs, dbt and
// outbound manifests. Start with [Gather], then call [Set.Resolve], which is cached by content.
package readers

import (
	"fmt"
	"time"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Options say where to look.
type Options struct {
	config.Lineage
	Dir     string // that paths are relative to
	Place   func(key string) string
	Loaded  []manifests.Name // the feeds' own tables: writing to them is the loader's work, not reading
	History []History
	Now     time.Time
	Cache   cache.Cache
}

// A Set is all the SQL that was found.
type Set struct {
	Sources []lineage.Source
	Tables  []manifests.Table // from DDL and from dbt's catalogue

	LeftOut map[string]int // logged runs, by reason
	Logged  bool           // some of the list comes from logs, and so can age
	Newest  time.Time      // of the logged queries and the history refreshes

	blind   string // names something that could read any table
	options Options
	logged  map[string]*lineage.Consumer
}

// Gather reads every configured source. A path that matches no file is an error.
func Gather(o Options) (*Set, error) {
	s := &Set{options: o, LeftOut: map[string]int{}, logged: map[string]*lineage.Consumer{}}
	for _, add := range []func() error{s.addReports, s.addSchema, s.addDBT, s.addOutbound, s.addLogs} {
		if err := add(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// AddDefinitions adds views and routines, from DDL or from a live catalogue.
func (s *Set) AddDefinitions(definitions []manifests.Definition, d manifests.Dialect, searchPath []string) {
	for _, def := range definitions {
		path := searchPath
		if def.Name.Schema != "" { // where the statement's own name belongs, whatever the script had set
			home := manifests.NameOf(def.Name.Database, def.Name.Schema)
			path = append([]string{home.Quoted(d)}, searchPath...)
		}
		src := lineage.Source{SQL: def.SQL, File: def.File, Line: def.Line, Dialect: d, SearchPath: path}
		if def.SQL == "" {
			src.SQL, src.Unreadable = "CREATE VIEW "+d.QuoteName(def.Name)+" AS SELECT 1", "its text is hidden from this role"
			s.blind = "the text of the view " + def.Name.String() + " is hidden from this role"
		}
		s.Sources = append(s.Sources, src)
	}
}

// Stale says why the list may be out of date or have a hole that no gap covers, or returns "".
func (s *Set) Stale() string {
	maxAge := s.options.MaxAge.Or(30 * 24 * time.Hour)
	switch age := s.options.Now.Sub(s.Newest); {
	case s.blind != "":
		return s.blind
	case !s.Logged:
		return ""
	case s.Newest.IsZero():
		return "no query history has been read yet"
	case age > maxAge:
		return fmt.Sprintf("the newest query history is %s old", words.Span(age))
	}
	return ""
}
