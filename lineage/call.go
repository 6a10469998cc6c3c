package lineage

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

func (w *walker) call(m mode, n *pg.Node) {
	call := n.GetFuncCall()
	switch marker, args := parse.MarkerOf(n); marker {
	case parse.Template:
		w.template(m, call.Location)
		return
	case parse.Star:
		w.add(m, slot{field: w.wholeRow(w.modifiedStar(w.scope, args), call.Location)}, ByStar, call.Location)
		w.bind(args[0].GetColumnRef(), len(w.hits)-1)
		return
	}
	name := strings.ToLower(lastName(call.Funcname))
	isAggregate, keepsValue := aggregate(name)
	w.aggregates = w.aggregates || isAggregate || call.Over != nil
	w.groups = w.groups || isAggregate && call.Over == nil
	w.expands = w.expands || returnsRows(name)
	countsStar := name == "count" && !call.AggDistinct && len(call.Args) == 1 && isStar(call.Args[0].GetColumnRef())
	switch {
	case countsStar && w.dialect.RowsAreValues:
		w.star(w.scope, call.Args[0].GetColumnRef())
	case call.AggStar && name != "count" && w.dialect.StarArgumentIsColumns:
		w.add(m, slot{field: w.wholeRow(flatten(w.scope.frames...), call.Location)}, ByStar, call.Location)
	default:
		start, wasIn := len(w.hits), w.inAggregate
		w.inAggregate = wasIn || isAggregate && call.Over == nil
		w.arguments(mode{m.role, m.indirect || isAggregate && !keepsValue}, call.Args, isAggregate)
		w.inAggregate = wasIn
		w.noteFunction(start, name)
	}
	w.routines(m, call)
	if call.AggWithinGroup && len(call.Args) <= 1 && !strings.HasSuffix(name, "agg") { // percentile_cont and mode take their values there
		w.walk(mode{m.role, true}, call.AggOrder...)
	}
	w.term(mode{Order, true}, call.AggOrder...)
	w.term(mode{Filter, true}, call.AggFilter)
	w.window(call.Over, 0)
}

// noteShield is for the last hit, if it is a bare name in an aggregate that would otherwise mean an outer query's column.
func (w *walker) noteShield(names []string) {
	if !w.inAggregate || !w.dialect.AllowsUngroupedColumns || len(names) > 1 || w.scope == nil {
		return
	}
	h := w.hits[len(w.hits)-1]
	for s := w.scope.parent; s != nil; s = s.parent {
		if found := w.known(s.frames, names[0], false); found != nil && found[0].field != h.field {
			s.shields = union(s.shields, w.commit(h))
			return
		}
	}
}

// arguments takes a template for a value, unless it comes first, as the column that a function works on does.
func (w *walker) arguments(m mode, args []*pg.Node, isAggregate bool) {
	switch {
	case len(args) == 0:
		return
	case isAggregate:
		w.term(m, args[0])
	default:
		w.walk(m, args[0])
	}
	w.value(m, args[1:]...)
}

// routines reads what the routines that a call may mean read.
func (w *walker) routines(m mode, call *pg.FuncCall) {
	if len(w.cat.routines) == 0 {
		return
	}
	for _, rt := range w.cat.called(parse.Names(call.Funcname)) {
		w.add(mode{m.role, true}, slot{field: &field{from: w.cat.routineUses(rt)}}, 0, call.Location)
	}
}

func (w *walker) window(def *pg.WindowDef, depth int) {
	if def == nil || depth > len(w.scope.windows) {
		return
	}
	w.term(mode{Group, true}, def.PartitionClause...)
	w.term(mode{Order, true}, def.OrderClause...)
	w.value(mode{Order, true}, def.StartOffset, def.EndOffset)
	for _, n := range w.scope.windows {
		named := n.GetWindowDef()
		referred := named.Name == def.Refname || depth == 0 && named.Name == def.Name
		if referred && named != def {
			w.window(named, depth+1)
		}
	}
}
