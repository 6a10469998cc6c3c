package readers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// dbtSettings is what plan compares of a node, beyond its SQL.
type dbtSettings struct {
	RawCode     string                     `json:"raw_code"`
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
	describingSettings = strings.Fields("tags meta docs group access persist_docs description enabled event_time freshness")
	storageSettings    = strings.Fields("materialized on_schema_change on_configuration_change grants contract cluster_by partition_by indexes sort dist " +
		"transient unlogged secure copy_grants snowflake_warehouse query_tag full_refresh")
)

// DBTModels reads a manifest as models to be compared, with its exposures. The dialect is its adapter's, unless one is given.
func DBTModels(path string, given manifests.Dialect) (models []lineage.ModelDef, exposures []lineage.Source, d manifests.Dialect, err error) {
	m, err := readManifest(path)
	if err != nil {
		return nil, nil, d, err
	}
	settings, err := readJSON[struct{ Nodes, Sources map[string]dbtSettings }](path)
	if err != nil {
		return nil, nil, d, err
	}
	_ = d.UnmarshalText([]byte(m.Metadata.Adapter))
	d = cmp.Or(given, d, manifests.Postgres)
	nameOf := func(id string) string {
		switch n := m.node(id); {
		case n.Type == "source":
			return "source:" + n.SourceName + "." + n.Name
		case n.Version != nil && string(n.Version) != "null":
			return n.Name + ".v" + strings.Trim(string(n.Version), `"`)
		default:
			return n.Name
		}
	}
	maps.Insert(settings.Nodes, maps.All(settings.Sources))
	for _, id := range slices.Sorted(maps.Keys(settings.Nodes)) {
		n, s := m.node(id), settings.Nodes[id]
		if !slices.Contains([]string{"model", "snapshot", "seed", "source"}, n.Type) || n.disabled() {
			continue
		}
		def := lineage.ModelDef{Name: nameOf(id), Table: n.table(d), File: cmp.Or(n.File, id), SQL: cmp.Or(n.Code, n.OldCode), Source: n.Type == "source", Incremental: true}
		switch s.into(&def, n); {
		case n.Type == "seed":
			def.RowSettings += s.Checksum.Checksum
		case n.Language == "python":
			def.SQL, def.Unreadable = s.RawCode, "a Python model is not parsed"
		case def.SQL == "" && !def.Source:
			def.SQL, def.Unreadable = s.RawCode, notCompiled
		}
		for _, parent := range n.DependsOn.Nodes {
			if def.Unreadable != "" {
				def.DependsOn = append(def.DependsOn, nameOf(parent))
			}
		}
		models = append(models, def)
	}
	return models, m.exposures(d), d, nil
}

func (s dbtSettings) into(def *lineage.ModelDef, n dbtNode) {
	def.Description, def.RowSettings = fmt.Sprint(s.Description, s.Columns), cmp.Or(n.Identifier, n.Alias)
	for _, key := range slices.Sorted(maps.Keys(s.Config)) {
		var compact bytes.Buffer
		if _ = json.Compact(&compact, s.Config[key]); slices.Contains([]string{"null", "[]", "{}"}, compact.String()) {
			continue // which another version of dbt may leave out
		}
		switch setting := " " + key + "=" + compact.String(); {
		case slices.Contains(describingSettings, key):
			def.Description += setting
		case slices.Contains(storageSettings, key):
			def.StorageSettings += setting
		default:
			def.RowSettings += setting
		}
	}
}
