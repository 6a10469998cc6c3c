package powerquery

import (
	"fmt"
	"regexp"
	"strings"
)

// An expr is an expression of M.
type expr struct {
	form  form
	text  string   // a literal's value, a name, or an operator
	names []string // of a let's steps, a record's fields or a function's parameters
	parts []*expr
}

type form uint8

const (
	opaque form = iota // a number or a type
	textLiteral
	identifier
	listLiteral
	recordLiteral
	let        // its last part is the result
	lambda     // its one part is the body
	invocation // of its first part
	fieldAccess
	projection
	itemAccess
	operation
	branches // of an if or a try; the first part decides
)

type parser struct {
	text      string
	at, depth int
	err       error
}

const maxDepth = 300

func parse(text string) (*expr, error) {
	p := parser{text: text}
	e := p.expression()
	if p.skip(); p.at < len(text) {
		p.fail()
	}
	return e, p.err
}

// fail quotes none of the text, which may hold a password.
func (p *parser) fail() {
	if p.err == nil {
		p.err = fmt.Errorf("its Power Query cannot be parsed at line %d", 1+strings.Count(p.text[:p.at], "\n"))
	}
	p.at = len(p.text)
}

// Each of these matches at the start of a text.
var (
	space     = regexp.MustCompile(`^(?:[\s\x{a0}]+|//[^\n]*|/\*(?s:.*?)\*/)+`)
	quoted    = regexp.MustCompile(`^#?"(?:[^"]|"")*"`)
	plainName = regexp.MustCompile(`^[@#]?[\pL_][\pL\pN_]*(?:\.[\pL\pN_]+)*`)
	fieldName = regexp.MustCompile(`^[^\[\]=,"]+`)
	number    = regexp.MustCompile(`^(?:0[xX][[:xdigit:]]+|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?|\.\.\.)`)
	operator  = regexp.MustCompile(`^(?:<>|<=|>=|\?\?|\.\.|[-+*/&<>=]|(?:and|or|meta|is|as)\b)`)
	signature = regexp.MustCompile(`^\(([^()]*)\)\s*(?:as\s+[\w ]+)?=>`)
	parameter = regexp.MustCompile(`^\s*(?:optional\s+)?(#"[^"]*"|[\pL\pN_.]+)`)
	escape    = regexp.MustCompile(`#\((?:lf|cr|tab|cr,lf|#)\)`)
)

func (p *parser) skip() { p.at += len(space.FindString(p.text[p.at:])) }

func (p *parser) match(re *regexp.Regexp) string {
	p.skip()
	found := re.FindString(p.text[p.at:])
	p.at += len(found)
	return found
}

// take passes over a sign or a keyword, if it is next.
func (p *parser) take(token string) bool {
	p.skip()
	name := plainName.FindString(p.text[p.at:])
	if !strings.HasPrefix(p.text[p.at:], token) || name != "" && name != token {
		return false
	}
	p.at += len(token)
	return true
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail()
	}
}

func unquoted(written string) string {
	if !strings.HasSuffix(written, `"`) {
		return strings.TrimPrefix(strings.TrimSpace(written), "@")
	}
	text := strings.ReplaceAll(written[strings.IndexByte(written, '"')+1:len(written)-1], `""`, `"`)
	return escape.ReplaceAllStringFunc(text, func(code string) string {
		if code == "#(#)" {
			return "#"
		}
		return "\n"
	})
}

func (p *parser) name(unquotedForm *regexp.Regexp) string {
	written := p.match(quoted)
	if written == "" {
		written = p.match(unquotedForm)
	}
	if written == "" {
		p.fail()
	}
	return unquoted(written)
}

func (p *parser) expression() *expr {
	e := p.operand()
	for op := p.match(operator); op != ""; op = p.match(operator) {
		switch {
		case op == "is" || op == "as":
			p.skipType()
		case op == "meta":
			p.operand()
		case e.form == operation && e.text == op: // which keeps a long chain from being a deep one
			e.parts = append(e.parts, p.operand())
		default:
			e = &expr{form: operation, text: op, parts: []*expr{e, p.operand()}}
		}
	}
	return e
}

