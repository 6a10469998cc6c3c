package manifests

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/script"
)

const writtenName = `((?:"[^"]*"|[^\s;(])+)`

var schemaRename = regexp.MustCompile(
	`(?is)^alter\s+schema\s+(?:if\s+exists\s+)?` + writtenName + `\s+(rename\s+to|swap\s+with)\s+` + writtenName)

// renameSchema follows ALTER SCHEMA … RENAME TO and SWAP WITH, which move all that is in it.
func (b *schemaBuilder) renameSchema(s script.Statement) error {
	m := schemaRename.FindStringSubmatch(s.Normalized())
	if m == nil {
		return nil
	}
	from, err := ParseName(m[1], b.dialect)
	if err != nil {
		return err
	}
	to, err := ParseName(m[3], b.dialect)
	if err != nil {
		return err
	}
	moves := map[string]string{from.Table: to.Table} // the last part of a name is its Table, whatever it names
	if strings.EqualFold(m[2][:4], "swap") {
		moves[to.Table] = from.Table
	}
	move := func(name *Name) {
		if schema, ok := moves[name.Schema]; ok {
			name.Schema = schema
		}
	}
	for i := range b.Tables {
		move(&b.Tables[i].Name)
	}
	for i := range b.definitions {
		d := &b.definitions[i]
		move(&d.Name)
		move(&d.on)
		d.SQL = b.withSchemasMoved(d.SQL, moves)
		relations, _ := d.ties()
		for j := range relations {
			move(&relations[j])
		}
	}
	return nil
}

var qualifier = regexp.MustCompile(`("[^"]+"|[\pL_][\pL\pN_$]*)\.`)

func (b *schemaBuilder) withSchemasMoved(sql string, moves map[string]string) string {
	return qualifier.ReplaceAllStringFunc(sql, func(written string) string {
		name, _ := ParseName(strings.TrimSuffix(written, "."), b.dialect) // what does not parse is no schema's name
		if schema, ok := moves[name.Table]; ok {
			return b.dialect.Quote(schema) + "."
		}
		return written
	})
}

func (b *schemaBuilder) dropAll(isInIt func(Name) bool) {
	b.Tables = slices.DeleteFunc(b.Tables, func(t Table) bool { return isInIt(t.Name) })
	b.undefine(func(d definition) bool { return isInIt(d.Name) })
	if b.cascades {
		b.cascade(isInIt, false)
	}
}

var viewsOwnName = regexp.MustCompile(`(?is)^(create\s.*?\bview\s+(?:if\s+not\s+exists\s+)?)` + writtenName)

// moveView follows ALTER VIEW … SET SCHEMA.
func (b *schemaBuilder) moveView(view Name, schema string) {
	for i := range b.definitions {
		if d := &b.definitions[i]; d.Name == view && d.view != nil {
			d.Name.Schema = schema
			if m := viewsOwnName.FindStringSubmatch(d.SQL); m != nil {
				d.SQL = m[1] + b.dialect.QuoteName(d.Name) + d.SQL[len(m[0]):]
			}
		}
	}
}
