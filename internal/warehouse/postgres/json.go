package postgres

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

var jsonSyntax = &warehouse.JSONSyntax{
	Text: func(value string, of manifests.Type, at manifests.Path) string {
		return extract(asJSON(value, of), at, ">")
	},
	Keys: func(value string, of manifests.Type, at manifests.Path) string {
		object := "(" + sqltext.Cast(asJSON(value, of), "jsonb") + " #> " + keyList(at) + ")"
		return fmt.Sprintf("CASE WHEN jsonb_typeof(%s) = 'object' THEN (SELECT CAST(json_agg(k) AS text) FROM "+
			"jsonb_object_keys(%[1]s) k) END", object)
	},
	Move: func(value string, of manifests.Type, from, to manifests.Path) string {
		document := sqltext.Cast(asJSON(value, of), "jsonb")
		moved := fmt.Sprintf("jsonb_set(%s #- %s, %s, %[1]s #> %[2]s)", document, keyList(from), keyList(to))
		return fmt.Sprintf("CASE WHEN %s #> %s IS NOT NULL AND %[1]s #> %[3]s IS NULL THEN %s ELSE %s END",
			document, keyList(from), keyList(to), sqltext.Cast(moved, typefit.Uncollated(of).String()), value)
	},
	Matches: matches,
	KindOf: func(value string, of manifests.Type, at manifests.Path) string {
		return "jsonb_typeof(" + sqltext.Cast(extract(asJSON(value, of), at, ""), "jsonb") + ")"
	},
}

func matches(text, pattern string) string {
	return text + ` COLLATE "C" ~ ` + literal("^("+pattern+")$")
}

// asJSON passes over text that does not start as a document does. What starts so and is none fails, as it would in a report.
func asJSON(value string, of manifests.Type) string {
	if of.Family == manifests.JSON {
		return "(" + value + ")"
	}
	return fmt.Sprintf("(CASE WHEN left(ltrim(%s, E' \\t\\r\\n'), 1) IN ('{', '[') THEN CAST(%[1]s AS jsonb) END)", value)
}

// extract follows a path, to JSON or, with a second ">", to text. Arrows are the quicker, but take no number for a key.
func extract(document string, path manifests.Path, asText string) string {
	if len(path) == 0 || slices.Contains(path, manifests.Element) {
		return "(" + document + " #>" + asText + " " + keyList(path) + ")"
	}
	for _, key := range path[:len(path)-1] {
		document += " -> " + literal(key)
	}
	return "(" + document + " ->" + asText + " " + literal(path[len(path)-1]) + ")"
}

func keyList(path manifests.Path) string {
	return "CAST(ARRAY[" + sqltext.ListOf(path, func(step string) string {
		if step == manifests.Element {
			return "'0'"
		}
		return literal(step)
	}) + "] AS text[])"
}
