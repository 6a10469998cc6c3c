package script

import (
	"slices"

	"github.com/feedgate/feedgate/internal/sql/scan"
)

// One reader serves the procedural languages of all the dialects. What a block reads does not depend on
// which of its branches run, so the reader does not nest: it takes each statement and expression as it comes.
// Whatever it does not recognise becomes a step that fails to parse.

// block adds the steps in some procedural code.
func (b *body) block(ts scan.Tokens) {
	for len(ts) > 0 {
		ts = ts.From(max(1, b.construct(ts)))
	}
}

// construct reads what some tokens start with, and returns how many it took.
func (b *body) construct(ts scan.Tokens) int {
	switch first, next := ts[0], ts.At(1); {
	case next.Is(":=", "=", "[", ".") && first.Key != ";" && !first.Is("then", "else", "begin"):
	case first.Is(";", "else", "loop", "repeat", "exception", "then"), first.Kind == scan.Command:
		return 1
	case first.Is("<<"):
		b.declare(next, nil)
		return 3
	case startsWithLabel(ts):
		return 2
	case first.Is("#"): // an option to the compiler
		return 3
	case first.Is("begin") && !startsTransaction(next):
		b.declaring = false
		return ts.Past(ts.Past(1, "not"), "atomic")
	case first.Is("declare") && b.dialect.Grammar.DeclareStartsSection:
		b.declaring = true
		return 1
	case first.Is("declare") && ts.At(2).Is("handler"):
		return pastHandlerConditions(ts)
	default:
		if taken := b.control(ts); taken > 0 {
			return taken
		}
	}
	stop := ts.Outermost(";")
	b.simple(ts[:stop])
	return stop
}

func startsWithLabel(ts scan.Tokens) bool {
	return ts.At(0).IsName() && ts.At(1).Is(":") && ts.At(2).Is("begin", "loop", "while", "repeat", "for")
}

func pastHandlerConditions(ts scan.Tokens) int {
	i := 3
	for more := true; more; more = ts.At(i).Is(",") {
		i = ts.Past(ts.Past(ts.Past(i+1, "sqlstate"), "value"), "not") + 1
	}
	return i
}

// control reads the head of a condition or a loop, and returns its length. It returns 0 for anything else.
func (b *body) control(ts scan.Tokens) int {
	rest := ts[1:]
	var stop int
	switch ts[0].Key {
	case "if", "elsif", "elseif":
		stop = rest.Outermost("then", ";")
		b.values(rest[:stop])
	case "when":
		stop = rest.Outermost("then", ";")
		if rest[:stop].Index(".", "(") >= 0 { // and not only the names of errors
			b.values(rest[:stop])
		}
	case "case":
		stop = rest.Outermost("when", ";")
		if !isStatementCase(rest) {
			return 0
		}
		b.values(rest[:stop])
		return 1 + stop
	case "while", "until":
		stop = rest.Outermost("loop", "do", "end", ";")
		b.values(rest[:stop])
		if ts[0].Is("until") {
			return 1 + stop
		}
	case "for", "foreach":
		stop = rest.Outermost("loop", "do", ";")
		b.loop(rest[:stop])
	default:
		return 0
	}
	return 2 + stop
}

// isStatementCase tells CASE … END CASE from the expression that a function's whole body may be.
func isStatementCase(rest scan.Tokens) bool { return rest.At(rest.Outermost(";", "end")).Is(";") }

// loop reads "a, b IN source".
func (b *body) loop(ts scan.Tokens) {
	in := ts.Outermost("in")
	in = min(in, ts.Outermost("as"))
	for _, name := range ts[:in] {
		b.declare(name, nil)
	}
	source := ts.From(ts.Past(ts.Past(in+1, "reverse"), "array"))
	to := source.Outermost("to")
	for i := range source {
		if source.Spell(i, ".", ".") && !startsStatement(source) {
			b.values(source[:i])
			b.values(source.From(i + 2))
			return
		}
	}
	if to < len(source) && !startsStatement(source) {
		b.values(source[:to])
		source = source[to+1:]
	}
	b.expression(source)
}

