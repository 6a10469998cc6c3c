package logs

import (
	"slices"

	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// onlyLoadsFeeds reports whether all that a logged statement does is a loader's work.
func onlyLoadsFeeds(o source.Options, stmt querylog.Statement) bool {
	if len(o.Loaded) == 0 {
		return false
	}
	path := searchPath(o, stmt)
	for _, s := range script.Split(stmt.SQL, dialect.Of(o.Dialect)) {
		if s.Class == script.Inert || s.Class == script.Setting {
			continue
		}
		target := writtenBy(s, stmt, o.Dialect)
		if target.Table == "" {
			return false
		}
		own, others := feedTables(o.Loaded, target.In(path, o.Dialect))
		isAnothers := func(n manifests.Name) bool {
			return slices.ContainsFunc(others, n.Matches) && !slices.ContainsFunc(own, n.In(path, o.Dialect).Matches)
		}
		if own == nil || slices.ContainsFunc(tablesIn(s, others), isAnothers) {
			return false
		}
	}
	return true
}

// writtenBy returns the lasting table that a statement writes to, if there is one.
func writtenBy(s script.Statement, logged querylog.Statement, d manifests.Dialect) manifests.Name {
	switch {
	case logged.Writes != "":
		name, _ := manifests.ParseName(logged.Writes, d) // what is no name is no feed's table
		return name
	case s.Class == script.Write, s.Class == script.Build && !s.Temporary:
		return manifests.NameOf(s.Target...)
	}
	return manifests.Name{}
}

// feedTables divides the feeds' tables between the feeds that have a given table and the rest.
func feedTables(feeds [][]manifests.Name, table manifests.Name) (own, others []manifests.Name) {
	for _, tables := range feeds {
		if slices.ContainsFunc(tables, table.Matches) {
			own = append(own, tables...)
		} else {
			others = append(others, tables...)
		}
	}
	return own, others
}

// tablesIn lists at least those of the wanted tables that a statement may use. It parses only to tell one from a column of its name.
func tablesIn(s script.Statement, wanted []manifests.Name) (tables []manifests.Name) {
	words := s.Mentions()
	mentioned := slices.DeleteFunc(slices.Clone(wanted), func(n manifests.Name) bool { return !words.HasTable(n.Table) })
	if len(mentioned) == 0 {
		return nil
	}
	fitsAWildcard := func(n manifests.Name) bool { return !words.Has(n.Table) }
	tree, err := s.Parse()
	if err != nil || slices.ContainsFunc(mentioned, fitsAWildcard) {
		return mentioned
	}
	for _, parts := range tree.Relations() {
		tables = append(tables, manifests.NameOf(parts...))
	}
	return tables
}
