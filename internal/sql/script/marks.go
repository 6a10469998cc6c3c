package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// A mark is an instruction to a template engine or a client, as a span of the script.
type mark struct {
	start, end int
	role       role
}

type role uint8

const (
	plain        role = iota // it chooses nothing
	opens                    // a branch
	opensSkipped             // a branch that a loop of one round does not take
	opensAside
	alternates
	closes
	includes // text from elsewhere
)

// Template engines work on bare text, within strings and comments too, so these do.
var (
	jinjaTag = regexp.MustCompile(`(?s)\{%[-+]?\s*(end)?(if|elif|elsif|else|unless|for|set|assign|do|macro|call|filter|with|block|raw|` +
		`import|from|include|snapshot|test|materialization|condition|break|continue)\b(.*?)%\}` +
		`|\{\{[^{}]*\bloop\.(?:last|first)\b[^{}]*\}\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}`) // these two print no SQL of note
	betweenRounds  = regexp.MustCompile(`^\s*(?:not\s+loop\.(?:last|first)|loop\.index0?\s*(?:>|!=)|loop\.nextitem)`)
	onlySeparates  = regexp.MustCompile(`(?i)^(?:[\s,;+*|-]|\b(?:union|all|distinct|intersect|except|and|or)\b|'[^']*')*\{%`)
	optionalClause = regexp.MustCompile(`(?s)\[\[(?:[^\]]|\][^\]])*?\{\{.*?\]\]`)
	psqlCondition  = regexp.MustCompile(`^\\(if|elif|else|endif)\b`)
)

// findMarks returns the marks of a script, in order.
func findMarks(text string, d *dialect.Dialect) (marks []mark) {
	if !strings.Contains(text, "{") && !strings.Contains(text, `\if`) {
		return nil
	}
	for _, m := range jinjaTag.FindAllStringSubmatchIndex(text, -1) {
		tag := mark{start: m[0], end: m[1]}
		if m[4] >= 0 {
			tag.role = roleOf(m[2] >= 0, text[m[4]:m[5]], text[m[6]:m[7]])
		}
		if tag.role == opensSkipped && !onlySeparates.MatchString(text[tag.end:]) {
			tag.role = opens
		}
		marks = append(marks, tag)
	}
	for _, m := range optionalClause.FindAllStringIndex(text, -1) {
		marks = append(marks, mark{m[0], m[0] + 2, opens})
		if clause := text[m[0]:m[1]]; strings.Contains(clause, "--") || strings.Contains(clause, "#") { // its comment hides a default
			marks = append(marks, mark{m[1] - 2, m[1] - 1, alternates})
		}
		marks = append(marks, mark{m[1] - 1, m[1], closes}, mark{m[1] - 2, m[1] - 1, plain})
	}
	marks = append(marks, psqlMarks(text, d)...)
	slices.SortStableFunc(marks, func(a, b mark) int { return a.start - b.start })
	return withoutOverlaps(marks)
}

// withoutOverlaps leaves out a mark that starts within another, such as an \endif inside a tag. Two may have the same place.
func withoutOverlaps(marks []mark) []mark {
	var last mark
	return slices.DeleteFunc(marks, func(m mark) bool {
		overlaps := m.start < last.end && (m.start != last.start || m.end != last.end)
		if !overlaps {
			last = m
		}
		return overlaps
	})
}

func psqlMarks(text string, d *dialect.Dialect) (marks []mark) {
	if !strings.Contains(text, `\`) {
		return nil
	}
	scanner := scan.New(text, d)
	for t := scanner.Next(); t.Kind != scan.End; t = scanner.Next() {
		if t.Kind != scan.Command {
			continue
		}
		if m := psqlCondition.FindStringSubmatch(t.Text); m != nil {
			verb, isEnd := strings.CutPrefix(m[1], "end")
			marks = append(marks, mark{t.Pos, t.End(), roleOf(isEnd, verb, "")})
		}
	}
	return marks
}

func roleOf(isEnd bool, verb, rest string) role {
	switch verb {
	case "elif", "elsif", "else":
		return alternates
	case "include":
		return includes
	case "if", "unless", "for", "macro", "call", "test", "materialization", "set":
	default:
		return plain
	}
	switch {
	case isEnd:
		return closes
	case verb == "set" && strings.Contains(rest, "="):
		return plain
	case verb == "if" && betweenRounds.MatchString(rest):
		return opensSkipped
	case verb == "if", verb == "unless", verb == "for":
		return opens
	}
	return opensAside
}

// withoutMarks blanks the marks. What one includes becomes a template, since it could be anything.
func withoutMarks(text string, marks []mark) []byte {
	result := []byte(text)
	for _, m := range marks {
		blank(result[m.start:m.end])
		if m.role == includes {
			copy(result[m.start:], UnknownText)
		}
	}
	return result
}

var (
	bindsVariable = regexp.MustCompile(`^\{%[-+]?\s*(?:for|set|assign)\b`)
	quotedText    = regexp.MustCompile(`'[^']*'|"[^"]*"`)
)

func hintsIn(text string, marks []mark) (hints []string) {
	for _, m := range marks {
		if tag := text[m.start:m.end]; bindsVariable.MatchString(tag) {
			hints = append(hints, quotedText.FindAllString(tag, -1)...)
		}
	}
	return hints
}

// callsIn returns, for each tag that calls something, the texts of its strings. They may be SQL, or the names of a table and its columns.
func callsIn(text string, marks []mark, d *dialect.Dialect) (calls []Statement) {
	places := newLocator(text, Place{1, 1})
	for _, m := range marks {
		tag := text[m.start:m.end]
		if !strings.Contains(tag, "(") || !strings.ContainsAny(tag, `'"`) {
			continue
		}
		var texts []string
		for _, quoted := range quotedText.FindAllString(tag, -1) {
			texts = append(texts, quoted[1:len(quoted)-1])
		}
		calls = append(calls, Statement{Text: strings.Join(texts, ";"), Place: places.at(m.start), dialect: d})
	}
	return calls
}
