package manifests

import (
	"slices"
	"strings"
)

// A Path leads from a column to a field within it. Each step is a key, in its own letter case, or [Element].
type Path []string

// Element is the step into each element of an array.
const Element = "[]"

// String is what follows a column's name in a field's, as in ".zip" or "[].qty".
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		if step != Element {
			text.WriteByte('.')
		}
		text.WriteString(step)
	}
	return text.String()
}

// PathIn returns the path by which a name, such as "items[].qty", is a field of a column. The column's letter case does not count.
func PathIn(name, column string) (Path, bool) {
	if len(name) <= len(column) || !strings.EqualFold(name[:len(column)], column) {
		return nil, false
	}
	rest := strings.ReplaceAll(name[len(column):], Element, "."+Element)
	if rest[0] != '.' {
		return nil, false
	}
	return slices.Clip(strings.Split(rest[1:], ".")), true
}

// TopOf returns the column that a dotted name may be a field of, or else the name.
func TopOf(name string) string {
	top, _, _ := strings.Cut(name, ".")
	top, _, _ = strings.Cut(top, Element)
	if top == "" {
		return name
	}
	return top
}
