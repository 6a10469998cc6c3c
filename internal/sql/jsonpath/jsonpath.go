// Package jsonpath reads the ways in which SQL writes a path into JSON. Each step is a key, or "[]" for an array's elements.
package jsonpath

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const element = "[]"

// step matches a key, bare or in either quotes, or any subscript that has only numbers. A method's name has a bracket after it.
var step = regexp.MustCompile(`^(?:\.([\pL_][\pL\pN_]*)(\(?)|\."([^"\\]*)"|\['([^'\\]*)'\]|\["([^"\\]*)"\]|\[(?:[\d\s*,#-]|last|to)+\])`)

// Parse follows a JSONPath for as long as it names one place. It is not exact if more follows, such as a filter or a wildcard.
func Parse(text string) (path []string, exact bool) {
	text = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), "strict"), "lax"))
	rest, hasRoot := strings.CutPrefix(text, "$")
	if !hasRoot || strings.Contains(rest, "$") { // then a later part may start again from the top
		return nil, false
	}
	for m := step.FindStringSubmatch(rest); m != nil && m[2] == ""; m = step.FindStringSubmatch(rest) {
		rest = rest[len(m[0]):]
		if m[1] != "" && rest != "" && !strings.ContainsAny(rest[:1], ".[ ?*<>=!") { // SQLite would take more for the key
			return path, false
		}
		key := m[1] + m[3] + m[4] + m[5]
		if key == "" {
			key = element
		}
		path = append(path, key)
	}
	return path, rest == ""
}

// ParseBare is [Parse] for Snowflake's paths, which have no $.
func ParseBare(text string) (path []string, exact bool) {
	if text == "" || text[0] == '[' {
		return Parse("$" + text)
	}
	return Parse("$." + text)
}

var number = regexp.MustCompile(`^-?\d+$`)

// OfKeys is the path of PostgreSQL's list of keys, where a number is a subscript.
func OfKeys(keys []string) (path []string) {
	for _, key := range keys {
		if number.MatchString(key) {
			key = element
		}
		path = append(path, key)
	}
	return path
}

// List reads an array such as {a,b}, unless it has quotes.
func List(text string) (items []string, ok bool) {
	inner, ok := strings.CutPrefix(strings.TrimSpace(text), "{")
	if !ok || strings.ContainsAny(inner, `"\{`) {
		return nil, false
	}
	for item := range strings.SplitSeq(strings.TrimSuffix(inner, "}"), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items, true
}

// Leaves returns the path to each innermost value of a document. What is no JSON has one, which is empty.
func Leaves[Path ~[]string](document string) (paths []Path) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	add := func(step string, value json.RawMessage) {
		for _, below := range Leaves[Path](string(value)) {
			paths = append(paths, append(Path{step}, below...))
		}
	}
	if len(document) < maxDocument && json.Unmarshal([]byte(document), &object) != nil {
		_ = json.Unmarshal([]byte(document), &array) // or else it is a leaf
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		add(key, object[key])
	}
	for _, value := range array {
		add(element, value)
	}
	if paths == nil {
		return []Path{nil}
	}
	return paths
}

// maxDocument is in bytes. Each level is parsed again, so a long document is taken whole.
const maxDocument = 4096
