package querylog

import (
	"path"
	"strings"
)

// A Filter leaves entries out.
type Filter struct {
	Users   []string // names or patterns, in any case
	Queries []Pattern
}

// A Pattern is a test of a statement's text, and how the policy wrote it.
type Pattern struct {
	Text    string
	Matches func(string) bool
}

// Reason says why a statement is left out, or returns "".
func (f Filter) Reason(user, sql string) string {
	for _, pattern := range f.Users {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(user))
		if matched && user != "" {
			return "by the user " + user
		}
	}
	for _, p := range f.Queries {
		if p.Matches(sql) {
			return "matching " + p.Text
		}
	}
	return ""
}
