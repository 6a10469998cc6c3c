package lineage

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

// A walker gathers the references in one expression.
type walker struct {
	*resolver
	scope      *scope
	hits       []hit
	groups     bool // it has met an aggregate that is no window function
	aggregates bool // it has met an aggregate or a window function
	expands    bool // it has met a function that returns rows

	templates []int32 // in the current term, where they could be columns
	inValue   int     // above 0 where a template is a value

	inAggregate bool // in the arguments of one that is no window function
}

// A mode is the part that an expression plays.
type mode struct {
	role     Roles
	indirect bool
}

// expression reads nodes in one role.
func (r *resolver) expression(sc *scope, role Roles, nodes ...*pg.Node) []use {
	w := walker{resolver: r, scope: sc}
	w.term(mode{role: role}, nodes...)
	return r.commit(w.hits...)
}

// values is [resolver.expression] for nodes in which a template is a value.
func (r *resolver) values(sc *scope, role Roles, nodes ...*pg.Node) []use {
	w := walker{resolver: r, scope: sc}
	w.value(mode{role: role}, nodes...)
	return r.commit(w.hits...)
}

// joinCondition reads an ON, where any test that spans two relations joins them, be it a function call.
func (r *resolver) joinCondition(sc *scope, n *pg.Node) []use {
	if b := n.GetBoolExpr(); b != nil {
		var uses []use
		for _, arg := range b.Args {
			uses = append(uses, r.joinCondition(sc, arg)...)
		}
		return distinct(uses)
	}
	w := walker{resolver: r, scope: sc}
	w.term(mode{role: Filter}, n)
	if n.GetSubLink() == nil {
		markJoin(w.hits, w.hits)
	}
	return r.commit(w.hits...)
}

// markJoin makes join keys of two sides of a comparison, if they draw on different relations.
func markJoin(left, right []hit) {
	items := func(hits []hit) (first *item, several bool) {
		for _, h := range hits {
			if h.comparable() {
				if first == nil {
					first = h.item
				}
				several = several || h.item != first
			}
		}
		return first, several
	}
	a, manyA := items(left)
	b, manyB := items(right)
	if a == nil || b == nil || a == b && !manyA && !manyB {
		return
	}
	for _, side := range [...][]hit{left, right} {
		for i := range side {
			if side[i].comparable() {
				side[i].role = Join
			}
		}
	}
}

func (h hit) comparable() bool {
	return h.role&(Filter|Join) != 0 && !h.indirect && !h.field.computed()
}

func (w *walker) walk(m mode, nodes ...*pg.Node) {
	for _, n := range nodes {
		start := len(w.hits)
		switch e := n.GetNode().(type) {
		case nil, *pg.Node_AConst, *pg.Node_String_:
		case *pg.Node_ParamRef:
			w.parameter(m, e.ParamRef, nil)
		case *pg.Node_ColumnRef:
			w.columnRef(m, e.ColumnRef)
		case *pg.Node_AExpr:
			w.operator(m, e.AExpr)
		case *pg.Node_BoolExpr:
			w.term(m, e.BoolExpr.Args...)
		case *pg.Node_List:
			w.walk(m, e.List.Items...)
		case *pg.Node_TypeCast:
			w.cast(m, e.TypeCast)
		case *pg.Node_NullTest:
			w.walk(m, e.NullTest.Arg)
		case *pg.Node_CoalesceExpr:
			w.arguments(m, e.CoalesceExpr.Args, false)
		case *pg.Node_SortBy:
			w.walk(m, e.SortBy.Node)
		case *pg.Node_FuncCall:
			w.call(m, n)
		case *pg.Node_CaseExpr:
			w.caseExpr(m, e.CaseExpr)
		case *pg.Node_SubLink:
			w.subLink(m, e.SubLink)
		case *pg.Node_AIndirection:
			w.indirection(m, e.AIndirection)
		case *pg.Node_SelectStmt: // as in JSON_ARRAY(SELECT …)
			w.subLink(m, &pg.SubLink{SubLinkType: pg.SubLinkType_ARRAY_SUBLINK, Subselect: n})
		default:
			w.children(m, n.ProtoReflect())
		}
		if len(w.hits) > start {
			w.follow(start, n)
		}
	}
}

