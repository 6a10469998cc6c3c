package notebook

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
)

// A variable is one that holds a string, or a function's parameter, whose text is found where the function is called.
type variable struct {
	text   string
	line   int
	isUsed bool
}

// unknown stands for text that only running the code would give.
const unknown = "{{ value }}"

const longestText = 1 << 20

func (n *notebook) use(name string) *variable {
	v := n.variables[name]
	if v != nil {
		v.isUsed = true
	}
	return v
}

// runUnused takes the SQL that is only assigned for read too, since it may be passed on in a way that was not followed.
func (n *notebook) runUnused() {
	for _, v := range n.assigned {
		if n.reader.Line = v.line; !v.isUsed {
			n.run(v.text)
		}
	}
}

// code follows the strings of a cell. Any that is SQL counts, whichever function it is given to.
func (n *notebook) code(source string) { n.follow(source, tokenize(source)) }

func (n *notebook) follow(source string, tokens []token) {
	c := cell{notebook: n, tokens: tokens}
	for c.at < len(c.tokens) {
		name := c.peek(0).text
		switch startsLine := c.at == 0 || c.peek(-1).is("\n"); {
		case c.peek(0).is("def"):
			c.parameters()
		case startsLine && c.peek(0).kind == word && c.peek(1).is("=", "<-", "+="):
			c.assign(name)
		case c.peek(1).is("(") && c.peek(0).kind == word && c.peek(-1).is("."), c.peek(0).is("read_sql", "read_sql_query"):
			c.call(name)
		case c.startsText():
			text, _ := c.text()
			n.run(text)
		default:
			c.at++
		}
	}
	n.runBare(source, c.tokens)
}

// A cell is one of code, part of the way through.
type cell struct {
	*notebook
	tokens []token
	at     int
	depth  int
}

func (c *cell) peek(offset int) token {
	if i := c.at + offset; i >= 0 && i < len(c.tokens) {
		return c.tokens[i]
	}
	return token{}
}

func (c *cell) parameters() {
	for ; c.at < len(c.tokens) && !c.peek(0).is("\n"); c.at++ {
		if c.peek(0).kind == word && c.peek(-1).is("(", ",") {
			c.variables[c.peek(0).text] = &variable{text: unknown, isUsed: true}
		}
	}
}

func (c *cell) assign(name string) {
	appends := c.peek(1).is("+=")
	c.at += 2
	text, isText := c.text()
	if earlier := c.variables[name]; appends && earlier != nil {
		text, isText, earlier.isUsed = earlier.text+text, true, true
	}
	delete(c.variables, name)
	if isText && len(text) < longestText {
		c.variables[name] = &variable{text: text, line: c.reader.Line}
		c.assigned = append(c.assigned, c.variables[name])
	}
}

var (
	takeSQL    = []string{"read_sql", "read_sql_query", "read_database", "read_gbq", "sql", "execute"}
	takeTables = []string{"read_sql", "read_sql_table", "table"}
	tableName  = regexp.MustCompile("^([\\w.]|`[^`]+`|" + regexp.QuoteMeta(unknown) + ")+$")
)

// call looks at the functions that are known to query, so as to say when their SQL cannot be seen.
func (c *cell) call(function string) {
	isSparks := c.peek(-2).is("spark", "read", "readStream") || c.peek(-2).is(")") && c.chainStartsAtSpark()
	mayBeDrawn := function == "table" && !isSparks // as by a library of charts
	c.at++
	if !slices.Contains(takeSQL, function) && !slices.Contains(takeTables, function) {
		return
	}
	if c.at++; c.peek(0).kind == word && c.peek(1).is("=") {
		c.at += 2
	}
	isBare := c.peek(0).is(")")
	text, isText := c.text()
	if function == "sql" {
		c.followUse(text)
	}
	isKnown := isText && !strings.HasSuffix("."+text, "."+unknown)
	startsUnknown := strings.HasPrefix(strings.TrimSpace(text), unknown) || strings.TrimSpace(text) == ""
	switch {
	case c.run(text), isBare:
	case startsUnknown && slices.Contains(takeSQL, function):
		c.lack("the SQL that is given to " + function + " cannot be followed")
	case isKnown && isSparks && function == "sql":
		c.runIfItReads(text)
	case isKnown && slices.Contains(takeTables, function) && tableName.MatchString(text):
		c.run("SELECT * FROM " + c.schemaGiven() + text)
	case !isKnown && !mayBeDrawn && tableName.MatchString(text):
		c.lack("the SQL that is given to " + function + " cannot be followed")
	}
}

