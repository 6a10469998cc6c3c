package tableau

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A source is a data source.
type source struct {
	*artefact.Element
	dialect     manifests.Dialect
	connections map[string]*artefact.Element
	relations   map[string][]artefact.Relation // by name; a union has several, and a file none
	all         []artefact.Relation
	columns     map[string]column // by their names in the data source
	order       []string          // of those names
	fields      map[string]*artefact.Element
	doubts      []string

	isPublished bool
	published   *source // if its file is there
}

// A column is one of a relation, under the names that the database has.
type column struct{ relation, name string }

// ofFiles are the classes of connection that reach no database.
var ofFiles = regexp.MustCompile(`^(excel|textscan|hyper|dataengine|google-?(sheets|drive)|cloudfile|` +
	`ogr|webdata|pdf|semistruct|stat-direct)`)

func newSource(e *artefact.Element, d manifests.Dialect, published map[string]*source) *source {
	top := e.First("connection")
	s := &source{
		Element: e, dialect: d, connections: map[string]*artefact.Element{"": top},
		relations: map[string][]artefact.Relation{}, columns: map[string]column{}, fields: definitionsIn(e),
	}
	for _, named := range top.All("named-connections", "named-connection") {
		s.connections[named.Attr("name")] = named.First("connection")
	}
	if s.isPublished = top.Attr("class") == "sqlproxy"; s.isPublished {
		s.published = cmp.Or(published[publishedName(top.Attr("dbname"))], published[publishedName(e.Attr("caption"))])
		s.relations["sqlproxy"] = []artefact.Relation{{Connection: s.connection(""), From: artefact.AnyTable}}
	} else {
		s.addRelations(top)
	}
	for _, record := range top.All("metadata-records", "metadata-record") {
		if record.Attr("class") == "column" || record.Attr("class") == "" {
			s.addColumn(record.TextOf("local-name"), column{lastName(record.TextOf("parent-name")), record.TextOf("remote-name")})
		}
	}
	for _, m := range top.All("cols", "map") {
		if path := splitName(m.Attr("value")); len(path) == 2 {
			s.addColumn(m.Attr("key"), column{path[0], path[1]})
		}
	}
	s.all = artefact.Distinct(s.all)
	return s
}

// definitionsIn returns the calculations, groups and instances that a data source or a sheet has, by name.
func definitionsIn(e *artefact.Element) map[string]*artefact.Element {
	fields := map[string]*artefact.Element{}
	for _, field := range slices.Concat(e.All("column"), e.All("column-instance"), e.All("group")) {
		fields[lastName(field.Attr("name"))] = field
	}
	return fields
}

func (s *source) addColumn(local string, c column) {
	name := lastName(local)
	if _, known := s.columns[name]; !known && name != "" {
		s.columns[name], s.order = c, append(s.order, name)
	}
}

func (s *source) connection(name string) artefact.Connection {
	c := s.connections[name]
	label := cmp.Or(s.Attr("caption"), s.Attr("formatted-name"))
	return artefact.Connection{Name: label, Database: c.Attr("dbname"), Schema: c.Attr("schema")}
}

func (s *source) addRelations(top *artefact.Element) {
	for _, holder := range append(s.All("object-graph", "objects", "object", "properties"), top) {
		for _, relation := range holder.All("relation") {
			if holder.Attr("context") != "extract" {
				s.addRelation(relation)
			}
		}
	}
}

var doubled = strings.NewReplacer("<<", "<", ">>", ">")

func (s *source) addRelation(e *artefact.Element) (made []artefact.Relation) {
	for _, child := range e.All("relation") {
		made = append(made, s.addRelation(child)...)
	}
	class, c := s.connections[e.Attr("connection")].Attr("class"), s.connection(e.Attr("connection"))
	switch kind := e.Attr("type"); {
	case ofFiles.MatchString(class), kind == "join", kind == "collection", kind == "union":
	case kind == "table" && e.Attr("table") != "":
		name := manifests.NameOf(splitName(e.Attr("table"))...)
		c.Database = cmp.Or(name.Database, c.Database)
		made = []artefact.Relation{artefact.TableIn(c, name.Schema, name.Table, s.dialect)}
	case kind == "text" && class == "sqlserver":
		made = []artefact.Relation{artefact.QueryIn(c, artefact.InDialect(doubled.Replace(e.Text), s.dialect))}
	case kind == "text":
		made = []artefact.Relation{artefact.QueryIn(c, doubled.Replace(e.Text))}
	default:
		s.doubts = append(s.doubts, "a relation of the type "+kind+" is not understood")
	}
	s.relations[e.Attr("name")], s.all = made, append(s.all, made...)
	return made
}

func (s *source) origins(c column) (origins []artefact.Origin) {
	for _, r := range s.relations[c.relation] {
		origins = append(origins, artefact.Origin{Relation: r, Column: c.name})
	}
	return origins
}

// whole returns the queries for every field that is not hidden, as an extract refreshes them and a published source offers them.
func (s *source) whole(by artefact.Reader) []artefact.Query {
	u := usage{}
	u.open(s)
	for _, name := range s.order {
		if s.fields[name].Attr("hidden") != "true" {
			u.add(s, name, lineage.Select)
		}
	}
	for _, field := range s.All("column") {
		if field.Attr("hidden") != "true" && field.Attr("datatype") != "table" {
			u.add(s, lastName(field.Attr("name")), lineage.Select)
		}
	}
	for _, filter := range s.All("extract", "filter") {
		u.add(s, lastName(filter.Attr("column")), lineage.Filter)
	}
	return u.queries(by, s.dialect)
}

// bracketed matches a name, or several with dots between. A ] within one is doubled.
const bracketed = `\[(?:[^\]]|\]\])*\](?:\.\[(?:[^\]]|\]\])*\])*`

var oneName = regexp.MustCompile(`\[((?:[^\]]|\]\])*)\]`)

func splitName(text string) (parts []string) {
	for _, m := range oneName.FindAllStringSubmatch(text, -1) {
		parts = append(parts, strings.ReplaceAll(m[1], "]]", "]"))
	}
	if parts == nil && text != "" {
		return strings.Split(text, ".")
	}
	return parts
}

func lastName(text string) string {
	if strings.Count(text, "]") == 1 && text[0] == '[' { // as nearly all are
		return text[1 : len(text)-1]
	}
	return manifests.NameOf(splitName(text)...).Table
}