// children walks a node that has no meaning of its own here. Going by reflection, it cannot miss a reference.
func (w *walker) children(m mode, message protoreflect.Message) {
	visit := func(child proto.Message) {
		if n, ok := child.(*pg.Node); ok {
			w.walk(m, n)
		} else if _, isType := child.(*pg.TypeName); !isType {
			w.children(m, child.ProtoReflect())
		}
	}
	if n, ok := message.Interface().(*pg.Node); ok { // skip the search of its hundreds of fields
		message = message.Get(message.WhichOneof(n.ProtoReflect().Descriptor().Oneofs().Get(0))).Message()
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		switch {
		case f.Message() == nil || !message.Has(f):
		case f.IsList():
			for list, j := message.Get(f).List(), 0; j < list.Len(); j++ {
				visit(list.Get(j).Message().Interface())
			}
		default:
			visit(message.Get(f).Message().Interface())
		}
	}
}

func (w *walker) add(m mode, s slot, how How, location int32) {
	w.hits = append(w.hits, hit{field: s.field, item: s.item, role: m.role, how: how, indirect: m.indirect, location: location})
}

// bind gives a node the logic of the hits that it has made since start.
func (w *walker) bind(n proto.Message, start int) {
	if w.hasher != nil && len(w.hits) > start {
		m := w.hits[start].field.logic
		for _, h := range w.hits[start+1:] {
			m = m.and(h.field.logic)
		}
		w.hasher.bind(n, m)
	}
}

func (w *walker) columnRef(m mode, ref *pg.ColumnRef) {
	defer w.bind(ref, len(w.hits))
	if isStar(ref) {
		w.add(m, slot{field: w.wholeRow(w.star(w.scope, ref), ref.Location)}, ByStar, ref.Location)
		w.noteTypeUse(len(w.hits)-1, InText)
		return
	}
	names, path := w.splitPath(w.scope, parse.Names(ref.Fields))
	defer w.intoPath(len(w.hits), path)
	for _, s := range w.column(w.scope, names, ref.Location) {
		if s.field.name != "" {
			w.add(m, s, ByName, ref.Location)
			w.noteShield(names)
			continue
		}
		w.add(m, s, ByStar, ref.Location) // a whole row
		w.noteTypeUse(len(w.hits)-1, InText)
	}
}

// indirection takes (t).column for t.column, rather than for the whole row.
func (w *walker) indirection(m mode, e *pg.A_Indirection) {
	ref := e.Arg.GetColumnRef()
	if e.Indirection[0].GetString_() != nil && w.namesTable(ref) {
		start := len(w.hits)
		w.columnRef(m, &pg.ColumnRef{Fields: []*pg.Node{ref.Fields[0], e.Indirection[0]}, Location: ref.Location})
		w.bind(ref, start)
	} else if p := e.Arg.GetParamRef(); p != nil && e.Indirection[0].GetString_() != nil {
		w.parameter(m, p, e.Indirection[:1])
	} else {
		w.walk(m, e.Arg)
	}
	w.value(mode{m.role, true}, e.Indirection...)
}

// parameter reads $n, or a field of it, if the routine takes a table's row there.
func (w *walker) parameter(m mode, p *pg.ParamRef, field []*pg.Node) {
	if w.locals == nil {
		return
	}
	name := "$" + strconv.Itoa(int(p.Number))
	if w.item(w.locals, []string{name}) != nil {
		w.columnRef(m, &pg.ColumnRef{Fields: append([]*pg.Node{pg.MakeStrNode(name)}, field...), Location: p.Location})
	}
}

// cast reads a value, and with a table's name for its type, all the columns of that table.
func (w *walker) cast(m mode, e *pg.TypeCast) {
	start := len(w.hits)
	if m.role == Select { // where a template is as likely to be a column
		w.walk(m, e.Arg)
	} else {
		w.value(m, e.Arg)
	}
	w.noteCast(start, lastName(e.TypeName.GetNames()))
	if !w.dialect.RowsAreValues || w.cat.project != nil {
		return
	}
	if tables := w.tablesOfType(parse.Names(e.TypeName.GetNames())); len(tables) > 0 {
		w.add(m, slot{field: w.wholeRow(w.anyOf(tables), e.Location)}, ByStar, e.Location)
	}
}

