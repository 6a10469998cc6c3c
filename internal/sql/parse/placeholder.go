package parse

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// parameter parses a value of some tokens that the client or the session supplies.
func (p *parser) parameter(tokens int) *pg.Node {
	location := p.location()
	number, _ := strconv.ParseInt(strings.TrimPrefix(p.token.Text, "$"), 10, 32)
	for range tokens {
		p.residue = append(p.residue, p.next().Folded())
	}
	return pg.MakeParamRefNode(int32(number), location)
}

// pythonParameter counts the tokens of a %s or a %(name)s at the start of some tokens.
func pythonParameter(ts scan.Tokens) int {
	switch {
	case ts.Spell(0, "%", "s") && ts[0].Touches(ts[1]):
		return 2
	case ts.Spell(0, "%", "(") && ts.Spell(3, ")", "s") && ts[3].Touches(ts[4]):
		return 5
	}
	return 0
}

func (p *parser) template() *pg.Node {
	t := p.token
	isGrafanas := strings.HasPrefix(t.Text, "$__")
	switch {
	case isGrafanas && p.peek(1).Is("("):
		return p.grafanaMacro()
	case isGrafanas:
		return p.parameter(1)
	case p.peek(1).Is(".", "("), strings.Trim(t.Pattern(p.dialect)[0], scan.Wild) != "":
		return p.reference()
	}
	p.passOne()
	return Template.call(int32(t.Pos))
}

// grafanaMacro parses the likes of $__timeGroup(column, 5m), in which only the first argument is SQL.
func (p *parser) grafanaMacro() *pg.Node {
	call := &pg.FuncCall{Funcname: nameNodes(strings.ToLower(p.token.Text)), Location: p.location()}
	p.next()
	p.expect("(")
	if !p.at(")") {
		call.Args = []*pg.Node{p.expr()}
	}
	p.passUntil()
	p.expect(")")
	return callNode(call)
}

// exprOrHalfTest also takes the likes of "(a {{ test }})", where the brackets show that the template can only finish the test.
func (p *parser) exprOrHalfTest() *pg.Node {
	value := p.expr()
	if p.token.Kind == scan.Template && p.peek(1).Is(")") {
		return operatorNode(pg.A_Expr_Kind_AEXPR_OP, "=", value, p.template(), p.location())
	}
	return value
}

// hasPlaceholder reports whether the statement has anything that the server never sees.
func hasPlaceholder(ts scan.Tokens, d *dialect.Dialect) bool {
	for i := range ts {
		switch t := &ts[i]; t.Kind {
		case scan.Template, scan.Tag, scan.Command:
			return true
		case scan.Bind:
			if t.Text[0] != '$' {
				return true
			}
		case scan.Symbol:
			if t.Key == "%" && pythonParameter(ts[i:]) > 0 && expectsOperand(ts.At(i-1), d) {
				return true
			}
		}
	}
	return false
}

func expectsOperand(before scan.Token, d *dialect.Dialect) bool {
	return before.Kind == scan.Symbol && before.BracketStep() >= 0 || d.Grammar.Reserved[before.Key] || before.Is("between", "by")
}
