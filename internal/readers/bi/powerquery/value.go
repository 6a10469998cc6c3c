package powerquery

import (
	"maps"
	"slices"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
)

// A value is as much as can be told of one without running anything.
type value struct {
	kind  kind
	text  string            // or, if it is unknown, the name that it came from
	items []value           // of a list or a record
	names []string          // of a record's fields
	from  []artefact.Origin // the columns that it is worked out from

	isMissing bool // its name is neither a query's nor, going by its form, the library's

	table    table // or the table of a row
	location location
	function *expr
	scope    *scope // of the function
}

type kind uint8

const (
	unknown kind = iota
	text
	list
	record
	function
	database // or a schema or a table in one, on the way down
	rows
	row
	outside // it comes from a file or the web, or is written out in the query
)

// A table may have columns that hold tables, as a merge leaves them.
type table struct {
	artefact.Table
	nested map[string]table
}

func (t table) nesting(name string, inner table) table {
	t.Table = t.Beside(inner.Bare()).With(name, nil)
	t.nested = maps.Collect(maps.All(t.nested))
	t.nested[name] = inner
	return t
}

func (t table) value() value { return value{kind: rows, table: t} }

// at returns an item, or nothing.
func (v value) at(i int) value {
	if i >= 0 && i < len(v.items) {
		return v.items[i]
	}
	return value{}
}

func (v value) field(name string) value { return v.at(slices.Index(v.names, name)) }

// textOf returns a field that is text, or "".
func (v value) textOf(name string) string {
	if f := v.field(name); f.kind == text {
		return f.text
	}
	return ""
}

// each returns the items of a list, or a lone value as one.
func (v value) each() []value {
	if v.kind == list {
		return v.items
	}
	return []value{v}
}

// pairs returns the lists within a list, as in {{"a", "b"}, {"c", "d"}}. One may stand alone.
func (v value) pairs() []value {
	if v.at(0).kind == text {
		return []value{v}
	}
	return v.each()
}

// asSQL returns text, or a template in place of what is not known.
func (v value) asSQL() string {
	if v.kind == text {
		return v.text
	}
	return "{{ value }}"
}
