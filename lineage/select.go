package lineage

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/manifests"
)

// selectStmt resolves a SELECT, a VALUES or a set operation. What its stars take in is not yet read.
func (r *resolver) selectStmt(s *pg.SelectStmt, outer *scope) *relation {
	outer = r.with(s.WithClause, outer)
	var out *relation
	sc := &scope{parent: outer, windows: s.WindowClause}
	switch {
	case !r.spend(1):
		return &relation{open: true}
	case s.Larg != nil:
		out = r.setOperation(s, r.selectStmt(s.Larg, outer), outer)
		sc.frames = []frame{frameOf(&item{relation: out})}
	case s.ValuesLists != nil:
		out = r.values(s.ValuesLists, outer)
		sc.frames = []frame{frameOf(&item{relation: out})}
	default:
		out = r.selectCore(s, sc)
	}
	for _, n := range s.SortClause {
		r.decide(out, r.key(sc, out, Order, n.GetSortBy().GetNode()))
	}
	r.decide(out, r.expression(sc, Filter, s.LimitCount, s.LimitOffset))
	r.sense.rows(s, out)
	return out
}

func (r *resolver) selectCore(s *pg.SelectStmt, sc *scope) *relation {
	out := &relation{}
	from := r.from(s.FromClause, sc, out)
	var conditions []*pg.Node
	var plain []*field // the outputs that GROUP BY ALL groups by
	sc.levels = slices.ContainsFunc(s.TargetList, func(n *pg.Node) bool {
		marker, _ := sqlparse.MarkerOf(n.GetResTarget().GetVal())
		return marker == sqlparse.Connect
	})
	for _, n := range s.TargetList {
		target := n.GetResTarget()
		switch marker, _ := sqlparse.MarkerOf(target.Val); marker {
		case sqlparse.Filter, sqlparse.Connect, sqlparse.Top, sqlparse.ByName:
			conditions = append(conditions, target.Val)
		default:
			if before := len(out.fields); !r.target(sc, target, out) {
				plain = append(plain, out.fields[before:]...)
			}
		}
	}
	from.conditions()
	r.decide(out, r.expression(sc, Filter, s.WhereClause, s.HavingClause))
	for _, n := range conditions {
		role := Filter
		if marker, _ := sqlparse.MarkerOf(n); marker == sqlparse.Connect {
			role = Join // of a table to itself
		}
		r.decide(out, r.expression(sc, role, n))
		out.meaning = out.meaning.and(r.sense.of(n))
	}
	if sc.groups && len(s.GroupClause) == 0 { // then it has one row
		out.meaning++
	}
	for _, n := range s.GroupClause {
		if marker, _ := sqlparse.MarkerOf(n); marker == sqlparse.All {
			r.decide(out, r.allKeys(out, plain, Group, n))
		} else {
			r.decide(out, r.key(sc, out, Group, n))
		}
	}
	for _, n := range s.WindowClause {
		w := walker{resolver: r, scope: sc}
		w.window(n.GetWindowDef(), 0)
		r.commit(w.hits...)
	}
	return r.distinctOn(s, sc, out)
}

func (r *resolver) distinctOn(s *pg.SelectStmt, sc *scope, out *relation) *relation {
	for _, n := range s.DistinctClause {
		if n.GetNode() == nil { // plain DISTINCT
			out = r.consume(out, ByShape, firstLocation(s))
			r.decideByAll(out)
		} else {
			r.decide(out, r.key(sc, out, Group, n))
		}
	}
	return out
}

func firstLocation(s *pg.SelectStmt) int32 {
	for s.GetLarg() != nil {
		s = s.Larg
	}
	if len(s.GetTargetList()) == 0 {
		return 0
	}
	return s.TargetList[0].GetResTarget().GetLocation()
}

// target adds one entry of a select list to out, and reports whether it aggregates.
func (r *resolver) target(sc *scope, target *pg.ResTarget, out *relation) bool {
	if star := r.starTarget(sc, target.Val); star != nil {
		if r.spend(len(star.fields)) {
			out.fields = append(out.fields, star.fields...)
			out.open, out.beyond = out.open || star.open, union(out.beyond, star.beyond)
		}
		if m := r.sense.target(target); star.open { // nothing else would tell which columns it has
			out.meaning = out.meaning.and(m)
		}
		return false
	}
	w := walker{resolver: r, scope: sc}
	w.walk(mode{role: Select}, target.Val)
	f := &field{name: cmp.Or(r.tree.Name(target.Name), r.impliedName(target.Val), "?column?"), from: r.commit(w.hits...)}
	f.meaning, f.typ, sc.groups = r.sense.target(target), r.sense.typeOf(target.Val, w.hits), sc.groups || w.groups
	if out.fields = append(out.fields, f); w.expands {
		r.decide(out, f.from)
		out.meaning = out.meaning.and(f.meaning)
	}
	if r.dialect != manifests.Postgres && target.Name != "" {
		sc.aliases = append(sc.aliases, f)
	}
	return w.aggregates
}