// namesTable reports whether a reference is the bare name of a FROM item, and of no column.
func (w *walker) namesTable(ref *pg.ColumnRef) bool {
	names := parse.Names(ref.GetFields())
	if len(names) != 1 {
		return false
	}
	it := w.item(w.scope, names)
	return it != nil && it.value == nil && w.known(w.scope.frames, names[0], false) == nil
}

var calculations = []string{"+", "-", "*", "/", "%", "^", "||", "->", "->>", "#>", "#>>", "&", "|"}

func (w *walker) operator(m mode, e *pg.A_Expr) {
	start := len(w.hits)
	w.walk(m, e.Lexpr)
	middle := len(w.hits)
	w.value(m, e.Rexpr)
	w.noteOperator(start, e)
	if m.role == Filter && e.Kind != pg.A_Expr_Kind_AEXPR_NULLIF && !slices.Contains(calculations, lastName(e.Name)) {
		markJoin(w.hits[start:middle], w.hits[middle:])
	}
}

func lastName(names []*pg.Node) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1].GetString_().GetSval()
}

func (w *walker) caseExpr(m mode, e *pg.CaseExpr) {
	test := mode{m.role, true}
	w.walk(test, e.Arg)
	for _, arg := range e.Args {
		when := arg.GetCaseWhen()
		// The condition may itself join, so it is walked plainly, and what did not join is set aside after.
		start := len(w.hits)
		w.walk(m, when.Expr)
		for i := start; i < len(w.hits); i++ {
			w.hits[i].indirect = w.hits[i].indirect || w.hits[i].role != Join
		}
		w.walk(m, when.Result)
	}
	w.walk(m, e.Defresult)
}

func (w *walker) subLink(m mode, link *pg.SubLink) {
	start := len(w.hits)
	w.walk(m, link.Testexpr)
	middle := len(w.hits)
	rel := w.query(link.Subselect, w.scope)
	it := &item{relation: rel}
	w.hasher.bind(link.Subselect.GetSelectStmt(), rel.logic)
	if link.SubLinkType != pg.SubLinkType_EXISTS_SUBLINK {
		w.hasher.bind(link.Subselect.GetSelectStmt(), rel.logic.and(rel.fieldLogic()))
		for _, f := range w.consume(rel, ByShape|ByPosition, link.Location).fields {
			w.add(m, slot{f, it}, ByStar, link.Location)
		}
	}
	if link.Testexpr != nil {
		w.joinAnywhere(m, start, middle)
	}
	if len(rel.unlisted) > 0 && link.SubLinkType != pg.SubLinkType_EXISTS_SUBLINK && w.dialect.DotsLeadIntoValues {
		w.add(m, slot{&field{from: rel.unlisted}, it}, 0, link.Location)
	}
	if len(rel.rows) > 0 {
		w.add(mode{m.role, true}, slot{&field{from: rel.rows}, it}, 0, link.Location)
	}
}

// joinAnywhere compares the hits from start to middle with those after: IN (SELECT …) joins even outside a condition.
func (w *walker) joinAnywhere(m mode, start, middle int) {
	if m.role != Filter {
		end := len(w.hits)
		for _, h := range w.hits[start:end] {
			h.role = Filter
			w.hits = append(w.hits, h)
		}
		middle += end - start
		start = end
	}
	markJoin(w.hits[start:middle], w.hits[middle:])
}

// term walks a whole output, condition or key. A template with no column beside it there is likely to be one.
func (w *walker) term(m mode, nodes ...*pg.Node) {
	for _, n := range nodes {
		hits, templates, inValue := len(w.hits), len(w.templates), w.inValue
		w.inValue = 0
		w.walk(m, n)
		if marker, _ := parse.MarkerOf(n); m.role == Filter && n.GetFuncCall() != nil && marker == "" { // a test by a function
			markJoin(w.hits[hits:], w.hits[hits:])
		}
		if len(w.templates) > templates && len(w.hits) == hits {
			w.anyColumn(m, w.templates[templates])
		}
		w.templates, w.inValue = w.templates[:templates], inValue
	}
}

// value walks what stands where a template is a value.
func (w *walker) value(m mode, nodes ...*pg.Node) {
	w.inValue++
	w.walk(m, nodes...)
	w.inValue--
}
