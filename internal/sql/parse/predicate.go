package parse

import (
	pg "github.com/pganalyze/pg_query_go/v5"
)

// test parses IS and what follows it.
func (p *parser) test(value *pg.Node) *pg.Node {
	location := p.location()
	verb := p.next()
	negated := verb.Is("notnull") || verb.Is("is") && p.take("not")
	var result *pg.Node
	switch {
	case !verb.Is("is"), p.take("null"):
		result = nullTest(value)
	case p.take("distinct", "from"):
		result = operatorNode(pg.A_Expr_Kind_AEXPR_DISTINCT, "=", value, p.exprAbove(truth), location)
	case p.grammar.IsCompares && !p.at("true", "false"):
		result = operatorNode(pg.A_Expr_Kind_AEXPR_NOT_DISTINCT, "=", value, p.exprAbove(truth), location)
	case p.at("true", "false", "unknown", "document", "normalized", "nfc", "nfd", "nfkc", "nfkd", "json"):
		p.passOne()
		p.passAny("normalized", "value", "scalar", "array", "object")
		if p.pass("with", "unique") || p.pass("without", "unique") {
			p.pass("keys")
		}
		result = List.call(location, value)
	default:
		p.fail()
	}
	if negated {
		return not(result)
	}
	return result
}

func nullTest(value *pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_NullTest{NullTest: &pg.NullTest{Arg: value, Nulltesttype: pg.NullTestType_IS_NULL}}}
}

// match parses BETWEEN, IN, LIKE and their kind.
func (p *parser) match(value *pg.Node) *pg.Node {
	location := p.location()
	switch {
	case p.take("not"), p.take("!"):
		return not(p.match(value))
	case p.take("null"):
		return nullTest(value)
	case p.take("between"):
		p.passAny("symmetric", "asymmetric")
		low := p.exprAbove(negation)
		p.expect("and")
		bounds := pg.MakeListNode([]*pg.Node{low, p.exprAbove(matching)})
		return operatorNode(pg.A_Expr_Kind_AEXPR_BETWEEN, "between", value, bounds, location)
	case p.take("in"):
		return p.in(value, location)
	}
	operator := p.next().Key
	if second, ok := secondWords[operator]; ok {
		p.expect(second)
	}
	result := p.rightSide(operator, value, matching, location)
	if p.take("escape") {
		return List.call(location, result, p.exprAbove(matching))
	}
	return result
}

var secondWords = map[string]string{"similar": "to", "sounds": "like", "member": "of"}

func (p *parser) in(value *pg.Node, location int32) *pg.Node {
	var values []*pg.Node
	switch {
	case p.atSubquery():
		return subqueryNode(pg.SubLinkType_ANY_SUBLINK, value, p.subquery(), location)
	case p.at("("):
		values = p.bracketed(p.expr)
	case p.token.IsName(): // SQLite's IN table
		query := selectStar(location, p.namedSource().node)
		return subqueryNode(pg.SubLinkType_ANY_SUBLINK, value, selectNode(query), location)
	default: // a parameter that is a list
		values = []*pg.Node{p.primary()}
	}
	return operatorNode(pg.A_Expr_Kind_AEXPR_IN, "=", value, pg.MakeListNode(values), location)
}
