package scan

import (
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// longestTemplate bounds the search for the end of what may be no template at all.
const longestTemplate = 200

// Each of these matches at the start of a text.
var (
	tableauParameter  = regexp.MustCompile(`^(?i)<\[?parameters\]?\.[^<>\n]+>`)
	braceTemplate     = regexp.MustCompile(`^\{\w+(?:\.\w+)*\}`)                           // Python's
	bracketTemplate   = regexp.MustCompile(`^\[\[\w+(?::\w+)?\]\]`)                        // Grafana's
	extensionTemplate = regexp.MustCompile(`^@\w+(?::\w+)?@`)                              // in the scripts of PostgreSQL's extensions
	valueTag          = regexp.MustCompile(`^\{%-?\s*(?:parameter|date_start|date_end)\b`) // Looker's
	macroWithQuotes   = regexp.MustCompile(`^\{\{-?\s*[\w.]+\s*[(\[|][^'{}\n]*(?:'[^'\n]*'[^'{}\n]*)+\}\}`)
)

func (s *Scanner) matchLength(re *regexp.Regexp) int {
	return len(re.FindString(s.source[s.Pos:min(len(s.source), s.Pos+longestTemplate)]))
}

// macroLength measures a macro within a string, whose own quotes do not end that: '{{ var('day') }}'.
func macroLength(text string) int {
	if !strings.HasPrefix(text, "{{") {
		return 0
	}
	return len(macroWithQuotes.FindString(text[:min(len(text), longestTemplate)]))
}

func holdsTemplate(quoted string) bool {
	return strings.Contains(quoted, "{{") || strings.Contains(quoted, "${")
}

// scanPlaceholder returns End if there is none.
func (s *Scanner) scanPlaceholder() Kind {
	signs := s.grammar.Signs
	switch c, next := s.source[s.Pos], s.peek(1); {
	case s.has("{%") && s.matchLength(valueTag) > 0:
		return s.scanUntil(Bind, 2, "%}")
	case s.has("{%"):
		return s.scanUntil(Tag, 2, "%}")
	case s.startsTemplate():
		return s.scanTemplate()
	case c == '<' && (next|0x20 == 'p' || next == '[') && s.matchLength(tableauParameter) > 0:
		s.Pos += s.matchLength(tableauParameter)
		return Bind
	case c == '$':
		return s.scanDollar()
	case c == '@' && signs.AtName != dialect.Operator:
		return s.scanSigned(signs.AtName)
	case c == ':' && signs.ColonName != dialect.Operator && s.colonStartsVariable():
		return s.scanColonVariable()
	}
	return End
}

// startsAttachedTemplate reports whether the word before is part of a template's name, as in events_{{ year }}.
func (s *Scanner) startsAttachedTemplate() bool {
	switch s.peek(0) {
	case '{', '$', '&', '<':
		return s.startsTemplate() && s.lastWordIsNoKeyword()
	case ':':
		return s.peek(-1) == '_' && s.grammar.Signs.ColonName == dialect.Text && isLetter(s.peek(1)) && s.subscripts == 0
	}
	return false
}

func (s *Scanner) startsTemplate() bool {
	switch next := s.peek(1); s.peek(0) {
	case '{':
		return next == '{' || isLetter(next) && s.matchLength(braceTemplate) > 0 || next == '}' && !s.grammar.BracketLiterals
	case '$':
		return next == '{' || s.has("$__")
	case '@':
		return s.grammar.Signs.AtName == dialect.Operator && s.matchLength(extensionTemplate) > 0
	case '&':
		return s.grammar.Signs.AmpersandName == dialect.Text && (next == '{' || isLetter(next))
	case '<':
		return next == '%' && s.grammar.Signs.AmpersandName == dialect.Text
	case '[':
		followsArray := strings.HasSuffix(s.lower[:s.Pos], "array") || s.subscripts > 0
		return next == '[' && !s.grammar.BracketLiterals && !followsArray && s.matchLength(bracketTemplate) > 0
	}
	return false
}

// scanTemplate reads a template, and the words and further templates that touch it.
func (s *Scanner) scanTemplate() Kind {
	for {
		if !s.skipTemplate() {
			return Broken
		}
		s.skipWord()
		if !s.startsTemplate() {
			return Template
		}
	}
}

func (s *Scanner) skipTemplate() (closed bool) {
	switch {
	case s.has("{{"):
		return s.skipPast(2, "}}")
	case s.has("[["):
		return s.skipPast(2, "]]")
	case s.has("@"):
		return s.skipPast(1, "@")
	case s.has("<%"):
		return s.skipPast(2, "%>")
	case s.has("{"), s.peek(1) == '{':
		return s.skipPast(1, "}")
	}
	s.Pos++ // the sign, which a name follows
	s.skipWord()
	return true
}

func (s *Scanner) scanDollar() Kind {
	n := 1
	for isLetter(s.peek(n)) || isDigit(s.peek(n)) {
		n++
	}
	isNumber := isDigit(s.peek(1))
	mayQuote := n == 1 && s.grammar.DollarQuotes || s.grammar.TaggedDollarQuotes && !isNumber
	switch {
	case mayQuote && s.peek(n) == '$':
		return s.scanUntil(String, n+1, s.source[s.Pos:s.Pos+n+1])
	case n == 1:
		return End
	case isNumber:
		return s.scanSigned(s.grammar.Signs.DollarNumber)
	}
	return s.scanSigned(s.grammar.Signs.DollarName)
}

func (s *Scanner) scanSigned(meaning dialect.Sign) Kind {
	switch meaning {
	case dialect.Text:
		return s.scanTemplate()
	case dialect.Column:
		s.skipWord()
		return Word
	case dialect.Stage:
		return s.scanStage()
	case dialect.Value:
		return s.scanVariable()
	}
	return End
}

// scanVariable reads the likes of @x, @@session.x and @'x y'.
func (s *Scanner) scanVariable() Kind {
	s.Pos++
	s.skipWhile(func(c byte) bool { return c == '@' })
	if mark := s.peek(0); mark == '\'' || mark == '"' || mark == '`' {
		if s.scanString(mark, false) == Broken {
			return Broken
		}
		return Bind
	}
	isSession := s.peek(-1) == '@'
	s.skipWord()
	for isSession && s.peek(0) == '.' && isLetter(s.peek(1)) {
		s.Pos++
		s.skipWord()
	}
	return Bind
}

func (s *Scanner) scanStage() Kind {
	for s.Pos < len(s.source) && s.peek(0) > ' ' && strings.IndexByte("(),;'", s.peek(0)) < 0 {
		switch {
		case s.has("{{") && s.skipPast(2, "}}"), s.has(`"`) && s.skipPast(1, `"`):
		default:
			s.Pos++
		}
	}
	return Stage
}

// colonStartsVariable tells :x from a slice, a label and the colon after a JSON key.
func (s *Scanner) colonStartsVariable() bool {
	before, next := s.peek(-1), s.peek(1)
	followsOperand := isWordByte(before) || strings.IndexByte(`'")]`, before) >= 0
	return !followsOperand && s.subscripts == 0 && (isLetter(next) || isDigit(next) || next == '\'' || next == '"')
}

func (s *Scanner) scanColonVariable() Kind {
	switch next := s.peek(1); {
	case next == '"':
		return s.scanUntil(Template, 2, `"`)
	case next == '\'', isDigit(next):
		return s.scanVariable()
	}
	return s.scanSigned(s.grammar.Signs.ColonName)
}
