package tomlfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/feedgate/feedgate/internal/problem"
)

// Place returns "file:line" for the longest start of key that the file has.
func (f *File) Place(key ...string) string {
	f.placing.Lock()
	defer f.placing.Unlock()
	line, table := 0, f.top
	for depth, part := range key {
		value, ok := table[part]
		if !ok {
			break
		}
		// The library tells a key's line only in an error, so ask for one.
		var at toml.ParseError
		if errors.As(f.meta.PrimitiveDecode(value, &refuser{}), &at) && at.Position.Line > 0 {
			line = at.Position.Line
		}
		table = f.children(key[:depth+1], value)
	}
	return problem.Line(f.name, line)
}

type refuser struct{}

func (*refuser) UnmarshalTOML(any) error { return errors.New("refused") }

// children returns the keys of a table, or of all the tables in an array. It remembers them, since a table may have thousands.
func (f *File) children(key toml.Key, value toml.Primitive) map[string]toml.Primitive {
	if known, ok := f.tables[key.String()]; ok {
		return known
	}
	all := map[string]toml.Primitive{}
	var tables []toml.Primitive
	if f.meta.PrimitiveDecode(value, &tables) != nil {
		tables = []toml.Primitive{value}
	}
	for _, table := range tables {
		_ = f.meta.PrimitiveDecode(table, &all) // a value that is no table has no children
	}
	f.tables[key.String()] = all
	return all
}

// LineOf returns the last line that has the quoted text, or 0. It is for values inside arrays of tables.
func (f *File) LineOf(text string) int {
	for i, line := range slices.Backward(strings.Split(f.text, "\n")) {
		if strings.Contains(line, `"`+text+`"`) || strings.Contains(line, "'"+text+"'") {
			return i + 1
		}
	}
	return 0
}

// PlaceOf returns "file:line" for [File.LineOf].
func (f *File) PlaceOf(text string) string { return problem.Line(f.name, f.LineOf(text)) }
