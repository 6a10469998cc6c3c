package starter

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

func (s *starter) discover(ctx context.Context) (feeds []feed, err error) {
	s.policy.Lineage.Dialect = cmp.Or(s.Dialect, s.policy.Lineage.Dialect)
	finder := locate.ForFeeds(s.policy, s.Log)
	defer finder.Close()
	if s.Connection != "" || len(s.Tables) > 0 && len(s.Files) == 0 {
		if feeds, err = s.fromConnection(ctx, finder); err != nil {
			return nil, err
		}
	}
	for _, file := range s.Files {
		more, err := s.fromFile(ctx, finder, file)
		if err != nil {
			return nil, err
		}
		feeds = append(feeds, more...)
	}
	askedForTables := s.Connection != "" || len(s.Tables) > 0
	if len(feeds) == 0 && askedForTables {
		return nil, problem.New("no table matches %s", cmp.Or(strings.Join(s.Tables, " or "), "*")).
			Try("write a pattern such as 'stage.*', and check that this role can see the tables")
	}
	return feeds, nil
}

func (s *starter) wants(t manifests.Table) bool {
	if config.IsOwnTable(t.Name) {
		return false
	}
	return len(s.Tables) == 0 && !t.View || slices.ContainsFunc(s.Tables, func(pattern string) bool {
		parts := t.Name.Parts()
		name := strings.Join(parts[max(0, len(parts)-1-strings.Count(pattern, ".")):], ".")
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
		return matched
	})
}

func (s *starter) fromConnection(ctx context.Context, finder *locate.Finder) (feeds []feed, err error) {
	name := cmp.Or(s.Connection, defaultConnection)
	if isURL := strings.ContainsAny(name, ":$"); isURL {
		name = defaultConnection
		s.useURL(name, s.Connection)
	}
	if _, ok := s.policy.Connections[name]; !ok {
		return nil, problem.New("the policy has no connection %q", name).
			Try("pass a URL, or '${VARIABLE}' in single quotes, to --connection")
	}
	c, err := finder.Connection(ctx, name)
	if err != nil {
		return nil, err
	}
	if s.namesTargetOfFiles() {
		s.targetConnection = name
		return nil, nil
	}
	for _, t := range c.Tables {
		if !s.wants(t) {
			continue
		}
		f := feed{table: t, source: config.Source{Connection: name, Table: t.Name.Quoted(t.Dialect)}, target: s.targetOf(t)}
		if f.target == f.source.Table {
			return nil, problem.New("%s would be its own target, so nothing was written", f.target).
				Try("name only the staging tables with --tables, as in '*_stg'; to load a file into it, give the file and no --tables")
		}
		feeds = append(feeds, f)
	}
	return feeds, nil
}

// namesTargetOfFiles reports whether the connection is given only to say where the one target is.
func (s *starter) namesTargetOfFiles() bool {
	return len(s.Files) > 0 && len(s.Tables) == 0 && s.Target != "" && !strings.Contains(s.Target, "{table}")
}

// useURL connects by a URL from the command line, and adds the connection to a policy that lacks it.
func (s *starter) useURL(name, url string) {
	c, exists := s.policy.Connections[name]
	if !exists {
		s.writeConnection(name, url)
	}
	if file, ok := strings.CutPrefix(url, "sqlite:"); ok {
		file, _ = filepath.Abs(strings.TrimPrefix(file, "//"))
		url = "sqlite:" + file
	}
	c.URL = secret.New(url)
	s.policy.Connections = map[string]config.Connection{name: c}
}

func (s *starter) targetOf(t manifests.Table) string {
	stem := strings.TrimSuffix(strings.TrimSuffix(t.Name.Table, "_stg"), "_STG")
	return strings.ReplaceAll(s.Target, "{table}", manifests.NameOf(stem).Quoted(t.Dialect))
}

// dialectOfExports is for a new policy, whose manifests will no longer show it. A connection has its own.
func (s *starter) dialectOfExports(ctx context.Context) manifests.Dialect {
	if s.Connection != "" {
		return ""
	}
	finder := locate.ForFeeds(&config.Policy{}, s.Log)
	defer finder.Close()
	return finder.AdoptDialect(ctx, s.Files...)
}

