package scan

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// Wild stands for a template within a name. No engine allows it in one.
const Wild = "\x00"

var (
	templatePart = regexp.MustCompile(`(?s)\{\{.*?\}\}|<%.*?%>|\[\[.*?\]\]|[$&]?\{.*?\}|@[\w:]+@|[$&:]"?\w+"?`)
	dbtReference = regexp.MustCompile(`^\{\{-?\s*(?:ref|source)\s*\((?:[^,()]*,)?\s*['"](\w+)['"]\s*(?:,\s*\w+\s*=[^()]*)?\)\s*-?\}\}$`)
	dbtThis      = regexp.MustCompile(`^\{\{-?\s*this\s*-?\}\}$`)
	dbtVariable  = regexp.MustCompile(`\b(?:env_)?var\s*\(\s*['"][^'"]*['"]`)
	airflowValue = regexp.MustCompile(`^\{\{-?\s*(?:ti|task_instance|dag_run|params|var|macros)[.\[]`)
	notArguments = regexp.MustCompile(`[(,]\s*\w+\s*=|\|\s*\w+`)
)

// Pattern returns the parts of the name that a template stands in, with [Wild] for what is not known.
func (t Token) Pattern(d *dialect.Dialect) []string {
	if m := dbtReference.FindStringSubmatch(t.Text); m != nil {
		return []string{Wild, Fold(m[1], d)}
	}
	if t.IsOwnTable() {
		return []string{"this"}
	}
	if strings.IndexByte("\"`", t.Text[0]) >= 0 {
		name := templatePart.ReplaceAllLiteralString(t.Text[1:len(t.Text)-1], Wild)
		if d.Grammar.NamesArePaths {
			return splitPath(name)
		}
		return []string{name}
	}
	return []string{Fold(templatePart.ReplaceAllLiteralString(t.Text, Wild), d)}
}

// IsOwnTable reports whether the token is dbt's name for the table that the SQL itself builds.
func (t Token) IsOwnTable() bool { return t.Kind == Template && dbtThis.MatchString(t.Text) }

// IsWild reports whether a template hides any of a name.
func IsWild(name string) bool { return strings.Contains(name, Wild) }

// Fits reports whether a name could be what a part of a [Token.Pattern] stands for, in any letter case.
func Fits(pattern, name string) bool {
	pieces := strings.Split(strings.ToLower(pattern), Wild)
	rest, ok := strings.CutPrefix(strings.ToLower(name), pieces[0])
	last := len(pieces) - 1
	if last == 0 {
		return ok && rest == ""
	}
	for i := 1; i < last && ok; i++ {
		_, rest, ok = strings.Cut(rest, pieces[i])
	}
	return ok && strings.HasSuffix(rest, pieces[last])
}

// Arguments returns the text that a macro is given, without the names of its variables and its parameters.
func (t Token) Arguments() string {
	text := notArguments.ReplaceAllLiteralString(dbtVariable.ReplaceAllLiteralString(t.Text, "("), "(")
	start := strings.IndexAny(text, "(:'\"")
	if t.Text[0] != '{' || start < 0 || airflowValue.MatchString(t.Text) {
		return ""
	}
	return text[start:]
}

// Variable returns the name of the client's variable that a template stands for, as in :x, :"x" or &{x}. It is empty if there is none.
func (t Token) Variable() string {
	if t.Kind != Template || t.Text[0] != ':' && t.Text[0] != '&' {
		return ""
	}
	return strings.ToLower(strings.Trim(t.Text[1:], `"{}`))
}

// Words returns the words of any text, in lower case.
func Words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), SplitsWords)
}

// SplitsWords reports whether a name without quotes cannot have the character.
func SplitsWords(r rune) bool { return r < utf8.RuneSelf && !isWordByte(byte(r)) || r == '\u00a0' }
