package manifests

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

func (b *schemaBuilder) shapeEnum(n *pg.Node) {
	key := func(name []*pg.Node) string { return strings.ToLower(name[len(name)-1].GetString_().GetSval()) }
	created, altered, renamed := n.GetCreateEnumStmt(), n.GetAlterEnumStmt(), n.GetRenameStmt()
	switch {
	case created != nil:
		b.enums[key(created.TypeName)] = parse.Names(created.Vals)
	case altered != nil && b.enums[key(altered.TypeName)] != nil:
		isReplaced := func(label string) bool {
			return label == altered.NewVal || altered.OldVal != "" && label == altered.OldVal
		}
		b.enums[key(altered.TypeName)] = append(slices.DeleteFunc(b.enums[key(altered.TypeName)], isReplaced), altered.NewVal)
	case renamed.GetRenameType() == pg.ObjectType_OBJECT_TYPE:
		b.renameEnum(key(renamed.Object.GetList().GetItems()), renamed.Newname)
	}
}

// renameEnum takes the type's columns along, since a label is removed by making a new type under the old one's name.
func (b *schemaBuilder) renameEnum(old, name string) {
	if b.enums[old] == nil {
		return
	}
	for _, t := range b.Tables {
		for i, c := range t.Columns {
			if c.Type.userName() == old {
				at := strings.LastIndex(strings.ToLower(c.Type.spelling), old)
				t.Columns[i].Type = ParseType(c.Type.spelling[:at]+name+c.Type.spelling[at+len(old):], b.dialect)
			}
		}
	}
	b.enums[strings.ToLower(name)] = b.enums[old]
	delete(b.enums, old)
}

// addLabels gives each column of an enum the labels that the type ends up with.
func (b *schemaBuilder) addLabels() {
	for _, t := range b.Tables {
		for i, c := range t.Columns {
			if labels := b.enums[c.Type.userName()]; len(labels) > 0 {
				list := strings.ReplaceAll(strings.ReplaceAll(strings.Join(labels, "\x00"), "'", "''"), "\x00", "','")
				t.Columns[i].Type = ParseType(c.Type.spelling+labelsMark+"'"+list+"')", b.dialect)
			}
		}
	}
}

// userName is that of a type of the user's own, without its schema. It is empty for any other.
func (t Type) userName() string {
	if t.Family != Other {
		return ""
	}
	return t.variant[strings.LastIndexByte(t.variant, '.')+1:]
}
