package warehouse

import (
	"cmp"
	"slices"

	"github.com/feedgate/feedgate/manifests"
)

// A CatalogColumn is one column as an engine's catalogue describes it.
type CatalogColumn struct {
	Table       manifests.Name
	InView      bool
	Name        string
	Type        string // as DDL would write it
	NotNull     bool
	HasDefault  bool
	KeyPosition int // in the primary key, from 1; 0 if it is no part of it
	Invisible   bool
	Fields      []manifests.Field
	Generated   string // its formula, or * if it has one that is not known
}

// ReadCatalogColumn reads a row whose first ten cells are the database, the schema, the table,
// and then InView, Name, Type, NotNull, HasDefault, KeyPosition and Generated. It also returns the cells after those.
func ReadCatalogColumn(r Row) (c CatalogColumn, rest Row) {
	return CatalogColumn{
		Table:       manifests.Name{Database: r[0], Schema: r[1], Table: r[2]},
		InView:      r.Bool(3),
		Name:        r[4],
		Type:        r[5],
		NotNull:     r.Bool(6),
		HasDefault:  r.Bool(7),
		KeyPosition: r.Int(8),
		Generated:   r[9],
	}, r[10:]
}

// A CatalogBuilder gathers columns, sorted by table and position, into a [Catalog].
type CatalogBuilder struct {
	Catalog
	keys  map[manifests.Name][]keyPart
	types map[string]manifests.Type // parsed once each
}

type keyPart struct {
	position int
	column   string
}

// NewCatalogBuilder starts an empty catalogue.
func NewCatalogBuilder(d manifests.Dialect) *CatalogBuilder {
	return &CatalogBuilder{Catalog: Catalog{Dialect: d}, keys: map[manifests.Name][]keyPart{}, types: map[string]manifests.Type{}}
}

// Add adds a column, and its table if the last column was in another.
func (b *CatalogBuilder) Add(c CatalogColumn) {
	n := len(b.Tables)
	if n == 0 || b.Tables[n-1].Name != c.Table {
		b.Tables = append(b.Tables, manifests.Table{Name: c.Table, Dialect: b.Dialect, View: c.InView})
	}
	typ, ok := b.types[c.Type]
	if !ok {
		typ = manifests.ParseType(c.Type, b.Dialect)
		b.types[c.Type] = typ
	}
	t := &b.Tables[len(b.Tables)-1]
	t.Columns = append(t.Columns, manifests.Column{
		Name: c.Name, Type: typ, NotNull: c.NotNull, HasDefault: c.HasDefault, Generated: c.Generated, Invisible: c.Invisible,
		Fields: c.Fields,
	})
	b.AddKey(c.Table, c.Name, c.KeyPosition)
}

// AddKey makes a column part of its table's primary key, unless the position is 0.
func (b *CatalogBuilder) AddKey(table manifests.Name, column string, position int) {
	if position > 0 {
		b.keys[table] = append(b.keys[table], keyPart{position, column})
	}
}

// Finish returns the catalogue.
func (b *CatalogBuilder) Finish() Catalog {
	for i, t := range b.Tables {
		parts := b.keys[t.Name]
		slices.SortStableFunc(parts, func(a, b keyPart) int { return cmp.Compare(a.position, b.position) })
		for _, part := range parts {
			b.Tables[i].PrimaryKey = append(b.Tables[i].PrimaryKey, part.column)
		}
	}
	return b.Catalog
}
