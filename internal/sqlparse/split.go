// Package sqlparse is the only caller of PostgreSQL's parser.
//
// Start with [Split], then call [Statement.Parse]. Snowflake, MySQL and SQLite
// are rewritten, token by token, into PostgreSQL that reads the same columns.
// The result is for analysis and must never be run.
//
// A statement that could crash the C parser is refused before the call.
// [Statement.Mentions] says what any refused statement might read.
package sqlparse

import "strings"

// A Dialect is an engine's way of writing SQL.
type Dialect string

// The dialects.
const (
	Postgres  Dialect = "postgres"
	Snowflake Dialect = "snowflake"
	MySQL     Dialect = "mysql"
	SQLite    Dialect = "sqlite"
)

// A Statement is one statement of a script, not yet parsed.
type Statement struct {
	Text   string
	Offset int    // of Text in the script
	Lead   string // the comments and space before it
	Header

	dialect Dialect
	cut     bool // it ends inside a string, a comment or brackets
}

// Split divides a script into statements. It knows routine bodies, psql's
// backslash commands and COPY data, and the mysql client's DELIMITER.
func Split(script string, d Dialect) []Statement {
	s := splitter{lexer: lexer{src: script, dialect: d}, delimiter: ";"}
	var all []Statement
	for s.pos < len(script) {
		if stmt, ok := s.statement(); ok {
			all = append(all, stmt)
		}
	}
	return all
}

type splitter struct {
	lexer
	delimiter string
}

// headLength is enough tokens to reach the name in the wordiest CREATE.
const headLength = 32

func (s *splitter) statement() (Statement, bool) {
	var (
		lead             = s.pos
		o                = outline{head: make([]token, 0, headLength)}
		prev             token
		brackets, blocks int
	)
	for {
		t := s.next()
		if t.kind == end || t.is(";") && s.delimiter == ";" && blocks <= 0 {
			break
		}
		if i := s.delimiterIn(t); i >= 0 {
			s.pos = t.pos + i + len(s.delimiter)
			if i > 0 {
				t.text = t.text[:i]
				o.add(t, prev, brackets)
				prev = t
			}
			break
		}
		if t.is(`\`) && s.dialect == Postgres {
			if len(o.head) == 0 && s.has("copy") {
				return s.psqlCopy(lead), true
			}
			s.skipLine()
			break
		}
		if len(o.head) == 0 && t.is("delimiter") && s.dialect == MySQL {
			s.setDelimiter()
			break
		}
		brackets += bracketStep(t)
		blocks += o.blockStep(t, prev)
		o.add(t, prev, brackets)
		prev = t
	}
	if len(o.head) == 0 {
		return Statement{}, false
	}
	if o.head[0].is("copy") && o.stdin {
		s.skipCopyData()
	}
	start := o.head[0].pos
	return Statement{
		Text: s.src[start:prev.end()], Offset: start, Lead: s.src[lead:start], Header: o.header(s.dialect),
		dialect: s.dialect, cut: prev.kind == broken || brackets > 0,
	}, true
}

func bracketStep(t token) int {
	switch t.key {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// delimiterIn finds a custom delimiter, which may be glued to a word, as in END$$.
func (s *splitter) delimiterIn(t token) int {
	if s.delimiter == ";" || t.kind == text || t.kind == quoted {
		return -1
	}
	return strings.Index(s.src[t.pos:min(t.end()+len(s.delimiter)-1, len(s.src))], s.delimiter)
}

func (s *splitter) setDelimiter() {
	start := s.pos
	s.skipLine()
	if d := strings.TrimSpace(s.src[start:s.pos]); d != "" {
		s.delimiter = d
	}
}

// psqlCopy reads \copy, which is COPY ended by the line.
func (s *splitter) psqlCopy(lead int) Statement {
	start := s.pos
	s.skipLine()
	stmt := Split(s.src[start:s.pos], s.dialect)[0]
	stmt.Offset, stmt.Lead = start, s.src[lead:start]
	return stmt
}

// skipCopyData passes the rows of COPY FROM STDIN. Without the end mark there are none.
func (s *splitter) skipCopyData() { s.skipPast(0, "\n\\.") }
