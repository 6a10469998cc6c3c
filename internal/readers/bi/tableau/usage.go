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

// A usage is what one sheet, dashboard or extract reads.
type usage struct {
	sources map[string]*source
	local   map[*source]map[string]*artefact.Element // the calculations that only the sheet has
	opened  []*source
	seen    map[use]bool
	reads   artefact.Reads
}

type use struct {
	source *source
	field  string
	role   lineage.Roles
}

func (u *usage) queries(by artefact.Reader, d manifests.Dialect) []artefact.Query {
	queries := u.reads.Queries(by, d)
	for _, s := range u.opened {
		for name, c := range s.connections {
			if sql := c.Attr("one-time-sql"); selects.MatchString(sql) { // any other may hold a password, and reads nothing
				queries = append(queries, by.Runs(s.connection(name), sql))
			}
		}
	}
	return queries
}

var (
	selects   = regexp.MustCompile(`(?is)\bselect\b.*\bfrom\b`)
	reference = regexp.MustCompile(bracketed)
	inFormula = regexp.MustCompile(`(?s)` + bracketed + `|"[^"]*"|'[^']*'|//[^\n]*|/\*.*?\*/|\bRAWSQL|\b[A-Za-z_]\w*`)
)

func (u *usage) addSheet(sheet *artefact.Element) {
	u.local = map[*source]map[string]*artefact.Element{}
	sheet.Walk(func(e *artefact.Element) {
		if s := u.sources[e.Attr("datasource")]; e.Name == "datasource-dependencies" && s != nil {
			u.local[s] = definitionsIn(e)
			for _, field := range slices.Concat(e.All("column"), e.All("column-instance")) {
				u.add(s, lastName(field.Attr("name")), lineage.Select)
			}
		}
	})
	sheet.Walk(func(e *artefact.Element) {
		role := lineage.Select
		if e.Name == "filter" {
			role = lineage.Filter
		}
		u.addReferences(nil, e, role)
	}, "style", "datasource-dependencies") // a style outlives its field
}

// addActions adds the fields in the links of the actions that a sheet can start.
func (u *usage) addActions(workbook *artefact.Element, sheet string) {
	for _, action := range workbook.All("actions", "action") {
		from := action.First("source")
		isExcluded := slices.ContainsFunc(from.All("exclude-sheet"), func(e *artefact.Element) bool { return e.Attr("name") == sheet })
		for _, s := range u.opened {
			if from.Attr("worksheet") == sheet || u.sources[from.Attr("datasource")] == s && !isExcluded {
				u.addReferences(s, action.First("link"), lineage.Select)
			}
		}
	}
}

// addReferences adds the fields that an element names. Without a data source of their own, they are those of home, if any.
func (u *usage) addReferences(home *source, e *artefact.Element, role lineage.Roles) {
	if e == nil {
		return
	}
	texts := []string{e.Text}
	for _, a := range e.Attributes {
		if a.Name.Local != "member" || e.Attr("level") == "[:Measure Names]" { // any other is a value
			texts = append(texts, a.Value)
		}
	}
	for _, text := range texts {
		if strings.Contains(text, "[") {
			for _, written := range reference.FindAllString(text, -1) {
				u.addNamed(home, splitName(written), role)
			}
		}
	}
}

func (u *usage) addNamed(home *source, path []string, role lineage.Roles) {
	switch {
	case len(path) == 1 && home != nil:
		u.add(home, path[0], role)
	case len(path) == 2 && u.sources[path[0]] != nil:
		u.add(u.sources[path[0]], path[1], role)
	case len(path) == 2 && home != nil: // as a join names a column
		u.reads.Add(role, home.origins(column{path[0], path[1]})...)
	}
}

// open adds what every query on a data source has: its tables, joins and filters.
func (u *usage) open(s *source) {
	if slices.Contains(u.opened, s) {
		return
	}
	u.opened = append(u.opened, s)
	u.reads.Run(s.all...)
	for _, reason := range s.doubts {
		u.reads.Doubt(reason, s.all...)
		u.reads.Lack(s.connection(""), reason)
	}
	if s.isPublished && s.published == nil {
		u.reads.Lack(s.connection(""), "the published data source "+s.connection("").Database+" is not there")
	}
	for _, holder := range slices.Concat(s.All("connection", "relation"), s.All("object-graph")) {
		holder.Walk(func(e *artefact.Element) {
			if e.Name == "expression" {
				u.addReferences(s, e, lineage.Join)
			}
		})
	}
	for _, filter := range s.All("filter") {
		u.add(s, lastName(filter.Attr("column")), lineage.Filter)
	}
}

var (
	instance  = regexp.MustCompile(`^(?:[a-z]+:)+(.+):[noq]k(?::\d+)?$`)
	generated = regexp.MustCompile(`^(:.*|.*\(generated\)|Multiple Values|Number of Records|Table Name|.*_[0-9A-F]{32}|Migrated Data)$`)
)

// add follows a field back to its columns.
func (u *usage) add(s *source, name string, role lineage.Roles) {
	if u.seen == nil {
		u.seen = map[use]bool{}
	}
	if u.seen[use{s, name, role}] || name == "" {
		return
	}
	u.seen[use{s, name, role}] = true
	u.open(s)
	field := cmp.Or(s.fields[name], u.local[s][name])
	c, isColumn := s.columns[name]
	switch m := instance.FindStringSubmatch(name); {
	case field.First("calculation") != nil:
		u.addCalculation(s, field.First("calculation"), role)
	case field.Attr("column") != "":
		u.add(s, lastName(field.Attr("column")), role)
	case field != nil && field.Name == "group":
		for _, part := range field.Children {
			part.Walk(func(e *artefact.Element) { u.addReferences(s, e, role) })
		}
	case m != nil && !isColumn:
		u.add(s, m[1], role)
	case s.published != nil:
		u.add(s.published, name, role)
	case isColumn:
		u.reads.Add(role, s.origins(c)...)
	case !generated.MatchString(name) && field.Attr("datatype") != "table":
		u.addUnlisted(s, name, role)
	}
}

// addUnlisted is for a field that the metadata lacks. Tableau names it after its column and, if that is taken, its relation.
func (u *usage) addUnlisted(s *source, name string, role lineage.Roles) {
	plain, relation, _ := strings.Cut(strings.TrimSuffix(name, ")"), " (")
	switch {
	case s.relations[relation] != nil:
		u.reads.Add(role, s.origins(column{relation, plain})...)
	case s.isPublished:
		u.reads.Add(role, s.origins(column{"sqlproxy", name})...)
	case len(s.columns) == 0 || len(s.all) == 1: // with a list of columns and several tables, the field is one that is broken already
		for _, r := range s.all {
			u.reads.Add(role, artefact.Origin{Relation: r, Column: name})
		}
	}
}

func (u *usage) addCalculation(s *source, calculation *artefact.Element, role lineage.Roles) {
	u.add(s, lastName(calculation.Attr("column")), role)
	for _, token := range inFormula.FindAllString(calculation.Attr("formula"), -1) {
		switch _, isColumn := s.columns[token]; {
		case token[0] == '[':
			u.addNamed(s, splitName(token), role)
		case token == "RAWSQL":
			u.reads.Doubt("a calculation has SQL of its own, which is not followed", s.all...)
		case isColumn: // a simple name needs no brackets
			u.add(s, token, role)
		}
	}
}
