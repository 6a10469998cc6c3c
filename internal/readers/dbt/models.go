package dbt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// settings is what plan compares of a node, beyond its SQL.
type settings struct {
	Description string                     `json:"description"`
	Config      map[string]json.RawMessage `json:"config"`
	Checksum    struct{ Checksum string }  `json:"checksum"`
	Columns     map[string]struct {
		Description string
		Tags        []string
	} `json:"columns"`
}

// A setting that is in neither list counts as one that can alter the rows.
var (
	describingSettings = []string{
		"tags", "meta", "docs", "group", "access", "persist_docs", "description", "enabled", "event_time", "freshness",
	}
	storageSettings = []string{
		"materialized", "on_schema_change", "on_configuration_change", "grants", "contract",
		"cluster_by", "partition_by", "indexes", "sort", "dist",
		"transient", "unlogged", "secure", "copy_grants", "snowflake_warehouse", "query_tag", "full_refresh",
	}
)

// Models reads a manifest as models to be compared, with its exposures. The dialect is its adapter's, unless one is given.
func Models(path string, given manifests.Dialect) (models []lineage.ModelDef, exposures []lineage.Source, d manifests.Dialect, err error) {
	m, err := readManifest(path)
	if err != nil {
		return nil, nil, "", err
	}
	all, err := readJSON[struct{ Nodes, Sources map[string]settings }](path)
	if err != nil {
		return nil, nil, "", err
	}
	d = dialect.OrDefault(cmp.Or(given, dialectOf(m.Metadata.Adapter)))
	m.fillIn(filepath.Dir(path), d)
	tables, err := readCatalog(filepath.Join(filepath.Dir(path), "catalog.json"), d)
	if err != nil {
		return nil, nil, "", err
	}
	maps.Insert(all.Nodes, maps.All(all.Sources))
	for _, id := range slices.Sorted(maps.Keys(all.Nodes)) {
		n := m.node(id)
		if slices.Contains([]string{"model", "snapshot", "seed", "source"}, n.Type) && !n.disabled() {
			def := m.modelDef(id, all.Nodes[id], d)
			if def.Source {
				def.Known = all.Nodes[id].columnsOf(def.Table, tables)
			}
			models = append(models, def)
		}
	}
	return models, m.exposures(d), d, nil
}

// columnsOf returns the columns that a catalogue has for a source, or else those that are documented.
func (s settings) columnsOf(source manifests.Name, catalog []manifests.Table) (names []string) {
	i := slices.IndexFunc(catalog, func(t manifests.Table) bool { return t.Name.Matches(source) })
	if i < 0 {
		return slices.Sorted(maps.Keys(s.Columns))
	}
	for _, c := range catalog[i].Columns {
		names = append(names, c.Name)
	}
	return names
}

func (m manifest) modelDef(id string, s settings, d manifests.Dialect) lineage.ModelDef {
	n := m.node(id)
	def := lineage.ModelDef{
		Name:        n.modelName(),
		Table:       n.table(d),
		File:        cmp.Or(n.File, id),
		SQL:         n.sql(),
		Source:      n.Type == "source",
		Incremental: true,
		Description: fmt.Sprint(s.Description, s.Columns),
		RowSettings: cmp.Or(n.Identifier, n.Alias),
	}
	s.addConfig(&def)
	switch {
	case n.Type == "seed":
		def.RowSettings += s.Checksum.Checksum
	case !def.Source:
		def.Unreadable = n.unreadable()
	}
	if def.Unreadable != "" {
		def.SQL = n.Raw
		for _, parent := range n.DependsOn.Nodes {
			def.DependsOn = append(def.DependsOn, m.node(parent).modelName())
		}
	}
	return def
}

func (n node) modelName() string {
	switch {
	case n.Type == "source":
		return "source:" + n.SourceName + "." + n.Name
	case n.Version != nil && string(n.Version) != "null":
		return n.Name + ".v" + strings.Trim(string(n.Version), `"`)
	}
	return n.Name
}

// addConfig files each setting under what it can change.
func (s settings) addConfig(def *lineage.ModelDef) {
	for _, key := range slices.Sorted(maps.Keys(s.Config)) {
		var value bytes.Buffer
		_ = json.Compact(&value, s.Config[key]) // which has been parsed already
		setting := " " + key + "=" + value.String()
		switch {
		case slices.Contains([]string{"null", "[]", "{}"}, value.String()): // which another version of dbt may leave out
		case slices.Contains(describingSettings, key):
			def.Description += setting
		case slices.Contains(storageSettings, key):
			def.StorageSettings += setting
		default:
			def.RowSettings += setting
		}
	}
}
