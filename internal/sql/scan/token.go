package scan

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// A Kind is a kind of token.
type Kind uint8

// The kinds.
const (
	End      Kind = iota
	Word          // a keyword, or a name without quotes
	Quoted        // a name in quotes
	String        // a literal
	Number        // a literal
	Bind          // a value that the client or the session supplies: $1, @x, <Parameters.X>
	Template      // text that a tool puts in, with any word that touches it: {{ x }}, events_${year}
	Tag           // an instruction to a template engine: {% if x %}
	Command       // an instruction to the client: \echo hello
	Stage         // @stage/path
	Symbol        // an operator or punctuation
	Broken        // a string, a name or a comment that never closes
)

// A Token is one piece of SQL.
type Token struct {
	Kind      Kind
	isTripled bool   // it is a string between three quote marks
	Pos       int    // the offset of Text in what was scanned
	Text      string // as written
	Key       string // a word in lower case, or a symbol; otherwise empty
}

// Is reports whether the token is one of some words or symbols.
func (t Token) Is(keys ...string) bool { return slices.Contains(keys, t.Key) }

// IsName reports whether the token is a word or a quoted name.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == Quoted }

// End is the offset after the token.
func (t Token) End() int { return t.Pos + len(t.Text) }

// Touches reports whether next follows with nothing in between.
func (t Token) Touches(next Token) bool { return next.Kind != End && t.End() == next.Pos }

// Folded is the token's text, with a word in lower case.
func (t Token) Folded() string { return cmp.Or(t.Key, t.Text) }

// BracketStep is 1 for an opening bracket, -1 for a closing one, and otherwise 0.
func (t Token) BracketStep() int {
	if t.Kind == Symbol {
		switch t.Text[0] {
		case '(', '[', '{':
			return 1
		case ')', ']', '}':
			return -1
		}
	}
	return 0
}

// Name returns the name that a word, a quoted name or a string stands for.
func (t Token) Name(d *dialect.Dialect) string {
	switch {
	case t.Kind == Quoted || t.Kind == String:
		return t.Unquote(d)
	case t.Kind == Word && d.UnquotedCase == dialect.Lower:
		return t.Key
	}
	return Fold(t.Text, d)
}

// Fold changes the case of a name without quotes, as the engine does. That leaves letters outside ASCII alone.
func Fold(name string, d *dialect.Dialect) string {
	switch d.UnquotedCase {
	case dialect.Lower:
		return shiftCase(name, 'A')
	case dialect.Upper:
		return shiftCase(name, 'a')
	}
	return name
}

// shiftCase changes the case of the letters of the alphabet that starts at from.
// Every byte of SQL passes here, so it takes eight at a time.
func shiftCase(s string, from byte) string {
	first := 0
	for first < len(s) && s[first]-from >= 26 {
		first++
	}
	if first == len(s) {
		return s
	}
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	b := make([]byte, (len(s)+7)&^7)
	copy(b, s)
	for rest := b; len(rest) > 0; rest = rest[8:] {
		eight := binary.LittleEndian.Uint64(rest)
		low := eight &^ highBits
		isLetter := (low + ones*uint64(0x80-from)) &^ (low + ones*uint64(0x80-from-26)) &^ eight & highBits
		binary.LittleEndian.PutUint64(rest, eight^isLetter>>2)
	}
	return unsafe.String(&b[0], len(s)) // nothing else has b, so it need not be copied again
}

// Unquote returns what a string or a quoted name holds.
func (t Token) Unquote(d *dialect.Dialect) string {
	open := t.OpeningLength()
	if t.Text[0] == '$' {
		return t.Text[open : len(t.Text)-open]
	}
	inside, mark := t.Text[open:len(t.Text)-t.marks()], t.Text[len(t.Text)-1]
	hasEscapes := t.Kind == String && (d.BackslashEscapes || t.Text[0]|0x20 == 'e') && !strings.ContainsAny(t.Text[:open], "rR")
	switch {
	case t.isTripled && hasEscapes:
		return unescape(inside, 0)
	case t.isTripled:
		return inside
	case hasEscapes && strings.Contains(inside, `\`):
		return unescape(inside, mark)
	}
	return strings.ReplaceAll(inside, string([]byte{mark, mark}), string(mark))
}

// marks is how many quote marks are on each side.
func (t Token) marks() int {
	if t.isTripled {
		return 3
	}
	return 1
}

// Parts returns the parts of a name that the token stands for. There are several if it is a path in quotes, or a template.
func (t Token) Parts(d *dialect.Dialect) []string {
	switch {
	case t.Kind == Template:
		return t.Pattern(d)
	case t.Kind == Quoted && d.Grammar.NamesArePaths:
		return splitPath(t.Unquote(d))
	}
	return []string{t.Name(d)}
}

// splitPath keeps a project's domain with its name, as in example.com:shop.
func splitPath(path string) []string {
	domain := strings.IndexByte(path, ':') + 1
	parts := strings.Split(path[domain:], ".")
	parts[0] = path[:domain] + parts[0]
	if slices.Contains(parts, "") {
		return []string{path}
	}
	return parts
}

// OpeningLength is how many bytes of a string or a quoted name come before what it holds.
func (t Token) OpeningLength() int {
	if t.Text[0] == '$' {
		return strings.IndexByte(t.Text[1:], '$') + 2
	}
	return strings.IndexAny(t.Text, "'\"`[") + t.marks()
}

// unescape reads the escapes that bear on SQL within a string. It keeps any other, so that no two strings become one.
func unescape(s string, mark byte) string {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		c := s[i]
		if (c == '\\' || c == mark) && i+1 < len(s) {
			if known := strings.IndexByte(`nrt'"\`, s[i+1]); known >= 0 {
				c = "\n\r\t'\"\\"[known]
				i++
			}
		}
		b.WriteByte(c)
	}
	return b.String()
}
