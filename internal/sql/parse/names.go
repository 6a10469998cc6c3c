package parse

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// atName reports whether the cursor is at what may be a name.
func (p *parser) atName() bool {
	kind := p.token.Kind
	return kind == scan.Quoted || kind == scan.Template || kind == scan.Word && !p.grammar.Reserved[p.token.Key]
}

// name parses one part of a name, where only a name can stand. What a template hides of it is [scan.Wild].
func (p *parser) name() string {
	switch t := p.token; {
	case t.Kind == scan.Template:
		p.passOne()
		pattern := t.Pattern(p.dialect)
		return pattern[len(pattern)-1]
	case t.IsName(), t.Kind == scan.String && p.grammar.StringAliases:
		p.next()
		return cmp.Or(t.Name(p.dialect), `""`) // no node can hold an empty name
	}
	p.fail()
	return ""
}

func (p *parser) nameNode() *pg.Node { return pgquery.Name(p.name()) }

// dottedName parses a name of any number of parts. It stops before ".*".
func (p *parser) dottedName(parts []string) []string {
	switch {
	case p.sees("identifier", "("):
		p.next()
		parts = append(parts, p.computedName()...)
	case p.token.Kind == scan.Template:
		parts = append(parts, p.token.Pattern(p.dialect)...)
		p.passOne()
	default:
		parts = append(parts, p.name())
	}
	for p.at(".") && !p.peek(1).Is("*") {
		p.next()
		if p.at(".") && p.dialect.FallbackSchema != "" { // as in db..table
			parts = append(parts, p.dialect.FallbackSchema)
			continue
		}
		parts = append(parts, p.name())
	}
	return parts
}

// computedName parses the brackets of IDENTIFIER(…) or TABLE(…), which hold a name or a variable that has one.
func (p *parser) computedName() []string {
	if p.peek(1).Kind == scan.String && p.peek(2).Is(")") {
		text := p.peek(1).Unquote(p.dialect)
		if inner := scan.All(text, p.dialect); len(inner) > 0 && inner.PastName(0) == len(inner) {
			p.moveTo(p.pos + 3)
			return inner.NameAt(0, p.dialect)
		}
	}
	p.passOne()
	return []string{scan.Wild}
}

func (p *parser) tableName() *pg.RangeVar {
	if !p.atName() && p.token.Kind != scan.String {
		p.fail()
	}
	location := p.location()
	return p.rangeVar(p.dottedName(make([]string, 0, 3)), location)
}

func (p *parser) rangeVar(parts []string, location int32) *pg.RangeVar {
	if len(parts) > 3 || parts[len(parts)-1] == "" {
		panic(&Error{int(location), "this is not a table's name"})
	}
	var full [3]string
	copy(full[3-len(parts):], parts)
	return &pg.RangeVar{Catalogname: full[0], Schemaname: full[1], Relname: full[2], Inh: true, Location: location}
}

// clauseWords may follow an expression or a table, and are not reserved in every dialect.
var clauseWords = dialect.WordsOf(`except minus limit offset fetch window qualify returning for lock start connect procedure with
	join straight_join inner left right full outer cross natural asof using set values partition match_condition
	tablesample sample pivot unpivot match_recognize resample use force ignore indexed at before changes end`)

// atBareAlias reports whether the cursor is at an alias that has no AS. A template is none, as it could be a whole clause.
func (p *parser) atBareAlias() bool {
	switch p.token.Kind {
	case scan.Quoted:
		return true
	case scan.String:
		return p.grammar.StringAliases
	case scan.Word:
		return !p.grammar.Reserved[p.token.Key] && (!clauseWords[p.token.Key] || p.endsAliasNext())
	}
	return false
}

func (p *parser) endsAliasNext() bool {
	next := p.peek(1)
	if p.at("at", "before", "changes", "end", "sample", "pivot", "resample", "partition") {
		return !next.Is("(", "bernoulli", "row", "system", "block", "system_time")
	}
	return next.Kind == scan.End || next.Is(",", ")", "from", "where", "on", "group", "order")
}

// alias parses an alias, if there is one.
func (p *parser) alias() string {
	if p.take("as") || p.atBareAlias() {
		return p.name()
	}
	return ""
}

// typeName parses a type within an expression. The tree has it as one name, spelled as it was written.
func (p *parser) typeName() *pg.TypeName {
	first := p.pos
	p.dottedName(nil)
	for p.takeTypeSuffix() {
	}
	return p.spelledType(first)
}

func (p *parser) takeTypeSuffix() bool {
	isDimension := p.at("[") && (p.peek(1).Is("]") || !p.grammar.ColonPaths && p.peek(1).Kind == scan.Number)
	if p.at("(") || isDimension {
		p.moveTo(int(p.closers[p.pos]) + 1)
		return true
	}
	return p.take("precision") || p.take("varying") || p.take("unsigned") ||
		p.take("with", "time", "zone") || p.take("without", "time", "zone") || p.take("with", "local", "time", "zone")
}

// restAsType parses a type that lasts until the brackets around it close.
func (p *parser) restAsType() *pg.TypeName {
	first := p.pos
	p.typeName()
	for p.token.Kind == scan.Word || p.token.Kind == scan.String || p.at("(", "[") {
		p.moveTo(max(p.pos, int(p.closers[p.pos])) + 1)
	}
	return p.spelledType(first)
}

// spelledType makes a type of the tokens from first up to the cursor.
func (p *parser) spelledType(first int) *pg.TypeName {
	var b strings.Builder
	for i, t := range p.tokens[first:p.pos] {
		before := p.tokens.At(first + i - 1)
		if t.Is("select") {
			p.moveTo(first + i)
			p.fail()
		}
		if i > 0 && t.Kind != scan.Symbol && (before.Kind != scan.Symbol || before.Is(")")) {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return &pg.TypeName{Names: []*pg.Node{pgquery.Name(b.String())}}
}
