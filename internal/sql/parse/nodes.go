package parse

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

func nameNodes(names ...string) []*pg.Node {
	nodes := make([]*pg.Node, len(names))
	for i, name := range names {
		nodes[i] = pgquery.Name(name)
	}
	return nodes
}

func starNode(location int32, qualifier ...string) *pg.Node {
	return pgquery.Column(append(nameNodes(qualifier...), pg.MakeAStarNode()), location)
}

func nullNode(location int) *pg.Node {
	n, constant := pgquery.Constant(int32(location))
	constant.Isnull = true
	return n
}

func booleanNode(value bool) *pg.Node {
	n, constant := pgquery.Constant(0)
	constant.Val = &pg.A_Const_Boolval{Boolval: &pg.Boolean{Boolval: value}}
	return n
}

func numberNode(t scan.Token) *pg.Node {
	n, constant := pgquery.Constant(int32(t.Pos))
	if whole, err := strconv.ParseInt(t.Text, 10, 32); err == nil {
		constant.Val = &pg.A_Const_Ival{Ival: &pg.Integer{Ival: int32(whole)}}
	} else {
		constant.Val = &pg.A_Const_Fval{Fval: &pg.Float{Fval: t.Text}}
	}
	return n
}

func castNode(value *pg.Node, to *pg.TypeName) *pg.Node {
	return &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: value, TypeName: to}}}
}

func callNode(call *pg.FuncCall) *pg.Node { return &pg.Node{Node: &pg.Node_FuncCall{FuncCall: call}} }

func selectNode(s *pg.SelectStmt) *pg.Node { return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: s}} }

func tableNode(v *pg.RangeVar) *pg.Node { return &pg.Node{Node: &pg.Node_RangeVar{RangeVar: v}} }

func targetNode(t *pg.ResTarget) *pg.Node { return &pg.Node{Node: &pg.Node_ResTarget{ResTarget: t}} }

func joinNode(j *pg.JoinExpr) *pg.Node { return &pg.Node{Node: &pg.Node_JoinExpr{JoinExpr: j}} }

func subqueryNode(kind pg.SubLinkType, test, query *pg.Node, location int32) *pg.Node {
	link := &pg.SubLink{SubLinkType: kind, Testexpr: test, Subselect: query, Location: location}
	return &pg.Node{Node: &pg.Node_SubLink{SubLink: link}}
}

// combine joins two conditions, of which the first may be nil. A chain of one operator stays flat.
func combine(op pg.BoolExprType, left, right *pg.Node) *pg.Node {
	if left == nil {
		return right
	}
	if chain := left.GetBoolExpr(); chain != nil && chain.Boolop == op {
		chain.Args = append(chain.Args, right)
		return left
	}
	return pg.MakeBoolExprNode(op, []*pg.Node{left, right}, 0)
}

func and(left, right *pg.Node) *pg.Node { return combine(pg.BoolExprType_AND_EXPR, left, right) }

func not(n *pg.Node) *pg.Node { return pg.MakeBoolExprNode(pg.BoolExprType_NOT_EXPR, []*pg.Node{n}, 0) }

// selectOf makes a query with no FROM.
func selectOf(location int32, values ...*pg.Node) *pg.SelectStmt {
	s := &pg.SelectStmt{}
	for _, value := range values {
		s.TargetList = append(s.TargetList, targetNode(&pg.ResTarget{Val: value, Location: location}))
	}
	return s
}

// selectAll makes SELECT * FROM a table.
func selectAll(v *pg.RangeVar) *pg.SelectStmt {
	return selectStar(v.Location, tableNode(v))
}

func operatorNode(kind pg.A_Expr_Kind, name string, left, right *pg.Node, location int32) *pg.Node {
	return pgquery.Operator(kind, nameNodes(name), left, right, location)
}

func columnDefNode(column *pg.ColumnDef) *pg.Node {
	return &pg.Node{Node: &pg.Node_ColumnDef{ColumnDef: column}}
}

func selectStar(location int32, from ...*pg.Node) *pg.SelectStmt {
	s := selectOf(location, starNode(location))
	s.FromClause = from
	return s
}
