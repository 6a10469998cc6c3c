package sqlparse

import "strings"

// A lexer reads the tokens of one dialect. It accepts any bytes and always advances.
type lexer struct {
	src     string
	dialect Dialect
	pos     int
}

func tokenize(src string, d Dialect) []token {
	l := lexer{src: src, dialect: d}
	ts := make([]token, 0, len(src)/5)
	for t := l.next(); t.kind != end; t = l.next() {
		ts = append(ts, t)
	}
	return ts
}

func (l *lexer) next() token {
	closed := l.skipBlank()
	start := l.pos
	k := broken
	if closed {
		k = l.scan()
	}
	if k == broken {
		l.pos = len(l.src)
	}
	t := token{kind: k, pos: start, text: l.src[start:l.pos]}
	switch k {
	case word:
		t.key = strings.ToLower(t.text)
	case symbol:
		t.key = t.text
	}
	return t
}

func (l *lexer) peek(n int) byte {
	if l.pos+n >= len(l.src) {
		return 0
	}
	return l.src[l.pos+n]
}

func (l *lexer) skipWhile(f func(byte) bool) {
	for l.pos < len(l.src) && f(l.src[l.pos]) {
		l.pos++
	}
}

func (l *lexer) skipLine() { l.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' }) }

// skipPast moves beyond the first closer that starts at least n bytes on.
func (l *lexer) skipPast(n int, closer string) bool {
	i := strings.Index(l.src[l.pos+n:], closer)
	if i >= 0 {
		l.pos += n + i + len(closer)
	}
	return i >= 0
}

// skipBlank passes spaces and comments. It stops before a comment that never closes, and returns false.
func (l *lexer) skipBlank() bool {
	for l.pos < len(l.src) {
		switch c, d := l.peek(0), l.peek(1); {
		case c == ' ' || '\t' <= c && c <= '\r':
			l.pos++
		case c == 0xC2 && d == 0xA0: // a no-break space, from a pasted document
			l.pos += 2
		case c == '-' && d == '-' && (l.dialect != MySQL || l.peek(2) <= ' '),
			c == '/' && d == '/' && l.dialect == Snowflake,
			c == '#' && l.dialect == MySQL:
			l.skipLine()
		case c == '/' && d == '*' && l.dialect == MySQL && l.peek(2) == '!':
			// MySQL runs what a versioned comment holds, and mysqldump keeps views in them.
			l.pos += 3
			l.skipWhile(isDigit)
		case c == '*' && d == '/' && l.dialect == MySQL:
			l.pos += 2
		case c == '/' && d == '*':
			if !l.skipBlockComment() {
				return false
			}
		case c == '{' && d == '#':
			if !l.skipPast(2, "#}") {
				return false
			}
		default:
			return true
		}
	}
	return true
}

func (l *lexer) skipBlockComment() bool {
	if l.dialect != Postgres {
		return l.skipPast(2, "*/")
	}
	depth := 0
	for i := l.pos; i+1 < len(l.src); i++ {
		switch l.src[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				l.pos = i + 1
				return true
			}
		}
	}
	return false
}

func (l *lexer) scan() kind {
	if l.pos == len(l.src) {
		return end
	}
	switch c, d := l.peek(0), l.peek(1); {
	case d == '\'' && strings.IndexByte("eEnNxXbB", c) >= 0:
		l.pos++
		return l.scanQuoted(text, '\'', lower(c) == 'e' || l.backslashes())
	case isLetter(c):
		l.skipWord()
		return word
	case isDigit(c), c == '.' && isDigit(d):
		return l.scanNumber()
	case c == '\'', c == '"' && l.dialect == MySQL:
		return l.scanQuoted(text, c, l.backslashes())
	case c == '"', c == '`' && l.dialect != Postgres && l.dialect != Snowflake:
		return l.scanQuoted(quoted, c, false)
	case c == '[' && l.dialect == SQLite && d != '[':
		return l.scanQuoted(quoted, ']', false)
	case c == '{' && d == '{':
		return l.scanUntil(template, 2, "}}")
	case c == '{' && d == '%':
		return l.scanUntil(template, 2, "%}")
	case c == '$':
		return l.scanDollar()
	case c == '@' && l.dialect != Postgres:
		l.skipWhile(func(c byte) bool { return c == '@' })
		l.skipWord()
		return bind
	default:
		l.scanSymbol()
		return symbol
	}
}

func (l *lexer) backslashes() bool { return l.dialect == Snowflake || l.dialect == MySQL }

func (l *lexer) skipWord() {
	for isWordByte(l.peek(0)) && !l.has("${") && !l.has("\u00a0") {
		l.pos++
	}
}

func (l *lexer) has(prefix string) bool { return strings.HasPrefix(l.src[l.pos:], prefix) }

func (l *lexer) scanUntil(k kind, n int, closer string) kind {
	if l.skipPast(n, closer) {
		return k
	}
	return broken
}

func (l *lexer) scanQuoted(k kind, closer byte, backslashes bool) kind {
	for i := l.pos + 1; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '\\' && backslashes, c == closer && closer != ']' && i+1 < len(l.src) && l.src[i+1] == closer:
			i++
		case c == closer:
			l.pos = i + 1
			return k
		}
	}
	return broken
}

func (l *lexer) scanNumber() kind {
	if l.peek(0) == '0' && lower(l.peek(1)) == 'x' {
		l.skipWord()
		return number
	}
	digits := func(c byte) bool { return isDigit(c) || c == '_' && l.dialect == Postgres }
	l.skipWhile(digits)
	if l.peek(0) == '.' {
		l.pos++
		l.skipWhile(digits)
	}
	if c := l.peek(1); lower(l.peek(0)) == 'e' && (isDigit(c) || (c == '+' || c == '-') && isDigit(l.peek(2))) {
		l.pos += 2
		l.skipWhile(isDigit)
	}
	if l.dialect == MySQL && isLetter(l.peek(0)) { // a name may start with digits
		l.skipWord()
		return word
	}
	return number
}

func (l *lexer) scanDollar() kind {
	if l.peek(1) == '{' {
		return l.scanUntil(template, 2, "}")
	}
	n := 1
	for isLetter(l.peek(n)) || isDigit(l.peek(n)) {
		n++
	}
	tagged := l.dialect == Postgres && !isDigit(l.peek(1)) || l.dialect == Snowflake && n == 1
	if tagged && l.peek(n) == '$' {
		return l.scanUntil(text, n+1, l.src[l.pos:l.pos+n+1])
	}
	l.pos += n
	return bind
}

var longSymbols = []string{"->>", "<=>", "::", "=>", "->", "<=", ">=", "<>", "!=", "==", "||", "&&", "<<", ">>", ":="}

// scanSymbol takes PostgreSQL's longer operators a piece at a time; the pieces stay side by side in its text.
func (l *lexer) scanSymbol() {
	if strings.IndexByte("-<>:=!|&", l.peek(0)) >= 0 {
		for _, s := range longSymbols {
			if l.has(s) {
				l.pos += len(s)
				return
			}
		}
	}
	l.pos++
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' }
