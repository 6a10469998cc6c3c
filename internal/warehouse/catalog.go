package warehouse

import (
	"context"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// A Catalog is the tables and views that a connection can see.
type Catalog struct {
	Dialect    manifests.Dialect
	Tables     []manifests.Table
	SearchPath []string
	// RowIDs are the hidden keys that the server gave to tables that had none. They are no part of the data.
	RowIDs map[manifests.Name]manifests.Column
}

// WithRowID returns a table with its hidden key, if what it is compared with has that column.
// Format 1 loaded it like any other, so its targets have it, and its digests cover it.
func (c Catalog) WithRowID(t, comparedWith manifests.Table) manifests.Table {
	if id, has := c.RowIDs[t.Name]; has && comparedWith.Find(id.Name) >= 0 {
		t.Columns = append([]manifests.Column{id}, t.Columns...)
	}
	return t
}

// EveryTable ends a name that stands for a whole schema.
const EveryTable = ".every$table"

// Catalog reads the catalogue, in a number of queries that does not depend on the number of tables that are not wanted.
// Wanted are the names that will be looked for, as a policy writes them.
func (d *DB) Catalog(ctx context.Context, wanted []string) (Catalog, error) {
	var names []manifests.Name
	for _, text := range wanted {
		if name, err := manifests.ParseName(text, d.Dialect); err == nil {
			if strings.HasSuffix(text, EveryTable) {
				name.Table = ""
			}
			names = append(names, name)
		}
	}
	return within(ctx, d, d.timeout, func(s Session) (Catalog, error) { return d.engine.Catalog(s, names) })
}

// Definitions reads the views, the routines, the triggers and their like. One whose text this role may not see has no SQL.
func (d *DB) Definitions(ctx context.Context, c Catalog) (found manifests.Schema, err error) {
	if reader, ok := d.engine.(DefinitionReader); ok {
		timeout := max(d.timeout, d.queryTimeout)
		found, err = within(ctx, d, timeout, func(s Session) (manifests.Schema, error) { return reader.Definitions(s, c) })
	} else {
		found.Definitions = c.viewsWithoutText()
	}
	for i, definition := range found.Definitions {
		found.Definitions[i].File = d.Name + "/" + definition.Name.String()
	}
	return found, err
}

func (c Catalog) viewsWithoutText() (views []manifests.Definition) {
	for _, t := range c.Tables {
		if t.View {
			views = append(views, manifests.Definition{Name: t.Name})
		}
	}
	return views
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
		name := t.Name.String()
		ending := name[max(0, len(name)-len(text)):]
		if problem.Distance(strings.ToLower(ending), strings.ToLower(text)) <= 2 {
			hint += "; there is a " + name
			break
		}
	}
	return problem.At("connection "+connection, "table %s does not exist, or this role cannot see it", text).Try("%s", hint)
}
