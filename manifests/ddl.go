package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/internal/textfile"
)

// A Script is the text of a DDL file. The file's name is for messages.
type Script struct {
	File string
	SQL  string
}

// A Schema is what DDL leaves behind.
type Schema struct {
	Tables      []Table
	Definitions []Definition
}

// A Definition is a statement that makes a view, a routine, or a table from a query.
type Definition struct {
	Name Name
	SQL  string
	File string
	Line int
}

// ParseDDL applies scripts in order: a dump, migrations, or both. Names without a schema get the first
// of searchPath. Statements that shape no table are passed over; one that might, and cannot be
// followed, is an error.
func ParseDDL(scripts []Script, d Dialect, searchPath []string) (Schema, error) {
	if err := dialect.Check(d); err != nil {
		return Schema{}, err
	}
	b := schemaBuilder{dialect: dialect.OrDefault(d), domains: map[string]Column{}, parents: map[Name][]Name{}}
	for _, script := range scripts {
		b.path = nil
		for _, entry := range searchPath {
			if name, err := ParseName(entry, b.dialect); err == nil {
				b.path = append(b.path, name.Parts())
			}
		}
		if err := b.apply(script); err != nil {
			return Schema{}, err
		}
	}
	if b.dropsUnknown && len(b.Tables) == 0 { // a dump may start by dropping tables, but goes on to create them
		return Schema{}, problem.At(scripts[0].File, "a table is dropped, but %w", ErrNoTable).
			Try("give the whole folder of migrations, or a dump")
	}
	return b.Schema, nil
}

// A schemaBuilder holds the schema as it stands part-way through the scripts.
type schemaBuilder struct {
	Schema
	dialect Dialect
	path    [][]string
	domains map[string]Column
	parents map[Name][]Name // of partitions and inheriting tables, which follow their parent's changes
	tree    *sqlparse.Tree  // the statement being applied

	dropsUnknown bool
}

// downMarks start the half of a migration that undoes it, for goose, sql-migrate and dbmate.
var downMarks = []string{"-- +goose Down", "-- +migrate Down", "-- migrate:down"}

func (b *schemaBuilder) apply(script Script) error {
	sql := script.SQL
	for _, mark := range downMarks {
		sql, _, _ = strings.Cut(sql, mark)
	}
	for _, s := range sqlparse.Split(sql, sqlparse.Dialect(b.dialect)) {
		offset := s.Offset
		var err error
		switch s.Class {
		case sqlparse.Setting:
			b.path = s.SearchPath(b.path)
		case sqlparse.View, sqlparse.Routine, sqlparse.Build:
			line, _ := textfile.Position(sql, s.Offset)
			b.define(s, script.File, line)
		case sqlparse.CreateTable, sqlparse.Alter:
			var syntax *sqlparse.Error
			b.tree, syntax = s.Parse()
			if syntax != nil {
				offset += syntax.Offset
				err = syntax
			} else if !s.Temporary {
				err = b.statement(b.tree.Root)
			}
		case sqlparse.Query:
			err = hiddenDDL(s)
		}
		if err != nil {
			line, column := textfile.Position(sql, offset)
			return problem.At(fmt.Sprintf("%s:%d:%d", script.File, line, column), "%w", err).
				Try("%s", cmp.Or(problem.Hint(err), "fix the statement, or set the dialect if it is not "+string(b.dialect)))
		}
	}
	return nil
}

// hiddenDDL refuses what may change columns out of sight: a DO block, or a misspelled CREATE.
func hiddenDDL(s sqlparse.Statement) error {
	m := s.Mentions()
	if !m.Has("table") {
		return nil
	}
	tree, err := s.Parse()
	if err != nil {
		return err
	}
	changes := m.Has("create") || m.Has("column") || (m.Has("alter") || m.Has("drop")) && !m.Has("constraint") && !m.Has("owner")
	if tree.Root.GetDoStmt() != nil && changes {
		return problem.New("a DO block may change tables, and cannot be followed").Try("compare dumps or live catalogues instead")
	}
	return nil
}

func (b *schemaBuilder) define(s sqlparse.Statement, file string, line int) {
	if s.Temporary || len(s.Target) == 0 || !strings.EqualFold(s.Text[:min(6, len(s.Text))], "create") {
		return // moving rows in a migration defines nothing
	}
	name := b.qualify(s.Target)
	if s.Class != sqlparse.Routine { // which may be overloaded
		b.undefine(name)
	}
	b.Definitions = append(b.Definitions, Definition{Name: name, SQL: s.Text, File: file, Line: line})
}

