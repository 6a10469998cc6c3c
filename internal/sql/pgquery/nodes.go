package pgquery

import (
	pg "github.com/pganalyze/pg_query_go/v5"
)

// A node is three objects: itself, a wrapper and a body. Most nodes are of these kinds, so each is one allocation.

// Name returns a node for one part of a name.
func Name(name string) *pg.Node {
	n := &struct {
		pg.Node
		wrapper pg.Node_String_
		body    pg.String
	}{}
	n.body.Sval = name
	n.wrapper.String_ = &n.body
	n.Node.Node = &n.wrapper
	return &n.Node
}

// Column returns a node for a reference to a column.
func Column(fields []*pg.Node, location int32) *pg.Node {
	n := &struct {
		pg.Node
		wrapper pg.Node_ColumnRef
		body    pg.ColumnRef
	}{}
	n.body.Fields = fields
	n.body.Location = location
	n.wrapper.ColumnRef = &n.body
	n.Node.Node = &n.wrapper
	return &n.Node
}

// Operator returns a node for an operator and its operands.
func Operator(kind pg.A_Expr_Kind, name []*pg.Node, left, right *pg.Node, location int32) *pg.Node {
	n := &struct {
		pg.Node
		wrapper pg.Node_AExpr
		body    pg.A_Expr
	}{body: pg.A_Expr{Kind: kind, Name: name, Lexpr: left, Rexpr: right, Location: location}}
	n.wrapper.AExpr = &n.body
	n.Node.Node = &n.wrapper
	return &n.Node
}

// Constant returns a node for a literal, and the body that its value goes in.
func Constant(location int32) (*pg.Node, *pg.A_Const) {
	n := &struct {
		pg.Node
		wrapper pg.Node_AConst
		body    pg.A_Const
	}{body: pg.A_Const{Location: location}}
	n.wrapper.AConst = &n.body
	n.Node.Node = &n.wrapper
	return &n.Node, &n.body
}

// Text returns a node for a string.
func Text(text string, location int32) *pg.Node {
	n, constant := Constant(location)
	constant.Val = &pg.A_Const_Sval{Sval: &pg.String{Sval: text}}
	return n
}
