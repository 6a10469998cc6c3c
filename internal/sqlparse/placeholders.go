package sqlparse

import "strings"

// fillPlaceholders puts a value where a report takes a parameter. A template that could stand for a
// name is an error, since nobody can say what the statement reads.
func fillPlaceholders(ts []token, d Dialect) ([]token, *Error) {
	out := ts[:0]
	optional, inObject, subscript := 0, 0, 0
	for i := 0; i < len(ts); i++ {
		t, prev := ts[i], at(out, len(out)-1)
		switch {
		case t.kind == template:
			if !standsForValue(out, t, at(ts, i+1)) {
				return nil, &Error{t.pos, "a template could hide a name"}
			}
			t = filled(ts[i:i+1], prev)
		case phrase(ts, i, "[", "[") && at(ts, i+2).is("and", "or", "where"): // Metabase's optional clause
			optional++
			i++
			t = blanked(t, ts[i])
		case optional > 0 && subscript == 0 && phrase(ts, i, "]", "]"):
			optional--
			i++
			t = blanked(t, ts[i])
		case t.kind == bind && d == Snowflake && t.text[0] == '@':
			// A stage, which the rewriter needs to see.
		case t.kind == bind && d == Snowflake && len(t.text) > 1 && isDigit(t.text[1]):
			t = token{kind: quoted, pos: t.pos, text: `"` + t.text + `"`}
		case t.is(":") && (inObject > 0 || prev.is("[")):
		case t.is(":") && at(ts, i+1).kind == quoted && !prev.endsOperand():
			return nil, &Error{t.pos, "a variable could hide a name"}
		default:
			if n := bindLength(ts, i, prev, at(out, len(out)-2)); n > 0 {
				t = filled(ts[i:i+n], prev)
				i += n - 1
			} else if t.is("{", "}") {
				inObject += bracketStep(t)
			} else if t.is("[", "]") {
				subscript += bracketStep(t)
			}
		}
		out = append(out, t)
	}
	return out, nil
}

// bindLength counts the tokens of a client's placeholder at i: ?, ?1, :name, :'name', %s, %(name)s, $name.
func bindLength(ts []token, i int, prev, beforePrev token) int {
	t, next := ts[i], at(ts, i+1)
	if t.kind == bind {
		return 1
	}
	if !t.is("?", ":", "%") {
		return 0
	}
	touching := next.kind != end && next.pos == t.end()
	if t.is("%") && touching && phrase(ts, i+1, "(") && phrase(ts, i+3, ")", "s") && ts[i+4].pos == ts[i+3].end() {
		return 5
	}
	if prev.endsOperand() && !prev.is("interval", "top", "first") || prev.is("@") && beforePrev.endsOperand() {
		return 0
	}
	switch {
	case t.is("?") && touching && next.kind == number,
		t.is(":") && touching && (next.kind == word || next.kind == text || next.kind == number),
		t.is("%") && touching && next.is("s"):
		return 2
	case t.is("?"):
		return 1
	}
	return 0
}

// filled returns a value to stand where the tokens stood. It keeps their text, for its length.
func filled(ts []token, prev token) token {
	value := "$1"
	switch {
	case prev.is("in"):
		value = "($1)"
	case prev.is("interval", "date", "time", "timestamp"):
		value = "''"
	}
	return replacing(ts[0], ts[len(ts)-1], value)
}

func blanked(first, last token) token { return replacing(first, last, "") }

// replacing returns text that stands for the tokens from first to last, which it keeps as kids.
func replacing(first, last token, with string) token {
	return token{kind: verbatim, pos: first.pos, text: with, kids: []token{last}}
}

var leadsValue = set(`= == <> != < > <= >= + - / || like ilike between limit offset interval date timestamp in top`)

// standsForValue judges a template by its neighbours: only a value fits after "=" or in an IN list.
func standsForValue(before []token, t, next token) bool {
	if strings.HasPrefix(t.text, "{%") || next.is(".") || next.isName() && next.pos == t.end() {
		return false
	}
	i := len(before) - 1
	switch prev := at(before, i); {
	case leadsValue[prev.key]:
		return true
	case prev.is("*"):
		return at(before, i-1).endsOperand()
	case prev.is("and"):
		return opensWithBetween(before[:i])
	case prev.is("(") && at(before, i-1).is("cast", "date", "to_date", "to_timestamp"):
		return leadsValue[at(before, i-2).key]
	}
	for steps := 0; at(before, i).is(",") && at(before, i-1).key == "" && steps < 100; steps++ {
		i -= 2
	}
	return at(before, i).is("(") && at(before, i-1).is("in")
}

func opensWithBetween(ts []token) bool {
	for i := len(ts) - 1; i >= max(0, len(ts)-20) && !ts[i].is("and", "or"); i-- {
		if ts[i].is("between") {
			return true
		}
	}
	return false
}
