package script

import (
	"bytes"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// Normalize appends to dst the SQL on one line, without comments, and with its literals blanked.
// Runs of a log that differ only in their values then have one text, and no value is kept.
// A literal that decides what is read stays: the 2 in ORDER BY 2, or a string of SQL, with its own literals blanked.
func Normalize(dst []byte, sql string, d *dialect.Dialect) []byte {
	n := normalizer{dst: dst, dialect: d}
	return n.normalize(sql)
}

// Normalized is for patterns, which no comment or unusual space between the words can then mislead.
func (s Statement) Normalized() string { return string(Normalize(nil, s.Text, s.dialect)) }

type normalizer struct {
	dst     []byte
	dialect *dialect.Dialect
	depth   int

	earlier, before scan.Token
	ordinals        bool // inside GROUP BY, ORDER BY or DISTINCT ON
	code            bool // strings are SQL, as in a DO block
	opened          []bracket
}

type bracket struct {
	start  int // in dst
	inList bool
}

func (n *normalizer) normalize(sql string) []byte {
	scanner := scan.New(sql, n.dialect)
	for t := scanner.Next(); t.Kind != scan.End; t = scanner.Next() {
		if n.before.Kind != scan.End && t.Pos > n.before.End() {
			n.dst = append(n.dst, ' ')
		}
		n.follow(t)
		n.write(t)
		if last := len(n.opened) - 1; t.Key == ")" && last >= 0 {
			n.dst = shorten(n.dst, n.opened[last].start, n.opened[last].inList)
			n.opened = n.opened[:last]
		}
		n.earlier, n.before = n.before, t
	}
	return n.dst
}

func (n *normalizer) follow(t scan.Token) {
	switch t.Key {
	case "by", "distinct":
		n.ordinals = true
	case "select", "from", "where", "having", "offset", "values", ";":
		n.ordinals = false
	case "do", "execute", "function", "procedure":
		n.code = n.code || n.before.Kind == scan.End || n.before.Is(";", "create", "replace")
	case "(":
		n.opened = append(n.opened, bracket{len(n.dst), n.before.Is("in")})
	}
}

func (n *normalizer) write(t scan.Token) {
	text := t.Text
	switch {
	case t.Kind == scan.Number && (n.ordinals && n.before.Is("by", ",", "(") || n.before.Is("limit", "top")):
	case t.Kind == scan.Number, t.Kind == scan.Bind && n.dialect.Grammar.UsesPostgresParser && t.Text[0] == '$':
		text = "1"
	case t.Kind == scan.Command:
		text = ""
	case n.code:
	case t.Kind == scan.Broken && n.atExportedQuery():
		text = strings.TrimSuffix(n.quoted(unclosed(t, n.dialect)), "'")
	case t.Kind == scan.String && n.atExportedQuery():
		text = n.quoted(t.Unquote(n.dialect))
	case t.Kind == scan.Broken:
		text = "'"
	case t.Kind == scan.String && !n.namesSomething():
		text = n.blanked(t)
	}
	n.dst = append(n.dst, text...)
}

func (n *normalizer) namesSomething() bool {
	return n.before.Is("(") && n.earlier.Is("identifier", "table") || n.before.Is("ilike") && n.earlier.Is("*") ||
		n.earlier.Is("search_path") || n.before.Is("schema", "language")
}

// blanked empties a string, unless it is SQL that parses, which no note or message does by chance.
func (n *normalizer) blanked(t scan.Token) string {
	if n.depth >= maxDepth || !isRunnable(scan.Tokens{n.before, t}, 1) || !looksLikeSQL(t.Unquote(n.dialect)) {
		return "''"
	}
	if _, err := parse.Statement(strings.TrimRight(t.Unquote(n.dialect), "; \n"), n.dialect); err != nil {
		return "''"
	}
	return n.quoted(t.Unquote(n.dialect))
}

func (n *normalizer) atExportedQuery() bool {
	return n.depth < maxDepth && n.before.Is("(") && n.dialect.Grammar.ExportVerbs[n.earlier.Key]
}

// quoted returns some SQL as a string, with its own literals blanked.
func (n *normalizer) quoted(sql string) string {
	inner := normalizer{dialect: n.dialect, depth: n.depth + 1}
	return "'" + strings.ReplaceAll(string(inner.normalize(sql)), "'", "''") + "'"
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
