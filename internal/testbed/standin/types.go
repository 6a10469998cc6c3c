package standin

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"
)

var synonyms = map[string]string{
	"TEXT": "VARCHAR", "STRING": "VARCHAR", "CHAR": "VARCHAR", "VARBINARY": "BINARY", "DOUBLE": "FLOAT", "REAL": "FLOAT",
	"INT": "NUMBER", "INTEGER": "NUMBER", "SMALLINT": "NUMBER", "BIGINT": "NUMBER", "NUMERIC": "NUMBER", "DECIMAL": "NUMBER",
	"TIMESTAMP": "TIMESTAMP_NTZ", "DATETIME": "TIMESTAMP_NTZ",
}

// canonical spells a type as DESCRIBE does.
func canonical(declared tokens) string {
	base := declared.next()
	base = cmp.Or(synonyms[base], base)
	var parameters []string
	if len(declared) > 0 && declared[0] == "(" {
		for _, item := range declared.bracketed() {
			parameters = append(parameters, canonicalParameter(base, item))
		}
	}
	defaults := map[string][]string{"VARCHAR": {"16777216"}, "BINARY": {"8388608"}, "NUMBER": {"38", "0"}}[base]
	if strings.HasPrefix(base, "TIME") {
		defaults = []string{"9"}
	}
	parameters = append(parameters, defaults[min(len(parameters), len(defaults)):]...)
	switch {
	case parameters == nil:
		return base
	case base == "NUMBER":
		return base + "(" + strings.Join(parameters, ",") + ")"
	}
	return base + "(" + strings.Join(parameters, ", ") + ")"
}

func canonicalParameter(base string, item tokens) string {
	switch base {
	case "ARRAY", "MAP":
		return canonical(item)
	case "OBJECT":
		return unquote(item[0]) + " " + canonical(item[1:])
	}
	return item.String()
}

// typeFacts are what INFORMATION_SCHEMA says of a type. It has no room for the parameters of any other.
type typeFacts struct{ name, length, precision, scale string }

func factsOf(typ string) typeFacts {
	parts := strings.FieldsFunc(typ, func(r rune) bool { return strings.ContainsRune("(), ", r) })
	switch parts[0] {
	case "VARCHAR":
		return typeFacts{name: "TEXT", length: parts[1]}
	case "BINARY":
		return typeFacts{name: parts[0], length: parts[1]}
	case "NUMBER":
		return typeFacts{name: parts[0], precision: parts[1], scale: parts[2]}
	}
	return typeFacts{name: parts[0]}
}

// sqliteType gives a column a fitting affinity, and carries the real type through SQLite's views.
func sqliteType(typ string) string {
	affinity := "TEXT"
	if slices.Contains([]string{"NUMBER", "FLOAT", "BOOLEAN"}, factsOf(typ).name) {
		affinity = "NUMERIC"
	}
	return affinity + "_" + hex.EncodeToString([]byte(typ))
}

func fromSQLiteType(declared string) string {
	_, encoded, _ := strings.Cut(declared, "_")
	typ, _ := hex.DecodeString(encoded)
	return cmp.Or(string(typ), "VARCHAR(16777216)")
}
