package readers

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

type dbtManifest struct {
	Metadata struct {
		Version string `json:"dbt_schema_version"`
		Adapter string `json:"adapter_type"`
	} `json:"metadata"`
	Nodes     map[string]dbtNode `json:"nodes"`
	Sources   map[string]dbtNode `json:"sources"`
	Exposures map[string]dbtNode `json:"exposures"`
}

// A dbtNode has the fields of a model, a source and an exposure.
type dbtNode struct {
	Type       string          `json:"resource_type"`
	Name       string          `json:"name"`
	SourceName string          `json:"source_name"`
	Version    json.RawMessage `json:"version"`
	Label      string          `json:"label"`
	Alias      string          `json:"alias"`
	Identifier string          `json:"identifier"`
	Database   string          `json:"database"`
	Schema     string          `json:"schema"`
	Relation   string          `json:"relation_name"`
	File       string          `json:"original_file_path"`
	Language   string          `json:"language"`
	Code       string          `json:"compiled_code"`
	OldCode    string          `json:"compiled_sql"`
	DependsOn  struct {
		Nodes []string `json:"nodes"`
	} `json:"depends_on"`
	Config struct {
		Materialized string `json:"materialized"`
		Enabled      *bool  `json:"enabled"`
		Meta         struct {
			Owner firstText `json:"owner"`
		} `json:"meta"`
	} `json:"config"`
	Owner struct {
		Name  firstText `json:"name"`
		Email firstText `json:"email"`
	} `json:"owner"`
}

// firstText is a string, the first of a list of them, or empty if the value is anything else.
type firstText string

func (t *firstText) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) == nil && len(list) > 0 || json.Unmarshal([]byte("["+string(data)+"]"), &list) == nil {
		*t = firstText(list[0])
	}
	return nil
}

type dbtCatalog struct {
	Nodes   map[string]dbtTable `json:"nodes"`
	Sources map[string]dbtTable `json:"sources"`
}

type dbtTable struct {
	Metadata struct{ Database, Schema, Name string } `json:"metadata"`
	Columns  map[string]dbtColumn                    `json:"columns"`
}

type dbtColumn struct {
	Name, Type string
	Index      int
}

// A dbtProject is what the gate takes from dbt's files.
type dbtProject struct {
	Sources []lineage.Source
	Tables  []manifests.Table
}

func (s *Set) addDBT() error {
	if s.options.DBT == "" {
		return nil
	}
	files, err := s.find("dbt", []string{s.options.DBT}, ".json")
	if err != nil {
		return err
	}
	manifest := files[max(0, slices.IndexFunc(files, func(f glob.File) bool { return filepath.Base(f.Path) == "manifest.json" }))].Path
	catalog := filepath.Join(filepath.Dir(manifest), "catalog.json")
	key := s.options.Cache.Key("dbt").Add(string(s.options.Dialect))
	for _, path := range []string{manifest, catalog} {
		if err := key.AddFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return problem.File(path, err)
		}
	}
	project, err := cache.Memo(s.options.Cache, key, func() (dbtProject, error) { return readDBT(manifest, catalog, s.options.Dialect) })
	s.Sources, s.Tables = append(s.Sources, project.Sources...), append(s.Tables, project.Tables...)
	return err
}

func readJSON[T any](path string) (v T, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return v, err
	}
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) {
			line, _ := textfile.Position(text, int(syntax.Offset))
			path = problem.Line(path, line)
		}
		return v, problem.At(path, "not what dbt writes: %w", err).Try("run dbt compile, or dbt docs generate, again")
	}
	return v, nil
}

func readManifest(path string) (dbtManifest, error) {
	m, err := readJSON[dbtManifest](path)
	if err != nil {
		return m, err
	}
	if m.Nodes == nil || m.Metadata.Version != "" && !strings.Contains(m.Metadata.Version, "manifest") {
		return m, problem.At(path, "not a dbt manifest").Try("point dbt at target/manifest.json")
	}
	if models := m.models(manifests.Postgres); len(models) > 0 && !slices.ContainsFunc(models, func(s lineage.Source) bool { return s.Unreadable != notCompiled }) {
		return m, problem.At(path, "the dbt project was never compiled, so its models have no SQL").Try("run dbt compile; dbt parse is not enough")
	}
	return m, nil
}

