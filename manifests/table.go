// Package manifests describes what a table looks like, and says how two descriptions differ.
//
// Get a [Table] from [ParseManifest] or [ParseDDL], or build one with [ParseType], then call [Diff].
// Types are compared by meaning, and names by the rules of the engine that they came from.
//
// It opens no files and no connections, and does not judge whether a change matters.
package manifests

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/internal/words"
)

// A Dialect is a database engine, as far as its names, types and SQL go.
type Dialect string

// The dialects.
const (
	Postgres  Dialect = "postgres"
	Snowflake Dialect = "snowflake"
	MySQL     Dialect = "mysql"
	SQLite    Dialect = "sqlite"
)

// UnmarshalText accepts the dialects' names.
func (d *Dialect) UnmarshalText(text []byte) error {
	valid := []string{string(Postgres), string(Snowflake), string(MySQL), string(SQLite)}
	if len(text) > 0 && !slices.Contains(valid, string(text)) {
		return fmt.Errorf("unknown dialect %q; %s", text, problem.Suggest(string(text), valid))
	}
	*d = Dialect(text)
	return nil
}

// IgnoresCase reports whether "a" and "A" are one column even when quoted.
// That holds too for the empty dialect, of files and manifests.
func (d Dialect) IgnoresCase() bool { return d != Postgres && d != Snowflake }

// Quote writes a name so that the engine takes it exactly as it is.
func (d Dialect) Quote(name string) string {
	mark := `"`
	if d == MySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// QuoteName quotes every part of a name, since any may be a keyword.
func (d Dialect) QuoteName(n Name) string {
	parts := n.Parts()
	for i, part := range parts {
		parts[i] = d.Quote(part)
	}
	return strings.Join(parts, ".")
}

// A Name is a table's name, spelled as in the catalogue and unquoted. Leading parts may be unknown.
type Name struct {
	Database, Schema, Table string
}

// ParseName reads a name as SQL writes it, such as raw.orders or crm."Lead Notes".
// Unquoted parts are folded as the dialect folds them; with no dialect they stay as they are.
func ParseName(s string, d Dialect) (Name, error) {
	parts, ok := sqlparse.ParseName(s, sqlparse.Dialect(d))
	if !ok || len(parts) > 3 || slices.Contains(parts, "") {
		return Name{}, problem.New("%q is not a table's name", s).Try(`write schema.table, with "double quotes" around a part that has spaces or signs`)
	}
	return NameOf(parts...), nil
}

// NameOf makes a name from its last one, two or three parts.
func NameOf(parts ...string) Name {
	p := append([]string{"", "", ""}, parts...)
	p = p[len(p)-3:]
	return Name{p[0], p[1], p[2]}
}

// Parts returns the parts that are known.
func (n Name) Parts() []string {
	return slices.DeleteFunc([]string{n.Database, n.Schema, n.Table}, func(s string) bool { return s == "" })
}

// String joins the parts with dots, unquoted.
func (n Name) String() string { return strings.Join(n.Parts(), ".") }

// Quoted writes n so that [ParseName] reads it back in the dialect d. It quotes only the parts that need it.
func (n Name) Quoted(d Dialect) string {
	parts := n.Parts()
	for i, part := range parts {
		if read, err := ParseName(part, d); err != nil || read != (Name{Table: part}) {
			parts[i] = d.Quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// In fills the missing leading parts of n from the first entry of a search path.
// An entry is a schema, or a database and a schema.
func (n Name) In(searchPath []string, d Dialect) Name {
	if len(searchPath) == 0 || n.Database != "" {
		return n
	}
	home, err := ParseName(searchPath[0], d)
	if err != nil {
		return n
	}
	if n.Database = home.Schema; n.Schema == "" {
		n.Schema = home.Table
	}
	return n
}

// Matches reports whether two names may be the same table: the parts that both have are equal, ignoring case.
func (n Name) Matches(o Name) bool {
	same := func(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
	return strings.EqualFold(n.Table, o.Table) && same(n.Schema, o.Schema) && same(n.Database, o.Database)
}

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
}

// Find returns the position of the column that a person or a file means by name, or -1.
// The exact name wins. Failing that, case, padding and space against underscore are ignored,
// as is the engine's cutting of long names, as long as only one column fits.
func (t Table) Find(name string) int {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	key, found := looseKey(name, t.Dialect.longestName()), -1
	for i, c := range t.Columns {
		if looseKey(c.Name, t.Dialect.longestName()) == key {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

func (d Dialect) longestName() int {
	switch d {
	case Postgres:
		return 63
	case MySQL:
		return 64
	}
	return 255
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
