package powerbi

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/bi/powerquery"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

type model struct {
	tables      []*table
	expressions []formula // in M
	keys        []field   // of relationships
	roleFilters []formula // in DAX, each named after its table
}

type table struct {
	name, file string
	line       int
	columns    []column
	measures   []formula
	partitions []partition

	loaded artefact.Table
}

type column struct{ name, source, dax string }

type formula struct{ name, text string }

// A field is a column or a measure.
type field struct{ table, name string }

type partition struct {
	kind, text     string // m, query, calculated or entity
	schema, entity string
}

func (m *model) add(f artefact.File) error {
	if artefact.HasEnding(f.Name, ".tmdl") {
		text, err := f.Text()
		return cmp.Or(err, m.addTMDL(f.Name, text))
	}
	root, err := f.Tree()
	if err == nil && !root.Get("model").IsMap() {
		err = errors.New("it has no model")
	}
	m.addJSON(f.Name, root.Get("model"))
	return err
}

func (m *model) addJSON(file string, n *artefact.Node) {
	lines := func(n *artefact.Node, keys ...string) string { return strings.Join(n.Texts(keys...), "\n") }
	for _, each := range n.Items("tables") {
		t := &table{name: each.Text("name"), file: file, line: each.Line()}
		for _, c := range each.Items("columns") {
			if c.Text("type") != "rowNumber" {
				t.columns = append(t.columns, column{c.Text("name"), c.Text("sourceColumn"), lines(c, "expression")})
			}
		}
		for _, measure := range each.Items("measures") {
			t.measures = append(t.measures, formula{measure.Text("name"), lines(measure, "expression")})
		}
		for _, p := range each.Items("partitions") {
			source := p.Get("source")
			text := lines(source, "expression") + lines(source, "query")
			kind := cmp.Or(source.Text("type"), "query")
			t.partitions = append(t.partitions, partition{kind, text, source.Text("schemaName"), source.Text("entityName")})
		}
		if policy := lines(each, "refreshPolicy", "sourceExpression"); policy != "" {
			t.partitions = append(t.partitions, partition{kind: "m", text: policy})
		}
		m.tables = append(m.tables, t)
	}
	for _, e := range n.Items("expressions") {
		m.expressions = append(m.expressions, formula{e.Text("name"), lines(e, "expression")})
	}
	for _, r := range n.Items("relationships") {
		m.keys = append(m.keys, field{r.Text("fromTable"), r.Text("fromColumn")}, field{r.Text("toTable"), r.Text("toColumn")})
	}
	for _, role := range n.Items("roles") {
		for _, p := range role.Items("tablePermissions") {
			m.roleFilters = append(m.roleFilters, formula{p.Text("name"), lines(p, "filterExpression")})
		}
	}
}

// load traces each table to the database, and returns what a refresh reads.
func (m *model) load(by artefact.Reader, d manifests.Dialect) (queries []artefact.Query) {
	section := powerquery.NewSection(d)
	for _, e := range m.expressions {
		section.Define(e.name, e.text)
	}
	for _, t := range m.tables {
		if i := slices.IndexFunc(t.partitions, func(p partition) bool { return p.kind == "m" }); i >= 0 {
			section.Define(t.name, t.partitions[i].text)
		}
	}
	reads := make([]artefact.Reads, len(m.tables))
	for i, t := range m.tables {
		t.load(section, &reads[i], d)
	}
	for i, t := range m.tables {
		for _, key := range m.keys {
			if key.table == t.name && !m.isAutomatic(key) {
				reads[i].Add(lineage.Join, m.origins(key)...)
			}
		}
		for _, filter := range m.roleFilters {
			if filter.name == t.name {
				reads[i].Add(lineage.Filter, m.origins(m.fieldsIn(filter.text, t.name)...)...)
			}
		}
		queries = append(queries, reads[i].Queries(by.At(t.file, t.line), d)...)
	}
	return queries
}