// simple reads a statement that holds no others.
func (b *body) simple(ts scan.Tokens) {
	if len(ts) == 0 {
		return
	}
	rest := ts[1:]
	switch verb := ts[0]; {
	case b.declaring:
		b.declaration(ts)
	case isAssignment(ts):
		b.assignment(ts)
	case verb.Is("declare", "let"):
		rest = rest.From(rest.Past(0, "or", "replace"))
		b.declaration(rest.From(rest.Past(rest.Past(0, "variable"), "var")))
	case verb.Is("assert") && b.dialect.Grammar.ScriptsDeclare:
		b.values(rest[:rest.Outermost("as")])
	case verb.Is("set") && !b.dialect.Grammar.SetNeverAssigns:
		for _, item := range rest.Items() {
			b.assignment(item)
		}
	case verb.Is("return"):
		b.result(rest.From(rest.Past(rest.Past(0, "next"), "query")))
	case verb.Is("raise", "assert", "signal", "resignal", "exit", "continue", "get"):
		b.report(rest)
	case b.dialect.Grammar.ExportVerbs[verb.Key]:
		b.export(ts)
	case verb.Is("open"):
		b.open(rest)
	case verb.Is("prepare") && ts.At(2).Is("from"):
		b.run(ts.From(3))
	case verb.Is("end", "begin", "null", "leave", "iterate", "break", "await", "cancel", "commit", "rollback") && ts.Index("select") < 0:
	case verb.Is("fetch"):
		_, targets := intoVariables(ts)
		b.writtenFields(targets)
	default:
		b.expression(ts)
	}
}

func isAssignment(ts scan.Tokens) bool {
	i := max(ts.PastName(0), 1)
	for ts.At(i).Is("[") {
		i = ts.Closing(i) + 1
	}
	return ts.At(i).Is(":=", "=") && (ts[0].IsName() || ts[0].Kind == scan.Bind)
}

func (b *body) assignment(ts scan.Tokens) {
	sign := ts.Outermost(":=", "=")
	if sign == len(ts) { // a setting, such as NAMES utf8
		return
	}
	b.writtenFields(ts[:sign])
	b.valueOf(ts.At(sign-1), ts[sign+1:])
}

// valueOf reads what a variable is given.
func (b *body) valueOf(variable scan.Token, value scan.Tokens) {
	if len(value) == 0 {
		return
	}
	isStatement := startsStatement(value) || startsStatement(value.Inside(0))
	if !isStatement && b.assign(variable, value, b.places.at(value[0].Pos)) {
		b.valuesWithoutStrings(value)
	} else {
		b.expression(value)
	}
}

// declaration reads "a, b type DEFAULT value", or a cursor with its query.
func (b *body) declaration(ts scan.Tokens) {
	names := 1
	for ts.At(names).Is(",") {
		names += 2
	}
	rest := ts.From(names)
	sign := rest.Outermost(":=", "=", "default", "for", "is")
	if rest.Spell(0, "alias", "for") {
		sign = len(rest)
	}
	for _, name := range ts[:min(names, len(ts))] {
		b.declare(name, rest[:sign])
	}
	switch {
	case rest.At(0).Is("condition", "exception"):
	case rest[:sign].Index("cursor") >= 0:
		for _, parameter := range rest.Inside(rest.Index("cursor") + 1).Items() {
			b.declare(parameter.At(0), parameter.From(1))
		}
		fallthrough
	default:
		b.valueOf(ts.At(0), rest.From(sign+1))
	}
}

// result reads what follows RETURN. To hand back the row that a trigger was given is to read none of its columns.
func (b *body) result(ts scan.Tokens) {
	isOwnRow := func(t scan.Token) bool { return t.Is("new", "old", "coalesce", "(", ",", ")") }
	if len(ts) > 1 && len(slices.DeleteFunc(slices.Clone(ts), isOwnRow)) > 0 {
		b.expression(ts)
	}
}

// report reads RAISE and its like, whose expressions follow a message, a comma, WHEN or the name of an option.
func (b *body) report(ts scan.Tokens) {
	start := ts.Outermost("when", "using", "set", "diagnostics", ",")
	if head := ts[:start]; head.Index(".", "(") >= 0 {
		b.values(head)
	}
	for rest := ts.From(start + 1); len(rest) > 0 && !ts[start].Is("diagnostics"); {
		stop := rest.Outermost(",", "using")
		item := rest[:stop]
		if item.At(1).Is("=", ":=") {
			item = item[2:]
		}
		b.values(item)
		rest = rest.From(stop + 1)
	}
}

// open reads what follows OPEN: a cursor, and its arguments or its query.
func (b *body) open(ts scan.Tokens) {
	if start := ts.Outermost("for", "using"); start < len(ts) {
		b.expression(ts[start+1:])
	} else if ts.Index("(") >= 0 {
		b.values(ts)
	}
}

// execute reads EXECUTE, of a text or of a prepared statement.
func (b *body) execute(ts scan.Tokens) {
	start := ts.Past(1, "immediate")
	if ts.At(start).Is("from") {
		b.emit(Statement{Text: ts.Text(b.source), Place: b.places.at(ts[0].Pos), dialect: b.dialect}, includesAnother)
		return
	}
	text := ts[start:][:ts[start:].Outermost("into", "using")]
	_, targets := intoVariables(ts)
	b.writtenFields(targets)
	arguments := ts.From(ts.Outermost("using") + 1)
	b.values(arguments[:arguments.Outermost("into")])
	if start > 1 || b.dialect.Grammar.ExecuteTakesText {
		b.run(text)
	}
}
