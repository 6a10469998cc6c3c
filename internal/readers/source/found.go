package source

import (
	"cmp"
	"time"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Found is what one source or several have found.
type Found struct {
	Sources []lineage.Source  // the SQL of each consumer; one that has none says what it reads as a query
	Tables  []manifests.Table // that the source describes, such as in DDL
	Hidden  string            // names something that is withheld, and so could read any table

	Loads []lineage.Source // the logged loads of feeds: no readers themselves, but a view that one names is

	LeftOut map[string]int // logged runs, by reason
	Logged  bool           // some of it comes from logs, and so can age
	Newest  time.Time      // of the logged queries and the history refreshes
}

// Add takes in what was found later.
func (f *Found) Add(later Found) {
	f.Sources = append(f.Sources, later.Sources...)
	f.Loads = append(f.Loads, later.Loads...)
	f.Tables = append(f.Tables, later.Tables...)
	f.Hidden = cmp.Or(later.Hidden, f.Hidden)
	for reason, runs := range later.LeftOut {
		f.LeaveOut(reason, runs)
	}
	f.Logged = f.Logged || later.Logged
	if later.Newest.After(f.Newest) {
		f.Newest = later.Newest
	}
}

// LeaveOut counts logged runs that are not taken as reads.
func (f *Found) LeaveOut(reason string, runs int) {
	if f.LeftOut == nil {
		f.LeftOut = map[string]int{}
	}
	f.LeftOut[reason] += runs
}

// AddDefinitions adds views and routines, from DDL or from a live catalogue.
func (f *Found) AddDefinitions(definitions []manifests.Definition, d manifests.Dialect, searchPath []string) {
	for _, def := range definitions {
		src := lineage.Source{SQL: def.SQL, File: def.File, Line: def.Line, Dialect: d, SearchPath: searchPath}
		if def.Name.Schema != "" { // where the statement's own name belongs, whatever the script had set
			home := manifests.NameOf(def.Name.Database, def.Name.Schema)
			src.SearchPath = append([]string{home.Quoted(d)}, searchPath...)
		}
		if def.SQL == "" {
			src.SQL = "CREATE VIEW " + d.QuoteName(def.Name) + " AS SELECT 1"
			src.Unreadable = "its text is hidden from this role"
			f.Hidden = "the text of " + def.Name.String() + " is hidden from this role"
		}
		f.Sources = append(f.Sources, src)
	}
}
