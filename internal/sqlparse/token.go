package sqlparse

import "strings"

type kind uint8

const (
	end      kind = iota
	word          // a keyword or an unquoted name
	quoted        // a quoted name
	text          // a string literal
	number        // a numeric literal
	bind          // a value that the client supplies: $1, ?, @x
	template      // text that a tool substitutes: {{ x }}, ${x}
	symbol        // an operator or punctuation
	broken        // a string, name or comment that never closes
	group         // brackets and what they hold; made by nest
	verbatim      // PostgreSQL text written by the rewriter
)

type token struct {
	kind kind
	pos  int    // byte offset in the text that was lexed
	text string // as written; for a group, its opening bracket
	key  string // a word in lower case, or a symbol; otherwise empty
	kids []token
}

func (t token) is(keys ...string) bool {
	for _, k := range keys {
		if t.key == k {
			return true
		}
	}
	return false
}

func (t token) isName() bool   { return t.kind == word || t.kind == quoted }
func (t token) isParens() bool { return t.kind == group && t.text == "(" }
func (t token) end() int       { return t.pos + len(t.text) }

// endsOperand reports whether an operator, rather than a value, may follow t.
// That one bit tells a keyword from a column of the same name.
func (t token) endsOperand() bool {
	switch t.kind {
	case end:
		return false
	case word:
		return !leadsOperand[t.key]
	case symbol:
		return t.is(")", "]", "}")
	default:
		return true
	}
}

var leadsOperand = set(`select distinct all from where and or not by on when then else case as in is like ilike
	rlike regexp between having qualify join set using with into update lateral limit offset prior
	union intersect except minus escape values returning for over`)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for _, w := range strings.Fields(words) {
		s[w] = true
	}
	return s
}

// at returns the i'th token, or an end token outside the list.
func at(ts []token, i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// from returns the tokens from i on, which may be past the end.
func from(ts []token, i int) []token { return ts[min(i, len(ts)):] }

func index(ts []token, keys ...string) int {
	for i, t := range ts {
		if t.is(keys...) {
			return i
		}
	}
	return -1
}

// phrase reports whether the tokens at i spell the keys in order.
func phrase(ts []token, i int, keys ...string) bool {
	for n, k := range keys {
		if at(ts, i+n).key != k {
			return false
		}
	}
	return true
}

// past steps over an optional phrase at i.
func past(ts []token, i int, keys ...string) int {
	if phrase(ts, i, keys...) {
		return i + len(keys)
	}
	return i
}

// pastName steps over the dotted name at i.
func pastName(ts []token, i int) int {
	for at(ts, i).isName() {
		if i++; !at(ts, i).is(".") {
			break
		}
		i = past(ts, i+1, ".")
	}
	return i
}

func splitOn(ts []token, key string) [][]token {
	var parts [][]token
	for len(ts) > 0 {
		i := index(ts, key)
		if i < 0 {
			return append(parts, ts)
		}
		parts, ts = append(parts, ts[:i:i]), ts[i+1:]
	}
	return parts
}

// unquote returns the contents of a string literal or a quoted name.
func (t token) unquote() string {
	s := t.text
	if s[0] == '$' {
		tag := strings.IndexByte(s[1:], '$') + 2
		return s[tag : len(s)-tag]
	}
	s = s[strings.IndexAny(s, "'\"`["):]
	mark := s[len(s)-1:]
	return strings.ReplaceAll(s[1:len(s)-1], mark+mark, mark)
}

// name returns the name that t stands for under the dialect's folding.
func (t token) name(d Dialect) string {
	switch {
	case t.kind == quoted || t.kind == text:
		return t.unquote()
	case d == Postgres:
		return mapASCII(t.text, lower)
	case d == Snowflake:
		return mapASCII(t.text, upper)
	default:
		return t.text
	}
}

func nameParts(ts []token, d Dialect) []string {
	var parts []string
	for i, t := range ts {
		if !t.is(".") {
			parts = append(parts, t.name(d))
		} else if at(ts, i-1).is(".") {
			parts = append(parts, "PUBLIC") // Snowflake's db..table
		}
	}
	return parts
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func upper(c byte) byte {
	if 'a' <= c && c <= 'z' {
		return c - 'a' + 'A'
	}
	return c
}

func swapCase(c byte) byte {
	if l := lower(c); l != c {
		return l
	}
	return upper(c)
}

// mapASCII leaves other letters alone, as the engines do when they fold a name.
func mapASCII(s string, f func(byte) byte) string {
	b := []byte(s)
	for i, c := range b {
		b[i] = f(c)
	}
	return string(b)
}