func (p *parser) operand() *expr {
	if p.depth++; p.depth > maxDepth {
		p.fail()
	}
	defer func() { p.depth-- }()
	switch {
	case p.err != nil:
		return &expr{}
	case p.take("let"):
		e := p.bindings(let, plainName, "in")
		e.parts = append(e.parts, p.expression())
		return e
	case p.take("each"):
		return &expr{form: lambda, names: []string{"_"}, parts: []*expr{p.expression()}}
	case p.take("if"):
		condition := p.expression()
		p.expect("then")
		first := p.expression()
		p.expect("else")
		return &expr{form: branches, parts: []*expr{condition, first, p.expression()}}
	case p.take("try"):
		e := &expr{form: branches, parts: []*expr{{}, p.expression()}}
		if p.take("otherwise") || p.take("catch") {
			e.parts = append(e.parts, p.expression())
		}
		return e
	case p.take("not"), p.take("-"), p.take("+"), p.take("error"):
		return &expr{form: operation, parts: []*expr{p.operand()}}
	case p.take("type"):
		p.skipType()
		return &expr{}
	}
	return p.postfix(p.primary())
}

// bindings reads "name = value" with commas between, and what ends them.
func (p *parser) bindings(f form, name *regexp.Regexp, end string) *expr {
	e := &expr{form: f}
	for more := !p.take(end); more && p.err == nil; {
		e.names = append(e.names, p.name(name))
		p.expect("=")
		e.parts = append(e.parts, p.expression())
		if more = p.take(","); !more {
			p.expect(end)
		}
	}
	return e
}

func (p *parser) list(end string) (parts []*expr) {
	for more := !p.take(end); more && p.err == nil; {
		parts = append(parts, p.expression())
		if more = p.take(","); !more {
			p.expect(end)
		}
	}
	return parts
}

func (p *parser) skipType() {
	p.take("nullable")
	name := p.match(plainName)
	if p.skip(); name != "" && name != "table" && name != "function" || !strings.ContainsAny(p.text[p.at:min(p.at+1, len(p.text))], "[{(") {
		return
	}
	for depth := 0; p.at < len(p.text); {
		if p.match(quoted) != "" || p.at == len(p.text) {
			continue
		}
		sign := p.text[p.at : p.at+1]
		p.at++
		if depth += strings.Count("[{(", sign) - strings.Count("]})", sign); depth == 0 {
			return
		}
	}
}

var startsRecord = regexp.MustCompile(`^\[\s*(?:\]|//|/\*|(?:#"(?:[^"]|"")*"|[^\[\]=,"]+)\s*=)`)

func (p *parser) primary() *expr {
	p.skip()
	rest := p.text[p.at:]
	if m := signature.FindStringSubmatch(rest); m != nil {
		p.at += len(m[0])
		e := &expr{form: lambda}
		for declared := range strings.SplitSeq(m[1], ",") {
			if name := parameter.FindStringSubmatch(declared); name != nil {
				e.names = append(e.names, unquoted(name[1]))
			}
		}
		e.parts = []*expr{p.expression()}
		return e
	}
	switch {
	case strings.HasPrefix(rest, `"`):
		return &expr{form: textLiteral, text: p.name(quoted)}
	case p.match(number) != "":
		return &expr{}
	case p.take("{"):
		return &expr{form: listLiteral, parts: p.list("}")}
	case p.take("("):
		e := p.expression()
		p.expect(")")
		return e
	case startsRecord.MatchString(rest) && p.take("["):
		return p.bindings(recordLiteral, fieldName, "]")
	case strings.HasPrefix(rest, "["): // a field of each's row
		return &expr{form: identifier, text: "_"}
	}
	return &expr{form: identifier, text: p.name(plainName)}
}

func (p *parser) postfix(e *expr) *expr {
	for range maxDepth {
		switch {
		case p.take("("):
			e = &expr{form: invocation, parts: append([]*expr{e}, p.list(")")...)}
		case p.take("{"):
			e = &expr{form: itemAccess, parts: []*expr{e, p.expression()}}
			p.expect("}")
		case p.take("["):
			e = p.fields(e)
		case strings.HasPrefix(p.text[p.at:], "??") || !p.take("?"):
			return e
		}
	}
	p.fail()
	return e
}

// fields reads the rest of [a], or of [[a], [b]].
func (p *parser) fields(of *expr) *expr {
	e := &expr{form: projection, parts: []*expr{of}}
	for p.take("[") {
		e.names = append(e.names, p.name(fieldName))
		p.expect("]")
		p.take(",")
	}
	if e.names == nil {
		e.form, e.text = fieldAccess, p.name(fieldName)
	}
	p.expect("]")
	return e
}
