package manifests

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// A Name is a table's name, spelled as in the catalogue and unquoted. Leading parts may be unknown.
type Name struct {
	Database, Schema, Table string
}

// ParseName reads a name as SQL writes it, such as raw.orders or crm."Lead Notes".
// Unquoted parts are folded as the dialect folds them; with no dialect they stay as they are.
func ParseName(s string, d Dialect) (Name, error) {
	if err := dialect.Check(d); err != nil {
		return Name{}, err
	}
	parts, ok := scan.ParseName(s, dialect.Of(d))
	if !ok || len(parts) > 3 || slices.Contains(parts, "") {
		return Name{}, problem.New("%q is not a table's name", s).
			Try(`write schema.table, with "double quotes" around a part that has spaces or signs`)
	}
	return NameOf(parts...), nil
}

// NameOf makes a name from its last one, two or three parts.
func NameOf(parts ...string) Name {
	var p [3]string
	copy(p[max(0, 3-len(parts)):], parts[max(0, len(parts)-3):])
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
		read, err := ParseName(part, d)
		if err != nil || read != (Name{Table: part}) {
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
	n.Database = home.Schema
	if n.Schema == "" {
		n.Schema = home.Table
	}
	return n
}

// Matches reports whether two names may be the same table: the parts that both have are equal, ignoring case.
func (n Name) Matches(o Name) bool {
	same := func(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
	return strings.EqualFold(n.Table, o.Table) && same(n.Schema, o.Schema) && same(n.Database, o.Database)
}
