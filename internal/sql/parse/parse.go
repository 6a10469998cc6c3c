// Package parse turns one statement into a tree of pg_query's nodes. Start with [Statement].
//
// PostgreSQL goes to its own parser. The other dialects, and the PostgreSQL that its parser refuses or that has
// templates, go to a recursive-descent parser that follows the table of dialects. That takes any dialect's syntax
// wherever it can mean only one thing, so it is no judge of whether an engine would run the statement.
//
// The tree is for analysis. What PostgreSQL has no node for is carried by a [Marker], or is in the residue.
package parse

import (
	"strconv"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// An Error says why a statement was not parsed. It never quotes a string literal, which may be a secret.
type Error struct {
	Offset int // in the statement's text
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// A Tree is a parsed statement. Its names are as the engine would have them, and its locations are offsets in the text.
type Tree struct {
	Root   *pg.Node // a list, if the statement does the work of several
	Tokens scan.Tokens

	// The residue is the words that read no column and have no node, such as IGNORE NULLS. They still bear on the result.
	Residue   string                   // outside the select lists
	ResidueOf map[*pg.ResTarget]string // within each entry of one
}

var spareTokens = sync.Pool{New: func() any { return new(scan.Tokens) }}

// Release lets another parse use the tree's memory for tokens. Nothing may use the tree afterwards.
func (t *Tree) Release() { spareTokens.Put(new(t.Tokens[:0])) }

// Statement parses one statement.
func Statement(text string, d *dialect.Dialect) (*Tree, *Error) {
	if len(text) > MaxBytes {
		return nil, &Error{0, TooLong}
	}
	if i := strings.IndexByte(text, 0); i >= 0 { // C would stop there without a word
		return nil, &Error{i, "holds a NUL byte"}
	}
	ts := scan.AppendAll(*spareTokens.Get().(*scan.Tokens), text, d)
	if err := checkLimits(ts); err != nil {
		return nil, err
	}
	if !d.Grammar.UsesPostgresParser || hasPlaceholder(ts, d) {
		return descend(ts, d)
	}
	root, refusal := pgquery.Parse(text)
	if refusal == nil {
		return &Tree{Root: root, Tokens: ts}, nil
	}
	tree, err := descend(ts, d)
	switch {
	case err == nil && !shapesTables(tree.Root): // a slip in DDL could pass for a type
		return tree, nil
	case err != nil && err.Offset >= refusal.Offset:
		return nil, err
	}
	return nil, &Error{refusal.Offset, refusal.Reason + near(ts.AtOffset(refusal.Offset))}
}

func shapesTables(root *pg.Node) bool {
	return root.GetCreateStmt() != nil || root.GetDropStmt() != nil || root.GetList() != nil
}

// near names the token at fault, unless it may hold a secret.
func near(t scan.Token) string {
	switch {
	case t.Kind == scan.End:
		return " at the end"
	case t.Key == "":
		return ""
	}
	return " at " + strconv.Quote(t.Text)
}

// Names returns the strings in a list of nodes, and passes over the rest.
func Names(nodes []*pg.Node) []string {
	names := make([]string, 0, len(nodes))
	for _, n := range nodes {
		if s := n.GetString_(); s != nil {
			names = append(names, s.Sval)
		}
	}
	return names
}

// Relation returns the parts of a table's name, as many as were written.
func Relation(v *pg.RangeVar) []string {
	parts := make([]string, 0, 3)
	for _, part := range [...]string{v.GetCatalogname(), v.GetSchemaname(), v.GetRelname()} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
