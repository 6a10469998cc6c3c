package querylog

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/words"
)

// A marker is how a tool signs its queries, in a comment or in the query tag.
type marker struct {
	clue string         // a quick test before the pattern
	name *regexp.Regexp // its group is the report, where the tool gives one
	tool string
}

var markers = []marker{
	{`"node_id"`, regexp.MustCompile(`"node_id":\s*"([^"]+)"`), "dbt"},
	{"Hex query metadata", regexp.MustCompile(`"project_name":\s*"((?:[^"\\]|\\.)+)"`), "Hex"},
	{"Sigma Σ", regexp.MustCompile(`/workbook/([^"?/]+?)(?:-[0-9A-Za-z]{16,})?["?/]`), "Sigma"},
	{"modeanalytics.com", regexp.MustCompile(`/reports/(\w+)`), "Mode"},
	{"tableau-query-origins", regexp.MustCompile(`"workbook-luid":\s*"([^"]+)"`), "Tableau"},
	{"Looker Query Context", nil, "Looker"},
	{"Metabase::", nil, "Metabase"},
}

var namedComment = regexp.MustCompile(`(?m)^\s*--\s*name:\s*(.+?)\s*$`)

// consumerName prefers a tool's marker, then a report's own name, then the query tag, then the user.
func consumerName(e Entry) string {
	for _, text := range [...]string{cmp.Or(e.Original, e.SQL), e.Tag} {
		if !strings.Contains(text, "--") && !strings.Contains(text, "{") {
			continue
		}
		for _, m := range markers {
			if i := strings.Index(text, m.clue); i >= 0 {
				return m.label(text[i:])
			}
		}
		if found := namedComment.FindStringSubmatch(text); found != nil {
			return found[1]
		}
	}
	switch {
	case e.Tag != "" && (!strings.HasPrefix(e.Tag, "{") || e.User == ""): // JSON tags tend to differ on every run
		return words.Cut(e.Tag, 100)
	case e.User != "":
		return e.User
	case e.Application != "":
		return e.Application
	}
	return "logged query"
}

func (m marker) label(text string) string {
	if m.name != nil {
		if found := m.name.FindStringSubmatch(text); found != nil {
			return m.tool + ": " + strings.ReplaceAll(found[1], `\"`, `"`)
		}
	}
	return m.tool
}
