package manifests

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/script"
)

// A definition is a [Definition] with the table that it goes with, if it is a trigger or the like.
type definition struct {
	Definition
	on   Name
	view *boundView // nil unless it is a view that goes when its tables do
}

func (b *schemaBuilder) define(s script.Statement, file string) {
	if s.Temporary || len(s.Target) == 0 || s.Verb != "create" && s.Verb != "alter" {
		return // moving rows in a migration defines nothing
	}
	d := definition{Definition: Definition{Name: b.qualify(s.Target), SQL: s.Text, File: file, Line: s.Line}}
	if s.On != nil {
		d.on = b.qualify(s.On)
	}
	d.view = b.bind(s)
	if s.Class == script.View || s.Class == script.Build { // a routine may be overloaded
		b.undefineName(d.Name)
	}
	b.definitions = append(b.definitions, d)
}

// defineByQuery lets CREATE TABLE … AS take the place of the table that has its name.
func (b *schemaBuilder) defineByQuery(s script.Statement, file string) {
	if s.Verb == "create" && !s.Temporary && len(s.Target) > 0 {
		if i := b.find(s.Target); i >= 0 && b.Tables[i].Name.Matches(b.qualify(s.Target)) {
			if ifNotExists.MatchString(s.Text) || b.onlyRefills(s, i) {
				return
			}
			b.Tables = slices.Delete(b.Tables, i, i+1)
		}
	}
	b.define(s, file)
}

var ifNotExists = regexp.MustCompile(`(?i)^[^(]*?\btable\s+if\s+not\s+exists\b`)

// onlyRefills reports whether a table is made again from its own *, as when it is rid of repeats.
func (b *schemaBuilder) onlyRefills(s script.Statement, table int) bool {
	tree, err := s.Parse()
	if err != nil {
		return false
	}
	query := tree.Root.GetCreateTableAsStmt().GetQuery().GetSelectStmt()
	if len(query.GetTargetList()) != 1 || len(query.FromClause) != 1 || query.FromClause[0].GetRangeVar() == nil || query.WithClause != nil {
		return false
	}
	selected := query.TargetList[0].GetResTarget().GetVal().GetColumnRef().GetFields()
	return len(selected) == 1 && selected[0].GetAStar() != nil && b.find(parse.Relation(query.FromClause[0].GetRangeVar())) == table
}

// follow notes that a partition or a stream has the columns of a table, so that its readers are that table's too.
func (b *schemaBuilder) follow(name, table Name, file string, line int) {
	sql := "CREATE TABLE " + b.dialect.QuoteName(name) + " (LIKE " + b.dialect.QuoteName(table) + ")"
	b.definitions = append(b.definitions, definition{Definition: Definition{Name: name, SQL: sql, File: file, Line: line}, on: table})
}

func (b *schemaBuilder) undefine(isGone func(definition) bool) {
	b.definitions = slices.DeleteFunc(b.definitions, isGone)
}

// undefineName forgets what has a name, and what goes with it.
func (b *schemaBuilder) undefineName(name Name) {
	b.undefine(func(d definition) bool { return d.Name == name || d.on == name })
	b.Renames = slices.DeleteFunc(b.Renames, func(r Rename) bool { return r.View == name })
}

func (b *schemaBuilder) isDefined(v *pg.RangeVar) bool {
	name := b.qualify(parse.Relation(v))
	return slices.ContainsFunc(b.definitions, func(d definition) bool { return d.Name == name })
}
