// Package readers finds the SQL that reads the warehouse: report files, DDL, dbt, outbound manifests, BI tools,
// query logs and live views. Start with [Gather], then call [Set.Resolve], which is cached by content.
//
// Each source is a package under this one, and a line in the table here.
package readers

import (
	"fmt"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/internal/readers/bi"
	"github.com/feedgate/feedgate/internal/readers/dbt"
	"github.com/feedgate/feedgate/internal/readers/files"
	"github.com/feedgate/feedgate/internal/readers/live"
	"github.com/feedgate/feedgate/internal/readers/logs"
	"github.com/feedgate/feedgate/internal/readers/outbound"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/words"
)

// sources are asked in this order, and each is shown the SQL of those above it.
var sources = []source.Source{
	files.Reports{},
	files.Schema{},
	dbt.Source{},
	outbound.Source{},
	bi.Source{},
	logs.Source{},
	live.Source{}, // last, since it follows the names in all the other SQL
}

// What [Gather] is given.
type (
	// Options say where to look.
	Options = source.Options
	// A History is what refreshes have read from one connection.
	History = source.History
	// A Listing is what a refresh has read from one BI server.
	Listing = source.Listing
	// Refreshed is all that refreshes have read.
	Refreshed = source.Refreshed
	// A Catalog is an open connection, whose views and routines may read tables.
	Catalog = source.Catalog
)

// A Set is all the SQL that was found.
type Set struct {
	source.Found
	options Options
}

// Gather reads every configured source. A path that matches no file is an error.
func Gather(o Options) (*Set, error) {
	set := &Set{Found: source.Found{LeftOut: map[string]int{}}, options: o}
	for _, s := range sources {
		found, err := s.Find(o, slices.Concat(set.Sources, set.Loads))
		if err != nil {
			return nil, err
		}
		set.Add(found)
	}
	return set, nil
}

// Stale says why the list may be out of date or have a hole that no gap covers, or returns "".
func (s *Set) Stale() string {
	age := s.options.Now.Sub(s.Newest)
	switch {
	case s.Hidden != "":
		return s.Hidden
	case !s.Logged:
		return ""
	case s.Newest.IsZero():
		return "no query history has been read yet"
	case age > s.options.OldestAllowed():
		return fmt.Sprintf("the newest query history is %s old", words.Span(age))
	}
	return ""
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
