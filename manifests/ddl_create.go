package manifests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
)

func (b *schemaBuilder) create(s *pg.CreateStmt) error {
	t := Table{Name: b.qualify(parse.Relation(s.Relation)), Dialect: b.dialect}
	existing := slices.IndexFunc(b.Tables, func(o Table) bool { return o.Name == t.Name })
	if existing >= 0 && s.IfNotExists {
		return nil
	}
	if s.OfTypename != nil {
		return fmt.Errorf("table %s takes its columns from a composite type, which is not followed", t.Name)
	}
	for _, node := range s.InhRelations {
		parent, err := b.existing(node.GetRangeVar())
		if err != nil {
			return err
		}
		t.inherit(parent.Columns)
		b.parents[t.Name] = append(b.parents[t.Name], parent.Name)
	}
	if err := b.addElements(&t, s.TableElts); err != nil {
		return err
	}
	delete(b.collations, t.Name)
	b.setCollation(&t, s.Options)
	for i := range t.Columns {
		b.inheritCollation(&t, &t.Columns[i])
	}
	if existing >= 0 {
		b.Tables[existing] = t
	} else {
		b.Tables = append(b.Tables, t)
	}
	return nil
}

// addElements adds the columns, the key and the LIKE clauses of a CREATE TABLE to what t has inherited.
func (b *schemaBuilder) addElements(t *Table, elements []*pg.Node) error {
	inherited := len(t.Columns)
	var key []string
	for _, element := range elements {
		switch e := element.Node.(type) {
		case *pg.Node_ColumnDef:
			c, primary := b.column(e.ColumnDef)
			if primary {
				key = []string{c.Name}
			}
			i := t.position(c.Name)
			switch {
			case i < 0:
				t.Columns = append(t.Columns, c)
			case i < inherited:
				t.Columns[i].NotNull = t.Columns[i].NotNull || c.NotNull
			default:
				return fmt.Errorf("table %s has two columns named %q", t.Name, c.Name)
			}
		case *pg.Node_Constraint:
			if e.Constraint.Contype == pg.ConstrType_CONSTR_PRIMARY {
				key = parse.Names(e.Constraint.Keys)
			}
		case *pg.Node_TableLikeClause:
			model, err := b.existing(e.TableLikeClause.Relation)
			if err != nil {
				return err
			}
			t.inherit(model.Columns)
		}
	}
	t.setKey(key)
	return nil
}

// position finds a column under the engine's own rules.
func (t *Table) position(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool {
		return c.Name == name || t.Dialect.IgnoresCase() && strings.EqualFold(c.Name, name)
	})
}

func (t *Table) inherit(columns []Column) {
	for _, c := range columns {
		if t.position(c.Name) < 0 {
			t.Columns = append(t.Columns, c)
		}
	}
}

func (t *Table) setKey(key []string) {
	t.PrimaryKey = key
	for _, name := range key {
		i := t.position(name)
		if i >= 0 && !dialect.Of(t.Dialect).KeysMayBeNull {
			t.Columns[i].NotNull = true
		}
	}
}

func (b *schemaBuilder) column(def *pg.ColumnDef) (c Column, primary bool) {
	c.Name = def.Colname
	if def.TypeName == nil {
		return c, false
	}
	names := parse.Names(def.TypeName.Names)
	name := names[len(names)-1]
	domain, ok := b.domains[name]
	if ok {
		b.usedDomains[name] = true
	}
	if ok && len(def.TypeName.ArrayBounds) == 0 {
		c.Type, c.NotNull, c.HasDefault = domain.Type, domain.NotNull, domain.HasDefault
	} else {
		c.Type = ParseType(b.typeSpelling(names, def.TypeName), b.dialect)
	}
	c.Fields = c.Type.Fields()
	collation := parse.Names(def.CollClause.GetCollname())
	if len(collation) > 0 && collation[len(collation)-1] != "default" {
		c.Type.Collation = collation[len(collation)-1]
	}
	if c.Type.Family == Integer && strings.Contains(strings.ToLower(name), "serial") {
		c.NotNull = true
		c.HasDefault = true
	}
	for _, node := range def.Constraints {
		switch node.GetConstraint().GetContype() {
		case pg.ConstrType_CONSTR_NOTNULL:
			c.NotNull = true
		case pg.ConstrType_CONSTR_PRIMARY:
			primary = true
		case pg.ConstrType_CONSTR_DEFAULT:
			c.HasDefault = true
		case pg.ConstrType_CONSTR_GENERATED:
			c.HasDefault = true
			c.Generated = b.tree.Generated(node.GetConstraint())
		case pg.ConstrType_CONSTR_IDENTITY:
			c.NotNull = true
			c.HasDefault = true
		}
	}
	return c, primary
}

func (b *schemaBuilder) typeSpelling(names []string, t *pg.TypeName) string {
	s := strings.TrimPrefix(strings.Join(names, "."), "pg_catalog.")
	unboundedChar := s == "bpchar" && len(t.Typmods) == 0 // which char, meaning char(1), is not
	usual, ok := dialect.Of(b.dialect).Types.UsualNames[s]
	if ok && !unboundedChar {
		s = usual
	}
	var modifiers []string
	for _, m := range t.Typmods {
		if constant := m.GetAConst(); constant != nil {
			modifiers = append(modifiers, strconv.Itoa(int(constant.GetIval().GetIval())))
		} else {
			modifiers = append(modifiers, parse.Names(m.GetColumnRef().GetFields())...)
		}
	}
	if len(modifiers) > 0 && s != "interval" { // whose modifiers are a bit mask
		s += "(" + strings.Join(modifiers, ",") + ")"
	}
	if len(t.ArrayBounds) > 0 {
		s += "[]"
	}
	return s
}

// setCollation follows the options by which MySQL gives a whole table its collation.
func (b *schemaBuilder) setCollation(t *Table, options []*pg.Node) {
	for _, node := range options {
		option := node.GetDefElem()
		isConversion := option.GetDefname() == parse.ConversionOption
		if !isConversion && option.GetDefname() != parse.CollationOption {
			continue
		}
		b.collations[t.Name] = option.Arg.GetString_().GetSval()
		for i, c := range t.Columns {
			if isConversion && c.Type.Family == Text {
				t.Columns[i].Type.Collation = b.collations[t.Name]
			}
		}
	}
}

func (b *schemaBuilder) inheritCollation(t *Table, c *Column) {
	if c.Type.Family == Text && c.Type.Collation == "" {
		c.Type.Collation = b.collations[t.Name]
	}
}
