// Package scan divides SQL into tokens, by the rules in the table of dialects. Start with [All].
//
// It also knows the parameters, templates and client commands that people leave in SQL. It takes any bytes, always
// advances, and needs time in proportion to the text.
package scan

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// A Scanner reads tokens one at a time.
type Scanner struct {
	Pos int // where the next token is looked for

	source     string
	lower      string // the source in lower case, which the words' keys are cut from
	dialect    *dialect.Dialect
	grammar    *dialect.Grammar
	subscripts int    // how many [ are open
	last       string // the key of the last token
	isTripled  bool   // the token in hand is
}

// New returns a scanner at the start of the source.
func New(source string, d *dialect.Dialect) Scanner {
	return Scanner{source: source, lower: shiftCase(source, 'A'), dialect: d, grammar: &d.Grammar, last: ";"}
}

// All returns the tokens of the source.
func All(source string, d *dialect.Dialect) Tokens {
	return AppendAll(make(Tokens, 0, min(len(source)/6+1, 1<<12)), source, d)
}

// AppendAll is [All] into a buffer.
func AppendAll(ts Tokens, source string, d *dialect.Dialect) Tokens {
	s := New(source, d)
	for t := s.Next(); t.Kind != End; t = s.Next() {
		ts = append(ts, t)
	}
	return ts
}

// Next returns the next token.
func (s *Scanner) Next() Token {
	closed := s.skipBlank()
	start := s.Pos
	kind := Broken
	if closed {
		kind = s.scan()
	}
	if kind == Broken {
		s.Pos = len(s.source)
	}
	t := Token{Kind: kind, isTripled: s.isTripled, Pos: start, Text: s.source[start:s.Pos]}
	if kind == Word || kind == Symbol {
		t.Key = s.lower[start:s.Pos]
	}
	s.last, s.isTripled = t.Key, false
	return t
}

