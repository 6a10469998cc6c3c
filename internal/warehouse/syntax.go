package warehouse

import (
	"strings"
)

// syntax is how an engine spells the few things that standard SQL does not settle.
type syntax struct {
	literal      func(s string) string
	text         string                        // a format that casts to text
	hash         string                        // a format that gives the MD5 of text, in hex
	format1Sum   func(columns []string) string // the aggregate in format 1's digest
	distinctKeys func(columns []string) string // counts the distinct keys that have no NULL
	collate      func(name string) string

	timestamp string // the type of an audit time
	anyText   string // the type that holds text of any length
	exactText string // a type for ids, which tells letter cases apart

	begin string
	// ddlCommits says that DDL ends a transaction, and so must come before it.
	ddlCommits bool
	// unguarded says that the engine has no named locks and enforces no keys, so that a MERGE must settle a race.
	unguarded bool

	addColumn    string // what follows ALTER TABLE and the name
	tableOptions string // what makes a new table one that can roll back
	overriding   string // lets a given value win over an identity column's
}

func standardLiteral(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func list(items []string) string { return strings.Join(items, ", ") }

func mapped[T any](items []T, f func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// allOf joins conditions, and passes over the empty ones.
func allOf(conditions ...string) string {
	var parts []string
	for _, c := range conditions {
		if c != "" {
			parts = append(parts, "("+c+")")
		}
	}
	if parts == nil {
		return "1 = 1"
	}
	return strings.Join(parts, " AND ")
}

func noneNull(columns []string) string {
	return strings.Join(mapped(columns, func(c string) string { return c + " IS NOT NULL" }), " AND ")
}

func countDistinct(columns []string) string { return "count(DISTINCT " + list(columns) + ")" }

func cast(value, to string) string { return "CAST(" + value + " AS " + to + ")" }