// chainStartsAtSpark reports whether the call here ends a statement such as spark.read.format("delta").table(name).
func (c *cell) chainStartsAtSpark() bool {
	for i := -1; c.at+i >= 0 && (!c.peek(i).is("\n") || c.peek(i+1).is(".")); i-- {
		if c.peek(i).is("spark") {
			return true
		}
	}
	return false
}

func (c *cell) schemaGiven() string {
	for i := 0; c.at+i < len(c.tokens) && !c.peek(i).is(")"); i++ {
		if c.peek(i).is("schema") && c.peek(i+2).kind == literal {
			return c.dialect.Quote(c.peek(i+2).text) + "."
		}
	}
	return ""
}

func (c *cell) startsText() bool {
	t := c.peek(0)
	return t.kind == literal || t.kind == word && c.variables[t.text] != nil && !c.peek(-1).is(".") && !c.peek(1).is("=")
}

// text reads operands with + between them. It reports whether any was a string, and reads nothing if none was.
func (c *cell) text() (text string, isText bool) {
	start := c.at
	for {
		part, known := c.operand()
		text, isText = text+part, isText || known
		if !c.peek(0).is("+") || len(text) > longestText {
			break
		}
		c.at++
	}
	if !isText {
		c.at = start
	}
	return text, isText
}

// wrappers return their argument as it is, as far as SQL goes.
var wrappers = []string{"text", "dedent", "str", "SQL"}

func (c *cell) operand() (text string, isText bool) {
	for c.peek(0).kind == word && c.variables[c.peek(0).text] == nil && c.peek(1).is(".") && c.peek(2).is(wrappers...) {
		c.at += 2
	}
	if c.peek(0).is(wrappers...) && c.peek(1).is("(") {
		c.at++
	}
	switch t := c.peek(0); {
	case t.kind == literal:
		for ; c.peek(0).kind == literal; c.at++ {
			text += c.interpolated(c.peek(0))
		}
	case t.is("(") && c.depth < 8:
		c.at, c.depth = c.at+1, c.depth+1
		text, isText = c.text()
		if c.depth--; !isText || !c.peek(0).is(")") {
			return text, isText
		}
		c.at++
	case c.startsText():
		text = c.use(t.text).text
		c.at++
	default:
		c.skipOperand()
		return unknown, false
	}
	return c.withMethods(text), true
}

// skipOperand passes over the likes of a.b[0], as far as any bracket with a string in it.
func (c *cell) skipOperand() {
	for depth := 0; c.at < len(c.tokens); c.at++ {
		switch t := c.peek(0); {
		case t.isSQL(), depth == 0 && t.kind != word && !t.is(".", "(", "["):
			return
		case t.is("(", "["):
			depth++
		case t.is(")", "]"):
			depth--
		}
	}
}

var (
	field       = regexp.MustCompile(`\{\{|\}\}|\{([^{}]*)\}`)
	percentSlot = regexp.MustCompile(`%(\(\w+\))?[sdf]`)
)

func (c *cell) interpolated(t token) string {
	if !t.isFormat {
		return t.text
	}
	return field.ReplaceAllStringFunc(t.text, func(written string) string {
		if v := c.use(strings.Trim(written, "{ }")); v != nil {
			return v.text
		}
		if written == "{{" || written == "}}" {
			return written[:1]
		}
		return unknown
	})
}

// withMethods follows format and %, and passes over the methods that only trim.
func (c *cell) withMethods(text string) string {
	for {
		switch {
		case c.peek(0).is("%"):
			c.at++
			return percentSlot.ReplaceAllLiteralString(text, unknown)
		case c.peek(0).is(".") && c.peek(1).is("format"):
			c.at += 2
			return c.formatted(text)
		case c.peek(0).is(".") && c.peek(1).is("strip", "lstrip", "rstrip") && c.peek(3).is(")"):
			c.at += 4
		default:
			return text
		}
	}
}

// formatted fills in the named arguments that are strings. The other fields stay, and are templates.
func (c *cell) formatted(text string) string {
	var choices []artefact.Choice
	for c.peek(0).is("(", ",") && c.peek(1).kind == word && c.peek(2).is("=") {
		template := "{" + c.peek(1).text + "}"
		c.at += 3
		if value, isText := c.text(); isText {
			choices = append(choices, artefact.Choice{Template: template, Options: []string{value}})
		} else {
			c.skipOperand()
		}
	}
	return artefact.Variants(text, choices)[0]
}
