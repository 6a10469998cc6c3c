package standin

import (
	"regexp"
	"slices"
	"strings"
)

var token = regexp.MustCompile(`(?s)/\*.*?\*/|--[^\n]*|'(?:[^'\\]|\\.|'')*'|"(?:[^"]|"")*"|` +
	`[\pL_][\pL\pN_$]*|[\d.]*\d|=>|->|[<>!]=|<>|\|\||\S`)

// tokens are Snowflake's SQL as SQLite spells it: words in upper case, and quoted names in backquotes.
type tokens []string

func tokenize(text string) (out tokens) {
	for _, t := range token.FindAllString(text, -1) {
		switch {
		case strings.HasPrefix(t, "/*"), strings.HasPrefix(t, "--"), t == ";":
		case t[0] == '\'':
			out = append(out, strings.NewReplacer(`\\`, `\`, `\'`, `''`).Replace(t))
		case t[0] == '"':
			out = append(out, backquote(strings.ReplaceAll(t[1:len(t)-1], `""`, `"`)))
		default:
			out = append(out, strings.ToUpper(t))
		}
	}
	return out
}

func backquote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
func literal(text string) string   { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func unquote(token string) string {
	if token[0] != '`' && token[0] != '\'' {
		return token
	}
	return strings.ReplaceAll(token[1:len(token)-1], token[:1]+token[:1], token[:1])
}

func (t tokens) String() string { return strings.Join(t, " ") }

// at returns where a phrase starts, or -1.
func (t tokens) at(phrase string) int {
	words := strings.Fields(phrase)
	for i := range t {
		if len(t)-i >= len(words) && slices.Equal(t[i:i+len(words)], words) {
			return i
		}
	}
	return -1
}

func (t tokens) has(phrase string) bool { return t.at(phrase) >= 0 }

// after returns what follows a phrase, or nil.
func (t tokens) after(phrase string) tokens {
	if !t.has(phrase) {
		return nil
	}
	return t[t.at(phrase)+len(strings.Fields(phrase)):]
}

// closing returns the position of the bracket that closes the one at open.
func (t tokens) closing(open int) int {
	for depth := 0; ; open++ {
		depth += map[string]int{"(": 1, ")": -1}[t[open]]
		if depth == 0 {
			return open
		}
	}
}

// take moves past a phrase, if that comes next.
func (t *tokens) take(phrase string) bool {
	words := strings.Fields(phrase)
	if len(*t) < len(words) || !slices.Equal((*t)[:len(words)], words) {
		return false
	}
	*t = (*t)[len(words):]
	return true
}

// takeOne moves past the first of the phrases that comes next, and returns it or "".
func (t *tokens) takeOne(phrases ...string) string {
	for _, phrase := range phrases {
		if t.take(phrase) {
			return phrase
		}
	}
	return ""
}

// next moves past a name or a string, and returns it.
func (t *tokens) next() string {
	first := unquote((*t)[0])
	*t = (*t)[1:]
	return first
}

// path moves past a name with dots in it.
func (t *tokens) path() []string {
	parts := []string{t.next()}
	for t.take(".") {
		parts = append(parts, t.next())
	}
	return parts
}

// until moves up to the first of the phrases that is outside brackets, or to the end, and returns what it has passed.
func (t *tokens) until(phrases ...string) (passed tokens) {
	for len(*t) > 0 {
		if ahead := *t; ahead.takeOne(phrases...) != "" {
			break
		}
		end := 1
		if (*t)[0] == "(" {
			end += t.closing(0)
		}
		passed, *t = append(passed, (*t)[:end]...), (*t)[end:]
	}
	return passed
}

// bracketed moves past a list in brackets, and returns its items.
func (t *tokens) bracketed() (items []tokens) {
	end := t.closing(0)
	for inner := (*t)[1:end]; len(inner) > 0; inner.take(",") {
		items = append(items, inner.until(","))
	}
	*t = (*t)[end+1:]
	return items
}

// rewriteCalls replaces each call of a function, the innermost first.
func (t tokens) rewriteCalls(function string, rewrite func(arguments tokens) tokens) tokens {
	i := t.at(function + " (")
	if i < 0 {
		return t
	}
	end := t.closing(i + 1)
	return slices.Concat(t[:i], rewrite(t[i+2:end].rewriteCalls(function, rewrite)), t[end+1:].rewriteCalls(function, rewrite))
}

func call(function string, arguments tokens) tokens {
	return slices.Concat(tokens{function, "("}, arguments, tokens{")"})
}