func readDBT(manifestPath, catalogPath string, d manifests.Dialect) (p dbtProject, err error) {
	m, err := readManifest(manifestPath)
	if err != nil {
		return p, err
	}
	p.Sources = append(m.models(d), m.exposures(d)...)
	if _, err := os.Stat(catalogPath); errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	catalog, err := readJSON[dbtCatalog](catalogPath)
	p.Tables = slices.Concat(dbtTables(catalog.Sources, d), dbtTables(catalog.Nodes, d))
	return p, err
}

const notCompiled = "dbt did not compile this model"

func (m dbtManifest) models(d manifests.Dialect) []lineage.Source {
	var sources []lineage.Source
	for _, id := range slices.Sorted(maps.Keys(m.Nodes)) {
		n := m.Nodes[id]
		if n.Type != "model" && n.Type != "snapshot" || n.disabled() {
			continue
		}
		src := lineage.Source{
			SQL: cmp.Or(n.Code, n.OldCode), File: cmp.Or(n.File, id), Builds: n.table(d),
			Consumer: lineage.Consumer{Name: n.Name, Kind: lineage.Model, Owner: string(n.Config.Meta.Owner)},
		}
		switch {
		case n.Language == "python":
			src.SQL, src.Unreadable = m.selectAll(n, d), "a Python model is not parsed"
		case strings.TrimSpace(src.SQL) == "":
			src.SQL, src.Unreadable = m.selectAll(n, d), notCompiled
		}
		sources = append(sources, src)
	}
	return sources
}

// exposures says that a dashboard reads all of each model that it depends on, since dbt says no more.
func (m dbtManifest) exposures(d manifests.Dialect) []lineage.Source {
	var sources []lineage.Source
	for _, id := range slices.Sorted(maps.Keys(m.Exposures)) {
		e := m.Exposures[id]
		consumer := lineage.Consumer{Name: cmp.Or(e.Label, e.Name), Kind: lineage.Exposure, Owner: string(cmp.Or(e.Owner.Name, e.Owner.Email))}
		for _, dependency := range e.DependsOn.Nodes {
			n := m.node(dependency)
			sql := cmp.Or(n.Code, n.OldCode) // an ephemeral model has no table
			if table := n.table(d); table.Table != "" {
				sql = "SELECT * FROM " + d.QuoteName(table)
			}
			if !e.disabled() {
				sources = append(sources, lineage.Source{SQL: sql, File: cmp.Or(e.File, id), Consumer: consumer})
			}
		}
	}
	return sources
}

func (m dbtManifest) node(id string) dbtNode {
	if n, ok := m.Sources[id]; ok {
		return n
	}
	return m.Nodes[id]
}

// selectAll names the tables that n depends on, through any ephemeral models.
func (m dbtManifest) selectAll(n dbtNode, d manifests.Dialect) string {
	tables, queue, seen := []string{"(SELECT 1) x"}, slices.Clone(n.DependsOn.Nodes), map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if parent := m.node(queue[0]); parent.table(d).Table != "" {
			tables = append(tables, d.QuoteName(parent.table(d)))
		} else if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(queue, parent.DependsOn.Nodes...)
		}
	}
	return "SELECT * FROM " + strings.Join(tables, ", ")
}

func (n dbtNode) disabled() bool { return n.Config.Enabled != nil && !*n.Config.Enabled }

func (n dbtNode) table(d manifests.Dialect) manifests.Name {
	if n.Config.Materialized == "ephemeral" {
		return manifests.Name{}
	}
	name, err := manifests.ParseName(n.Relation, d)
	if err != nil {
		name = manifests.Name{Database: n.Database, Schema: n.Schema, Table: cmp.Or(n.Identifier, n.Alias, n.Name)}
	}
	return inEngine(name, d)
}

// inEngine drops the database from a name where the engine's catalogue does not use one.
func inEngine(name manifests.Name, d manifests.Dialect) manifests.Name {
	if d != manifests.Snowflake {
		name.Database = ""
	}
	return name
}

func dbtTables(entries map[string]dbtTable, d manifests.Dialect) []manifests.Table {
	var tables []manifests.Table
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[id]
		t := manifests.Table{Name: inEngine(manifests.NameOf(entry.Metadata.Database, entry.Metadata.Schema, entry.Metadata.Name), d), Dialect: d}
		for _, c := range slices.SortedFunc(maps.Values(entry.Columns), func(a, b dbtColumn) int { return cmp.Or(a.Index-b.Index, strings.Compare(a.Name, b.Name)) }) {
			t.Columns = append(t.Columns, manifests.Column{Name: c.Name, Type: manifests.ParseType(c.Type, d)})
		}
		tables = append(tables, t)
	}
	return tables
}
