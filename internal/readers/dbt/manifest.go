package dbt

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/manifests"
)

type manifest struct {
	Metadata struct {
		Version string `json:"dbt_schema_version"`
		Adapter string `json:"adapter_type"`
	} `json:"metadata"`
	Nodes     map[string]node `json:"nodes"`
	Sources   map[string]node `json:"sources"`
	Exposures map[string]node `json:"exposures"`

	SemanticModels json.RawMessage `json:"semantic_models"`
	Metrics        json.RawMessage `json:"metrics"`
}

// A node has the fields of a model, a source and an exposure.
type node struct {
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
	Raw        string          `json:"raw_code"`
	Package    string          `json:"package_name"`
	Template   string          `json:"-"` // its text with its relations written out, if dbt has not compiled it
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
	if json.Unmarshal(data, &list) == nil && len(list) > 0 {
		*t = firstText(list[0])
		return nil
	}
	_ = json.Unmarshal(data, (*string)(t))
	return nil
}

// Why a model's SQL cannot be read.
const (
	notCompiled = "dbt did not compile this model; run dbt compile"
	isPython    = "a Python model is not parsed"
)

func readManifest(path string) (manifest, error) {
	m, err := readJSON[manifest](path)
	if err != nil {
		return m, err
	}
	isOtherArtifact := m.Metadata.Version != "" && !strings.Contains(m.Metadata.Version, "manifest")
	if m.Nodes == nil || isOtherArtifact {
		return m, problem.At(path, "not a dbt manifest").Try("point dbt at target/manifest.json")
	}
	if m.neverCompiled() {
		return m, problem.At(path, "the dbt project was never compiled, so its models have no SQL").
			Try("run dbt compile")
	}
	return m, nil
}

func (m manifest) neverCompiled() bool {
	hasModels := false
	for _, n := range m.Nodes {
		if !n.isModel() {
			continue
		}
		if n.unreadable() != notCompiled || n.Raw != "" {
			return false
		}
		hasModels = true
	}
	return hasModels
}

func (m manifest) node(id string) node {
	if n, ok := m.Sources[id]; ok {
		return n
	}
	return m.Nodes[id]
}

func (n node) disabled() bool { return n.Config.Enabled != nil && !*n.Config.Enabled }

func (n node) isModel() bool { return (n.Type == "model" || n.Type == "snapshot") && !n.disabled() }

func (n node) sql() string { return cmp.Or(n.Code, n.OldCode) }

// unreadable says why a model has no SQL to parse, or returns "".
func (n node) unreadable() string {
	switch {
	case n.Language == "python":
		return isPython
	case strings.TrimSpace(n.sql()) == "":
		return notCompiled
	}
	return ""
}

func (n node) table(d manifests.Dialect) manifests.Name {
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
	if !dialect.Of(d).NamesIncludeDatabase {
		name.Database = ""
	}
	return name
}
