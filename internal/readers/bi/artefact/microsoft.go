package artefact

import (
	"regexp"

	"github.com/feedgate/feedgate/manifests"
)

// microsoftForms matches [name], AS 'name', a column and its 'name' in a list, and TOP 100 PERCENT.
// It matches other strings too, so that nothing is looked for within them.
var microsoftForms = regexp.MustCompile(`(?i)'[^']*'|(^|[^\w)\]:])\[([a-z_][^\[\]']*)\]|(\bas\s*|,\s*[\w.]+\s+)'([^']+)'|` +
	`\b(top\s+\d+)\s+percent\b`)

var typedLiteral = regexp.MustCompile(`(?i)\b(date|time|timestamp|timestamptz|interval|jsonb?|uuid)\s+$`)

// InDialect rewrites the forms that SQL has in Microsoft's tools.
func InDialect(sql string, d manifests.Dialect) string {
	return microsoftForms.ReplaceAllStringFunc(sql, func(match string) string {
		switch m := microsoftForms.FindStringSubmatch(match); {
		case m[2] != "":
			return m[1] + d.Quote(m[2])
		case m[4] != "" && !typedLiteral.MatchString(m[3]):
			return m[3] + d.Quote(m[4])
		case m[5] != "":
			return m[5]
		}
		return match
	})
}
