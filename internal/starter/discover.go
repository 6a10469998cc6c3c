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
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

func (s *starter) discover(ctx context.Context) (feeds []feed, err error) {
	s.policy.Lineage.Dialect = cmp.Or(s.Dialect, s.policy.Lineage.Dialect)
	e := &estate.Estate{Policy: s.policy}
	defer e.Close()
	if s.Connection != "" || len(s.Tables) > 0 && len(s.Files) == 0 {
		if feeds, err = s.fromConnection(ctx, e); err != nil {
			return nil, err
		}
	}
	for _, file := range s.Files {
		more, err := s.fromFile(ctx, e, file)
		if err != nil {
			return nil, err
		}
		feeds = append(feeds, more...)
	}
	if len(feeds) == 0 && (s.Connection != "" || len(s.Tables) > 0) {
		return nil, problem.New("no table matches %s", cmp.Or(strings.Join(s.Tables, " or "), "*")).Try("write a pattern such as 'stage.*', and check that this role can see the tables")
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

func (s *starter) fromConnection(ctx context.Context, e *estate.Estate) (feeds []feed, err error) {
	name := cmp.Or(s.Connection, defaultConnection)
	if strings.ContainsAny(name, ":$") {
		name = defaultConnection
		if _, exists := s.policy.Connections[name]; !exists {
			s.writeConnection(name, s.Connection)
		}
		url := s.Connection
		if file, ok := strings.CutPrefix(url, "sqlite:"); ok {
			file, _ = filepath.Abs(strings.TrimPrefix(file, "//"))
			url = "sqlite:" + file
		}
		c := s.policy.Connections[name]
		c.URL = secret.New(url)
		s.policy.Connections = map[string]config.Connection{name: c}
	} else if _, ok := s.policy.Connections[name]; !ok {
		return nil, problem.New("the policy has no connection %q", name).Try("pass a URL, or '${VARIABLE}' in single quotes, to --connection")
	}
	c, err := e.Connection(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, t := range c.Tables {
		if s.wants(t) {
			f := feed{table: t, source: config.Source{Connection: name, Table: t.Name.Quoted(t.Dialect)}}
			if s.Target != "" {
				stem := strings.TrimSuffix(strings.TrimSuffix(t.Name.Table, "_stg"), "_STG")
				f.target = strings.ReplaceAll(s.Target, "{table}", manifests.NameOf(stem).Quoted(t.Dialect))
			}
			feeds = append(feeds, f)
		}
	}
	return feeds, nil
}

func (s *starter) fromFile(ctx context.Context, e *estate.Estate, file string) (feeds []feed, err error) {
	side, err := e.ReadSide(file, nil)
	if err != nil {
		return nil, err
	}
	for _, t := range side.Tables {
		if s.wants(t) {
			feeds = append(feeds, feed{table: t, source: config.Source{File: path.Join("incoming", unsafeInName.ReplaceAllString(t.Name.String(), "_")+".csv")}})
		}
	}
	if len(feeds) > 0 {
		s.Result.Notes = append(s.Result.Notes, "DDL does not say where deliveries arrive: set each new feed's source.")
	}
	for _, data := range side.Files {
		d, err := delivery.Read(ctx, []string{data}, delivery.Options{Dialect: e.Dialect()})
		if err != nil {
			return nil, err
		}
		stem, _, _ := strings.Cut(filepath.Base(data), ".")
		d.Table.Name = manifests.NameOf(unsafeInName.ReplaceAllString(stem, "_"))
		for i, c := range d.Table.Columns {
			d.Table.Columns[i].Name = words.Underscored(c.Name)
			if format := d.Columns[c.Name].Format; strings.HasPrefix(format, "DD") || strings.HasPrefix(format, "MM") || strings.HasSuffix(format, ",5") {
				d.Table.Columns[i].Format = format
			}
		}
		s.Result.Notes = append(s.Result.Notes, d.Notes...)
		feeds = append(feeds, feed{table: d.Table, source: config.Source{File: s.relative(data)}})
	}
	return feeds, nil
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