// isAutomatic reports whether a column's only relationships are to the tables of dates that Power BI makes by itself.
func (m *model) isAutomatic(key field) bool {
	for i, each := range m.keys {
		if each == key && !strings.HasPrefix(m.keys[i^1].table, "LocalDateTable_") {
			return false
		}
	}
	return true
}

func (t *table) load(section *powerquery.Section, reads *artefact.Reads, d manifests.Dialect) {
	for _, p := range t.partitions {
		var part artefact.Table
		switch p.kind {
		case "m":
			section.Define("\x00partition", p.text)
			part = section.Tracer(reads).Query("\x00partition")
		case "query":
			part = artefact.TableOf(artefact.QueryIn(artefact.Connection{}, artefact.InDialect(p.text, d)))
		case "entity":
			part = artefact.TableOf(artefact.TableIn(artefact.Connection{}, p.schema, p.entity, d))
		case "calculated", "calculationGroup", "policyRange", "inferred":
		default:
			reads.Lack(artefact.Connection{}, "a partition of the type "+p.kind+" is not understood")
		}
		t.loaded = t.loaded.Beside(part)
	}
	reads.Run(t.loaded.Relations...)
	for _, c := range t.columns {
		if c.dax == "" {
			reads.Add(lineage.Select, t.loaded.Column(cmp.Or(c.source, c.name))...)
		}
	}
}

// origins follows fields, through DAX, back to the database's columns.
func (m *model) origins(fields ...field) (origins []artefact.Origin) {
	seen := map[field]bool{}
	for queue := slices.Clone(fields); len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		i := slices.IndexFunc(m.tables, func(t *table) bool { return strings.EqualFold(t.name, f.table) })
		if seen[f] || i < 0 {
			continue
		}
		seen[f] = true
		t := m.tables[i]
		for _, c := range t.columns {
			if strings.EqualFold(c.name, f.name) && c.dax == "" {
				origins = append(origins, t.loaded.Column(cmp.Or(c.source, c.name))...)
			}
		}
		queue = append(queue, m.fieldsIn(t.formulaOf(f.name), t.name)...)
	}
	return origins
}

// formulaOf returns the DAX of a measure, of a calculated column, or of the calculated table that a column is in.
func (t *table) formulaOf(name string) string {
	for _, measure := range t.measures {
		if strings.EqualFold(measure.name, name) {
			return measure.text
		}
	}
	i := slices.IndexFunc(t.columns, func(c column) bool { return strings.EqualFold(c.name, name) })
	switch {
	case i < 0:
		return ""
	case t.columns[i].dax == "" && len(t.partitions) > 0 && t.partitions[0].kind == "calculated":
		return t.partitions[0].text
	}
	return t.columns[i].dax
}

var inDAX = regexp.MustCompile(`(?s)"[^"]*"|(?://|--)[^\n]*|/\*.*?\*/|('(?:[^']|'')*'|[\pL\pN_]+)?\[((?:[^\]]|\]\])*)\]`)

// fieldsIn returns those that some DAX names. One without a table is a measure of any, or a column of its own.
func (m *model) fieldsIn(dax, own string) (fields []field) {
	for _, match := range inDAX.FindAllStringSubmatch(dax, -1) {
		f := field{unquoted(match[1]), strings.ReplaceAll(match[2], "]]", "]")}
		isIt := func(measure formula) bool { return strings.EqualFold(measure.name, f.name) }
		if i := slices.IndexFunc(m.tables, func(t *table) bool { return slices.ContainsFunc(t.measures, isIt) }); i >= 0 && f.table == "" {
			f.table = m.tables[i].name
		}
		if f.table = cmp.Or(f.table, own); f.name != "" {
			fields = append(fields, f)
		}
	}
	return fields
}

func unquoted(name string) string {
	if len(name) > 1 && name[0] == '\'' {
		return strings.ReplaceAll(name[1:len(name)-1], "''", "'")
	}
	return name
}
