package mysql

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

const notSystemSchemas = ` NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')`

// catalogQuery sorts by bytes, since information_schema takes the tables t and T for one.
// It joins nothing, for that is very slow there. A view is told by a row of its own after its columns.
const catalogQuery = `
SELECT '', table_schema, table_name, 0, column_name,
       CONCAT(column_type, COALESCE(CONCAT(' collate ', collation_name), '')), is_nullable = 'NO',
       COALESCE(column_default, 'NULL') <> 'NULL' OR extra LIKE '%auto_increment%' OR extra LIKE '%GENERATED%',
       column_key = 'PRI', generation_expression,
       ordinal_position AS place, DATABASE(), CAST(table_schema AS BINARY) AS s, CAST(table_name AS BINARY) AS t,
       extra LIKE '%INVISIBLE%', column_name = 'my_row_id' AND extra LIKE 'auto_increment INVISIBLE'
FROM information_schema.columns WHERE table_schema` + notSystemSchemas + `
UNION ALL
SELECT '', table_schema, table_name, 1, '', '', 0, 0, 0, '', 100000,
       DATABASE(), CAST(table_schema AS BINARY), CAST(table_name AS BINARY), 0, 0
FROM information_schema.tables WHERE table_type = 'VIEW' AND table_schema` + notSystemSchemas + `
ORDER BY s, t, place`

func (engine) Catalog(s warehouse.Session, _ []manifests.Name) (warehouse.Catalog, error) {
	b := warehouse.NewCatalogBuilder(s.Dialect)
	b.RowIDs = map[manifests.Name]manifests.Column{}
	err := s.Each(catalogQuery, func(r warehouse.Row) {
		c, rest := warehouse.ReadCatalogColumn(r)
		currentDatabase := rest[1]
		c.Invisible = rest.Bool(4)
		if b.SearchPath == nil && currentDatabase != "" {
			b.SearchPath = []string{manifests.NameOf(currentDatabase).Quoted(s.Dialect)}
		}
		last := len(b.Tables) - 1
		switch {
		case rest.Bool(5):
			b.RowIDs[c.Table] = manifests.Column{Name: c.Name, Type: manifests.ParseType(c.Type, s.Dialect), NotNull: true,
				HasDefault: true}
		case !c.InView:
			b.Add(c)
		case last >= 0 && b.Tables[last].Name == c.Table: // a broken view has no columns
			b.Tables[last].View = true
		}
	})
	return b.Finish(), err
}

// definitionsQuery gives, for each, its kind, what stands between its name and its body, and its body.
const definitionsQuery = `
SELECT table_schema, table_name, 'VIEW', ' AS', view_definition
FROM information_schema.views WHERE table_schema` + notSystemSchemas + `
UNION ALL
SELECT routine_schema, routine_name, routine_type,
       CONCAT('(', COALESCE((SELECT GROUP_CONCAT(CONCAT(CHAR(96 USING utf8mb4), parameter_name, CHAR(96 USING utf8mb4), ' ', data_type))
                             FROM information_schema.parameters p
                             WHERE p.specific_schema = r.routine_schema AND p.specific_name = r.specific_name), ''), ')'),
       routine_definition
FROM information_schema.routines r WHERE routine_schema` + notSystemSchemas + `
UNION ALL
SELECT trigger_schema, trigger_name, 'TRIGGER', event_object_table, action_statement
FROM information_schema.triggers WHERE trigger_schema` + notSystemSchemas + `
UNION ALL
SELECT event_schema, event_name, 'EVENT', ' DO', event_definition
FROM information_schema.events WHERE event_schema` + notSystemSchemas + `
ORDER BY 1, 2`

func (engine) Definitions(s warehouse.Session, _ warehouse.Catalog) (all manifests.Schema, err error) {
	err = s.Each(definitionsQuery, func(r warehouse.Row) {
		d := manifests.Definition{Name: manifests.NameOf(r[0], r[1])}
		kind, middle, body := r[2], r[3], r[4]
		if kind == "TRIGGER" { // when it fires does not bear on what it reads
			middle = " AFTER INSERT ON " + s.Dialect.Quote(middle) + " FOR EACH ROW"
		}
		if body != "" {
			d.SQL = "CREATE " + kind + " " + s.Dialect.QuoteName(d.Name) + middle + " " + body
		}
		all.Definitions = append(all.Definitions, d)
	})
	return all, err
}
