package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// primary parses an operand, without what may be put before or after it.
func (p *parser) primary() *pg.Node {
	switch p.token.Kind {
	case scan.Word:
		return p.wordOperand()
	case scan.Quoted:
		return p.reference()
	case scan.Number:
		return numberNode(p.next())
	case scan.String:
		return p.text()
	case scan.Bind, scan.Stage:
		return p.parameter(1)
	case scan.Template:
		return p.template()
	}
	return p.signOperand()
}

// text parses a string, and those after it that continue it.
func (p *parser) text() *pg.Node {
	t := p.next()
	value := t.Unquote(p.dialect)
	if prefix := t.Text[0] | 0x20; prefix == 'x' || prefix == 'b' {
		p.residue = append(p.residue, string(prefix))
	}
	if p.token.Kind == scan.String {
		var b strings.Builder
		for p.token.Kind == scan.String {
			b.WriteString(p.next().Unquote(p.dialect))
		}
		value += b.String()
	}
	return pgquery.Text(value, int32(t.Pos))
}

func (p *parser) signOperand() *pg.Node {
	location := p.location()
	switch next := p.peek(1); {
	case p.at("("):
		return p.parenthesized()
	case p.take("*"):
		return p.starModifiers(starNode(location))
	case p.sees(":", "datebucket", "("): // Snowsight's
		p.next()
		return p.reference()
	case p.at("?") && p.token.Touches(next) && next.Kind == scan.Number, p.at(":") && (next.IsName() || next.Kind == scan.Number):
		return p.parameter(2)
	case p.at("?"):
		return p.parameter(1)
	case pythonParameter(p.tokens.From(p.pos)) > 0:
		return p.parameter(pythonParameter(p.tokens.From(p.pos)))
	case p.at("["):
		return p.array()
	case p.at("{"):
		return p.object()
	}
	p.fail()
	return nil
}

func (p *parser) parenthesized() *pg.Node {
	location := p.location()
	wasInKey := p.inKey
	p.inKey = false
	defer func() { p.inKey = wasInKey }()
	if p.atSubquery() {
		return subqueryNode(pg.SubLinkType_EXPR_SUBLINK, nil, p.subquery(), location)
	}
	values := p.bracketed(p.exprOrHalfTest)
	if len(values) == 1 {
		return values[0]
	}
	return &pg.Node{Node: &pg.Node_RowExpr{RowExpr: &pg.RowExpr{Args: values, Location: location}}}
}

func (p *parser) array() *pg.Node {
	array := &pg.A_ArrayExpr{Location: p.location()}
	p.expect("[")
	for !p.take("]") {
		if !p.at(",") { // Snowflake lets an element be left out
			array.Elements = append(array.Elements, p.expr())
		}
		if !p.at("]") {
			p.expect(",")
		}
	}
	return &pg.Node{Node: &pg.Node_AArrayExpr{AArrayExpr: array}}
}

// object parses {'key': value} and {*}, or else an ODBC escape such as {d '2026-01-01'}.
func (p *parser) object() *pg.Node {
	location := p.location()
	p.expect("{")
	var parts []*pg.Node
	if p.at("d", "t", "ts", "fn") && p.startsOperand(p.peek(1)) {
		p.passOne()
	}
	for !p.take("}") {
		wasInKey := p.inKey
		p.inKey = true
		parts = append(parts, p.expr())
		p.inKey = wasInKey
		if p.take(":") {
			parts = append(parts, p.expr())
		}
		if !p.at("}") {
			p.expect(",")
		}
	}
	return List.call(location, parts...)
}

func (p *parser) wordOperand() *pg.Node {
	if operand := p.keywordOperand(); operand != nil {
		return operand
	}
	t, next := p.token, p.peek(1)
	switch {
	case next.Key == "(" && callableKeywords[t.Key], next.Key == ".":
	case p.atTypedLiteral():
		typ := p.typeName()
		return castNode(p.primary(), typ)
	case p.grammar.Niladic[t.Key] && next.Key != "(":
		p.next()
		return callNode(&pg.FuncCall{Funcname: nameNodes(t.Key), Location: int32(t.Pos)})
	case p.grammar.Reserved[t.Key]:
		p.fail()
	}
	return p.reference()
}

// callableKeywords are reserved in some dialect, and are also functions.
var callableKeywords = dialect.WordsOf("left right like ilike values default collation collate exists struct")

