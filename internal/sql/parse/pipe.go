package parse

import (
	pg "github.com/pganalyze/pg_query_go/v5"
)

// fromFirst parses the rest of a query that started with FROM. With no SELECT after it, that gives every column.
func (p *parser) fromFirst(sources []*pg.Node) *pg.SelectStmt {
	if p.at("select") {
		p.sharedFrom = sources
		return p.arm()
	}
	return selectStar(p.location(), sources...)
}

// pipe parses the steps after a query. Each becomes a query of its own, with the one before as its FROM.
func (p *parser) pipe(s *pg.SelectStmt) *pg.SelectStmt {
	keepsTables := isOnlyFrom(s)
	var with []*pg.WithClause
	for p.take("|>") {
		if p.at("with") {
			with = append(with, p.with())
			continue
		}
		input := subquerySource(selectNode(s))
		if keepsTables && !p.at("as") {
			*input.alias = &pg.Alias{Aliasname: string(Piped)}
		}
		keepsTables = !p.at("select", "aggregate", "call", "intersect", "pivot", "unpivot", "match_recognize") && !p.atUnion()
		s = p.step(input)
	}
	for i := range with {
		s = withCTEs(s, with[len(with)-1-i])
	}
	return s
}

func isOnlyFrom(s *pg.SelectStmt) bool {
	if len(s.TargetList) != 1 || s.FromClause == nil {
		return false
	}
	star := s.TargetList[0].GetResTarget().GetVal().GetColumnRef()
	return len(star.GetFields()) == 1 && star.Fields[0].GetAStar() != nil
}

func (p *parser) step(input source) *pg.SelectStmt {
	location := p.location()
	s := selectStar(location, input.node)
	modify := func(modifiers ...*pg.Node) {
		s.TargetList = selectOf(location, Star.call(location, append([]*pg.Node{starNode(location)}, modifiers...)...)).TargetList
	}
	switch {
	case p.take("select"):
		p.selectList(s)
	case p.take("extend"), p.take("window"):
		s.TargetList = append(s.TargetList, p.targets()...)
	case p.take("set"):
		modify(p.list(p.replacement)...)
	case p.take("drop"):
		modify(Exclude.call(location, p.list(p.column)...))
	case p.take("rename"):
		modify(p.list(func() *pg.Node { return p.pair(Rename, p.column()) })...)
	case p.take("where"):
		s.WhereClause = p.expr()
	case p.pass("assert"):
		s.WhereClause = List.call(location, p.list(p.expr)...)
	case p.take("distinct"):
		s.DistinctClause = []*pg.Node{{}}
	case p.take("aggregate"):
		p.aggregation(s)
	case p.take("call"):
		return p.pipedCall(s)
	case p.at("intersect"), p.atUnion():
		return p.pipedSetOperation(s)
	default: // an alias, a join, a sample or the like, or else what may end any query
		s.FromClause[0] = p.joins(p.suffixes(input))
	}
	return p.tail(s)
}

// replacement parses "column = value".
func (p *parser) replacement() *pg.Node {
	column := p.column()
	p.expect("=")
	return Replace.call(p.location(), p.expr(), column)
}

// aggregation parses AGGREGATE, whose outputs are its groups and then its aggregates.
func (p *parser) aggregation(s *pg.SelectStmt) {
	var aggregates []*pg.Node
	if !p.at("group") {
		aggregates = p.orderedTargets()
	}
	s.TargetList = aggregates
	location := p.location()
	if !p.take("group", "by") && !p.pass("group", "and", "order", "by") {
		return
	}
	s.TargetList = append(p.orderedTargets(), aggregates...)
	s.GroupClause = []*pg.Node{All.call(location)}
}

func (p *parser) orderedTargets() (targets []*pg.Node) {
	for more := true; more && !p.atEnd() && !p.at("group"); more = p.take(",") {
		if p.sees("grouping", "sets") || p.at("rollup", "cube") && p.peek(1).Is("(") {
			p.passAny("grouping", "sets", "rollup", "cube")
			targets = append(targets, selectOf(p.location(), withoutRows(p.bracketed(p.expr))...).TargetList...)
			continue
		}
		targets = append(targets, p.target()...)
		p.passAny("asc", "desc", "nulls", "first", "last")
	}
	return targets
}

// withoutRows puts each value of a bracketed list in the place of that list.
func withoutRows(nodes []*pg.Node) (values []*pg.Node) {
	for _, n := range nodes {
		if row := n.GetRowExpr(); row != nil {
			values = append(values, row.Args...)
		} else {
			values = append(values, n)
		}
	}
	return values
}

// pipedCall gives a table function the rows so far as its first argument.
func (p *parser) pipedCall(input *pg.SelectStmt) *pg.SelectStmt {
	location := p.location()
	rows := subqueryNode(pg.SubLinkType_ARRAY_SUBLINK, nil, selectNode(input), location)
	return selectStar(location, p.suffixes(p.functionSource(List.call(location, rows, p.reference()))))
}

// pipedSetOperation parses an operation on any number of queries in brackets.
func (p *parser) pipedSetOperation(left *pg.SelectStmt) *pg.SelectStmt {
	s := p.setOperation(left, p.arm)
	for p.take(",") && p.at("(") {
		s = &pg.SelectStmt{Op: s.Op, All: s.All, TargetList: s.TargetList, Larg: s, Rarg: p.arm()}
	}
	return s
}
