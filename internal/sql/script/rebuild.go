package script

import (
	"strings"

	"github.com/feedgate/feedgate/internal/sql/scan"
)

// concatenated divides an expression into the values that it joins together.
func concatenated(ts scan.Tokens) (parts []scan.Tokens) {
	if inside := ts.Inside(1); ts.At(0).Is("concat") && len(inside)+3 == len(ts) && len(inside) > 0 {
		return inside.Items()
	}
	for {
		stop := ts.Outermost("||")
		parts = append(parts, ts[ts.Past(0, ":"):max(stop, ts.Past(0, ":"))])
		if stop == len(ts) {
			return parts
		}
		ts = ts[stop+1:]
	}
}

// rebuild returns the text that some values make when they are joined. The strings within unknown pieces become hints.
func (w *walker) rebuild(parts []scan.Tokens, depth int) string {
	var b strings.Builder
	for _, part := range parts {
		arguments := part.Inside(1).Items()
		switch first := part.At(0); {
		case isString(first) && (len(part) == 1 || part[1].Is("::") || isString(part[1])):
			for i := 0; isString(part.At(i)); i++ { // a literal may be continued by another
				b.WriteString(part[i].Unquote(w.dialect))
			}
		case first.Is("quote_literal", "quote_nullable", "quote"):
			b.WriteString("''")
		case first.Is("format") && len(arguments) > 0 && depth < maxDepth:
			b.WriteString(formatPlace.ReplaceAllStringFunc(w.rebuild(concatenated(arguments[0]), depth+1), filledIn))
			w.hint(part.From(2 + len(arguments[0])))
		case first.Is("concat") && len(arguments) > 0 && depth < maxDepth:
			b.WriteString(w.rebuild(arguments, depth+1))
		default:
			b.WriteString(UnknownText)
			w.hint(part)
		}
	}
	return b.String()
}

func filledIn(place string) string {
	switch place[len(place)-1] {
	case '%':
		return "%"
	case 'L':
		return "''"
	}
	return UnknownText
}

func (w *walker) hint(ts scan.Tokens) {
	for _, t := range ts {
		if isString(t) {
			w.hints = append(w.hints, t.Unquote(w.dialect))
		}
	}
}
