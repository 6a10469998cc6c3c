package lineage

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Statements that write. They depend on the columns that they assign to, as well as on those they read.

// insert returns the rows that go in, under the target's column names, and the RETURNING list.
func (r *resolver) insert(s *pg.InsertStmt, outer *scope) (inserted, returned *relation) {
	outer = r.with(s.WithClause, outer)
	target := r.insertTarget(s.Relation)
	location := s.Relation.Location
	inserted = &relation{}
	if s.SelectStmt != nil {
		inserted = r.consume(r.query(s.SelectStmt, outer), ByShape|ByPosition, firstLocation(s.SelectStmt.GetSelectStmt()))
	}
	names := r.insertColumns(target, s.Cols, len(inserted.fields), location)
	if len(names) == 0 && len(inserted.fields) > 0 { // nobody knows what the columns are called
		inserted = &relation{open: true, rows: inserted.rows, unlisted: r.wholeRow(inserted, location).from}
	}
	inserted = r.renamed(inserted, names, location)

	sc := &scope{parent: outer, frames: []frame{frameOf(target)}}
	if conflict := s.OnConflictClause; conflict != nil {
		for _, n := range conflict.Infer.GetIndexElems() {
			if element := n.GetIndexElem(); element.Name != "" {
				r.name(target, r.tree.Name(element.Name), Filter, location)
			} else {
				r.expression(sc, Filter, element.Expr)
			}
		}
		both := &scope{parent: sc, frames: []frame{{items: []*item{{alias: "excluded", relation: target.relation}}}}}
		r.assign(both, target, conflict.TargetList)
		r.expression(both, Filter, conflict.WhereClause, conflict.Infer.GetWhereClause())
	}
	return inserted, r.returning(sc, s.ReturningList)
}

// insertTarget is the table alone: filling it does not read whatever else has filled it, and it need not be known.
func (r *resolver) insertTarget(v *pg.RangeVar) *item {
	parts := r.tree.Relation(v)
	it := &item{alias: cmp.Or(r.tree.Name(v.Alias.GetAliasname()), parts[len(parts)-1]), relation: &relation{open: true}}
	found := r.cat.find(parts, r.job)
	switch {
	case len(found) == 0:
	case found[0].base != nil:
		it.relation = found[0].base
		r.commit(hit{field: &field{from: it.rows}, role: Select, location: v.Location})
	default:
		for _, f := range r.cat.relation(found[0]).present() {
			it.fields = append(it.fields, &field{name: f.name})
		}
	}
	return it
}

// insertColumns reads the columns that an INSERT fills, and returns their names.
func (r *resolver) insertColumns(target *item, listed []*pg.Node, values int, location int32) []string {
	var names []string
	for _, n := range listed {
		column := n.GetResTarget()
		names = append(names, r.tree.Name(column.Name))
		r.name(target, r.tree.Name(column.Name), Select, column.Location)
	}
	fields := target.present()
	if len(listed) == 0 {
		for _, f := range r.consume(&relation{fields: fields[:min(values, len(fields))]}, ByShape|ByPosition, location).fields {
			names = append(names, f.name)
		}
	}
	return names
}

func (r *resolver) assign(sc *scope, target *item, assignments []*pg.Node) {
	for _, n := range assignments {
		set := n.GetResTarget()
		column := r.tree.Name(set.Name)
		if r.same(column, target.alias) && len(set.Indirection) > 0 { // SET t.column, outside PostgreSQL
			column = r.tree.Name(lastName(set.Indirection))
		}
		r.name(target, column, Select, set.Location)
		r.expression(sc, Select, set.Val)
		r.expression(sc, Select, set.Indirection...)
	}
}

func (r *resolver) returning(sc *scope, list []*pg.Node) *relation {
	out := &relation{}
	for _, n := range list {
		r.target(sc, n.GetResTarget(), out)
	}
	return out
}

// writeScope brings a statement's target, and then its other tables, into scope.
func (r *resolver) writeScope(v *pg.RangeVar, outer *scope, others []*pg.Node) (*scope, *item) {
	sc := &scope{parent: outer}
	r.from(append([]*pg.Node{{Node: &pg.Node_RangeVar{RangeVar: v}}}, others...), sc, &relation{}).conditions()
	return sc, sc.frames[0].items[0]
}

// modify resolves an UPDATE or a DELETE.
func (r *resolver) modify(v *pg.RangeVar, outer *scope, others, assignments []*pg.Node, where *pg.Node, returning []*pg.Node) *relation {
	sc, target := r.writeScope(v, outer, others)
	r.assign(sc, target, assignments)
	r.expression(sc, Filter, where)
	return r.returning(sc, returning)
}

func (r *resolver) merge(s *pg.MergeStmt, outer *scope) {
	sc, target := r.writeScope(s.Relation, r.with(s.WithClause, outer), []*pg.Node{s.SourceRelation})
	r.joinCondition(sc, s.JoinCondition)
	for _, n := range s.MergeWhenClauses {
		when := n.GetMergeWhenClause()
		visible := sc
		if !when.Matched { // then there is no target row, so a bare name means the source's
			visible = &scope{parent: sc, frames: sc.frames[1:]}
		}
		r.expression(visible, Filter, when.Condition)
		if when.CommandType == pg.CmdType_CMD_INSERT {
			r.insertColumns(target, when.TargetList, len(when.Values), s.Relation.Location)
			r.expression(visible, Select, when.Values...)
		} else {
			r.assign(visible, target, when.TargetList)
		}
	}
}