func (s *starter) fromFile(ctx context.Context, finder *locate.Finder, file string) (feeds []feed, err error) {
	finder.AdoptDialect(ctx, file)
	side, err := finder.ReadSide(ctx, file, nil)
	if err != nil {
		return nil, err
	}
	for _, t := range side.Tables {
		if s.wants(t) {
			guess := path.Join("incoming", unsafeInName.ReplaceAllString(t.Name.String(), "_")+".csv")
			feeds = append(feeds, feed{table: t, source: config.Source{File: guess}, target: s.targetOf(t)})
		}
	}
	if len(feeds) > 0 {
		s.Result.Notes = append(s.Result.Notes, "DDL does not say where deliveries arrive: set each new feed's source.")
	}
	for _, data := range latestOfEach(side.Files) {
		f, err := s.fromData(ctx, finder, data)
		if err != nil {
			return nil, err
		}
		feeds = append(feeds, f)
	}
	return feeds, nil
}

// latestOfEach keeps one of the files that differ only in their date stamps.
func latestOfEach(files []store.Entry) (kept []store.Entry) {
	placeOf := map[string]int{}
	for _, file := range files {
		pattern, _ := arrivals.Pattern(file.Location)
		if i, seen := placeOf[pattern]; seen {
			kept[i] = file
		} else {
			placeOf[pattern], kept = len(kept), append(kept, file)
		}
	}
	return kept
}

func (s *starter) fromData(ctx context.Context, finder *locate.Finder, data store.Entry) (feed, error) {
	d, err := delivery.Read(ctx, finder.Stores, []store.Entry{data}, delivery.Options{Dialect: finder.Dialect()})
	if err != nil {
		return feed{}, err
	}
	d.Table.Name = manifests.NameOf(unsafeInName.ReplaceAllString(arrivals.Stem(data.Location), "_"))
	for i, c := range d.Table.Columns {
		d.Table.Columns[i].Name = words.Underscored(c.Name)
		if spelling := d.Columns[c.Name].Format; mayBeMisread(spelling) {
			d.Table.Columns[i].Format = spelling
		}
	}
	s.Result.Notes = append(s.Result.Notes, d.Notes...)
	f := feed{table: d.Table, target: s.targetOf(d.Table), headless: d.Layout.HeaderRow == format.NoHeader}
	f.isDelimited = d.Layout.Separator != ""
	f.source.File, f.stamped = arrivals.Pattern(s.relative(data.Location))
	if f.stamped {
		f.source.File = s.apartFromOthers(ctx, finder.Stores, data, f.source.File)
	}
	if f.stamped && !arrivals.SortsByDate(data.Location) {
		s.Result.Notes = append(s.Result.Notes, "These names do not sort by date, so files that wait together may load out of order. "+
			"Ask the sender to put the year first.")
	}
	if store.IsRemote(data.Location) {
		s.Result.Notes = append(s.Result.Notes, "Any password or option in the URL was not stored; docs/deliveries.md says where they go.")
	}
	return f, nil
}

// apartFromOthers narrows a pattern such as stock_*.csv, if it would take stock_returns_2027-01-01.csv too.
func (s *starter) apartFromOthers(ctx context.Context, stores *store.Stores, data store.Entry, written string) string {
	pattern, _ := arrivals.Pattern(data.Location)
	found, _ := stores.Find(ctx, pattern)
	isOther := func(e store.Entry) bool { own, _ := arrivals.Pattern(e.Location); return own != pattern }
	if at := strings.LastIndexByte(written, '*'); slices.ContainsFunc(found, isOther) {
		return written[:at] + "[0-9]*[0-9Z]" + written[at+1:]
	}
	return written
}

// mayBeMisread reports whether a later file might not show its order of day and month, or its decimal comma.
func mayBeMisread(format string) bool {
	return strings.HasPrefix(format, "DD") || strings.HasPrefix(format, "MM") || strings.HasSuffix(format, ",5")
}

// relative rewrites a path from the command line as the policy must have it.
func (s *starter) relative(name string) string {
	if store.IsRemote(name) {
		return name
	}
	dir, _ := filepath.Abs(filepath.Dir(s.Policy))
	abs, _ := filepath.Abs(name)
	if rel, err := filepath.Rel(dir, abs); err == nil && !filepath.IsAbs(name) {
		name = rel
	}
	return filepath.ToSlash(name)
}
