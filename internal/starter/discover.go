package starter

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery"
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
	if strings.HasPrefix(strings.ToLower(t.Name.Table), "feedgate_") { // the gate's own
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
	for _, t := range c.Tables {
		if s.wants(t) {
			source := config.Source{Connection: name, Table: t.Name.Quoted(t.Dialect)}
			feeds = append(feeds, feed{table: t, source: source, target: s.targetOf(t)})
		}
	}
	return feeds, nil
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

func (s *starter) fromFile(ctx context.Context, finder *locate.Finder, file string) (feeds []feed, err error) {
	side, err := finder.ReadSide(file, nil)
	if err != nil {
		return nil, err
	}
	for _, t := range side.Tables {
		if s.wants(t) {
			guess := path.Join("incoming", unsafeInName.ReplaceAllString(t.Name.String(), "_")+".csv")
			feeds = append(feeds, feed{table: t, source: config.Source{File: guess}})
		}
	}
	if len(feeds) > 0 {
		s.Result.Notes = append(s.Result.Notes, "DDL does not say where deliveries arrive: set each new feed's source.")
	}
	for _, data := range side.Files {
		d, err := delivery.Read(ctx, []string{data}, delivery.Options{Dialect: finder.Dialect()})
		if err != nil {
			return nil, err
		}
		stem, _, _ := strings.Cut(filepath.Base(data), ".")
		d.Table.Name = manifests.NameOf(unsafeInName.ReplaceAllString(stem, "_"))
		for i, c := range d.Table.Columns {
			d.Table.Columns[i].Name = words.Underscored(c.Name)
			if format := d.Columns[c.Name].Format; mayBeMisread(format) {
				d.Table.Columns[i].Format = format
			}
		}
		s.Result.Notes = append(s.Result.Notes, d.Notes...)
		feeds = append(feeds, feed{table: d.Table, source: config.Source{File: s.relative(data)}})
	}
	return feeds, nil
}

// mayBeMisread reports whether a later file might not show its order of day and month, or its decimal comma.
func mayBeMisread(format string) bool {
	return strings.HasPrefix(format, "DD") || strings.HasPrefix(format, "MM") || strings.HasSuffix(format, ",5")
}

// relative rewrites a path from the command line as the policy must have it.
func (s *starter) relative(name string) string {
	dir, _ := filepath.Abs(filepath.Dir(s.Policy))
	abs, _ := filepath.Abs(name)
	if rel, err := filepath.Rel(dir, abs); err == nil && !filepath.IsAbs(name) {
		name = rel
	}
	return filepath.ToSlash(name)
}
