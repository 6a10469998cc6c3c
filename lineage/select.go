package lineage

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

// selectStmt resolves a SELECT, a VALUES or a set operation. What its stars take in is not yet read.
func (r *resolver) selectStmt(s *pg.SelectStmt, outer *scope) *relation {
	out, _ := r.selectInScope(s, outer)
	return out
}

func (r *resolver) selectInScope(s *pg.SelectStmt, outer *scope) (out *relation, sc *scope) {
	outer = r.with(s.WithClause, outer)
	sc = &scope{parent: outer, windows: s.WindowClause}
	switch {
	case !r.spendWork(1):
		return &relation{open: true}, sc
	case s.Larg != nil:
		out = r.setOperation(s, r.selectStmt(s.Larg, outer), outer)
		sc.frames = []frame{frameOf(&item{relation: out})}
	case s.ValuesLists != nil:
		out = r.valueRows(s.ValuesLists, &scope{parent: outer})
		sc.frames = []frame{frameOf(&item{relation: out})}
	default:
		out = r.selectCore(s, sc)
	}
	for _, n := range s.SortClause {
		r.affectRows(out, r.key(sc, out, Order, n.GetSortBy().GetNode()))
	}
	r.affectRows(out, r.values(sc, Filter, s.LimitCount, s.LimitOffset))
	r.hasher.rows(s, out)
	return out, sc
}

func (r *resolver) selectCore(s *pg.SelectStmt, sc *scope) *relation {
	out := &relation{}
	from := r.from(s.FromClause, sc, out)
	var conditions []*pg.Node
	var plain []*field // the outputs that GROUP BY ALL groups by
	sc.levels = slices.ContainsFunc(s.TargetList, func(n *pg.Node) bool {
		marker, _ := parse.MarkerOf(n.GetResTarget().GetVal())
		return marker == parse.Connect
	})
	for _, n := range s.TargetList {
		target := n.GetResTarget()
		switch marker, _ := parse.MarkerOf(target.Val); marker {
		case parse.Filter, parse.Connect:
			conditions = append(conditions, target.Val)
		default:
			before := len(out.fields)
			aggregates := r.target(sc, target, out)
			if !aggregates {
				plain = append(plain, out.fields[before:]...)
			}
		}
	}
	r.affectRows(out, sc.shields)
	r.filters(s, from)
	for _, n := range conditions {
		role := Filter
		if marker, _ := parse.MarkerOf(n); marker == parse.Connect {
			role = Join // of a table to itself
		}
		r.affectRows(out, r.expression(sc, role, n))
		out.logic = out.logic.and(r.hasher.of(n))
	}
	if sc.groups && len(s.GroupClause) == 0 { // then it has one row
		out.logic++
	}
	for _, n := range s.GroupClause {
		if marker, _ := parse.MarkerOf(n); marker == parse.All {
			r.affectRows(out, r.allKeys(out, plain, Group, n))
		} else {
			r.affectRows(out, r.key(sc, out, Group, n))
		}
	}
	for _, n := range s.WindowClause {
		w := walker{resolver: r, scope: sc}
		w.window(n.GetWindowDef(), 0)
		r.commit(w.hits...)
	}
	return r.distinctOn(s, sc, out)
}

// filters reads ON, WHERE and HAVING, once the select list has made its aliases.
func (r *resolver) filters(s *pg.SelectStmt, from *fromClause) {
	sc, out := from.scope, from.out
	if r.dialect.AliasesFollowWhere {
		sc.aliases = nil
	}
	from.conditions()
	r.affectRows(out, r.expression(sc, Filter, s.WhereClause))
	if r.dialect.AliasesFollowWhere {
		sc.aliases = out.fields
	}
	r.affectRows(out, r.expression(sc, Filter, s.HavingClause))
}

