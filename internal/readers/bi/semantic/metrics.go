package semantic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

// A metric is one, or a saved query. It reads only what models offer, and is followed so that an alert can name it.
type metric struct {
	artefact.Reader
	definition *artefact.Node
}

type tracer struct {
	*layer
	by       artefact.Reader
	followed map[*artefact.Node]bool
	queries  []artefact.Query
}

var templated = regexp.MustCompile(`\b(Dimension|TimeDimension|Entity|Metric)\(\s*['"](\w+)`)

func (t *tracer) follow(definition *artefact.Node) {
	if t.followed[definition] {
		return
	}
	t.followed[definition] = true
	if definition.Get("agg") != nil || definition.Get("type_params", "metric_aggregation_params") != nil {
		t.addMeasure(definition.Text("name"))
		t.addAggregation(definition.Get("type_params"))
	}
	definition.Walk("", func(key string, n *artefact.Node) bool {
		switch name := cmp.Or(n.Text(), n.Text("name")); key {
		case "measure", "measures", "input_measures", "base_measure", "conversion_measure":
			t.addMeasure(name)
		case "metrics", "input_metrics", "input_metric", "numerator", "denominator", "base_metric", "conversion_metric":
			t.addMetric(name)
		case "group_by":
			t.addTemplated(n.Text(), lineage.Group)
		case "description":
		default:
			t.addTemplated(n.Text(), lineage.Filter)
		}
		return true
	})
}

func (t *tracer) addMetric(name string) {
	for _, m := range t.metrics {
		if m.definition.Text("name") == name {
			t.follow(m.definition)
		}
	}
}

func (t *tracer) addMeasure(name string) {
	for _, m := range t.models {
		if i := slices.IndexFunc(m.measures, func(e element) bool { return e.name == name }); i >= 0 {
			e := m.measures[i]
			t.queries = append(t.queries, m.query(t.by, lineage.Select, e))
			t.addFrom(m, m.dimensions, cmp.Or(e.Text("agg_time_dimension"), m.usualTime), lineage.Group)
			t.addFrom(m, m.dimensions, e.Text("non_additive_dimension", "name"), lineage.Filter)
		}
	}
}

// addAggregation is for a manifest's simple metric that has an expression of its own, in place of a measure.
func (t *tracer) addAggregation(params *artefact.Node) {
	own := params.Get("metric_aggregation_params")
	for _, m := range t.models {
		if m.Name == "Semantic model "+own.Text("semantic_model") {
			sql := cmp.Or(own.Text("expr"), params.Text("expr"), strings.TrimPrefix(t.by.Name, "Metric "))
			t.queries = append(t.queries, m.query(t.by, lineage.Select, element{Node: own, sql: sql}))
		}
	}
}

// addTemplated follows the likes of Dimension('order__customer__country'): the last part, in the models that have the entity before it.
func (t *tracer) addTemplated(text string, role lineage.Roles) {
	for _, match := range templated.FindAllStringSubmatch(text, -1) {
		path := strings.Split(match[2], "__")
		name, entity := path[len(path)-1], path[max(len(path)-2, 0)]
		if match[1] == "Metric" {
			t.addMetric(name)
			continue
		}
		for _, m := range t.models {
			owns := func(e element) bool { return e.name == entity && cmp.Or(e.Text("type"), e.Text()) != "foreign" }
			if slices.ContainsFunc(m.entities, owns) {
				t.addFrom(m, slices.Concat(m.dimensions, m.entities), name, role)
			}
		}
	}
}

func (t *tracer) addFrom(m *model, elements []element, name string, role lineage.Roles) {
	if i := slices.IndexFunc(elements, func(e element) bool { return e.name == name }); i >= 0 {
		t.queries = append(t.queries, m.query(t.by, role, elements[i]))
	}
}
