package sqlite

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// catalogQuery leaves out a view whose table has lost a column: pragma_table_xinfo would fail on it, and hide the rest.
const catalogQuery = `
SELECT '', '', m.name, m.type = 'view', c.name, c.type, c."notnull",
       c.dflt_value IS NOT NULL OR c.hidden > 1 OR c.pk > 0 AND upper(c.type) = 'INTEGER', c.pk, iif(c.hidden > 1, '*', '')
FROM pragma_table_list m, pragma_table_xinfo(m.name) c
WHERE m.schema = 'main' AND m.name NOT LIKE 'sqlite\_%' ESCAPE '\' AND m.ncol > 0 AND m.type IN ('table', 'view') AND c.hidden <> 1
ORDER BY m.name, c.cid`

func (engine) Catalog(s warehouse.Session, _ []manifests.Name) (warehouse.Catalog, error) {
	b := warehouse.NewCatalogBuilder(s.Dialect)
	err := s.Each(catalogQuery, func(r warehouse.Row) {
		c, _ := warehouse.ReadCatalogColumn(r)
		b.Add(c)
	})
	return b.Finish(), err
}

func (engine) Definitions(s warehouse.Session, _ warehouse.Catalog) (all manifests.Schema, err error) {
	err = s.Each(`SELECT name, sql FROM sqlite_schema WHERE type IN ('view', 'trigger') ORDER BY name`, func(r warehouse.Row) {
		all.Definitions = append(all.Definitions, manifests.Definition{Name: manifests.NameOf(r[0]), SQL: r[1]})
	})
	return all, err
}
