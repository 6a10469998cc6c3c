package standin

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// variantFunctions work on a VARIANT that is kept as the text of its JSON.
var variantFunctions = map[string]func([]driver.Value) driver.Value{
	"PARSE_JSON": func(a []driver.Value) driver.Value { return a[0] },
	"TO_VARIANT": func(a []driver.Value) driver.Value { return a[0] },
	"TO_JSON":    func(a []driver.Value) driver.Value { return a[0] },
	"TRY_PARSE_JSON": func(a []driver.Value) driver.Value {
		return onlyIf(json.Valid(fmt.Append(nil, a[0])), a[0])
	},
	"AS_OBJECT": func(a []driver.Value) driver.Value { return onlyIf(members(a[0]) != nil, a[0]) },
	"GET":       get,
	// The gate has it only within TO_VARCHAR, which gives a string without its quotes.
	"STRIP_NULL_VALUE": func(a []driver.Value) driver.Value {
		text := fmt.Sprint(a[0])
		_ = json.Unmarshal([]byte(text), &text)
		return onlyIf(a[0] != "null", text)
	},
	"OBJECT_KEYS": func(a []driver.Value) driver.Value { return asVariant(slices.Sorted(maps.Keys(members(a[0])))) },
	"OBJECT_DELETE": func(a []driver.Value) driver.Value {
		object := members(a[0])
		delete(object, fmt.Sprint(a[1]))
		return asVariant(object)
	},
	"OBJECT_INSERT": func(a []driver.Value) driver.Value {
		object := members(a[0])
		object[fmt.Sprint(a[1])] = fmt.Append(nil, a[2])
		return asVariant(object)
	},
}

func onlyIf(condition bool, value driver.Value) driver.Value {
	if condition {
		return value
	}
	return nil
}

func members(variant driver.Value) (object map[string]json.RawMessage) {
	_ = json.Unmarshal(fmt.Append(nil, variant), &object) // or else it has none
	return object
}

func asVariant[T []string | map[string]json.RawMessage](value T) driver.Value {
	text, _ := json.Marshal(value)
	return string(text)
}

func get(a []driver.Value) driver.Value {
	index, isIndex := a[1].(int64)
	if !isIndex {
		value, has := members(a[0])[fmt.Sprint(a[1])]
		return onlyIf(has, string(value))
	}
	var array []json.RawMessage
	if json.Unmarshal(fmt.Append(nil, a[0]), &array) != nil || index >= int64(len(array)) {
		return nil
	}
	return string(array[index])
}
