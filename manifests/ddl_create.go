package manifests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

func (p *player) create(s *pg.CreateStmt) error {
	t := Table{Name: p.qualify(p.tree.Relation(s.Relation)), Dialect: p.dialect}
	existing := slices.IndexFunc(p.Tables, func(o Table) bool { return o.Name == t.Name })
	if existing >= 0 && s.IfNotExists {
		return nil
	}
	if s.OfTypename != nil {
		return fmt.Errorf("table %s takes its columns from a composite type, which is not followed", t.Name)
	}
	for _, node := range s.InhRelations {
		parent, err := p.existing(node.GetRangeVar())
		if err != nil {
			return err
		}
		t.inherit(parent.Columns)
		p.parents[t.Name] = append(p.parents[t.Name], parent.Name)
	}
	inherited := len(t.Columns)
	var key []string
	for _, element := range s.TableElts {
		switch e := element.Node.(type) {
		case *pg.Node_ColumnDef:
			c, primary := p.column(e.ColumnDef)
			if primary {
				key = []string{c.Name}
			}
			switch i := t.position(c.Name); {
			case i < 0:
				t.Columns = append(t.Columns, c)
			case i < inherited:
				t.Columns[i].NotNull = t.Columns[i].NotNull || c.NotNull
			default:
				return fmt.Errorf("table %s has two columns named %q", t.Name, c.Name)
			}
		case *pg.Node_Constraint:
			if e.Constraint.Contype == pg.ConstrType_CONSTR_PRIMARY {
				key = p.tree.Names(e.Constraint.Keys)
			}
		case *pg.Node_TableLikeClause:
			model, err := p.existing(e.TableLikeClause.Relation)
			if err != nil {
				return err
			}
			t.inherit(model.Columns)
		}
	}
	t.setKey(key)
	if existing >= 0 {
		p.Tables[existing] = t
	} else {
		p.Tables = append(p.Tables, t)
	}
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
		if i := t.position(name); i >= 0 && t.Dialect != SQLite { // whose keys may be NULL
			t.Columns[i].NotNull = true
		}
	}
}

func (p *player) column(def *pg.ColumnDef) (c Column, primary bool) {
	c.Name = p.tree.Name(def.Colname)
	if def.TypeName == nil {
		return c, false
	}
	names := p.tree.Names(def.TypeName.Names)
	name := names[len(names)-1]
	if domain, ok := p.domains[name]; ok && len(def.TypeName.ArrayBounds) == 0 {
		c.Type, c.NotNull, c.HasDefault = domain.Type, domain.NotNull, domain.HasDefault
	} else {
		c.Type = ParseType(p.typeSpelling(names, def.TypeName), p.dialect)
	}
	if collation := p.tree.Names(def.CollClause.GetCollname()); len(collation) > 0 && collation[len(collation)-1] != "default" {
		c.Type.Collation = collation[len(collation)-1]
	}
	if c.Type.Family == Integer && strings.Contains(strings.ToLower(name), "serial") {
		c.NotNull, c.HasDefault = true, true
	}
	for _, node := range def.Constraints {
		switch node.GetConstraint().GetContype() {
		case pg.ConstrType_CONSTR_NOTNULL:
			c.NotNull = true
		case pg.ConstrType_CONSTR_PRIMARY:
			primary = true
		case pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_GENERATED:
			c.HasDefault = true
		case pg.ConstrType_CONSTR_IDENTITY:
			c.NotNull, c.HasDefault = true, true
		}
	}
	return c, primary
}

// usualNames undoes the parser's turning of standard type names into internal ones.
var usualNames = map[string]string{"int2": "smallint", "int4": "integer", "int8": "bigint", "float4": "real",
	"float8": "double precision", "bool": "boolean", "bpchar": "char"}

func (p *player) typeSpelling(names []string, t *pg.TypeName) string {
	s := strings.TrimPrefix(strings.Join(names, "."), "pg_catalog.")
	if usual, ok := usualNames[s]; ok && p.dialect == Postgres && (s != "bpchar" || len(t.Typmods) > 0) {
		s = usual
	}
	var modifiers []string
	for _, m := range t.Typmods {
		if constant := m.GetAConst(); constant != nil {
			modifiers = append(modifiers, strconv.Itoa(int(constant.GetIval().GetIval())))
		} else {
			modifiers = append(modifiers, p.tree.Names(m.GetColumnRef().GetFields())...)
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