// SkipLine moves to the end of the line.
func (s *Scanner) SkipLine() { s.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' }) }

func (s *Scanner) peek(n int) byte {
	if i := s.Pos + n; 0 <= i && i < len(s.source) {
		return s.source[i]
	}
	return 0
}

func (s *Scanner) has(prefix string) bool { return strings.HasPrefix(s.lower[s.Pos:], prefix) }

func (s *Scanner) skipWhile(f func(byte) bool) {
	for s.Pos < len(s.source) && f(s.source[s.Pos]) {
		s.Pos++
	}
}

// skipPast moves beyond the first closer that starts at least n bytes on, and reports whether there is one.
func (s *Scanner) skipPast(n int, closer string) bool {
	i := strings.Index(s.source[s.Pos+n:], closer)
	if i >= 0 {
		s.Pos += n + i + len(closer)
	}
	return i >= 0
}

func (s *Scanner) scanUntil(kind Kind, n int, closer string) Kind {
	if s.skipPast(n, closer) {
		return kind
	}
	return Broken
}

func (s *Scanner) scan() Kind {
	if s.Pos == len(s.source) {
		return End
	}
	c, next := s.source[s.Pos], s.peek(1)
	switch {
	case isLetter(c):
		return s.scanWord()
	case c == ',' || c == '(' || c == ')' || c == '=' && next == ' ':
		s.Pos++
		return Symbol
	case isDigit(c), c == '.' && isDigit(next) && s.peek(-1) != '.' && !s.dotFollowsName():
		return s.scanNumber()
	case c == '\'':
		return s.scanLiteral(s.dialect.BackslashEscapes)
	case c == '\\' && s.grammar.Client.BackslashCommands:
		return s.scanCommand()
	case c == '-' && s.atCellMark():
		s.SkipLine()
		return Command
	}
	if kind := s.scanPlaceholder(); kind != End {
		return kind
	}
	switch {
	case strings.IndexByte(s.grammar.NameQuotes, c) >= 0:
		return s.scanQuotedName(c)
	case c == '"':
		return s.scanLiteral(s.dialect.BackslashEscapes)
	case strings.IndexByte(s.grammar.NameSigns, c) >= 0 && isLetter(next) && !isWordByte(s.peek(-1)):
		s.Pos++
		return s.scanWord()
	}
	return s.scanSymbol()
}

// dotFollowsName tells t.2fa from a fraction.
func (s *Scanner) dotFollowsName() bool {
	return s.grammar.NamesStartWithDigits && (isWordByte(s.peek(-1)) || s.peek(-1) == '`') && s.lastWordIsNoKeyword()
}

func (s *Scanner) lastWordIsNoKeyword() bool {
	start := s.Pos
	for start > 0 && isWordByte(s.source[start-1]) {
		start--
	}
	word := s.lower[start:s.Pos]
	return !s.grammar.Reserved[word] && word != "join"
}

func (s *Scanner) scanWord() Kind {
	if isQuote(s.peek(1)) || isQuote(s.peek(2)) {
		if prefix := s.prefixLength(); prefix > 0 {
			return s.scanPrefixedString(prefix)
		}
	}
	if s.lower[s.Pos] == 'f' && s.has("file://") { // whose slashes start no comment
		return s.scanStage()
	}
	s.skipWord()
	if s.peek(0) == '-' && s.grammar.NamesArePaths && leadsTable[s.last] {
		s.skipDashes()
	}
	if s.startsAttachedTemplate() {
		return s.scanTemplate()
	}
	return Word
}

// leadsTable has what may come before the name of a project. Anywhere else, a dash is a minus.
var leadsTable = dialect.WordsOf(`from join into table view update merge using exists like clone copy delete insert function procedure
	call model overwrite , . ;`)

var dashedRest = regexp.MustCompile("^((?:-\\w+)+)\\.(?:\\w+|`[^`]+`)\\.")

// skipDashes takes in the rest of a project's name, as in my-project.shop.orders.
func (s *Scanner) skipDashes() {
	if m := dashedRest.FindStringSubmatch(s.source[s.Pos:min(len(s.source), s.Pos+longestTemplate)]); m != nil {
		s.Pos += len(m[1])
	}
}

func (s *Scanner) skipWord() {
	source, i := s.source, s.Pos
	for ; i < len(source) && isWordByte(source[i]); i++ {
		c := source[i]
		if c == '$' && strings.HasPrefix(source[i:], "${") || c == noBreakSpace[0] && strings.HasPrefix(source[i:], noBreakSpace) {
			break
		}
	}
	s.Pos = i
}

func (s *Scanner) scanNumber() Kind {
	if s.has("0x") || s.has("0b") {
		s.skipWord()
		return Number
	}
	s.skipDigits()
	whole := s.peek(0) != '.' || s.peek(1) == '.'
	if !whole {
		s.Pos++
		s.skipDigits()
	}
	signed := (s.peek(1) == '+' || s.peek(1) == '-') && isDigit(s.peek(2))
	if s.has("e") && (isDigit(s.peek(1)) || signed) {
		s.Pos += 2
		s.skipDigits()
	}
	if !s.grammar.NamesStartWithDigits || !isLetter(s.peek(0)) || s.has(noBreakSpace) {
		return Number
	}
	digitsEnd := s.Pos
	s.skipWord()
	switch {
	case s.grammar.NumberSuffixes[s.lower[digitsEnd:s.Pos]]:
	case whole:
		return Word
	default:
		s.Pos = digitsEnd
	}
	return Number
}

func (s *Scanner) skipDigits() {
	for isDigit(s.peek(0)) || s.peek(0) == '_' && isDigit(s.peek(1)) && !s.grammar.NamesStartWithDigits {
		s.Pos++
	}
}

var longSymbols = []string{"->>", "<=>", "::", "=>", "->", "<=", ">=", "<>", "!=", "==", "||", "&&", "<<", ">>", ":="}

// scanSymbol takes an operator of the user's own a piece at a time.
func (s *Scanner) scanSymbol() Kind {
	switch s.source[s.Pos] {
	case '[':
		s.subscripts++
	case ']':
		s.subscripts = max(0, s.subscripts-1)
	case ';':
		s.subscripts = 0
	case '-', '<', '>', ':', '=', '!', '|', '&':
		if i := slices.IndexFunc(longSymbols, s.has); i >= 0 {
			s.Pos += len(longSymbols[i]) - 1
		} else if s.grammar.Pipes && s.has("|>") {
			s.Pos++
		}
	}
	s.Pos++
	return Symbol
}

// scanCommand reads a client's command up to the end of its line, or the backslash that starts another.
func (s *Scanner) scanCommand() Kind {
	letter := s.peek(1)
	switch {
	case letter == 'N' && !isWordByte(s.peek(2)): // NULL
		s.Pos += 2
		return Number
	case letter == '\\', letter == ';', letter != 0 && strings.IndexByte(s.grammar.Client.ShortCommands, letter) >= 0:
		s.Pos += 2
	case s.has(`\copy`), letter == '!':
		s.SkipLine()
	default:
		s.Pos++
		quoted := false
		s.skipWhile(func(c byte) bool {
			quoted = quoted != (c == '\'')
			return c != '\n' && c != '\r' && (quoted || c != '\\')
		})
	}
	return Command
}

func isQuote(c byte) bool  { return c == '\'' || c == '"' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf }

// isWordByte reports whether a name without quotes may have the byte.
func isWordByte(c byte) bool { return wordBytes[c] }

var wordBytes = func() (table [256]bool) {
	for c := range byte(255) {
		table[c] = isLetter(c) || isDigit(c) || c == '$'
	}
	table[255] = true
	return table
}()
