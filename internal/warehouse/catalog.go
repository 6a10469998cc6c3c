package warehouse

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// A Catalog is the tables and views that a connection can see.
type Catalog struct {
	Dialect    manifests.Dialect
	Tables     []manifests.Table
	SearchPath []string

	types map[string]manifests.Type // parsed once each
}

// Catalog reads the catalogue, in a number of queries that does not depend on the number of tables.
// Wanted are the names that will be looked for, as a policy writes them.
func (d *DB) Catalog(ctx context.Context, wanted []string) (Catalog, error) {
	var names []manifests.Name
	for _, text := range wanted {
		if name, err := manifests.ParseName(text, d.Dialect); err == nil {
			names = append(names, name)
		}
	}
	return within(ctx, d, d.timeout, func(s session) (Catalog, error) { return d.engine.catalog(s, names) })
}

// Definitions reads the views and routines. One whose text this role may not see has no SQL.
func (d *DB) Definitions(ctx context.Context, c Catalog) ([]manifests.Definition, error) {
	all, err := within(ctx, d, d.timeout, func(s session) ([]manifests.Definition, error) { return d.engine.definitions(s, c) })
	for i := range all {
		all[i].File = d.Name + "/" + all[i].Name.String()
	}
	return all, err
}

// Find looks up a table as SQL would: folded, and along the search path. Failing that, it ignores case.
func (c Catalog) Find(text string) (manifests.Table, bool, error) {
	name, err := manifests.ParseName(text, c.Dialect)
	if err != nil {
		return manifests.Table{}, false, err
	}
	t, found := c.find(name)
	return t, found, nil
}

func (c Catalog) find(name manifests.Name) (manifests.Table, bool) {
	for i := range max(1, len(c.SearchPath)) {
		wanted := name.In(c.SearchPath[i:], c.Dialect)
		var alike []manifests.Table
		for _, t := range c.Tables {
			if t.Name == wanted {
				return t, true
			}
			if t.Name.Matches(wanted) {
				alike = append(alike, t)
			}
		}
		if len(alike) == 1 {
			return alike[0], true
		}
	}
	return manifests.Table{}, false
}

// Missing explains that a table is not there. A lost grant looks the same, so it is never taken for a drop.
func (c Catalog) Missing(connection, text string) error {
	hint := "check its name, that the loader has run, and that this role may see it"
	for _, t := range c.Tables {
		if name := t.Name.String(); problem.Distance(strings.ToLower(name[max(0, len(name)-len(text)):]), strings.ToLower(text)) <= 2 {
			hint += "; there is a " + name
			break
		}
	}
	return problem.At("connection "+connection, "table %s does not exist, or this role cannot see it", text).Try("%s", hint)
}

// A catalogRow is one column, in the order that every engine's catalogue query gives them.
const (
	atDatabase = iota
	atSchema
	atTable
	atIsView
	atColumn
	atType
	atNotNull
	atHasDefault
	atKeyPosition
	atGenerated
)

// A catalogBuilder gathers rows, sorted by table and position, into tables.
type catalogBuilder struct {
	Catalog
	keys map[manifests.Name][]keyPart
}

type keyPart struct {
	position int
	column   string
}

func newBuilder(d manifests.Dialect) *catalogBuilder {
	return &catalogBuilder{Catalog{Dialect: d, types: map[string]manifests.Type{}}, map[manifests.Name][]keyPart{}}
}

func (b *catalogBuilder) add(r row) {
	name := manifests.Name{Database: r[atDatabase], Schema: r[atSchema], Table: r[atTable]}
	if n := len(b.Tables); n == 0 || b.Tables[n-1].Name != name {
		b.Tables = append(b.Tables, manifests.Table{Name: name, Dialect: b.Dialect, View: isTrue(r[atIsView])})
	}
	typ, ok := b.types[r[atType]]
	if !ok {
		typ = manifests.ParseType(r[atType], b.Dialect)
		b.types[r[atType]] = typ
	}
	t := &b.Tables[len(b.Tables)-1]
	t.Columns = append(t.Columns, manifests.Column{
		Name: r[atColumn], Type: typ, NotNull: isTrue(r[atNotNull]), HasDefault: isTrue(r[atHasDefault]), Generated: r[atGenerated],
	})
	b.addKey(name, r[atColumn], r[atKeyPosition])
}

func (b *catalogBuilder) addKey(table manifests.Name, column, position string) {
	if n, _ := strconv.Atoi(position); n > 0 {
		b.keys[table] = append(b.keys[table], keyPart{n, column})
	}
}

func (b *catalogBuilder) finish() Catalog {
	for i, t := range b.Tables {
		for _, part := range slices.SortedStableFunc(slices.Values(b.keys[t.Name]), func(a, b keyPart) int { return cmp.Compare(a.position, b.position) }) {
			b.Tables[i].PrimaryKey = append(b.Tables[i].PrimaryKey, part.column)
		}
	}
	return b.Catalog
}

func isTrue(cell string) bool { return cell == "1" || cell == "true" }
