package lineage

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// topLevel resolves a whole statement, and returns the relation that it shows or defines.
func (r *resolver) topLevel(n *pg.Node) *relation {
	switch s := n.GetNode().(type) {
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
		inserted, returned := r.insert(s.InsertStmt, nil)
		r.consume(returned, 0, 0)
		return inserted
	case *pg.Node_CopyStmt:
		return r.copyTo(s.CopyStmt)
	case *pg.Node_ExplainStmt:
		return r.topLevel(s.ExplainStmt.Query)
	case *pg.Node_PrepareStmt:
		return r.topLevel(s.PrepareStmt.Query)
	case *pg.Node_DeclareCursorStmt:
		return r.topLevel(s.DeclareCursorStmt.Query)
	case *pg.Node_CallStmt: // the procedure is a consumer of its own
		r.expression(&scope{}, Select, s.CallStmt.Funccall.Args...)
		return &relation{}
	case *pg.Node_CreatePolicyStmt:
		sc := &scope{frames: []frame{frameOf(r.table(s.CreatePolicyStmt.Table, nil))}}
		r.expression(sc, Filter, s.CreatePolicyStmt.Qual, s.CreatePolicyStmt.WithCheck)
		return &relation{}
	}
	return r.output(n, 0)
}

// create resolves the query of a view or a table. That fails if a * brings in a second column of some name.
func (r *resolver) create(query *pg.Node, how How, names []*pg.Node) *relation {
	out := r.renamed(r.output(query, how), r.tree.Names(names), 0)
	r.consume(&relation{fields: out.repeated()}, ByShape, firstLocation(query.GetSelectStmt()))
	return out
}

// output resolves a query whose result someone sees, so that its stars read what they take in.
func (r *resolver) output(n *pg.Node, how How) *relation {
	rel := r.query(n, nil)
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
		r.merge(s.MergeStmt, outer)
		return &relation{}
	case *pg.Node_DoStmt:
		r.fail(0, "a DO block is not parsed")
	default:
		r.fail(0, "this kind of statement is not followed")
	}
	return &relation{open: true}
}

func (r *resolver) createTable(s *pg.CreateStmt) *relation {
	out := &relation{open: s.InhRelations != nil || s.OfTypename != nil}
	for _, element := range s.TableElts {
		if def := element.GetColumnDef(); def != nil {
			out.fields = append(out.fields, &field{name: r.tree.Name(def.Colname)})
		}
		out.open = out.open || element.GetTableLikeClause() != nil
	}
	return out
}

func (r *resolver) copyTo(s *pg.CopyStmt) *relation {
	if s.IsFrom {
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
	for _, name := range r.tree.Names(s.Attlist) {
		r.name(it, name, Select, s.Relation.Location)
	}
	return &relation{}
}

// name reads a column that a statement lists without a qualifier, such as one that it assigns to.
func (r *resolver) name(it *item, column string, role Roles, location int32) {
	for _, s := range r.column(&scope{frames: []frame{frameOf(it)}}, []string{column}, location) {
		r.commit(hit{field: s.field, role: role, how: ByName, location: location})
	}
}
