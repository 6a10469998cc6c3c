package manifests

import (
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
