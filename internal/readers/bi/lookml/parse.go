package lookml

import (
	"fmt"
	"strings"
)

// A param is a key with a value, a list or a block. A block that has a name has it as its value.
type param struct {
	key, value string
	list       []string // of pairs, only the keys
	body       []*param
	isBlock    bool
	file       string
	line       int
}

// get returns the last of a key in the block, or nil. Like the other methods, it takes a nil block.
func (p *param) get(key string) *param {
	all := p.all(key)
	if all == nil {
		return nil
	}
	return all[len(all)-1]
}

func (p *param) all(key string) (found []*param) {
	for i := 0; p != nil && i < len(p.body); i++ {
		if p.body[i].key == key {
			found = append(found, p.body[i])
		}
	}
	return found
}

func (p *param) text(key string) string {
	if found := p.get(key); found != nil {
		return found.value
	}
	return ""
}

// names returns all that a key lists. For filters, that is their fields, in the old form or the new.
func (p *param) names(key string) (names []string) {
	for _, each := range p.all(key) {
		names = append(names, each.list...)
		if field := each.text("field"); field != "" {
			names = append(names, field)
		}
	}
	return names
}

type parser struct {
	file, text string
	at, line   int
	err        error
}

const maxDepth = 50

// parse returns a file as one block.
func parse(file, text string) (*param, error) {
	p := parser{file: file, text: text, line: 1}
	root := &param{file: file, line: 1, body: p.body(0)}
	if p.at < len(text) {
		p.fail("a } closes nothing")
	}
	return root, p.err
}

func (p *parser) fail(reason string) {
	if p.err == nil {
		p.err = fmt.Errorf("on line %d, %s", p.line, reason)
	}
	p.at = len(p.text)
}

func (p *parser) take(n int) string {
	taken := p.text[p.at : p.at+n]
	p.at, p.line = p.at+n, p.line+strings.Count(taken, "\n")
	return taken
}

// next passes over spaces and comments, and returns the byte that follows, or 0.
func (p *parser) next() byte {
	for p.at < len(p.text) {
		switch c := p.text[p.at]; c {
		case ' ', '\t', '\n':
			p.take(1)
		case '#':
			p.take(p.until("\n"))
		default:
			return c
		}
	}
	return 0
}

func (p *parser) until(stops string) int {
	if n := strings.IndexAny(p.text[p.at:], stops); n >= 0 {
		return n
	}
	return len(p.text) - p.at
}

func (p *parser) expect(c byte) {
	if p.next() != c {
		p.fail(fmt.Sprintf("a %c is missing", c))
		return
	}
	p.take(1)
}

func (p *parser) body(depth int) (params []*param) {
	if depth > maxDepth {
		p.fail("blocks are nested too deeply")
	}
	for c := p.next(); p.at < len(p.text) && c != '}'; c = p.next() {
		if c == ',' || c == ';' { // which Looker lets pass between parameters
			p.take(1)
			continue
		}
		params = append(params, p.param(depth))
	}
	return params
}

func (p *parser) param(depth int) *param {
	found := &param{file: p.file, line: p.line, key: p.scalar()}
	p.expect(':')
	if holdsCode(found.key) {
		found.value = p.code()
		return found
	}
	switch p.next() {
	case '[':
		found.list = p.list()
		return found
	case '{':
	default:
		found.value = p.scalar()
	}
	if p.next() == '{' {
		p.take(1)
		found.body, found.isBlock = p.body(depth+1), true
		p.expect('}')
	}
	return found
}

func holdsCode(key string) bool {
	return key == "sql" || key == "html" || strings.HasPrefix(key, "sql_") || strings.HasSuffix(key, "_sql") ||
		strings.HasPrefix(key, "expression")
}

func (p *parser) code() string {
	n := strings.Index(p.text[p.at:], ";;")
	if n < 0 {
		p.fail("no ;; ends the SQL")
		return ""
	}
	return strings.TrimSpace(p.take(n + 2)[:n])
}

func (p *parser) scalar() string {
	if p.next() != '"' {
		n := p.until(" \t\n{}[],:#\"")
		if n == 0 {
			p.fail("a name or a value is missing")
		}
		return p.take(n)
	}
	for i := p.at + 1; i < len(p.text); i++ {
		switch p.text[i] {
		case '\\':
			i++
		case '"':
			quoted := p.take(i + 1 - p.at)
			return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
		}
	}
	p.fail("a string is not closed")
	return ""
}

func (p *parser) list() (items []string) {
	p.take(1)
	for c := p.next(); p.at < len(p.text) && c != ']'; c = p.next() {
		switch c {
		case ',', '{', '}':
			p.take(1)
		case ':':
			p.take(1)
			p.scalar()
		default:
			items = append(items, p.scalar())
		}
	}
	p.expect(']')
	return items
}