func (b *schemaBuilder) undefine(name Name) {
	b.Definitions = slices.DeleteFunc(b.Definitions, func(d Definition) bool { return d.Name == name })
}

func (b *schemaBuilder) qualify(parts []string) Name {
	if len(b.path) > 0 && len(parts) < 3 {
		home := b.path[0]
		parts = slices.Concat(home[:max(0, len(home)+1-len(parts))], parts)
	}
	return NameOf(parts...)
}

// find returns the position of a table, or -1.
func (b *schemaBuilder) find(parts []string) int {
	wanted := []Name{b.qualify(parts)}
	if len(parts) == 1 {
		for _, entry := range b.path {
			wanted = append(wanted, NameOf(append(slices.Clone(entry), parts[0])...))
		}
	}
	for _, name := range wanted {
		isWanted := func(t Table) bool { return b.sameTable(t.Name.Table, name.Table) && t.Name.Matches(name) }
		if i := slices.IndexFunc(b.Tables, isWanted); i >= 0 {
			return i
		}
	}
	return -1
}

func (b *schemaBuilder) sameTable(x, y string) bool {
	return x == y || dialect.Of(b.dialect).TableNamesIgnoreCase && strings.EqualFold(x, y)
}

// ErrNoTable is in the error for DDL that alters or copies a table that it has not created.
var ErrNoTable = errors.New("no earlier statement creates it")

func (b *schemaBuilder) existing(v *pg.RangeVar) (*Table, error) {
	parts := b.tree.Relation(v)
	if i := b.find(parts); i >= 0 {
		return &b.Tables[i], nil
	}
	return nil, problem.New("table %s is used, but %w", NameOf(parts...), ErrNoTable).Try("give the whole folder of migrations, or a dump")
}

func (b *schemaBuilder) statement(n *pg.Node) error {
	switch s := n.Node.(type) {
	case *pg.Node_CreateStmt:
		return b.create(s.CreateStmt)
	case *pg.Node_CreateForeignTableStmt:
		return b.create(s.CreateForeignTableStmt.BaseStmt)
	case *pg.Node_CreateDomainStmt:
		b.createDomain(s.CreateDomainStmt)
	case *pg.Node_AlterTableStmt:
		return b.alter(s.AlterTableStmt)
	case *pg.Node_RenameStmt:
		return b.rename(s.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		if i := b.find(b.tree.Relation(s.AlterObjectSchemaStmt.Relation)); i >= 0 {
			b.Tables[i].Name.Schema = s.AlterObjectSchemaStmt.Newschema
		}
	case *pg.Node_DropStmt:
		b.drop(s.DropStmt)
	}
	return nil
}

func (b *schemaBuilder) createDomain(d *pg.CreateDomainStmt) {
	names := b.tree.Names(d.Domainname)
	column, _ := b.column(&pg.ColumnDef{TypeName: d.TypeName, CollClause: d.CollClause, Constraints: d.Constraints})
	b.domains[names[len(names)-1]] = column
}

func (b *schemaBuilder) drop(s *pg.DropStmt) {
	for _, object := range s.Objects {
		if s.RemoveType == pg.ObjectType_OBJECT_SCHEMA {
			schema := b.tree.Name(object.GetString_().GetSval())
			b.Tables = slices.DeleteFunc(b.Tables, func(t Table) bool { return t.Name.Schema == schema })
			b.Definitions = slices.DeleteFunc(b.Definitions, func(d Definition) bool { return d.Name.Schema == schema })
			continue
		}
		parts := b.tree.Names(slices.Concat(object.GetList().GetItems(), object.GetObjectWithArgs().GetObjname()))
		if len(parts) == 0 {
			continue
		}
		b.undefine(b.qualify(parts))
		isTable := s.RemoveType == pg.ObjectType_OBJECT_TABLE || s.RemoveType == pg.ObjectType_OBJECT_FOREIGN_TABLE
		if !isTable {
			continue
		}
		if i := b.find(parts); i >= 0 {
			b.Tables = slices.Delete(b.Tables, i, i+1)
		} else {
			b.dropsUnknown = true
		}
	}
}
