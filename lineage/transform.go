package lineage

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

// transform applies PIVOT, UNPIVOT or MATCH_RECOGNIZE to input, if that is what fn marks.
func (f *fromClause) transform(input frame, fn *pg.RangeFunction) (frame, bool) {
	if fn == nil {
		return frame{}, false
	}
	call := firstCall(fn)
	sc := &scope{parent: f.scope.parent, frames: []frame{input}}
	out := flatten(input)
	location := call.GetFuncCall().GetLocation()
	out.logic = out.fieldLogic()
	marker, args := parse.MarkerOf(call)
	switch {
	case marker == parse.Pivot && len(args) >= 2:
		f.pivot(sc, out, args, location)
	case marker == parse.Unpivot && len(args) >= 2:
		values := f.takeOut(sc, out, Select, args[2:]...)
		f.noteListed(f.impliedName(args[1]))
		out.rows = values // a NULL gives no row
		out.fields = append(out.fields, &field{name: f.impliedName(args[1])})
		for _, name := range args[0].GetFuncCall().GetArgs() {
			f.noteListed(f.impliedName(name))
			out.fields = append(out.fields, &field{name: f.impliedName(name), from: values})
		}
	case marker == parse.Match && len(args) >= 4:
		f.matchRecognize(sc, out, args)
	default:
		return frame{}, false
	}
	return f.addItem(&item{alias: input.items[0].alias, relation: out}, fn.Alias, location), true
}

// takeOut reads nodes, and removes from rel the fields that they name.
func (f *fromClause) takeOut(sc *scope, rel *relation, role Roles, nodes ...*pg.Node) []use {
	w := walker{resolver: f.resolver, scope: sc}
	w.walk(mode{role: role}, nodes...)
	rel.fields = slices.DeleteFunc(rel.fields, func(field *field) bool {
		return slices.ContainsFunc(w.hits, func(h hit) bool { return h.field == field })
	})
	return f.commit(w.hits...)
}

// pivot groups by every column that it does not name. Its new columns are named by data, so they stay open.
func (f *fromClause) pivot(sc *scope, out *relation, args []*pg.Node, location int32) {
	cells := union(f.takeOut(sc, out, Select, args[0]), f.takeOut(sc, out, Filter, args[1:]...))
	out.open = true
	out.unlisted = union(out.unlisted, cells)
	for _, key := range out.present() {
		out.rows = union(out.rows, f.commit(hit{field: key, role: Group, how: ByStar | ByShape, location: location}))
	}
}

func (f *fromClause) matchRecognize(sc *scope, out *relation, args []*pg.Node) {
	partition := args[0].GetFuncCall().GetArgs()
	out.rows = slices.Concat(f.expression(sc, Group, args[0]), f.expression(sc, Order, args[1]), f.expression(sc, Filter, args[2]))
	if allRows := args[3].GetAConst().GetBoolval().GetBoolval(); !allRows {
		out.fields = nil
		for _, n := range partition {
			out.fields = append(out.fields, &field{name: f.impliedName(n), from: f.expression(sc, Select, n)})
		}
	}
	for i := 4; i+1 < len(args); i += 2 {
		out.fields = append(out.fields, &field{name: f.impliedName(args[i+1]), from: f.expression(sc, Select, args[i])})
	}
}
