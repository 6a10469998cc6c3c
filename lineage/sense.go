package lineage

import (
	"hash/maphash"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sqlparse"
)

// A meaning is a hash of how a value, or a set of rows, is worked out. Names that SQL gives for its own use are no part
// of it: a reference stands for the meaning of what it refers to. Equal meanings are equal logic, but the reverse may not hold.
type meaning uint64

var seed = maphash.MakeSeed()

func (m meaning) and(o meaning) meaning { return meaning(maphash.Comparable(seed, [2]meaning{m, o})) }
func meaningOf(s string) meaning        { return meaning(maphash.String(seed, s)) }

func (r *relation) fieldMeanings() (m meaning) {
	for _, f := range r.fields {
		m = m.and(f.meaning)
	}
	return m
}

// A sense works out meanings while a model is resolved. For any other statement it is nil, and its methods do nothing.
type sense struct {
	tree    *sqlparse.Tree
	residue *sqlparse.Residue
	bound   map[proto.Message]meaning // the references and subqueries that have been resolved
	whole   meaning                   // of every expression and query, used or not, in any order
}

func (s *sense) bind(n proto.Message, m meaning) {
	if s != nil {
		s.bound[n] = m
	}
}

// place returns the relation as one entry of a FROM has it, so that the two sides of a self-join differ.
func (s *sense) place(rel *relation, where meaning) *relation {
	if s == nil {
		return rel
	}
	placed, fields := *rel, make([]field, len(rel.fields))
	placed.fields = make([]*field, len(fields))
	for i, f := range rel.fields {
		if fields[i], placed.fields[i] = *f, &fields[i]; f.meaning == 0 { // a table's or a function's own column
			fields[i].meaning = meaningOf(strings.ToLower(f.name))
		}
		fields[i].meaning = fields[i].meaning.and(where)
	}
	return &placed
}

// target returns the meaning of an entry of a select list.
func (s *sense) target(t *pg.ResTarget) meaning {
	if s == nil {
		return 0
	}
	m := s.of(t.Val)
	if residue := s.residue.Claim(t.Location); residue != "" {
		m = m.and(meaningOf(residue))
	}
	s.whole += m
	return m
}

// rows adds to a query's rows all its clauses but the select list. Its tables have added themselves.
func (s *sense) rows(q *pg.SelectStmt, out *relation) {
	if s == nil {
		return
	}
	clauses := &pg.SelectStmt{
		DistinctClause: q.DistinctClause, FromClause: q.FromClause, WhereClause: q.WhereClause, GroupClause: q.GroupClause, GroupDistinct: q.GroupDistinct,
		HavingClause: q.HavingClause, WindowClause: q.WindowClause, ValuesLists: q.ValuesLists, SortClause: q.SortClause,
		LimitOffset: q.LimitOffset, LimitCount: q.LimitCount, LimitOption: q.LimitOption, Op: q.Op, All: q.All,
	}
	out.meaning = out.meaning.and(s.of(clauses))
	s.whole += out.meaning
}

func (s *sense) of(n proto.Message) meaning {
	if s == nil {
		return 0
	}
	return s.walk(reflect.ValueOf(n))
}

// walk goes by reflection, so that it cannot overlook a part of the syntax.
func (s *sense) walk(v reflect.Value) (m meaning) {
	switch v.Kind() {
	case reflect.String:
		return meaningOf(s.tree.Name(v.String()))
	case reflect.Bool:
		return meaningOf(strconv.FormatBool(v.Bool()))
	case reflect.Int32, reflect.Int64:
		return meaning(v.Int())
	case reflect.Uint32, reflect.Uint64:
		return meaning(v.Uint())
	case reflect.Slice:
		for i := range v.Len() {
			m = m.and(s.walk(v.Index(i)))
		}
		return m
	case reflect.Interface:
		if v = v.Elem(); v.IsValid() { // a oneof, whose wrapper has the one field
			m = s.walk(v.Elem().Field(0))
		}
		return m
	}
	if v.IsNil() {
		return 0
	}
	switch n := v.Interface().(type) {
	case *pg.Node:
		return s.walk(reflect.ValueOf(&n.Node).Elem())
	case *pg.ColumnRef, *pg.A_Const, *pg.SelectStmt:
		if m, ok := s.bound[n.(proto.Message)]; ok {
			return m
		}
	case *pg.Alias:
		return 0
	case *pg.RangeVar:
		return meaningOf(strconv.FormatBool(n.Inh))
	case *pg.RangeSubselect:
		return meaningOf(strconv.FormatBool(n.Lateral))
	case *pg.TypeName:
		return meaningOf(s.typeName(n)).and(s.walk(reflect.ValueOf(n.Typmods)))
	}
	v = v.Elem()
	l := layoutOf(v.Type())
	m = l.name
	for _, i := range l.fields {
		if f := v.Field(i); !f.IsZero() {
			m = m.and(s.walk(f) + meaning(i))
		}
	}
	return m
}

// A layout is the fields of a node that are syntax, and not places in the text.
type layout struct {
	name   meaning
	fields []int
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := &layout{name: meaningOf(t.Name())}
	for f := range t.Fields() {
		if f.IsExported() && f.Name != "Location" && f.Name != "Alias" {
			l.fields = append(l.fields, f.Index[0])
		}
	}
	layouts.Store(t, l)
	return l
}

// typeName spells the type of a cast.
func (s *sense) typeName(t *pg.TypeName) string {
	name := strings.ToLower(s.tree.Name(lastName(t.Names)))
	var sizes []string
	for _, size := range t.Typmods {
		sizes = append(sizes, strconv.Itoa(int(size.GetAConst().GetIval().GetIval())))
	}
	if sizes != nil {
		name += "(" + strings.Join(sizes, ",") + ")"
	}
	return name + strings.Repeat("[]", len(t.ArrayBounds))
}

// typeOf is the type of an expression, if it is a cast or a column whose type is known.
func (s *sense) typeOf(n *pg.Node, hits []hit) string {
	switch {
	case s == nil:
	case n.GetTypeCast() != nil:
		return s.typeName(n.GetTypeCast().TypeName)
	case n.GetColumnRef() != nil && len(hits) == 1:
		return hits[0].field.typ
	}
	return ""
}
