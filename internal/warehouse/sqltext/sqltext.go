// Package sqltext builds the pieces of SQL that every engine spells alike. It runs nothing.
package sqltext

import (
	"fmt"
	"strings"
)

// True is a condition that every row meets.
const True = "1 = 1"

// Literal writes a string as standard SQL does, where a backslash is an ordinary character.
func Literal(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// List joins items with commas.
func List(items []string) string { return strings.Join(items, ", ") }

// Map returns the text of each item.
func Map[T any](items []T, text func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = text(item)
	}
	return out
}

// ListOf joins the text of each item with commas.
func ListOf[T any](items []T, text func(T) string) string { return List(Map(items, text)) }

// AllOf joins conditions with AND, and passes over the empty ones.
func AllOf(conditions ...string) string {
	var parts []string
	for _, c := range conditions {
		if c != "" {
			parts = append(parts, "("+c+")")
		}
	}
	if parts == nil {
		return True
	}
	return strings.Join(parts, " AND ")
}

// NoneNull is the condition that every one of the columns has a value.
func NoneNull(columns []string) string {
	return strings.Join(Map(columns, func(c string) string { return c + " IS NOT NULL" }), " AND ")
}

// CountDistinct counts the distinct combinations of the columns' values.
func CountDistinct(columns []string) string { return "count(DISTINCT " + List(columns) + ")" }

// Cast converts a value to a type.
func Cast(value, to string) string { return "CAST(" + value + " AS " + to + ")" }

// TrimFraction is the text of a number without the zeros that end its fraction.
func TrimFraction(text string) string {
	return fmt.Sprintf("CASE WHEN %s LIKE '%%.%%' THEN rtrim(rtrim(%[1]s, '0'), '.') ELSE %[1]s END", text)
}

// AnyValue is the condition that at least one of the columns has a value.
func AnyValue(columns []string) string {
	return "(" + strings.Join(Map(columns, func(c string) string { return c + " IS NOT NULL" }), " OR ") + ")"
}

// Holds is true where a condition is, and false where it is false or NULL.
func Holds(condition string) string { return "coalesce(" + condition + ", 1 = 0)" }
