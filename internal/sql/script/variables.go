package script

import (
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// setsVariable matches psql's \set and SnowSQL's !define.
var setsVariable = regexp.MustCompile(`^(?:\\set\s+(\w+)\s|(?i:!define)\s+(\w+)\s*=)\s*([^\n]*?)[\s;]*(?:\n|$)`)

// maxGrowth bounds how much longer variables may make a script. Past it they stay as templates.
const maxGrowth = 1 << 20

// withVariables puts in the values that a script gives to its client's variables.
func withVariables(text string, d *dialect.Dialect) string {
	if !strings.Contains(text, `\set`) && !strings.Contains(text, "!define") {
		return text
	}
	values := map[string]string{}
	var result strings.Builder
	done := 0
	scanner := scan.New(text, d)
	for t := scanner.Next(); t.Kind != scan.End && result.Len() < done+maxGrowth; t = scanner.Next() {
		if value, isKnown := values[t.Variable()]; isKnown {
			if t.Text[1] == '"' {
				value = d.Quote(value)
			}
			result.WriteString(text[done:t.Pos] + value)
			done = t.End()
		}
		if t.Kind != scan.Command && !t.Is("!") {
			continue
		}
		if m := setsVariable.FindStringSubmatch(text[t.Pos:]); m != nil {
			values[strings.ToLower(m[1]+m[2])] = valueOf(m[3])
			scanner.SkipLine()
		}
	}
	return result.String() + text[done:]
}

// valueOf reads what a variable is set to. What a shell command prints could be anything.
func valueOf(arguments string) string {
	inside, isQuoted := strings.CutPrefix(arguments, "'")
	switch {
	case isQuoted && strings.HasSuffix(inside, "'"):
		return strings.NewReplacer("''", "'", `\'`, "'").Replace(strings.TrimSuffix(inside, "'"))
	case strings.Contains(arguments, "`"):
		return UnknownText
	}
	return arguments
}
