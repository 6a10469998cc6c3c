package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/problem"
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

// ParseDDL plays scripts in order: a dump, migrations, or both. Names without a schema get the first
// of searchPath. Statements that shape no table are passed over; one that might, and cannot be
// followed, is an error.
func ParseDDL(scripts []Script, d Dialect, searchPath []string) (Schema, error) {
	p := player{dialect: cmp.Or(d, Postgres), domains: map[string]Column{}, parents: map[Name][]Name{}}
	for _, script := range scripts {
		p.path = nil
		for _, entry := range searchPath {
			if name, err := ParseName(entry, p.dialect); err == nil {
				p.path = append(p.path, name.Parts())
			}
		}
		if err := p.play(script); err != nil {
			return Schema{}, err
		}
	}
	if p.dropsUnknown && len(p.Tables) == 0 { // a dump may start by dropping tables, but goes on to create them
		return Schema{}, problem.At(scripts[0].File, "a table is dropped, but %w", ErrNoTable).Try("give the whole folder of migrations, or a dump")
	}
	return p.Schema, nil
}

// A player holds the schema as it stands part-way through the scripts.
type player struct {
	Schema
	dialect Dialect
	path    [][]string
	domains map[string]Column
	parents map[Name][]Name // of partitions and inheriting tables, which follow their parent's changes
	tree    *sqlparse.Tree  // the statement being played

	dropsUnknown bool
}

// downMarks start the half of a migration that undoes it, for goose, sql-migrate and dbmate.
var downMarks = []string{"-- +goose Down", "-- +migrate Down", "-- migrate:down"}

func (p *player) play(script Script) error {
	sql := script.SQL
	for _, mark := range downMarks {
		sql, _, _ = strings.Cut(sql, mark)
	}
	for _, s := range sqlparse.Split(sql, sqlparse.Dialect(p.dialect)) {
		offset := s.Offset
		var err error
		switch s.Class {
		case sqlparse.Setting:
			p.path = s.SearchPath(p.path)
		case sqlparse.View, sqlparse.Routine, sqlparse.Build:
			line, _ := textfile.Position(sql, s.Offset)
			p.define(s, script.File, line)
		case sqlparse.CreateTable, sqlparse.Alter:
			var syntax *sqlparse.Error
			if p.tree, syntax = s.Parse(); syntax != nil {
				offset, err = offset+syntax.Offset, syntax
			} else if !s.Temporary {
				err = p.statement(p.tree.Root)
			}
		case sqlparse.Query:
			err = hiddenDDL(s)
		}
		if err != nil {
			line, column := textfile.Position(sql, offset)
			return problem.At(fmt.Sprintf("%s:%d:%d", script.File, line, column), "%w", err).
				Try("%s", cmp.Or(problem.Hint(err), "fix the statement, or set the dialect if it is not "+string(p.dialect)))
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

func (p *player) define(s sqlparse.Statement, file string, line int) {
	if s.Temporary || len(s.Target) == 0 || !strings.EqualFold(s.Text[:min(6, len(s.Text))], "create") {
		return // moving rows in a migration defines nothing
	}
	name := p.qualify(s.Target)
	if s.Class != sqlparse.Routine { // which may be overloaded
		p.undefine(name)
	}
	p.Definitions = append(p.Definitions, Definition{Name: name, SQL: s.Text, File: file, Line: line})
}

func (p *player) undefine(name Name) {
	p.Definitions = slices.DeleteFunc(p.Definitions, func(d Definition) bool { return d.Name == name })
}

func (p *player) qualify(parts []string) Name {
	if len(p.path) > 0 && len(parts) < 3 {
		home := p.path[0]
		parts = slices.Concat(home[:max(0, len(home)+1-len(parts))], parts)
	}
	return NameOf(parts...)
}

// find returns the position of a table, or -1.
func (p *player) find(parts []string) int {
	wanted := []Name{p.qualify(parts)}
	if len(parts) == 1 {
		for _, entry := range p.path {
			wanted = append(wanted, NameOf(append(slices.Clone(entry), parts[0])...))
		}
	}
	for _, name := range wanted {
		if i := slices.IndexFunc(p.Tables, func(t Table) bool { return p.same(t.Name.Table, name.Table) && t.Name.Matches(name) }); i >= 0 {
			return i
		}
	}
	return -1
}

func (p *player) same(a, b string) bool {
	return a == b || p.dialect == SQLite && strings.EqualFold(a, b)
}

// ErrNoTable is in the error for DDL that alters or copies a table that it has not created.
var ErrNoTable = errors.New("no earlier statement creates it")

func (p *player) existing(v *pg.RangeVar) (*Table, error) {
	parts := p.tree.Relation(v)
	if i := p.find(parts); i >= 0 {
		return &p.Tables[i], nil
	}
	return nil, problem.New("table %s is used, but %w", NameOf(parts...), ErrNoTable).Try("give the whole folder of migrations, or a dump")
}

func (p *player) statement(n *pg.Node) error {
	switch s := n.Node.(type) {
	case *pg.Node_CreateStmt:
		return p.create(s.CreateStmt)
	case *pg.Node_CreateForeignTableStmt:
		return p.create(s.CreateForeignTableStmt.BaseStmt)
	case *pg.Node_CreateDomainStmt:
		d := s.CreateDomainStmt
		names := p.tree.Names(d.Domainname)
		p.domains[names[len(names)-1]], _ = p.column(&pg.ColumnDef{TypeName: d.TypeName, CollClause: d.CollClause, Constraints: d.Constraints})
	case *pg.Node_AlterTableStmt:
		return p.alter(s.AlterTableStmt)
	case *pg.Node_RenameStmt:
		return p.rename(s.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		if i := p.find(p.tree.Relation(s.AlterObjectSchemaStmt.Relation)); i >= 0 {
			p.Tables[i].Name.Schema = s.AlterObjectSchemaStmt.Newschema
		}
	case *pg.Node_DropStmt:
		p.drop(s.DropStmt)
	}
	return nil
}

func (p *player) drop(s *pg.DropStmt) {
	for _, object := range s.Objects {
		if s.RemoveType == pg.ObjectType_OBJECT_SCHEMA {
			schema := p.tree.Name(object.GetString_().GetSval())
			p.Tables = slices.DeleteFunc(p.Tables, func(t Table) bool { return t.Name.Schema == schema })
			p.Definitions = slices.DeleteFunc(p.Definitions, func(d Definition) bool { return d.Name.Schema == schema })
			continue
		}
		parts := p.tree.Names(slices.Concat(object.GetList().GetItems(), object.GetObjectWithArgs().GetObjname()))
		if len(parts) == 0 {
			continue
		}
		p.undefine(p.qualify(parts))
		isTable := s.RemoveType == pg.ObjectType_OBJECT_TABLE || s.RemoveType == pg.ObjectType_OBJECT_FOREIGN_TABLE
		if i := p.find(parts); i >= 0 && isTable {
			p.Tables = slices.Delete(p.Tables, i, i+1)
		} else if isTable {
			p.dropsUnknown = true
		}
	}
}
