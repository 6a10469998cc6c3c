package manifests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
)

var shapesColumns = []pg.AlterTableType{
	pg.AlterTableType_AT_AddColumn, pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_AlterColumnType,
	pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull,
}

func (b *schemaBuilder) alter(s *pg.AlterTableStmt) error {
	if s.Objtype == pg.ObjectType_OBJECT_TYPE {
		return nil
	}
	t, err := b.existing(s.Relation)
	if err != nil {
		b.Unmet = append(b.Unmet, b.qualify(parse.Relation(s.Relation)))
	}
	for _, node := range s.Cmds {
		command := node.GetAlterTableCmd()
		if err != nil {
			// pg_dump also says ALTER TABLE of views and sequences, to set their owners.
			if slices.Contains(shapesColumns, command.Subtype) && !s.MissingOk {
				return err
			}
			continue
		}
		if err := b.alterColumns(t, command); err != nil {
			return err
		}
		for _, child := range b.children(t, s.Relation) {
			_ = b.alterColumns(child, command) // a child may have that column of its own
		}
	}
	return nil
}

func (b *schemaBuilder) children(parent *Table, v *pg.RangeVar) []*Table {
	var all []*Table
	for i := range b.Tables {
		child := &b.Tables[i]
		if v.Inh && child != parent && slices.Contains(b.parents[child.Name], parent.Name) {
			all = append(all, child)
		}
	}
	return all
}

func (b *schemaBuilder) alterColumns(t *Table, command *pg.AlterTableCmd) error {
	if isField, err := b.alterField(t, command); isField {
		return err
	}
	switch command.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		c, primary := b.column(command.Def.GetColumnDef())
		b.inheritCollation(t, &c)
		switch {
		case t.position(c.Name) < 0:
			t.Columns = append(t.Columns, c)
			if primary {
				t.setKey([]string{c.Name})
			}
		case !command.MissingOk:
			return fmt.Errorf("table %s already has a column %q", t.Name, c.Name)
		}
	case pg.AlterTableType_AT_SetRelOptions:
		b.setCollation(t, command.Def.GetList().GetItems())
	case pg.AlterTableType_AT_AddConstraint:
		if c := command.Def.GetConstraint(); c.Contype == pg.ConstrType_CONSTR_PRIMARY {
			t.setKey(parse.Names(c.Keys))
		}
	case pg.AlterTableType_AT_DropConstraint:
		if command.Name == t.Name.Table+"_pkey" {
			t.PrimaryKey = nil
		}
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_AlterColumnType, pg.AlterTableType_AT_SetNotNull,
		pg.AlterTableType_AT_DropNotNull, pg.AlterTableType_AT_ColumnDefault, pg.AlterTableType_AT_AddIdentity,
		pg.AlterTableType_AT_SetOptions:
		name := command.Name
		if i := t.position(name); i >= 0 {
			b.alterColumn(t, i, command)
		} else if !command.MissingOk {
			return fmt.Errorf("table %s has no column %q", t.Name, name)
		}
	}
	return nil
}

func (b *schemaBuilder) alterColumn(t *Table, i int, command *pg.AlterTableCmd) {
	c := &t.Columns[i]
	switch command.Subtype {
	case pg.AlterTableType_AT_DropColumn:
		if slices.Contains(t.PrimaryKey, c.Name) {
			t.PrimaryKey = nil
		}
		if command.Behavior == pg.DropBehavior_DROP_CASCADE {
			b.cascadeFromColumn(t.Name, c.Name)
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
	case pg.AlterTableType_AT_AlterColumnType:
		retyped, _ := b.column(command.Def.GetColumnDef())
		c.Type, c.Fields = retyped.Type, retyped.Fields
		b.inheritCollation(t, c)
	case pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull:
		keptByKey := dialect.Of(t.Dialect).KeysStayNotNull && slices.Contains(t.PrimaryKey, c.Name)
		c.NotNull = command.Subtype == pg.AlterTableType_AT_SetNotNull || keptByKey
	case pg.AlterTableType_AT_ColumnDefault, pg.AlterTableType_AT_AddIdentity:
		c.HasDefault = command.Def != nil
	case pg.AlterTableType_AT_SetOptions:
		option := command.Def.GetList().GetItems()[0].GetDefElem()
		if option.Defname == parse.PositionOption {
			moved := *c
			t.Columns = slices.Delete(t.Columns, i, i+1)
			t.Columns = slices.Insert(t.Columns, t.position(option.GetArg().GetString_().GetSval())+1, moved)
		}
	}
}

func (t *Table) renameColumn(i int, name string) {
	if k := slices.Index(t.PrimaryKey, t.Columns[i].Name); k >= 0 {
		t.PrimaryKey[k] = name
	}
	t.Columns[i].Name = name
}

func (b *schemaBuilder) rename(s *pg.RenameStmt) error {
	isTable := s.RenameType == pg.ObjectType_OBJECT_TABLE || s.RenameType == pg.ObjectType_OBJECT_FOREIGN_TABLE
	isView := s.RenameType == pg.ObjectType_OBJECT_VIEW || s.RenameType == pg.ObjectType_OBJECT_MATVIEW
	if !isTable && !isView && s.RenameType != pg.ObjectType_OBJECT_COLUMN {
		return nil
	}
	t, err := b.existing(s.Relation)
	switch {
	case err != nil && b.isDefined(s.Relation):
		b.Renames = append(b.Renames, Rename{View: b.qualify(parse.Relation(s.Relation)), From: s.Subname, To: s.Newname})
		return nil
	case isView || err != nil && s.MissingOk:
		b.Unmet = append(b.Unmet, b.qualify(parse.Relation(s.Relation)))
		return nil
	case err != nil:
		return err
	case isTable:
		name := cmp.Or(s.Object.GetRangeVar(), &pg.RangeVar{Relname: s.Newname})
		b.move(t, Name{cmp.Or(name.Catalogname, t.Name.Database), cmp.Or(name.Schemaname, t.Name.Schema), name.Relname})
		return nil
	}
	name := s.Subname
	if strings.Contains(name, parse.FieldMark) {
		return t.renameField(name, s.Newname)
	}
	if t.position(name) < 0 {
		return fmt.Errorf("table %s has no column %q", t.Name, name)
	}
	for _, each := range append(b.children(t, s.Relation), t) {
		if i := each.position(name); i >= 0 {
			each.renameColumn(i, s.Newname)
		}
	}
	return nil
}
