// Package script finds the statements in a file of SQL, and says what their words tell without parsing them.
//
// Start with [Split]. To find everything that a file may run, take its [Readings], which settle the branches of
// templates, and then the [Reading.Steps] of each, which go into routines, blocks and strings.
// [Statement.Mentions] says what a statement that does not parse might read.
package script

import (
	"strings"
	"unicode/utf8"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// A Statement is one statement of a script, not yet parsed.
type Statement struct {
	Text   string
	Offset int    // of Text in the script
	Lead   string // the comments and space before it
	Place
	Header

	dialect *dialect.Dialect
	cut     bool // it ends inside a string, a comment or brackets
	quotes  bool // one of its strings starts as SQL does

	runsResult bool // the client runs each row of its result as SQL
}

// Whole returns a text as one statement, whatever it holds.
func Whole(text string, d *dialect.Dialect) Statement {
	return Statement{Text: text, Place: Place{1, 1}, dialect: d}
}

// Parse returns the statement's tree.
func (s Statement) Parse() (*parse.Tree, *parse.Error) { return parse.Statement(s.Text, s.dialect) }

func (s Statement) tokens() scan.Tokens { return scan.All(s.Text, s.dialect) }

// Plain returns the statement without its comments, its spacing and the case of its words.
func (s Statement) Plain() string { return s.tokens().Plain() }

// A Place is a line and a column, both from 1.
type Place struct{ Line, Column int }

// After returns the place at the end of a text that starts here.
func (p Place) After(text string) Place {
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		return Place{p.Line + strings.Count(text, "\n"), 1 + utf8.RuneCountInString(text[i+1:])}
	}
	return Place{p.Line, p.Column + utf8.RuneCountInString(text)}
}

// A locator finds the places of offsets in a text. It is quick as long as they rise.
type locator struct {
	text        string
	start, last Place
	offset      int
}

func newLocator(text string, start Place) *locator {
	return &locator{text: text, start: start, last: start}
}

func (l *locator) at(offset int) Place {
	if offset < l.offset {
		l.last, l.offset = l.start, 0
	}
	l.last, l.offset = l.last.After(l.text[l.offset:offset]), offset
	return l.last
}