// keywordOperand parses an operand that has a syntax of its own, or returns nil.
func (p *parser) keywordOperand() *pg.Node {
	switch key := p.token.Key; key {
	case "null":
		return nullNode(p.next().Pos)
	case "true", "false":
		p.next()
		return booleanNode(key == "true")
	case "case":
		return p.caseExpr()
	case "interval":
		return p.interval()
	case "struct", "range":
		return p.typedConstructor()
	case "array":
		if typed := p.typedConstructor(); typed != nil {
			return typed
		}
		return p.bracketedForm()
	case "exists", "cast", "try_cast", "safe_cast", "table":
		return p.bracketedForm()
	case "with":
		if p.peek(1).Is("(") && p.peek(3).Is("as") {
			return p.withValues()
		}
	case "default":
		if p.peek(1).Is(",", ")") || p.grammar.Reserved[key] && !p.peek(1).Is("(") {
			return p.parameter(1)
		}
	case "next", "previous":
		if p.tokens.Spell(p.pos+1, "value", "for") { // of a sequence
			return p.parameter(p.tokens.PastName(p.pos+3) - p.pos)
		}
	}
	return nil
}

func (p *parser) bracketedForm() *pg.Node {
	location := p.location()
	switch {
	case p.sees("array", "["):
		p.next()
		return p.array()
	case p.at("table") && (p.grammar.Reserved["table"] || p.peek(-1).Is("(", ",", "=>") && p.startsOperand(p.peek(1))): // as an argument
		return subqueryNode(pg.SubLinkType_ARRAY_SUBLINK, nil, p.tableArgument(), location)
	case !p.peek(1).Is("("), p.at("exists", "array") && !p.isQueryAt(p.pos+2): // Spark has functions of these names
		return nil
	case p.take("exists"):
		return subqueryNode(pg.SubLinkType_EXISTS_SUBLINK, nil, p.subquery(), location)
	case p.take("array"):
		return subqueryNode(pg.SubLinkType_ARRAY_SUBLINK, nil, p.subquery(), location)
	}
	if !p.pass("try_cast") && !p.pass("safe_cast") {
		p.next()
	}
	p.expect("(")
	value := p.expr()
	p.expect("as")
	cast := castNode(value, p.restAsType())
	p.expect(")")
	return cast
}

// withValues parses WITH(a AS 1, a + 1), whose names are no columns.
func (p *parser) withValues() *pg.Node {
	location, outer := p.location(), len(p.parameters)
	p.next()
	values := p.bracketed(func() *pg.Node {
		if !p.peek(1).Is("as") {
			return p.expr()
		}
		name := p.name()
		p.next()
		value := p.expr()
		p.parameters, p.residue = append(p.parameters, name), append(p.residue, name)
		return value
	})
	p.parameters = p.parameters[:outer]
	return List.call(location, values...)
}

func (p *parser) tableArgument() *pg.Node {
	query := selectStar(p.location())
	if !p.peek(1).Is("(") {
		p.next()
	}
	query.FromClause = []*pg.Node{p.plainSource().node}
	return selectNode(query)
}

// atTypedLiteral reports whether the cursor is at the likes of DATE '2026-01-01'.
func (p *parser) atTypedLiteral() bool {
	n := 1
	if p.at("time", "timestamp") && p.peek(1).Is("with", "without") && p.tokens.Spell(p.pos+2, "time", "zone") {
		n = 4
	}
	switch value := p.peek(n); value.Kind {
	case scan.String:
		return p.grammar.LiteralPrefixes[p.token.Key] || p.grammar.AnyTypeLeadsLiteral && p.atName()
	case scan.Bind, scan.Template:
		return p.at("date", "time", "timestamp", "timestamptz")
	case scan.Number:
		return p.token.Key[0] == '_' && p.grammar.LiteralPrefixes[p.token.Key]
	}
	return false
}

func (p *parser) caseExpr() *pg.Node {
	c := &pg.CaseExpr{Location: p.location()}
	p.expect("case")
	if !p.at("when") {
		c.Arg = p.expr()
	}
	for len(c.Args) == 0 || p.at("when") {
		p.expect("when")
		condition := p.expr()
		p.expect("then")
		c.Args = append(c.Args, pg.MakeCaseWhenNode(condition, p.expr(), 0))
	}
	if p.take("else") {
		c.Defresult = p.expr()
	}
	p.expect("end")
	return &pg.Node{Node: &pg.Node_CaseExpr{CaseExpr: c}}
}
