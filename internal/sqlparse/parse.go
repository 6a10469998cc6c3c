package sqlparse

import (
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v5"
	"github.com/pganalyze/pg_query_go/v5/parser"
)

// An Error says why a statement was not parsed. It never quotes a string literal, which may be a secret.
type Error struct {
	Offset int // in the statement's text
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// A Tree is a parsed statement. Pass its names through [Tree.Name] and its locations through [Tree.Offset].
type Tree struct {
	Root *pg.Node

	dialect  Dialect
	long     []string // names that PostgreSQL would have cut
	marks    []mark   // empty if the text was not rewritten
	sql      string   // as it was parsed
	replaced [][2]int // the spans of PostgreSQL text that were placeholders
}

// A mark ties an offset in the rewritten text to one in the original.
type mark struct{ rewritten, original int }

// Parse returns the statement's tree.
func (s Statement) Parse() (*Tree, *Error) {
	if len(s.Text) > maxBytes {
		return nil, &Error{0, fmt.Sprintf("longer than %d MiB", maxBytes>>20)}
	}
	if i := strings.IndexByte(s.Text, 0); i >= 0 { // C would stop there without a word
		return nil, &Error{i, "holds a NUL byte"}
	}
	ts := tokenize(s.Text, s.dialect)
	if s.cut {
		return nil, &Error{ts[len(ts)-1].pos, "cut off: a string, comment or bracket never closes"}
	}
	if err := checkLimits(ts); err != nil {
		return nil, err
	}
	tree := &Tree{dialect: s.dialect}
	sql, err := s.postgres(ts, tree)
	if err != nil {
		return nil, err
	}
	result, cause := parseTree(sql)
	if cause != nil {
		return nil, s.explain(cause, sql, tree)
	}
	if len(result.Stmts) != 1 {
		return nil, &Error{0, "holds a block of statements"}
	}
	tree.Root, tree.sql = result.Stmts[0].Stmt, sql
	return tree, nil
}

// postgres returns the statement as PostgreSQL text, and notes in tree how to read the result.
func (s Statement) postgres(ts []token, tree *Tree) (string, *Error) {
	ts, err := fillPlaceholders(ts, s.dialect)
	if err != nil {
		return "", err
	}
	w := writer{tree: tree}
	if s.dialect == Postgres {
		return w.patch(s.Text, ts), nil
	}
	if ts, err = nest(ts); err != nil {
		return "", err
	}
	r := rewriter{dialect: s.dialect}
	if ts = r.statement(ts, s.Class); r.err != nil {
		return "", r.err
	}
	w.write(ts)
	return w.String(), nil
}

func (s Statement) explain(cause error, sql string, tree *Tree) *Error {
	var syntax *parser.Error
	if !errors.As(cause, &syntax) {
		return &Error{0, "too deeply nested, or not valid UTF-8"}
	}
	reason, _, _ := strings.Cut(syntax.Message, " at or near ")
	location := 0 // the parser counts characters, from 1
	for n := 1; n < syntax.Cursorpos && location < len(sql); n++ {
		_, size := utf8.DecodeRuneInString(sql[location:])
		location += size
	}
	offset := min(tree.Offset(int32(location)), len(s.Text))
	l := lexer{src: s.Text, dialect: s.dialect, pos: offset}
	if t := l.next(); t.key != "" && reason != syntax.Message {
		reason += " at " + strconv.Quote(t.text)
	}
	return &Error{offset, reason}
}

// Offset turns a node's location into an offset in the statement's text.
func (t *Tree) Offset(location int32) int {
	at := max(int(location), 0)
	i := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].rewritten > at })
	switch {
	case i == 0:
		return at
	case t.dialect == Postgres: // only placeholders were replaced
		return t.marks[i-1].original + at - t.marks[i-1].rewritten
	default:
		return t.marks[i-1].original
	}
}

// Name turns a name in the tree into the name that the engine would use.
func (t *Tree) Name(s string) string {
	if t.dialect == Postgres {
		return s
	}
	if rest, ok := strings.CutPrefix(s, longPrefix); ok {
		if i, err := strconv.Atoi(rest); err == nil && 0 <= i && i < len(t.long) {
			return t.long[i]
		}
	}
	if t.dialect == Snowflake {
		return mapASCII(s, swapCase)
	}
	return s
}

// Names applies [Tree.Name] to the strings in a list of nodes, and passes over the rest.
func (t *Tree) Names(nodes []*pg.Node) []string {
	names := make([]string, 0, len(nodes))
	for _, n := range nodes {
		if s := n.GetString_(); s != nil {
			names = append(names, t.Name(s.Sval))
		}
	}
	return names
}

// Relation returns the parts of a table's name, as many as were written.
func (t *Tree) Relation(v *pg.RangeVar) []string {
	parts := make([]string, 0, 3)
	for _, p := range [...]string{v.GetCatalogname(), v.GetSchemaname(), v.GetRelname()} {
		if p != "" {
			parts = append(parts, t.Name(p))
		}
	}
	return parts
}

// ParseName reads a dotted name as the dialect would: quoted parts are exact, and the others are folded.
// With no dialect, no part is folded.
func ParseName(s string, d Dialect) ([]string, bool) {
	ts := tokenize(s, d)
	if len(ts) == 0 || pastName(ts, 0) != len(ts) || ts[len(ts)-1].is(".") {
		return nil, false
	}
	return nameParts(ts, d), true
}

// IsReserved reports whether PostgreSQL keeps a word for itself. The other engines keep much the same ones.
func IsReserved(word string) bool {
	scanned, err := pg.Scan(word)
	return err == nil && len(scanned.Tokens) == 1 && scanned.Tokens[0].KeywordKind >= pg.KeywordKind_TYPE_FUNC_NAME_KEYWORD
}
