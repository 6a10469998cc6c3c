package sqlparse

import (
	"slices"
	"strings"
)

var (
	// PostgreSQL reserves these words, and in the other dialects' queries they are only ever names.
	alwaysNames = set(`analyse analyze array asymmetric authorization collation concurrently current_catalog deferrable
		do foreign freeze initially overlaps placing primary references session_user similar symmetric system_user user
		variadic verbose`)
	// These are keywords after a value, and names in place of one.
	namesAsOperands = set(`asc desc end except fetch limit offset only outer window collate binary isnull notnull
		returning minus`)
)

// A pass is one left-to-right sweep over the tokens at one level.
type pass struct {
	*rewriter
	in  []token
	out []token
}

func (p *pass) emit(ts ...token) { p.out = append(p.out, ts...) }
func (p *pass) last() token      { return at(p.out, len(p.out)-1) }

// afterOperand also counts the * of a select list and the ALL of GROUP BY ALL.
func (p *pass) afterOperand() bool {
	n := len(p.out)
	return p.last().endsOperand() || p.last().is("*") && !at(p.out, n-2).endsOperand() ||
		phrase(p.out, n-2, "by", "all")
}

// expressions rewrites all that needs no knowledge of clauses.
func (r *rewriter) expressions(ts []token) []token {
	if slices.ContainsFunc(ts, isOuterJoinMark) {
		ts = slices.DeleteFunc(slices.Clone(ts), isOuterJoinMark)
	}
	p := pass{rewriter: r, in: ts, out: make([]token, 0, len(ts))}
	for i := 0; i < len(ts); {
		switch ts[i].kind {
		case group:
			i = p.group(i)
		case symbol:
			i = p.symbol(i)
		case word:
			i = p.word(i)
		default:
			p.emit(ts[i])
			i++
		}
	}
	return p.out
}

// isOuterJoinMark recognises Oracle's (+).
func isOuterJoinMark(t token) bool { return t.isParens() && len(t.kids) == 1 && t.kids[0].is("+") }

// Each method below handles the token at i, and returns where to go on.

func (p *pass) group(i int) int {
	t := p.in[i]
	switch {
	case t.text == "[" && p.afterOperand():
		p.emit(keywords(t, "||")...)
		p.emit(parens(t, p.query(t.kids)))
		return p.path(i + 1)
	case t.text == "{" && at(t.kids, len(t.kids)-1).is("*"), t.text == "{" && at(t.kids, 0).is("*"):
		p.emit(List.call(t, p.star(p.expressions(t.kids)))...)
	case t.text == "{":
		var values [][]token
		for _, pair := range splitOn(t.kids, ",") {
			key := max(index(pair, ":"), 0)
			values = append(values, p.query(pair[:key]), p.query(from(pair, key+1)))
		}
		p.emit(List.call(t, values...)...)
	case t.text == "[":
		p.emit(List.call(t, p.query(t.kids))...)
	default:
		p.emit(parens(t, p.query(t.kids)))
	}
	return i + 1
}

// path takes the keys of a path into a VARIANT, which are no columns.
func (p *pass) path(i int) int {
	for at(p.in, i).is(":", ".") && at(p.in, i+1).isName() {
		p.emit(keywords(p.in[i], "||")...)
		p.emit(literal(p.in[i+1], p.in[i+1].text))
		i += 2
	}
	return i
}

var operators = map[string]string{"==": "=", "<=>": "is not distinct from", "&&": "and", "xor": "or", "div": "/",
	"mod": "%", "rlike": "like", "regexp": "like", "glob": "like", "minus": "except", "straight_join": "join"}

func (p *pass) symbol(i int) int {
	t := p.in[i]
	switch {
	case t.is(":") && at(p.in, i+1).isName():
		return p.path(i)
	case t.is("::") && at(p.in, i+1).kind == word:
		stop := pastType(p.in, i+1)
		p.emit(t, exactName(t, spell(p.in[i+1:stop])))
		return stop
	case t.is(".") && at(p.in, i+1).is("."):
		p.emit(t, exactName(t, "PUBLIC"))
	case t.is("!") && !p.afterOperand():
		p.emit(keywords(t, "not")...)
	case operators[t.key] != "":
		p.emit(keywords(t, operators[t.key])...)
	default:
		p.emit(t)
	}
	return i + 1
}