func (r *resolver) distinctOn(s *pg.SelectStmt, sc *scope, out *relation) *relation {
	for _, n := range s.DistinctClause {
		if n.GetNode() == nil { // plain DISTINCT
			out = r.consume(out, ByShape, firstLocation(s))
			r.affectRowsByAll(out)
		} else {
			r.affectRows(out, r.key(sc, out, Group, n))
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
		if r.spendWork(len(star.fields)) {
			out.fields = append(out.fields, star.fields...)
			out.open = out.open || star.open
			out.unlisted = union(out.unlisted, star.unlisted)
		}
		m := r.hasher.target(target)
		if star.open { // nothing else would tell which columns it has
			out.logic = out.logic.and(m)
		}
		return false
	}
	w := walker{resolver: r, scope: sc}
	w.term(mode{role: Select}, target.Val)
	w.handOn()
	f := &field{name: cmp.Or(target.Name, r.impliedName(target.Val), "?column?"), from: r.commit(w.hits...)}
	f.logic = r.hasher.target(target)
	f.typ = r.hasher.typeOf(target.Val, w.hits)
	sc.groups = sc.groups || w.groups
	out.fields = append(out.fields, f)
	if w.expands && target.Name == "" && r.dialect.DotsLeadIntoValues { // a generator names its own columns
		out.open, out.unlisted = true, union(out.unlisted, f.from)
	}
	if w.expands {
		r.affectRows(out, f.from)
		out.logic = out.logic.and(f.logic)
	}
	if r.dialect.ReusesAliases && target.Name != "" {
		sc.aliases = append(sc.aliases, f)
	}
	if r.dialect.OrdersByAliasOnly && target.Name == "" {
		sc.unaliased = append(sc.unaliased, f)
	}
	return w.aggregates
}

// impliedName is what the engine calls an output that has no alias.
func (r *resolver) impliedName(n *pg.Node) string {
	switch e := n.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return lastName(e.ColumnRef.Fields)
	case *pg.Node_CollateClause:
		return r.impliedName(e.CollateClause.Arg)
	case *pg.Node_TypeCast:
		return cmp.Or(r.impliedName(e.TypeCast.Arg), lastName(e.TypeCast.TypeName.Names))
	case *pg.Node_AIndirection:
		if last := e.AIndirection.Indirection[len(e.AIndirection.Indirection)-1]; r.dialect.DotsLeadIntoValues {
			return cmp.Or(last.GetString_().GetSval(), last.GetAIndices().GetUidx().GetAConst().GetSval().GetSval())
		}
	}
	if !r.dialect.NamesOutputsByFunction {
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
		return r.subqueryName(e.SubLink)
	}
	return ""
}

func (r *resolver) subqueryName(link *pg.SubLink) string {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array"
	case pg.SubLinkType_EXPR_SUBLINK:
		if targets := link.Subselect.GetSelectStmt().GetTargetList(); len(targets) > 0 {
			first := targets[0].GetResTarget()
			return cmp.Or(first.GetName(), r.impliedName(first.GetVal()))
		}
	}
	return ""
}

// key reads one entry of GROUP BY, ORDER BY or DISTINCT ON, which may be an output's number or name.
// A name means the output first when ordering, and a table's column first when grouping.
func (r *resolver) key(sc *scope, out *relation, role Roles, n *pg.Node) []use {
	if marker, _ := parse.MarkerOf(n); marker == parse.All {
		return r.allKeys(out, out.fields, role, n)
	}
	switch e := n.GetNode().(type) {
	case *pg.Node_AConst:
		if f := r.nth(out, int(e.AConst.GetIval().GetIval()), e.AConst.Location); f != nil {
			r.hasher.bind(e.AConst, f.logic)
			return r.commit(hit{field: f, role: role, how: ByStar, location: e.AConst.Location})
		}
	case *pg.Node_GroupingSet:
		return r.keys(sc, out, role, e.GroupingSet.Content)
	case *pg.Node_RowExpr:
		return r.keys(sc, out, role, e.RowExpr.Args)
	case *pg.Node_ColumnRef:
		names := parse.Names(e.ColumnRef.Fields)
		if len(e.ColumnRef.Fields) > 1 || len(names) == 0 || role == Group && r.groupsByColumn(sc, names[0], e.ColumnRef.Location) {
			break
		}
		var hits []hit
		for _, f := range out.fields {
			if !f.absent && r.answersTo(f, names[0]) {
				hits = append(hits, hit{field: f, role: role, how: ByName, location: e.ColumnRef.Location})
			}
		}
		if len(hits) > r.countUnaliased(sc, names[0]) {
			r.noteResolved(e.ColumnRef.Location)
			r.hasher.bind(e.ColumnRef, hits[0].field.logic)
			return r.commit(hits...)
		}
	}
	return r.expression(sc, role, n)
}

func (r *resolver) countUnaliased(sc *scope, name string) (n int) {
	for _, f := range sc.unaliased {
		if r.answersTo(f, name) {
			n++
		}
	}
	return n
}

// groupsByColumn reports whether a name in GROUP BY means a table's column. Where aliases are reused, one settles an ambiguity.
func (r *resolver) groupsByColumn(sc *scope, name string, location int32) bool {
	if r.dialect.GroupsByAliasFirst {
		return false
	}
	columns := r.known(sc.frames, name, false)
	if len(columns) < 2 || !r.dialect.ReusesAliases {
		return columns != nil
	}
	for _, s := range columns { // without one of them, the name would mean the other
		r.commit(hit{field: s.field, role: Group, how: ByName, location: location})
	}
	return false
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
		out.logic = out.logic.and(f.logic)
		hits = append(hits, hit{field: f, role: role, how: ByStar | ByShape, location: n.GetFuncCall().GetLocation()})
	}
	return r.commit(hits...)
}

func (r *resolver) valueRows(rows []*pg.Node, sc *scope) *relation {
	out := &relation{}
	for _, row := range rows {
		for i, value := range row.GetList().GetItems() {
			if i == len(out.fields) {
				name := cmp.Or(r.dialect.ValuesColumn, "column") + strconv.Itoa(i+1)
				out.fields = append(out.fields, &field{name: r.builtIn(name), logic: logicHash(i + 1)})
			}
			out.fields[i].from = union(out.fields[i].from, r.values(sc, Select, value))
		}
	}
	return out
}
