// Package pgquery is the only caller of PostgreSQL's own parser. Start with [Parse].
//
// That parser is in C, and text that is nested deeply enough crashes it. The caller must refuse such text first.
package pgquery

import (
	"errors"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"github.com/pganalyze/pg_query_go/v5/parser"
)

// A Refusal says where and why the parser gave up. It never quotes the text.
type Refusal struct {
	Offset int
	Reason string
}

// Parse returns the tree of one statement.
func Parse(sql string) (*pg.Node, *Refusal) {
	sql = strings.ReplaceAll(sql, "\u00a0", "  ") // as many bytes, so no offset moves
	result, err := parseTree(sql)
	var syntax *parser.Error
	switch {
	case errors.As(err, &syntax):
		reason, _, _ := strings.Cut(syntax.Message, " at ")
		return nil, &Refusal{offsetOf(sql, syntax.Cursorpos), reason}
	case err != nil:
		return nil, &Refusal{Reason: "too deeply nested, or not valid UTF-8"}
	case len(result.Stmts) != 1:
		return nil, &Refusal{Reason: "holds a block of statements"}
	}
	return result.Stmts[0].Stmt, nil
}

// offsetOf finds a character that is counted from 1.
func offsetOf(sql string, character int) int {
	for offset := range sql {
		character--
		if character <= 0 {
			return offset
		}
	}
	return len(sql)
}