// pastType steps over the name of a type, which may be several words.
func pastType(ts []token, i int) int {
	if i++; at(ts, i).is("precision", "varying") {
		i++
	}
	if at(ts, i).isParens() {
		i++
	}
	i = past(ts, i, "with", "local", "time", "zone")
	return past(ts, past(ts, i, "with", "time", "zone"), "without", "time", "zone")
}

func (p *pass) asName(t token) token { return exactName(t, t.name(p.dialect)) }

func (p *pass) word(i int) int {
	t, next, afterOperand := p.in[i], at(p.in, i+1), p.afterOperand()
	switch {
	case t.is("identifier") && next.isParens(),
		t.is("table") && next.isParens() && len(next.kids) == 1 && !next.kids[0].isParens():
		p.identifier(next)
		return i + 2
	case next.is("=>"), next.is(".") && !leadsOperand[t.key], p.last().is(".") && !next.isParens():
		p.emit(p.asName(t))
	case afterOperand && t.is("match_recognize") && next.isParens():
		p.emit(t, p.matchRecognize(next))
		return i + 2
	case next.isParens() && p.isCall(t, afterOperand):
		return p.call(i)
	case t.is("ignore", "respect") && next.is("nulls"),
		t.is("from") && next.is("first", "last") && p.last().isParens() && at(p.in, i+2).is("over", "ignore", "respect"),
		t.is("with") && next.is("rollup"):
		return i + 2
	case t.is("any", "all") && p.last().is("like", "ilike") && next.isParens() && !at(next.kids, 0).is("select"):
		p.emit(List.token(t))
	case t.is("collate") && afterOperand && next.kind != end:
		p.emit(keywords(t, "||")...)
		p.emit(literal(next, next.text))
		return i + 2
	case t.is("interval") && p.dialect == MySQL:
		return p.interval(i)
	case t.is("is") && p.dialect == SQLite && !at(p.in, past(p.in, i+1, "not")).is("null", "true", "false", "distinct"):
		p.emit(keywords(t, "=")...)
		return past(p.in, i+1, "not")
	case operators[t.key] != "" && p.isOperator(t, afterOperand):
		p.emit(keywords(t, operators[t.key])...)
	case t.is("connect_by_root"), t.is("prior") && next.isName() && !leadsOperand[next.key] && index(p.in[:i], "connect") >= 0,
		p.dialect == MySQL && (t.is("binary", "straight_join") && !afterOperand || strings.HasPrefix(t.key, "sql_") && p.last().is("select")):
	case alwaysNames[t.key], namesAsOperands[t.key] && !afterOperand && !p.staysKeyword(t, next),
		t.is("only", "outer", "binary") && !next.is("join") && !p.last().is("rows", "row"),
		p.last().is("as") && !t.is("select", "with", "values", "not", "materialized"):
		p.emit(p.asName(t))
	default:
		p.emit(t)
	}
	return i + 1
}

func (p *pass) staysKeyword(t, next token) bool {
	return t.is("outer") && next.is("join") || t.is("limit") && p.last().is(",") && next.kind == number
}

func (p *pass) isOperator(t token, afterOperand bool) bool {
	if t.is("div", "mod", "xor", "straight_join") && p.dialect != MySQL || t.is("glob") && p.dialect != SQLite ||
		t.is("minus") && p.dialect != Snowflake {
		return false
	}
	return afterOperand || p.last().is("not") && at(p.out, len(p.out)-2).endsOperand()
}

// identifier puts the name in IDENTIFIER('name') or TABLE('name') in its place.
func (p *pass) identifier(argument token) {
	var parts []string
	if len(argument.kids) == 1 && argument.kids[0].kind == text {
		parts, _ = ParseName(argument.kids[0].unquote(), p.dialect)
	}
	if len(parts) == 0 {
		p.fail(argument, "a variable could hide a name")
	}
	for i, part := range parts {
		if i > 0 {
			p.emit(keywords(argument, ".")...)
		}
		p.emit(exactName(argument, part))
	}
}

// interval rewrites MySQL's INTERVAL expression UNIT.
func (p *pass) interval(i int) int {
	n := slices.IndexFunc(from(p.in, i+2), func(t token) bool {
		unit, _, _ := strings.Cut(t.key, "_")
		return intervalUnits[unit]
	})
	if n < 0 {
		p.emit(p.in[i])
		return i + 1
	}
	unit := p.in[i+2+n]
	p.emit(List.call(unit, p.query(p.in[i+1:i+2+n]), []token{literal(unit, unit.key)})...)
	return i + 3 + n
}

var intervalUnits = set(`microsecond second minute hour day week month quarter year`)
