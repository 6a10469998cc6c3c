package mysql

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

var jsonSyntax = &warehouse.JSONSyntax{
	Text: func(value string, _ manifests.Type, at manifests.Path) string {
		found := "JSON_EXTRACT(" + asJSON(value) + ", " + pathOf(at) + ")"
		return fmt.Sprintf("IF(JSON_TYPE(%s) = 'NULL', NULL, CONVERT(JSON_UNQUOTE(%[1]s) USING utf8mb4))", found)
	},
	Keys: func(value string, _ manifests.Type, at manifests.Path) string {
		return "CONVERT(JSON_KEYS(" + asJSON(value) + ", " + pathOf(at) + ") USING utf8mb4)"
	},
	Move: func(value string, _ manifests.Type, from, to manifests.Path) string {
		return fmt.Sprintf("IF(JSON_CONTAINS_PATH(%s, 'one', %s) AND NOT JSON_CONTAINS_PATH(%[1]s, 'one', %[3]s), "+
			"JSON_SET(JSON_REMOVE(%[1]s, %[2]s), %[3]s, JSON_EXTRACT(%[1]s, %[2]s)), %[4]s)", asJSON(value), pathOf(from),
			pathOf(to), value)
	},
	Matches: matches,
}

func matches(text, pattern string) string {
	return text + " REGEXP " + literal(`(?-i)^(`+pattern+`)\z`)
}

func asJSON(value string) string { return fmt.Sprintf("IF(JSON_VALID(%s), %[1]s, NULL)", value) }

func pathOf(path manifests.Path) string { return literal(warehouse.JSONPath(path)) }
