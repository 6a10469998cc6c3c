package render

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/doctor"
	"github.com/feedgate/feedgate/internal/words"
)

// Doctor writes each trial, and then the grants that are missing, ready to paste.
func Doctor(p Page, r *doctor.Result) {
	var connections []string
	grants := map[string][]string{}
	for _, t := range r.Trials {
		label := string(t.Status)
		if t.Status == doctor.Failed {
			label = strings.ToUpper(label)
		}
		p.line("%-6s %s: %s", label, t.Subject, strings.TrimSuffix(t.Detail, "."))
		if t.Hint != "" && t.Grants == nil {
			p.line("       %s", words.Sentence(t.Hint))
		}
		for _, grant := range t.Grants {
			if grants[t.Connection] == nil {
				connections = append(connections, t.Connection)
			}
			if !slices.Contains(grants[t.Connection], grant) {
				grants[t.Connection] = append(grants[t.Connection], grant)
			}
		}
	}
	for _, connection := range connections {
		p.line("")
		p.line("On %s, have an administrator run:", connection)
		for _, grant := range grants[connection] {
			p.code(grant + ";")
		}
	}
	p.line("")
	if n := r.Failures(); n > 0 {
		p.line("%s failed. Mend %s and run this again, since one failure can hide another.", words.Count(n, "check"), words.Pick(n,
			"it", "them"))
	} else {
		p.line("All that the policy needs is in place.")
	}
}
