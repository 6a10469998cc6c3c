package lineage

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

// topLevel resolves a whole statement, and returns the relation that it shows or defines.
func (r *resolver) topLevel(n *pg.Node) *relation {
	switch s := n.GetNode().(type) {
	case *pg.Node_List:
		last := &relation{}
		for _, each := range s.List.Items {
			last = r.topLevel(each)
		}
		return last
	case *pg.Node_ViewStmt:
		var how How
		if r.dialect.ViewsExpandStarAtUse {
			how = ByShape | ByPosition
		}
		return r.create(s.ViewStmt.Query, how, s.ViewStmt.Aliases)
	case *pg.Node_CreateTableAsStmt:
		return r.create(s.CreateTableAsStmt.Query, 0, s.CreateTableAsStmt.Into.ColNames)
	case *pg.Node_CreateStmt:
		return r.createTable(s.CreateStmt)
	case *pg.Node_InsertStmt:
		inserted, returned := r.insert(s.InsertStmt, r.locals)
		r.consume(returned, 0, 0)
		return inserted
	case *pg.Node_CopyStmt:
		return r.copy(s.CopyStmt)
	case *pg.Node_ExplainStmt:
		return r.topLevel(s.ExplainStmt.Query)
	case *pg.Node_PrepareStmt:
		return r.topLevel(s.PrepareStmt.Query)
	case *pg.Node_DeclareCursorStmt:
		return r.topLevel(s.DeclareCursorStmt.Query)
	case *pg.Node_CreateForeignTableStmt:
		return r.createTable(s.CreateForeignTableStmt.BaseStmt)
	case *pg.Node_CallStmt:
		r.values(&scope{parent: r.locals}, Select, &pg.Node{Node: &pg.Node_FuncCall{FuncCall: s.CallStmt.Funccall}})
		return &relation{}
	case *pg.Node_ExecuteStmt:
		r.values(&scope{parent: r.locals}, Select, s.ExecuteStmt.Params...)
		return &relation{}
	case *pg.Node_VariableSetStmt:
		return &relation{}
	}
	return r.output(n, 0)
}

// create resolves the query of a view or a table. That fails if a * brings in a second column of some name.
func (r *resolver) create(query *pg.Node, how How, names []*pg.Node) *relation {
	out := r.renamed(r.output(query, how), parse.Names(names), 0)
	clashes := r.readRepeated(out, firstLocation(query.GetSelectStmt()))
	if r.dialect.SubqueriesNeedDistinctNames { // where it need not fail, its readers may get the other column
		out.rows = union(out.rows, clashes)
	}
	return out
}

// readRepeated reads the fields that share a name, as part of the relation's shape.
func (r *resolver) readRepeated(rel *relation, location int32) (uses []use) {
	for _, f := range r.consume(&relation{fields: rel.repeated()}, ByShape, location).fields {
		uses = append(uses, f.from...)
	}
	return uses
}

// output resolves a query whose result someone sees, so that its stars read what they take in.
func (r *resolver) output(n *pg.Node, how How) *relation {
	rel := r.query(n, r.locals)
	out := r.consume(rel, how, firstLocation(n.GetSelectStmt()))
	for _, f := range rel.fields {
		if f.absent { // a report on a view of * may still name one
			out.fields = append(out.fields, f)
		}
	}
	return out
}

// query resolves anything that can stand in a CTE.
func (r *resolver) query(n *pg.Node, outer *scope) *relation {
	if r.hasher != nil && n.GetSelectStmt() == nil {
		r.hasher.allLogic += r.hasher.of(n)
	}
	switch s := n.GetNode().(type) {
	case *pg.Node_SelectStmt:
		return r.selectStmt(s.SelectStmt, outer)
	case *pg.Node_InsertStmt:
		_, returned := r.insert(s.InsertStmt, outer)
		return returned
	case *pg.Node_UpdateStmt:
		u := s.UpdateStmt
		return r.modify(u.Relation, r.with(u.WithClause, outer), u.FromClause, u.TargetList, u.WhereClause, u.ReturningList)
	case *pg.Node_DeleteStmt:
		d := s.DeleteStmt
		return r.modify(d.Relation, r.with(d.WithClause, outer), d.UsingClause, nil, d.WhereClause, d.ReturningList)
	case *pg.Node_MergeStmt:
		return r.merge(s.MergeStmt, outer)
	case *pg.Node_DoStmt:
		r.fail(0, "a DO block is not parsed")
	default:
		r.fail(0, "this kind of statement is not followed")
	}
	return &relation{open: true}
}

// createTable returns a table's own columns. Those that it takes from another come by a job of their own.
func (r *resolver) createTable(s *pg.CreateStmt) *relation {
	out := &relation{open: s.OfTypename != nil}
	var own *scope
	if e := r.job.entry; e != nil && e.base != nil {
		own = &scope{frames: []frame{frameOf(&item{relation: &relation{fields: e.base.fields, open: true}})}}
	}
	for _, element := range s.TableElts {
		def := element.GetColumnDef()
		if def == nil {
			continue
		}
		f := &field{name: def.Colname}
		for _, n := range def.Constraints {
			if c := n.GetConstraint(); own != nil && c.GetContype() == pg.ConstrType_CONSTR_GENERATED {
				f.from = r.expression(own, Select, c.RawExpr)
			}
		}
		out.fields = append(out.fields, f)
	}
	return out
}

func (r *resolver) copy(s *pg.CopyStmt) *relation {
	if s.IsFrom {
		r.copyFrom(s)
		return &relation{}
	}
	how := ByPosition // a file without a header is read by position
	if slices.ContainsFunc(s.Options, func(n *pg.Node) bool { return n.GetDefElem().GetDefname() == "header" }) {
		how = 0
	}
	if s.Query != nil {
		return r.output(s.Query, how)
	}
	it := r.table(s.Relation, nil)
	if len(s.Attlist) == 0 {
		return r.consume(it.relation, how, s.Relation.Location)
	}
	r.copiedColumns(it, s)
	return &relation{}
}

func (r *resolver) copyFrom(s *pg.CopyStmt) {
	if s.Attlist == nil && s.WhereClause == nil && s.Query == nil { // nothing says which columns the file has
		return
	}
	target := r.insertTarget(s.Relation)
	if s.Query != nil {
		values := len(r.output(s.Query, ByPosition).fields)
		if s.Attlist == nil {
			r.insertColumns(target, nil, values, s.Relation.Location)
		}
	}
	r.copiedColumns(target, s)
	r.expression(&scope{frames: []frame{frameOf(target)}}, Filter, s.WhereClause)
}

func (r *resolver) copiedColumns(table *item, s *pg.CopyStmt) {
	for _, name := range parse.Names(s.Attlist) {
		r.name(table, name, Select, s.Relation.Location)
	}
}

// name reads a column that a statement lists without a qualifier, such as one that it assigns to.
func (r *resolver) name(it *item, column string, role Roles, location int32) {
	r.noteListed(column)
	for _, s := range r.column(&scope{frames: []frame{frameOf(it)}}, []string{column}, location) {
		r.commit(hit{field: s.field, role: role, how: ByName, location: location})
	}
}

// copied returns the columns of the table that the job's target is a copy of.
func (r *resolver) copied() *relation {
	found := r.cat.findOrFit(r.job.copyOf, r.job)
	if len(found) == 1 {
		return r.cat.relation(found[0])
	}
	return asUnsureRelation(r.merged(found))
}
