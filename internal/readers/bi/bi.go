// Package bi finds readers in BI tools: in their files, and in the lists that refreshes have read from their servers.
//
// Start with [Source], or with [Fetch] for a server. Each tool is a package under this one, and a line in a table here.
package bi

import (
	"slices"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/bi/excel"
	"github.com/feedgate/feedgate/internal/readers/bi/grafana"
	"github.com/feedgate/feedgate/internal/readers/bi/lookml"
	"github.com/feedgate/feedgate/internal/readers/bi/metabase"
	"github.com/feedgate/feedgate/internal/readers/bi/notebook"
	"github.com/feedgate/feedgate/internal/readers/bi/powerbi"
	"github.com/feedgate/feedgate/internal/readers/bi/semantic"
	"github.com/feedgate/feedgate/internal/readers/bi/superset"
	"github.com/feedgate/feedgate/internal/readers/bi/tableau"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// providers are asked in this order whether a file is theirs.
var providers = []artefact.Provider{
	lookml.Provider{},
	notebook.Provider{},
	tableau.Provider{},
	excel.Provider{},
	powerbi.Provider{},
	semantic.Provider{},
	metabase.Provider{},
	superset.Provider{},
	grafana.Provider{},
	unsupported{},
}

// Source is the files under the key bi, and the lists of the servers.
type Source struct{}

// Find returns each consumer's queries.
func (Source) Find(o source.Options, _ []lineage.Source) (found source.Found, err error) {
	if len(o.BI) > 0 {
		if found, err = inFiles(o); err != nil {
			return found, err
		}
	}
	listed, err := onServers(o)
	found.Add(listed)
	return found, err
}

// A survey is all that was made of the files.
type survey struct {
	artefact.Found
	Used []string // the files on disk that are artefacts, or hold some
}

func inFiles(o source.Options) (found source.Found, err error) {
	var files []glob.File
	byPath := make([][]glob.File, len(o.BI))
	for i, path := range o.BI {
		if byPath[i], err = list(o, path); err != nil {
			return found, err
		}
		files = append(files, byPath[i]...)
	}
	files = glob.Distinct(files)
	key, err := keyOf(o, files)
	if err != nil {
		return found, err
	}
	s, _ := cache.Memo(o.Cache, key, func() (survey, error) { return read(files, dialect.OrDefault(o.Dialect)), nil })
	for i, path := range o.BI {
		isUsed := func(f glob.File) bool { _, has := slices.BinarySearch(s.Used, f.Name); return has }
		if !slices.ContainsFunc(byPath[i], isUsed) {
			return found, problem.At(o.Place("bi"), "%s has no file of a BI tool that is read", path).
				Try("check the path; docs/bi.md lists the tools and their files")
		}
	}
	found = Sources(o, s.Queries)
	found.Add(gapsFor(s.Unread, files))
	return found, nil
}

func keyOf(o source.Options, files []glob.File) (*cache.Key, error) {
	sums, errs := make([]string, len(files)), make([]error, len(files))
	parallel.For(len(files), func(i int) { sums[i], errs[i] = sumOf(files[i].Path) })
	key := o.Cache.Key("bi").Add(string(o.Dialect)).Add(sums...)
	for i, f := range files {
		if errs[i] != nil {
			return nil, problem.File(f.Path, errs[i])
		}
		key.Add(f.Name)
	}
	return key, nil
}

func read(files []glob.File, d manifests.Dialect) (s survey) {
	sorted := make([]sorting, len(files))
	parallel.For(len(files), func(i int) { sorted[i].addFromDisk(files[i]) })
	claimed := make([][]artefact.File, len(providers))
	for i, each := range sorted {
		for _, c := range each.claims {
			claimed[c.provider] = append(claimed[c.provider], c.file)
		}
		s.Join(each.Found)
		if each.claims != nil || each.Unread != nil {
			s.Used = append(s.Used, files[i].Name)
		}
	}
	slices.Sort(s.Used)
	for i, p := range providers {
		if claimed[i] != nil {
			s.Join(p.Read(claimed[i], d))
		}
	}
	return s
}

// Sources hands queries over to the resolver, each under the search path of its connection.
func Sources(o source.Options, queries []artefact.Query) (found source.Found) {
	found.Sources = make([]lineage.Source, 0, len(queries))
	settings := map[artefact.Connection]setting{}
	for _, q := range queries {
		s, known := settings[q.Connection]
		if !known {
			s = settingOf(o, q.Connection)
			settings[q.Connection] = s
		}
		if s.elsewhere {
			continue
		}
		found.Sources = append(found.Sources, lineage.Source{
			SQL: q.SQL, File: q.File, Line: q.Line, SearchPath: s.searchPath, Unreadable: q.Unreadable, Generated: !q.InPlace,
			Consumer: lineage.Consumer{Name: words.Plain(q.Name), Kind: q.Kind, Owner: q.Owner, Link: q.Link},
		})
		if q.Unbounded && found.Hidden == "" {
			found.Hidden = "in " + q.File + ", " + q.Unreadable
		}
	}
	return found
}
