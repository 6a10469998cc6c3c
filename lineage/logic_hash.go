package lineage

import (
	"cmp"
	"hash/maphash"
	"reflect"
	"strconv"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

// A logicHash is a hash of how a value, or a set of rows, is worked out. Names that SQL gives for its own use are no part
// of it: a reference stands for the hash of what it refers to. Equal hashes are equal logic, but the reverse may not hold.
type logicHash uint64

var seed = maphash.MakeSeed()

func (m logicHash) and(o logicHash) logicHash {
	return logicHash(maphash.Comparable(seed, [2]logicHash{m, o}))
}
func hashOf(h string) logicHash { return logicHash(maphash.String(seed, h)) }

func (r *relation) fieldLogic() (m logicHash) {
	for _, f := range r.fields {
		m = m.and(f.logic)
	}
	return m
}

// A hasher works out logic hashes while a model is resolved. For any other statement it is nil, and its methods do nothing.
type hasher struct {
	tree     *parse.Tree
	bound    map[proto.Message]logicHash // the references and subqueries that have been resolved
	allLogic logicHash                   // of every expression and query, used or not, in any order
}

func (h *hasher) bind(n proto.Message, m logicHash) {
	if h != nil {
		h.bound[n] = m
	}
}

// place returns the relation as one entry of a FROM has it, so that the two sides of a self-join differ.
func (h *hasher) place(rel *relation, where logicHash) *relation {
	placed := *rel
	fields := make([]field, len(rel.fields))
	placed.fields = make([]*field, len(fields))
	for i, f := range rel.fields {
		fields[i] = *f
		placed.fields[i] = &fields[i]
		if f.logic == 0 { // a table's or a function's own column
			fields[i].logic = hashOf(strings.ToLower(f.name))
		}
		fields[i].logic = fields[i].logic.and(where)
	}
	return &placed
}

// target hashes an entry of a select list.
func (h *hasher) target(t *pg.ResTarget) logicHash {
	if h == nil {
		return 0
	}
	m := h.of(t.Val)
	if residue := h.tree.ResidueOf[t]; residue != "" {
		m = m.and(hashOf(residue))
	}
	h.allLogic += m
	return m
}

// rows adds to a query's rows all its clauses but the select list. Its tables have added themselves.
func (h *hasher) rows(q *pg.SelectStmt, out *relation) {
	if h == nil {
		return
	}
	clauses := &pg.SelectStmt{
		DistinctClause: q.DistinctClause, FromClause: q.FromClause, WhereClause: q.WhereClause,
		GroupClause: q.GroupClause, GroupDistinct: q.GroupDistinct, HavingClause: q.HavingClause,
		WindowClause: q.WindowClause, ValuesLists: q.ValuesLists, SortClause: q.SortClause,
		LimitOffset: q.LimitOffset, LimitCount: q.LimitCount, LimitOption: q.LimitOption, Op: q.Op, All: q.All,
	}
	out.logic = out.logic.and(h.of(clauses))
	h.allLogic += out.logic
}

func (h *hasher) of(n proto.Message) logicHash {
	if h == nil {
		return 0
	}
	return h.walk(reflect.ValueOf(n))
}

// walk goes by reflection, so that it cannot overlook a part of the syntax.
func (h *hasher) walk(v reflect.Value) (m logicHash) {
	switch v.Kind() {
	case reflect.String:
		return hashOf(v.String())
	case reflect.Bool:
		return hashOf(strconv.FormatBool(v.Bool()))
	case reflect.Int32, reflect.Int64:
		return logicHash(v.Int())
	case reflect.Uint32, reflect.Uint64:
		return logicHash(v.Uint())
	case reflect.Slice:
		for i := range v.Len() {
			m = m.and(h.walk(v.Index(i)))
		}
		return m
	case reflect.Interface:
		v = v.Elem()
		if v.IsValid() { // a oneof, whose wrapper has the one field
			m = h.walk(v.Elem().Field(0))
		}
		return m
	}
	if v.IsNil() {
		return 0
	}
	switch n := v.Interface().(type) {
	case *pg.Node:
		return h.walk(reflect.ValueOf(&n.Node).Elem())
	case *pg.ColumnRef, *pg.A_Const, *pg.SelectStmt:
		if m, ok := h.bound[n.(proto.Message)]; ok {
			return m
		}
	case *pg.Alias:
		return 0
	case *pg.RangeVar:
		return hashOf(strconv.FormatBool(n.Inh))
	case *pg.RangeSubselect:
		return hashOf(strconv.FormatBool(n.Lateral))
	case *pg.TypeName:
		return hashOf(h.typeName(n)).and(h.walk(reflect.ValueOf(n.Typmods)))
	}
	v = v.Elem()
	l := layoutOf(v.Type())
	m = l.name
	for _, i := range l.fields {
		if f := v.Field(i); !f.IsZero() {
			m = m.and(h.walk(f) + logicHash(i))
		}
	}
	return m
}

// A layout is the fields of a node that are syntax, and not places in the text.
type layout struct {
	name   logicHash
	fields []int
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := &layout{name: hashOf(t.Name())}
	for f := range t.Fields() {
		if f.IsExported() && f.Name != "Location" && f.Name != "Alias" {
			l.fields = append(l.fields, f.Index[0])
		}
	}
	layouts.Store(t, l)
	return l
}

// typeName spells the type of a cast.
func (h *hasher) typeName(t *pg.TypeName) string {
	name := strings.ToLower(lastName(t.Names))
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
func (h *hasher) typeOf(n *pg.Node, hits []hit) string {
	switch {
	case h == nil:
	case n.GetTypeCast() != nil:
		return h.typeName(n.GetTypeCast().TypeName)
	case n.GetColumnRef() != nil && len(hits) == 1:
		return hits[0].field.typ
	}
	return ""
}

// createClause hashes the CREATE around a query.
func (h *hasher) createClause(root *pg.Node) logicHash {
	if query := cmp.Or(root.GetViewStmt().GetQuery(), root.GetCreateTableAsStmt().GetQuery()); query != nil {
		h.bind(query.GetSelectStmt(), 0)
		return h.of(root)
	}
	return 0
}
