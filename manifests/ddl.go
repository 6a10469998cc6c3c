package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/script"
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
	Renames     []Rename // made to the definitions since
	Unmet       []Name   // the tables that it alters or drops if they exist, and had not created
	Home        Name     // the database and the schema that a dump is all in, which its names therefore leave out
}

// A Rename is that of a view's column or, with no From, of the view.
type Rename struct {
	View     Name
	From, To string
}

// A Definition is a statement that makes a view, a routine, a trigger or the like, or a table from a query or from another.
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
	b, err := build(scripts, d, searchPath, homeParts{})
	if differ := b.homes.differing(); differ != (homeParts{}) {
		b, err = build(scripts, d, searchPath, differ)
	}
	if err != nil {
		return Schema{}, err
	}
	if b.dropsUnknown && len(b.Tables) == 0 { // a dump may start by dropping tables, but goes on to create them
		return Schema{}, problem.At(scripts[0].File, "a table is dropped, but %w", ErrNoTable).
			Try("give the whole folder of migrations, or a dump")
	}
	b.Home = b.homes.shared()
	return b.finish(), nil
}

func (b *schemaBuilder) finish() Schema {
	b.addFields()
	b.addLabels()
	for _, d := range b.definitions {
		b.Definitions = append(b.Definitions, d.Definition)
	}
	return b.Schema
}

func build(scripts []Script, d Dialect, searchPath []string, named homeParts) (*schemaBuilder, error) {
	b := &schemaBuilder{dialect: dialect.OrDefault(d), domains: map[string]Column{}, parents: map[Name][]Name{}}
	b.composites, b.enums, b.collations = map[string]*Table{}, map[string][]string{}, map[Name]string{}
	b.usedDomains = map[string]bool{}
	b.homes = homes{named: named, used: map[Name]bool{}}
	for _, file := range scripts {
		b.path, b.homes.current = nil, Name{}
		for _, entry := range searchPath {
			if name, err := ParseName(entry, b.dialect); err == nil {
				b.path = append(b.path, name.Parts())
			}
		}
		if err := b.apply(file); err != nil {
			return b, err
		}
	}
	return b, nil
}

// A schemaBuilder holds the schema as it stands part-way through the scripts.
type schemaBuilder struct {
	Schema
	dialect     Dialect
	path        [][]string
	domains     map[string]Column
	usedDomains map[string]bool
	composites  map[string]*Table   // by their names in lower case
	enums       map[string][]string // the labels of each, likewise
	collations  map[Name]string     // that each table gives its new columns
	homes       homes
	parents     map[Name][]Name // of partitions and inheriting tables, which follow their parent's changes
	tree        *parse.Tree     // the statement being applied
	cascades    bool            // and whether it says CASCADE

	definitions  []definition
	dropsUnknown bool
}

// downHalf matches the part of a migration that undoes it, for goose, sql-migrate and dbmate, up to any next migration.
var downHalf = regexp.MustCompile(`(?is)` + migrationMark + `down\b.*?(` + migrationMark + `up\b[^\n]*|\z)`)

const migrationMark = `--\s*(\+goose\s+|\+migrate\s+|migrate:)`

// withoutDownHalves keeps the lines where they were.
func withoutDownHalves(sql string) string {
	if !strings.Contains(sql, "+goose") && !strings.Contains(sql, "migrate") { // which is far quicker on a large dump
		return sql
	}
	return downHalf.ReplaceAllStringFunc(sql, func(half string) string { return strings.Repeat("\n", strings.Count(half, "\n")) })
}

func (b *schemaBuilder) apply(file Script) error {
	for _, s := range script.Split(withoutDownHalves(file.SQL), dialect.Of(b.dialect)) {
		b.followHome(s)
		err := cmp.Or(b.shapeType(s), disguisedDDL(s))
		switch s.Class {
		case script.Setting:
			b.path = s.SearchPath(b.path)
		case script.View, script.Routine, script.Attached:
			b.define(s, file.File)
		case script.Build:
			err = cmp.Or(err, b.replaceByQuery(s))
			b.define(s, file.File)
		case script.CreateTable, script.Alter:
			err = cmp.Or(err, b.shape(s, file.File))
		case script.Query, script.Block:
			err = cmp.Or(err, hiddenDDL(s), b.calledDDL(s))
		case script.Inert:
			err = cmp.Or(err, misspelledDDL(s), b.renameSchema(s))
		}
		if err != nil {
			at := s.Place
			if syntax, ok := errors.AsType[*parse.Error](err); ok {
				at = at.After(s.Text[:syntax.Offset])
			}
			return problem.At(fmt.Sprintf("%s:%d:%d", file.File, at.Line, at.Column), "%w", err).
				Try("%s", cmp.Or(problem.Hint(err), "fix the statement, or set the dialect if it is not "+string(b.dialect)))
		}
	}
	return nil
}

