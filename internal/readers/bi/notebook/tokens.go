package notebook

import (
	"regexp"
	"slices"
	"strings"
)

// A token is one of Python. R's strings and assignments are near enough.
type token struct {
	kind     tokenKind
	text     string
	isFormat bool // it is an f-string
}

type tokenKind uint8

const (
	sign tokenKind = iota
	word
	literal
)

func (t token) is(texts ...string) bool { return t.kind != literal && slices.Contains(texts, t.text) }

func (t token) isSQL() bool { return t.kind == literal && readsTables.MatchString(t.text) }

var (
	nextToken = regexp.MustCompile(`(?s)^(?:[ \t]+|\\\n|#[^\n]*|` +
		`([rRbBuUfF]{0,2})(?:"""((?:[^\\]|\\.)*?)"""|'''((?:[^\\]|\\.)*?)'''|"((?:[^"\\]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')()|` +
		`(\w+)|(\+=|<-|[=!<>]=|.))`)
	escapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, " ", `\"`, `"`, `\'`, `'`, "\\\n", "")
)

// tokenize leaves out the ends of lines that are within brackets.
func tokenize(source string) (tokens []token) {
	for depth := 0; source != ""; {
		at := nextToken.FindStringSubmatchIndex(source)
		group := func(i int) string { return source[max(at[2*i], 0):max(at[2*i+1], 0)] }
		switch prefix, mark := strings.ToLower(group(1)), group(8); {
		case at[12] >= 0:
			t := token{literal, group(2) + group(3) + group(4) + group(5), strings.Contains(prefix, "f")}
			if !strings.Contains(prefix, "r") {
				t.text = escapes.Replace(t.text)
			}
			tokens = append(tokens, t)
		case group(7) != "":
			tokens = append(tokens, token{kind: word, text: group(7)})
		case mark != "" && (mark != "\n" || depth <= 0):
			tokens = append(tokens, token{text: mark})
			depth += strings.Count("([{", mark) - strings.Count(")]}", mark)
		}
		source = source[at[1]:]
	}
	return tokens
}
