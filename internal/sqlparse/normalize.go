package sqlparse

import (
	"bytes"
	"strings"
)

// Normalize appends to dst the SQL on one line, without comments, and with its literals blanked.
// Runs of a log that differ only in their values then have one text, and no value is kept.
// A literal that decides what is read, such as the 2 in ORDER BY 2, stays.
func Normalize(dst []byte, sql string, d Dialect) []byte {
	var (
		l            = lexer{src: sql, dialect: d}
		before, prev token
		ordinals     bool  // inside GROUP BY, ORDER BY or DISTINCT ON
		code         bool  // strings are SQL, as in a DO block
		opened       []int // where each open bracket stands in dst
		lists        []bool
	)
	for t := l.next(); t.kind != end; before, prev, t = prev, t, l.next() {
		if prev.kind != end && t.pos > prev.end() {
			dst = append(dst, ' ')
		}
		switch t.key {
		case "by", "distinct":
			ordinals = true
		case "select", "from", "where", "having", "offset", "values", ";":
			ordinals = false
		case "do", "execute", "function", "procedure":
			code = code || prev.kind == end || prev.is(";", "create", "replace")
		case "(":
			opened, lists = append(opened, len(dst)), append(lists, prev.is("in"))
		}
		switch {
		case t.kind == number && (ordinals && prev.is("by", ",", "(") || prev.is("limit", "top")):
			dst = append(dst, t.text...)
		case t.kind == number, t.kind == bind && d == Postgres:
			dst = append(dst, '1')
		case t.kind == text && !code && !namesSomething(before, prev):
			dst = append(dst, "''"...)
		case t.kind == broken && !code:
			dst = append(dst, '\'')
		default:
			dst = append(dst, t.text...)
		}
		if n := len(opened) - 1; t.key == ")" && n >= 0 {
			dst = shorten(dst, opened[n], lists[n])
			opened, lists = opened[:n], lists[:n]
		}
	}
	return dst
}

func namesSomething(before, prev token) bool {
	return prev.is("(") && before.is("identifier", "table") || prev.is("ilike") && before.is("*") ||
		before.is("search_path") || prev.is("schema", "language")
}

// shorten gives IN lists of any length one text, and likewise the rows of VALUES. The last bracket opens at start.
func shorten(dst []byte, start int, inList bool) []byte {
	last := dst[start:]
	if len(bytes.Trim(last[1:len(last)-1], "1', -")) > 0 {
		return dst
	}
	if inList {
		return append(dst[:start], "(1)"...)
	}
	earlier, comma := bytes.CutSuffix(bytes.TrimRight(dst[:start], " "), []byte(","))
	if comma && bytes.HasSuffix(earlier, last) && strings.EqualFold(wordBefore(earlier, len(earlier)-len(last)), "values") {
		return earlier
	}
	return dst
}

func wordBefore(b []byte, i int) string {
	b = bytes.TrimRight(b[:i], " ")
	return string(b[max(0, len(b)-len("values")):])
}