// hasEnginesColumns matches the making of a table whose columns are the engine's own choice, or those of the files that it is on.
var hasEnginesColumns = regexp.MustCompile(`(?is)^create\s+(or\s+replace\s+)?(` +
	`(event|external|iceberg)\s+table\s+` + guardedName + `(\s*;?$|\s+(with\s+)?((location|options|connection|partition)\b|\w+\s*=))|` +
	`(external\s+)?table\s+` + guardedName + `\s+(using\s+\w+\s+(location|options)|location)\b)`)

const guardedName = `(if\s+not\s+exists\s+)?[^\s(]+`

// shape applies a statement that makes, changes or drops something.
func (b *schemaBuilder) shape(s script.Statement, file string) error {
	if s.On != nil { // it drops a trigger or the like, whose name is its own only within its table
		name, table := b.qualify(s.Target), b.qualify(s.On)
		b.undefine(func(d definition) bool { return d.Name.Table == name.Table && d.on == table })
		return nil
	}
	tree, syntax := s.Parse()
	if syntax != nil && hasEnginesColumns.MatchString(s.Text) {
		return nil
	}
	if syntax != nil {
		return syntax
	}
	if s.Temporary {
		return nil
	}
	b.tree = tree
	b.cascades = s.Verb == "drop" && s.Mentions().Has("cascade")
	copies := s.Copies()
	isTable := s.Object == "table" || s.Object == "tables"
	for _, c := range copies {
		if c.Follows || !isTable {
			b.follow(b.qualify(c.To), b.qualify(c.From), file, s.Line)
		}
	}
	if !isTable && (copies != nil && s.Object != "view" || s.Object == "stream" && tree.Root.GetDropStmt() == nil) {
		return nil
	}
	return b.statement(tree.Root)
}

func (b *schemaBuilder) qualify(parts []string) Name {
	return b.homes.place(NameOf(script.Qualify(parts, b.path)...), len(parts))
}

// alongPath returns each name that a written one may stand for under a search path.
func alongPath(path [][]string, parts []string) (names []Name) {
	if len(parts) > 1 || len(path) == 0 {
		return []Name{NameOf(parts...)}
	}
	for _, entry := range path {
		names = append(names, NameOf(slices.Concat(entry, parts)...))
	}
	return names
}

// find returns the position of a table, or -1.
func (b *schemaBuilder) find(parts []string) int {
	wanted := []Name{b.qualify(parts)}
	if len(parts) == 1 && len(b.path) > 0 {
		wanted = append(wanted, alongPath(b.path, parts)...)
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
	parts := parse.Relation(v)
	if i := b.find(parts); i >= 0 {
		return &b.Tables[i], nil
	}
	return nil, problem.New("table %s is used, but %w", NameOf(parts...), ErrNoTable).Try("give the whole folder of migrations, or a dump")
}

func (b *schemaBuilder) statement(n *pg.Node) error {
	switch s := n.Node.(type) {
	case *pg.Node_List:
		for _, each := range s.List.Items {
			if err := b.statement(each); err != nil {
				return err
			}
		}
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
		if i := b.find(parse.Relation(s.AlterObjectSchemaStmt.Relation)); i >= 0 {
			b.move(&b.Tables[i], Name{b.Tables[i].Name.Database, s.AlterObjectSchemaStmt.Newschema, b.Tables[i].Name.Table})
		} else if s.AlterObjectSchemaStmt.Relation != nil {
			b.moveView(b.qualify(parse.Relation(s.AlterObjectSchemaStmt.Relation)), s.AlterObjectSchemaStmt.Newschema)
		}
	case *pg.Node_DropStmt:
		b.drop(s.DropStmt)
	}
	return b.changesDomain(n)
}

func (b *schemaBuilder) drop(s *pg.DropStmt) {
	for _, object := range s.Objects {
		if s.RemoveType == pg.ObjectType_OBJECT_SCHEMA {
			b.dropAll(func(n Name) bool { return n.Schema == object.GetString_().GetSval() })
			continue
		}
		if s.RemoveType == pg.ObjectType_OBJECT_DATABASE {
			b.dropAll(func(n Name) bool { return n.Database == object.GetString_().GetSval() })
			continue
		}
		parts := parse.Names(slices.Concat(object.GetList().GetItems(), object.GetObjectWithArgs().GetObjname()))
		if len(parts) == 0 {
			continue
		}
		b.undefineName(b.qualify(parts))
		if b.cascades {
			b.cascade(b.qualify(parts).Matches, object.GetObjectWithArgs() != nil)
		}
		isTable := s.RemoveType == pg.ObjectType_OBJECT_TABLE || s.RemoveType == pg.ObjectType_OBJECT_FOREIGN_TABLE
		if !isTable {
			continue
		}
		if i := b.find(parts); i >= 0 {
			b.Tables = slices.Delete(b.Tables, i, i+1)
		} else {
			b.dropsUnknown = true
			b.Unmet = append(b.Unmet, b.qualify(parts))
		}
	}
}
