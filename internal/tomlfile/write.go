package tomlfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// Key writes a name as a key, in quotes if it needs them.
func Key(name string) string { return toml.Key{name}.String() }

// Text writes a string.
func Text(s string) string {
	quoted, _ := toml.Marshal(s) // a string cannot fail
	return string(quoted)
}

// List writes an array of strings.
func List[S ~string](items []S) string {
	written, _ := toml.Marshal(append([]S{}, items...)) // strings cannot fail
	return string(written)
}

// Inline writes a table on one line, in the order of its keys.
func Inline[V any](table map[string]V, write func(V) string) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		entries = append(entries, Key(name)+" = "+write(table[name]))
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}
