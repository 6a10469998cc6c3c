package sqlparse

import (
	"strconv"
	"strings"
)

// nest turns each pair of brackets into one group token.
func nest(ts []token) ([]token, *Error) {
	stack := []token{{}}
	for _, t := range ts {
		switch bracketStep(t) {
		case 1:
			stack = append(stack, token{kind: group, pos: t.pos, text: t.text})
			continue
		case -1:
			top := stack[len(stack)-1]
			if len(stack) == 1 || closers[top.text] != t.text {
				return nil, &Error{t.pos, "syntax error at " + strconv.Quote(t.text)}
			}
			t, stack = top, stack[:len(stack)-1]
		}
		top := &stack[len(stack)-1]
		top.kids = append(top.kids, t)
	}
	if len(stack) > 1 {
		return nil, &Error{stack[len(stack)-1].pos, "a bracket never closes"}
	}
	return stack[0].kids, nil
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// A writer prints tokens as PostgreSQL, and keeps the way back to the original text.
type writer struct {
	strings.Builder
	tree *Tree
}

// patch returns PostgreSQL text as it was, but for its filled placeholders.
func (w *writer) patch(src string, ts []token) string {
	done := 0
	for _, t := range ts {
		if t.kind == verbatim {
			w.WriteString(src[done:t.pos])
			w.WriteString(" " + t.text + " ")
			done = t.kids[0].end()
			w.tree.marks, w.tree.replaced = append(w.tree.marks, mark{w.Len(), done}), append(w.tree.replaced, [2]int{t.pos, done})
		}
	}
	if done > 0 {
		src = w.String() + src[done:]
	}
	return strings.ReplaceAll(src, "\u00a0", "  ") // as many bytes, so no offset moves
}

// PostgreSQL cuts names at 63 bytes, so longer ones cross the parser as numbers.
const (
	longestName = 63
	longPrefix  = "feedgate:long:"
)

func (w *writer) write(ts []token) {
	for _, t := range ts {
		w.WriteByte(' ')
		w.tree.marks = append(w.tree.marks, mark{w.Len(), t.pos})
		switch {
		case t.kind == group:
			w.WriteString(t.text)
			w.write(t.kids)
			w.WriteString(closers[t.text])
		case t.kind == quoted, t.kind == word && (len(t.text) > longestName || isDigit(t.text[0])):
			w.writeName(t.name(w.tree.dialect))
		case t.kind == text:
			w.WriteString(quoteWith("'", t.unquote()))
		default:
			w.WriteString(t.text)
		}
	}
}

// writeName quotes a name. Snowflake folds up where PostgreSQL folds down, so with the case of quoted
// names swapped, two names are equal in the tree exactly when they are equal in Snowflake.
func (w *writer) writeName(name string) {
	switch {
	case len(name) > longestName || name == "":
		w.tree.long = append(w.tree.long, name)
		name = longPrefix + strconv.Itoa(len(w.tree.long)-1)
	case w.tree.dialect == Snowflake:
		name = mapASCII(name, swapCase)
	}
	w.WriteString(quoteWith(`"`, name))
}

func quoteWith(mark, s string) string { return mark + strings.ReplaceAll(s, mark, mark+mark) + mark }

// spell prints tokens on one line, as in a type's name.
func spell(ts []token) string {
	var b strings.Builder
	for i, t := range ts {
		if i > 0 && t.kind != group && t.kind != symbol && ts[i-1].kind != symbol {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
		if t.kind == group {
			b.WriteString(spell(t.kids) + closers[t.text])
		}
	}
	return b.String()
}

// The rest makes tokens for the rewriter. Each takes its position from a token of the original.

func keywords(near token, words string) []token {
	var ts []token
	for w := range strings.FieldsSeq(words) {
		k := symbol
		if isLetter(w[0]) {
			k = word
		}
		ts = append(ts, token{kind: k, pos: near.pos, text: w, key: w})
	}
	return ts
}

func exactName(near token, name string) token {
	return token{kind: quoted, pos: near.pos, text: quoteWith(`"`, name)}
}

func literal(near token, s string) token {
	return token{kind: text, pos: near.pos, text: quoteWith("'", s)}
}

func parens(near token, kids []token) token {
	return token{kind: group, pos: near.pos, text: "(", kids: kids}
}

func commaList(items ...[]token) []token {
	var ts []token
	for _, item := range items {
		if len(item) == 0 {
			continue
		}
		if len(ts) > 0 {
			ts = append(ts, keywords(item[0], ",")...)
		}
		ts = append(ts, item...)
	}
	return ts
}

func (m Marker) token(near token) token {
	return token{kind: verbatim, pos: near.pos, text: `"` + string(m) + `"`}
}

func (m Marker) call(near token, args ...[]token) []token {
	return []token{m.token(near), parens(near, commaList(args...))}
}
