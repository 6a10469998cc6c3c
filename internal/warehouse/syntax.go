package warehouse

import (
	"strings"
)

// syntax is how an engine spells the few things that standard SQL does not settle.
type syntax struct {
	literal      func(s string) string
	text         string                        // a format that casts to text
	hash         string                        // a format that gives the MD5 of text, in hex
	digest       func(columns []string) string // an aggregate that does not depend on the order of the rows
	distinctKeys func(columns []string) string // counts the distinct keys that have no NULL

	timestamp string // the type of an audit time
	begin     string
	// lock makes appends to one table take turns. Its argument is a literal.
	lock func(s session, key string) (unlock func(), err error)
	// ddlCommits says that DDL ends a transaction, and so must come before it.
	ddlCommits bool
	collate    func(name string) string
}

func standardLiteral(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func list(items []string) string { return strings.Join(items, ", ") }

func mapped(items []string, f func(string) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func noneNull(columns []string) string {
	return strings.Join(mapped(columns, func(c string) string { return c + " IS NOT NULL" }), " AND ")
}

func countDistinct(columns []string) string { return "count(DISTINCT " + list(columns) + ")" }
