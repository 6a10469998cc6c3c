// Package semantic reads dbt's semantic models and metrics, from YAML in either form or from a manifest. Start with [Provider].
package semantic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads a project's YAML, or its semantic_manifest.json.
type Provider struct{}

var signs = regexp.MustCompile(`(?m)^(semantic_models|saved_queries):|` +
	`^\s+(semantic_model|type_params|input_metrics):|"semantic_models"\s*:\s*\[`)

// Claims implements [artefact.Provider].
func (Provider) Claims(name, head string) bool {
	return artefact.HasEnding(name, ".yml", ".yaml", ".json") && signs.MatchString(head)
}

// Read implements [artefact.Provider].
func (Provider) Read(files []artefact.File, d manifests.Dialect) (found artefact.Found) {
	l := layer{dialect: d}
	for _, f := range files {
		if root, err := f.Tree(); !found.Failed(f, err) {
			l.add(f.Name, root)
		}
	}
	found.Add(l.queries()...)
	return found
}

// InManifest reads the semantic_models and metrics of a manifest.json, which are all that root need have.
func InManifest(file string, root *artefact.Node, d manifests.Dialect) []artefact.Query {
	l := layer{dialect: d}
	l.add(file, root)
	return l.queries()
}

type layer struct {
	dialect manifests.Dialect
	models  []*model
	metrics []metric
}

type model struct {
	artefact.Reader
	relation                       artefact.Relation
	entities, dimensions, measures []element
	usualTime                      string
}

// An element is an entity, a dimension or a measure.
type element struct {
	*artefact.Node
	name, sql string
	line      int
}

func elementsOf(nodes []*artefact.Node) (elements []element) {
	for _, n := range nodes {
		elements = append(elements, element{n, n.Text("name"), cmp.Or(n.Text("expr"), n.Text("name")), n.Line()})
	}
	return elements
}

func readerOf(noun, file string, n *artefact.Node) artefact.Reader {
	owner := cmp.Or(n.Text("config", "meta", "owner"), n.Text("meta", "owner"), n.Text("config", "group"), n.Text("group"))
	by := artefact.Reader{Name: noun + " " + n.Text("name"), Kind: lineage.Semantic, Owner: owner, File: file, Line: n.Line()}
	if original := n.Text("original_file_path"); original != "" {
		return by.At(original, 0)
	}
	return by
}

func (l *layer) add(file string, root *artefact.Node) {
	for _, n := range root.Items("semantic_models") {
		if n.Text("config", "enabled") != "false" {
			l.models = append(l.models, &model{
				Reader: readerOf("Semantic model", file, n), relation: l.relationOf(n), usualTime: n.Text("defaults", "agg_time_dimension"),
				entities: elementsOf(n.Items("entities")), dimensions: elementsOf(n.Items("dimensions")),
				measures: elementsOf(n.Items("measures")),
			})
		}
	}
	for _, n := range root.Items("models") {
		if on := n.Get("semantic_model"); on != nil && cmp.Or(on.Text(), on.Text("enabled")) != "false" {
			l.addNested(file, n)
		}
	}
	for _, n := range root.Items("metrics") {
		l.metrics = append(l.metrics, metric{readerOf("Metric", file, n), n})
	}
	for _, n := range root.Items("saved_queries") {
		l.metrics = append(l.metrics, metric{readerOf("Saved query", file, n), n})
	}
}

func (l *layer) relationOf(n *artefact.Node) artefact.Relation {
	if table := n.Get("node_relation"); table.Text("alias") != "" {
		home := artefact.Connection{Database: table.Text("database")}
		return artefact.TableIn(home, table.Text("schema_name"), table.Text("alias"), l.dialect)
	}
	return artefact.Relation{From: "{{ " + strings.Trim(n.Text("model"), "{ }") + " }}"}
}

// addNested reads the form that has the semantics under a model's columns.
func (l *layer) addNested(file string, n *artefact.Node) {
	m := &model{
		Reader: readerOf("Semantic model", file, n), relation: artefact.Relation{From: "{{ ref('" + n.Text("name") + "') }}"},
		entities: elementsOf(n.Items("derived_semantics", "entities")), dimensions: elementsOf(n.Items("derived_semantics", "dimensions")),
		usualTime: n.Text("agg_time_dimension"),
	}
	for _, column := range n.Items("columns") {
		name := column.Text("name")
		if entity := column.Get("entity"); entity != nil {
			m.entities = append(m.entities, element{entity, cmp.Or(entity.Text("name"), name), name, column.Line()})
		}
		if dimension := column.Get("dimension"); dimension != nil {
			m.dimensions = append(m.dimensions, element{dimension, cmp.Or(dimension.Text("name"), name), name, column.Line()})
		}
	}
	for _, each := range n.Items("metrics") {
		if each.Get("agg") != nil {
			m.measures = append(m.measures, elementsOf([]*artefact.Node{each})...)
		}
		l.metrics = append(l.metrics, metric{readerOf("Metric", file, each), each})
	}
	l.models = append(l.models, m)
}

func (l *layer) queries() (queries []artefact.Query) {
	owners := map[string]int{} // how many models have each entity
	for _, m := range l.models {
		for _, e := range m.entities {
			owners[e.name]++
		}
	}
	for _, m := range l.models {
		for i, e := range slices.Concat(m.entities, m.dimensions, m.measures) {
			role := lineage.Select
			if i < len(m.entities) && owners[e.name] > 1 {
				role = lineage.Join
			}
			queries = append(queries, m.query(m.At(m.File, min(m.Line, 1)*e.line), role, e))
		}
	}
	for _, m := range l.metrics {
		t := tracer{layer: l, by: m.Reader, followed: map[*artefact.Node]bool{}}
		t.follow(m.definition)
		queries = append(queries, artefact.Distinct(t.queries)...)
	}
	return queries
}

func (m *model) query(by artefact.Reader, role lineage.Roles, e element) artefact.Query {
	s := artefact.Select{From: m.relation.From}
	if e.Text("agg") == "sum" {
		s.Add(role, "sum"+artefact.Enclosed(e.sql))
	} else {
		s.Add(role, artefact.Enclosed(e.sql))
	}
	return by.Runs(m.relation.Connection, s.String())
}
