// Package manifests describes what a table looks like, and says how two descriptions differ.
//
// Get a [Table] from [ParseManifest] or [ParseDDL], or build one with [ParseType], then call [Diff].
// Types are compared by meaning, and names by the rules of the engine that they came from.
//
// It opens no files and no connections, and does not judge whether a change matters.
package manifests

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/words"
)

// A Table is a table, a view, or the shape of a file.
type Table struct {
	Name       Name
	Dialect    Dialect // whose rules its names follow; empty for a file or a manifest
	Columns    []Column
	PrimaryKey []string
	View       bool
}

// A Column is one column of a table.
type Column struct {
	Name       string
	Type       Type
	NotNull    bool
	HasDefault bool
	Values     []string // every value that it is known to take, if it is categorical
	Format     string   // how a file spells its dates or numbers
	// Generated is the expression by which the engine computes it from the rest of the row, or * if that is not known.
	Generated string `json:",omitempty"`
	// Invisible says that * leaves it out, as MySQL can.
	Invisible bool `json:",omitempty"`
	// Nested says that a file has it within an object, whose keys make its dotted name.
	Nested bool `json:",omitempty"`
	// Fields are what lies within it, each after its parent and starting with the column itself. They are nil if that is not known.
	Fields []Field `json:",omitempty"`
}

// Find returns the position of the column that a person or a file means by name, or -1.
// The exact name wins. Failing that, case, padding and space against underscore are ignored,
// as is the engine's cutting of long names, as long as only one column fits.
func (t Table) Find(name string) int {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	longest := dialect.Of(t.Dialect).LongestName
	key := looseKey(name, longest)
	found := -1
	for i, c := range t.Columns {
		if looseKey(c.Name, longest) == key {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

func looseKey(name string, longest int) string {
	key := words.Underscored(strings.ToLower(name))
	if len(key) <= longest {
		return key
	}
	for !utf8.RuneStart(key[longest]) && longest > 0 {
		longest--
	}
	return key[:longest]
}