// impliedName is what the engine calls an output that has no alias.
func (r *resolver) impliedName(n *pg.Node) string {
	switch e := n.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return r.tree.Name(lastName(e.ColumnRef.Fields))
	case *pg.Node_CollateClause:
		return r.impliedName(e.CollateClause.Arg)
	case *pg.Node_TypeCast:
		return cmp.Or(r.impliedName(e.TypeCast.Arg), lastName(e.TypeCast.TypeName.Names))
	}
	if r.dialect != manifests.Postgres {
		return ""
	}
	switch e := n.GetNode().(type) {
	case *pg.Node_FuncCall:
		return lastName(e.FuncCall.Funcname)
	case *pg.Node_AIndirection:
		return cmp.Or(lastName(e.AIndirection.Indirection), r.impliedName(e.AIndirection.Arg))
	case *pg.Node_CaseExpr:
		return cmp.Or(r.impliedName(e.CaseExpr.Defresult), "case")
	case *pg.Node_CoalesceExpr:
		return "coalesce"
	case *pg.Node_AArrayExpr:
		return "array"
	case *pg.Node_MinMaxExpr:
		return map[pg.MinMaxOp]string{pg.MinMaxOp_IS_GREATEST: "greatest", pg.MinMaxOp_IS_LEAST: "least"}[e.MinMaxExpr.Op]
	case *pg.Node_AExpr:
		return map[pg.A_Expr_Kind]string{pg.A_Expr_Kind_AEXPR_NULLIF: "nullif"}[e.AExpr.Kind]
	case *pg.Node_SubLink:
		if targets := e.SubLink.Subselect.GetSelectStmt().GetTargetList(); e.SubLink.SubLinkType == pg.SubLinkType_EXPR_SUBLINK && len(targets) > 0 {
			return cmp.Or(targets[0].GetResTarget().GetName(), r.impliedName(targets[0].GetResTarget().GetVal()))
		}
		return map[pg.SubLinkType]string{pg.SubLinkType_EXISTS_SUBLINK: "exists", pg.SubLinkType_ARRAY_SUBLINK: "array"}[e.SubLink.SubLinkType]
	}
	return ""
}

// key reads one entry of GROUP BY, ORDER BY or DISTINCT ON, which may be an output's number or name.
// A name means the output first when ordering, and a table's column first when grouping.
func (r *resolver) key(sc *scope, out *relation, role Roles, n *pg.Node) []use {
	if marker, _ := sqlparse.MarkerOf(n); marker == sqlparse.All {
		return r.allKeys(out, out.fields, role, n)
	}
	switch e := n.GetNode().(type) {
	case *pg.Node_AConst:
		if f := r.nth(out, int(e.AConst.GetIval().GetIval()), e.AConst.Location); f != nil {
			r.sense.bind(e.AConst, f.meaning)
			return r.commit(hit{field: f, role: role, how: ByStar, location: e.AConst.Location})
		}
	case *pg.Node_GroupingSet:
		return r.keys(sc, out, role, e.GroupingSet.Content)
	case *pg.Node_RowExpr:
		return r.keys(sc, out, role, e.RowExpr.Args)
	case *pg.Node_ColumnRef:
		names := r.tree.Names(e.ColumnRef.Fields)
		if len(e.ColumnRef.Fields) > 1 || len(names) == 0 || role == Group && r.known(sc.frames, names[0], false) != nil {
			break
		}
		var hits []hit
		for _, f := range out.fields {
			if !f.absent && r.answersTo(f, names[0]) {
				hits = append(hits, hit{field: f, role: role, how: ByName, location: e.ColumnRef.Location})
			}
		}
		if hits != nil {
			r.sense.bind(e.ColumnRef, hits[0].field.meaning)
			return r.commit(hits...)
		}
	}
	return r.expression(sc, role, n)
}

func (r *resolver) keys(sc *scope, out *relation, role Roles, nodes []*pg.Node) []use {
	var uses []use
	for _, n := range nodes {
		uses = append(uses, r.key(sc, out, role, n)...)
	}
	return distinct(uses)
}

func (r *resolver) allKeys(out *relation, fields []*field, role Roles, n *pg.Node) []use {
	var hits []hit
	for _, f := range (&relation{fields: fields}).present() {
		out.meaning = out.meaning.and(f.meaning)
		hits = append(hits, hit{field: f, role: role, how: ByStar | ByShape, location: n.GetFuncCall().GetLocation()})
	}
	return r.commit(hits...)
}

func (r *resolver) values(rows []*pg.Node, sc *scope) *relation {
	out := &relation{}
	for _, row := range rows {
		for i, value := range row.GetList().GetItems() {
			if i == len(out.fields) {
				out.fields = append(out.fields, &field{name: r.builtIn("column" + strconv.Itoa(i+1)), meaning: meaning(i + 1)})
			}
			out.fields[i].from = union(out.fields[i].from, r.expression(sc, Select, value))
		}
	}
	return out
}
