package script

import (
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// routine reads a function, a procedure or a DO. It returns why its body cannot be read, if it cannot.
func (b *body) routine(s Statement, ts scan.Tokens) (unreadable string) {
	if s.Class == Routine {
		b.unit.Name, b.unit.Callable = s.Target, true
	}
	if !ts[0].Is("do") {
		open := max(0, ts.Index("("))
		b.parameters(ts.Inside(open))
		ts = ts.From(ts.Closing(open) + 1)
	}
	start, isQuoted := bodyStart(ts, b.dialect)
	options := ts[:start]
	if isQuoted {
		options = ts
	}
	language := b.options(options)
	isForeign := language != "sql" && language != "plpgsql"
	isClass := isQuoted && b.dialect.Grammar.ScriptsDeclare // where no SQL is ever in a string
	switch {
	case s.Object == "function" && b.dialect.Grammar.ForeignFunctionsReadNoTables && (isForeign || isClass || start == len(ts)):
		return ""
	case isForeign:
		return "the body is " + language + ", which is not parsed"
	case start == len(ts):
		return "the body is not there"
	case !isQuoted:
		b.block(ts[start:])
		return ""
	}
	code := ts[start]
	inner := b.newBody(code.Unquote(b.dialect), b.places.at(code.Pos+code.OpeningLength()))
	inner.block(scan.All(inner.source, b.dialect))
	b.sql(ts.From(start + ts[start:].Outermost("call"))) // which follows a procedure that has no name
	return ""
}

// bodyStart finds a routine's body among the tokens after its parameters.
func bodyStart(ts scan.Tokens, d *dialect.Dialect) (start int, isQuoted bool) {
	for i := 0; i < len(ts); i = ts.Closing(i) + 1 {
		t, before, next := ts[i], ts.At(i-1), ts.At(i+1)
		switch {
		case t.Kind == scan.String && (before.Is("as") || ts[0].Is("do") && !before.Is("language")):
			return i, true
		case t.Is("begin", "return", "declare"):
			return i, false
		case t.Is("as") && next.Is("(", "select", "with", "from"):
			return i + 1, false
		case d.Grammar.BodiesAreMarked, before.Is("character"), next.Is("time"):
		case statementVerbs[t.Key], proceduralVerbs[t.Key], t.Is("truncate"), next.Is(":"):
			return i, false
		}
	}
	return len(ts), false
}

// options reads what is said of a routine besides its parameters and its body, and returns its language.
func (b *body) options(ts scan.Tokens) (language string) {
	language = "sql"
	for i := 0; i < len(ts); i = ts.Closing(i) + 1 {
		switch next := ts.At(i + 1); {
		case ts[i].Is("language") && (next.IsName() || next.Kind == scan.String):
			language = strings.ToLower(next.Name(b.dialect))
		case ts.Spell(i, "returns", "trigger"):
			b.unit.IsTrigger = true
		case ts.Spell(i, "returns", "table"):
			for _, column := range ts.Inside(i + 2).Items() {
				b.declare(column.At(0), nil)
			}
		case ts.Spell(i, "set", "search_path"):
			stop := min(i+4, len(ts))
			for ts.At(stop).Is(",") {
				stop = min(stop+2, len(ts))
			}
			b.sql(ts[i:stop])
		}
	}
	return language
}

func (b *body) parameters(list scan.Tokens) {
	for n, ts := range list.Items() {
		for ts.At(0).Is("in", "out", "inout", "variadic") && len(ts) > 1 {
			ts = ts[1:]
		}
		ts = ts[:ts.Outermost("default", "=")]
		typ := ts
		if ts.PastName(0) == 1 && len(ts) > 1 && !ts[1].Is("%", "[", "(") {
			typ = ts[1:]
			b.declare(ts[0], typ)
		}
		if b.dialect.RowsAreValues {
			b.declare(scan.Token{Kind: scan.Word, Key: "$" + strconv.Itoa(n+1), Pos: ts.At(0).Pos}, typ)
		}
	}
}

// declare adds a variable. Its type may be a table's row, or be taken from a column, which is then read.
func (b *body) declare(name scan.Token, typ scan.Tokens) {
	if !name.IsName() {
		return
	}
	var v Variable
	typ = typ.From(typ.Past(0, "constant"))
	stop := typ.PastName(0)
	switch {
	case typ.Spell(0, "alias", "for"):
		v.Type = b.typeOf(typ.At(2))
	case typ.Spell(0, "row", "type", "of"):
		v.Type = typ.NameAt(3, b.dialect)
	case typ.Spell(stop, "%", "type"):
		b.columnAsType(typ[:stop])
	case typ.Spell(0, "type", "of"):
		b.columnAsType(typ[2:typ.PastName(2)])
	case b.dialect.RowsAreValues && !typ.At(stop).Is("("):
		v.Type = typ.NameAt(0, b.dialect)
	}
	key := strings.ToLower(name.Name(b.dialect))
	isSame := func(earlier Variable) bool { return slices.Equal(earlier.Type, v.Type) }
	if !slices.ContainsFunc(b.unit.Variables[key], isSame) {
		b.unit.Variables[key] = append(b.unit.Variables[key], v)
	}
}

// TriggerRow is the type of a variable that is another name for NEW or OLD.
var TriggerRow = []string{scan.Wild}

func (b *body) typeOf(variable scan.Token) []string {
	if variable.Is("new", "old") {
		return TriggerRow
	}
	if declared := b.unit.Variables[variable.Folded()]; declared != nil {
		return declared[len(declared)-1].Type
	}
	return nil
}

func (b *body) columnAsType(name scan.Tokens) {
	if last := len(name) - 1; last >= 2 {
		b.query("SELECT "+name[last].Text+" FROM ", name[:last-1].Text(b.source), name[0])
	}
}
