package snowflake

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

var jsonSyntax = &warehouse.JSONSyntax{
	Text: func(value string, of manifests.Type, at manifests.Path) string {
		return asText("STRIP_NULL_VALUE(" + get(asVariant(value, of), at) + ")")
	},
	Keys: func(value string, of manifests.Type, at manifests.Path) string {
		return "TO_JSON(OBJECT_KEYS(AS_OBJECT(" + get(asVariant(value, of), at) + ")))"
	},
	Move: func(value string, of manifests.Type, from, to manifests.Path) string {
		document := asVariant(value, of)
		moved := "TO_VARIANT(" + moveKey(document, from, to) + ")"
		if of.Family == manifests.JSON {
			moved = sqltext.Cast(moved, of.String())
		} else {
			moved = "TO_JSON(" + moved + ")"
		}
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL AND %s IS NULL THEN %s ELSE %s END", get(document, from), get(document, to),
			moved, value)
	},
	Matches: matches,
}

func matches(text, pattern string) string {
	return "REGEXP_LIKE(" + text + ", " + literal(pattern) + ")"
}

// asVariant also takes a structured type, of which GET refuses a key that it does not declare.
func asVariant(value string, of manifests.Type) string {
	if of.Family == manifests.JSON {
		return sqltext.Cast(value, "VARIANT")
	}
	return "TRY_PARSE_JSON(" + value + ")"
}

func get(value string, path manifests.Path) string {
	for _, step := range path {
		if step == manifests.Element {
			value = "GET(" + value + ", 0)"
		} else {
			value = "GET(" + value + ", " + literal(step) + ")"
		}
	}
	return value
}

// moveKey builds each object on the way again. The paths differ only in their last key.
func moveKey(object string, from, to manifests.Path) string {
	whole := "AS_OBJECT(" + object + ")"
	if len(from) == 1 {
		return fmt.Sprintf("OBJECT_INSERT(OBJECT_DELETE(%s, %s), %s, %s)", whole, literal(from[0]), literal(to[0]), get(object, from))
	}
	return fmt.Sprintf("OBJECT_INSERT(%s, %s, %s, TRUE)", whole, literal(from[0]), moveKey(get(object, from[:1]), from[1:], to[1:]))
}
