package manifests

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/script"
)

// shapeType follows CREATE TYPE and ALTER TYPE. It keeps each composite type as a table of its attributes.
func (b *schemaBuilder) shapeType(s script.Statement) error {
	isDDL := s.Verb == "create" || s.Verb == "alter" || s.Verb == "drop"
	if !isDDL || !dialect.Of(b.dialect).Types.HasUserTypes || !s.Mentions().Has("type") {
		return nil
	}
	tree, _ := s.Parse() // an error is reported later, if the statement may shape a table
	if tree == nil {
		return nil
	}
	b.tree = tree
	b.shapeEnum(tree.Root)
	b.dropColumnsOfType(tree.Root.GetDropStmt())
	if created := tree.Root.GetCompositeTypeStmt(); created != nil {
		t := &Table{Name: b.qualify(parse.Relation(created.Typevar)), Dialect: b.dialect}
		b.composites[strings.ToLower(t.Name.Table)] = t
		return b.addElements(t, created.Coldeflist)
	}
	renamed, altered := tree.Root.GetRenameStmt(), tree.Root.GetAlterTableStmt()
	if t := b.composite(renamed.GetRelation()); t != nil && renamed.RenameType == pg.ObjectType_OBJECT_ATTRIBUTE &&
		t.position(renamed.Subname) >= 0 {
		t.renameColumn(t.position(renamed.Subname), renamed.Newname)
	}
	if t := b.composite(altered.GetRelation()); t != nil && altered.Objtype == pg.ObjectType_OBJECT_TYPE {
		for _, command := range altered.Cmds {
			if err := b.alterColumns(t, command.GetAlterTableCmd()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *schemaBuilder) composite(v *pg.RangeVar) *Table {
	return b.composites[strings.ToLower(v.GetRelname())]
}

// addFields gives each column of a composite type the attributes that the type ends up with.
func (b *schemaBuilder) addFields() {
	for _, t := range b.Tables {
		for i, c := range t.Columns {
			if fields := b.fieldsOf(nil, c.Type); len(fields) > 1 {
				t.Columns[i].Fields = fields
			}
		}
	}
}

// The most that is followed, since a few types within types can have exponentially many.
const (
	maxCompositeDepth  = 8
	maxCompositeFields = 1000
)

func (b *schemaBuilder) fieldsOf(path Path, typ Type) []Field {
	fields := []Field{{Path: path, Type: typ}}
	if typ.Family != Other || len(path) > maxCompositeDepth {
		return fields
	}
	composite := b.composites[typ.userName()]
	if composite == nil {
		return fields
	}
	if typ.Array {
		path = append(slices.Clip(path), Element)
		fields = append(fields, Field{Path: path})
	}
	for _, c := range composite.Columns {
		if len(fields) < maxCompositeFields {
			fields = append(fields, b.fieldsOf(append(slices.Clip(path), c.Name), c.Type)...)
		}
	}
	return fields
}

// dropColumnsOfType follows DROP TYPE … CASCADE.
func (b *schemaBuilder) dropColumnsOfType(s *pg.DropStmt) {
	if s.GetRemoveType() != pg.ObjectType_OBJECT_TYPE || s.Behavior != pg.DropBehavior_DROP_CASCADE {
		return
	}
	for _, object := range s.Objects {
		names := parse.Names(object.GetTypeName().GetNames())
		goes := func(c Column) bool { return strings.EqualFold(c.Type.userName(), names[len(names)-1]) }
		for i := range b.Tables {
			b.Tables[i].Columns = slices.DeleteFunc(b.Tables[i].Columns, goes)
		}
	}
}
