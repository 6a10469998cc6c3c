package dialect

import (
	"slices"
	"strings"
)

// A Dialect says what one engine's SQL does. A field left at its zero value means that it does not do that.
type Dialect struct {
	// Name is how policies and flags spell it.
	Name string

	// How names and strings are written.

	// QuoteMark goes around a name that must be taken exactly, and is doubled inside it.
	QuoteMark string
	// UnquotedCase is the case that a name without quotes is folded to.
	UnquotedCase Case
	// ColumnNamesIgnoreCase says that "a" and "A" are one column, even when quoted.
	ColumnNamesIgnoreCase bool
	// TableNamesIgnoreCase says the same of tables.
	TableNamesIgnoreCase bool
	// LongestName is the most bytes that a name can have.
	LongestName int
	// CutsLongNames says that a longer name is cut short, rather than refused.
	CutsLongNames bool
	// BackslashEscapes says that a backslash in a string is an escape, and must be doubled to stand for itself.
	BackslashEscapes bool

	// How tables are found.

	// NamesIncludeDatabase says that the catalogue names a table as database.schema.table.
	NamesIncludeDatabase bool
	// DatabaseIsSchema says that what a session calls its database is the schema in a table's name.
	DatabaseIsSchema bool
	// ImplicitSchema is the schema that the catalogue leaves out of its tables' names.
	ImplicitSchema string
	// DefaultSchema is the search path of a session that sets none.
	DefaultSchema string
	// FallbackSchema is searched, in the session's database, when the session has no schema or the table is not in it.
	FallbackSchema string
	// ViewsSearchOwnSchema says that a view's tables are looked for in the view's schema first.
	ViewsSearchOwnSchema bool
	// SystemSchemas hold the engine's own catalogue. They are in lower case.
	SystemSchemas []string
	// SystemTables are the engine's own tables that need no schema.
	SystemTables NameSet
	// SystemDatabase, if set, has only the engine's own tables, and TablesOfEverySchema are its own wherever they are.
	SystemDatabase      string
	TablesOfEverySchema NameSet
	// HasWildcardTables says that events_* stands for all the tables whose names start so.
	HasWildcardTables bool
	// UseNamesSchema says that USE and USE DATABASE choose a schema, and USE CATALOG what others call a database.
	UseNamesSchema bool

	// How a query's columns are found.

	ArrowsTakeJSONPath bool // after -> comes a path such as '$.a.b'

	// ReusesAliases says that an alias in a select list can be used by later entries, and by the other clauses.
	ReusesAliases bool
	// AliasesFollowWhere says that ON and WHERE cannot use such an alias, and that the clauses after them can.
	AliasesFollowWhere bool
	// GroupsByAliasFirst says that a name in GROUP BY means an alias, even if a table has such a column.
	GroupsByAliasFirst bool
	// DotsLeadIntoValues says that a.b may be the field b of the column a. A field's name then has no letter case.
	DotsLeadIntoValues bool
	// UnnestsValues says that a FROM may list a path to an array, and that an alias of that or of UNNEST is the element itself.
	UnnestsValues bool
	// AliasesAreRows says that a table's name or alias stands for its row, even if a column has that name.
	AliasesAreRows bool
	// OnSeesOnlyItsSides says that a join's ON cannot name the other entries of the FROM.
	OnSeesOnlyItsSides bool
	// OnSeesAllOfFrom says that it finds a name in any of them, even a later one, as readily as in its own sides.
	OnSeesAllOfFrom bool
	// OrdersByAliasOnly says that a name in ORDER BY does not mean an output that merely takes its name from a column.
	OrdersByAliasOnly bool
	// AllowsUngroupedColumns says that a query with an aggregate may select other columns too, from any of its rows.
	AllowsUngroupedColumns bool
	// RecursesImplicitly says that a CTE can name itself without RECURSIVE.
	RecursesImplicitly bool
	// RowsAreValues says that a table's name stands for its row, that t.f can mean f(t), and that count(t.*) counts rows.
	RowsAreValues bool
	// StarArgumentIsColumns says that f(*) is given every column, for any function but count.
	StarArgumentIsColumns bool
	// ViewsExpandStarAtUse says that a view's column names are fixed when it is made, while its * is expanded at each use.
	ViewsExpandStarAtUse bool
	// SubqueriesNeedDistinctNames says that a second column of some name makes a subquery fail, or is given another name.
	SubqueriesNeedDistinctNames bool
	// NamesOutputsByFunction says that an output with no alias is named after its function or keyword.
	NamesOutputsByFunction bool
	// HasConnectBy says that CONNECT BY walks a hierarchy, and makes LEVEL a column.
	HasConnectBy bool
	// ValuesColumn is how the names of the columns of VALUES start, if that is not "column".
	ValuesColumn string
	// PseudoColumns can be selected although no table lists them.
	PseudoColumns NameSet

	// What a primary key implies.

	// KeysMayBeNull says that a primary key does not make its columns NOT NULL.
	KeysMayBeNull bool
	// KeysStayNotNull says that a key's column stays NOT NULL when it is redefined without those words.
	KeysStayNotNull bool
	// DropsCascadeToViews says that DROP … CASCADE takes along the views on what it drops.
	DropsCascadeToViews bool

	Types   Types
	Grammar Grammar
}

// A Case is what becomes of the letters of a name.
type Case uint8

// The cases.
const (
	AsWritten Case = iota
	Lower
	Upper
)

// A NameSet is some names in lower case, given whole or by how they start.
type NameSet struct {
	Names, Prefixes []string
}

// Has reports whether a name in lower case is in the set.
func (s NameSet) Has(name string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return slices.Contains(s.Names, name) || slices.ContainsFunc(s.Prefixes, starts)
}

// IsSystemTable reports whether a table is part of the engine's own catalogue. The database and the schema may be empty.
func (d *Dialect) IsSystemTable(database, schema, name string) bool {
	schema, name = strings.ToLower(schema), strings.ToLower(name)
	if schema == "" {
		return d.SystemTables.Has(name)
	}
	inSystemDatabase := database != "" && strings.EqualFold(database, d.SystemDatabase)
	return inSystemDatabase || slices.Contains(d.SystemSchemas, schema) || d.TablesOfEverySchema.Has(name)
}

// Quote writes a name so that the engine takes it exactly as it is.
func (d *Dialect) Quote(name string) string {
	return d.QuoteMark + strings.ReplaceAll(name, d.QuoteMark, d.QuoteMark+d.QuoteMark) + d.QuoteMark
}
