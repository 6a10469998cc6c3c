package snowflake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

func informationSchema(database, view string) string {
	return manifests.Snowflake.Quote(database) + ".INFORMATION_SCHEMA." + view
}

func (engine) Catalog(s warehouse.Session, wanted []manifests.Name) (warehouse.Catalog, error) {
	b := warehouse.NewCatalogBuilder(s.Dialect)
	current, err := s.One("SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()")
	if err != nil {
		return warehouse.Catalog{}, err
	}
	schemas := map[string][]string{} // the wanted ones, by database
	if database := current[0]; database != "" {
		b.SearchPath = []string{manifests.NameOf(database, cmp.Or(current[1], "PUBLIC")).Quoted(s.Dialect)}
		schemas[database] = nil
	}
	wanted = slices.Clone(wanted)
	for i := range wanted {
		wanted[i] = wanted[i].In(b.SearchPath, s.Dialect)
		name := wanted[i]
		if name.Database == "" {
			return warehouse.Catalog{}, s.Problem("%s names no database, and the connection has none that its role may use", name).
				Try("write DATABASE.SCHEMA.TABLE, or put the database in the url and GRANT USAGE on it")
		}
		if !slices.Contains(schemas[name.Database], name.Schema) {
			schemas[name.Database] = append(schemas[name.Database], name.Schema)
		}
	}
	for _, database := range slices.Sorted(maps.Keys(schemas)) {
		err := readDatabase(s, b, database, schemas[database])
		if err != nil && !isClosed(err) { // the tables of a database that is closed to the role are just not seen
			return warehouse.Catalog{}, err
		}
		if err := readKeys(s, b, database, schemas[database]); err != nil {
			return warehouse.Catalog{}, err
		}
	}
	c := b.Finish()
	return c, addDetails(s, c, wanted)
}

// readDatabase makes do with the wanted schemas if the whole is too large. SQL that reads the others then becomes gaps.
func readDatabase(s warehouse.Session, b *warehouse.CatalogBuilder, database string, wanted []string) error {
	err := readColumns(s, b, database, "<> 'INFORMATION_SCHEMA'")
	if err == nil || !strings.Contains(err.Error(), "too much data") {
		return err
	}
	for _, schema := range wanted {
		if err := readColumns(s, b, database, "= "+literal(schema)); err != nil {
			return err
		}
	}
	return nil
}

// columnsQuery has as its arguments the views of columns and of tables, and a test of the schema's name.
const columnsQuery = `
SELECT c.TABLE_CATALOG, c.TABLE_SCHEMA, c.TABLE_NAME, CASE WHEN t.TABLE_TYPE LIKE '%%VIEW' THEN 1 ELSE 0 END, c.COLUMN_NAME, c.DATA_TYPE,
       CASE WHEN c.IS_NULLABLE = 'NO' THEN 1 ELSE 0 END,
       CASE WHEN c.COLUMN_DEFAULT IS NOT NULL OR c.IS_IDENTITY = 'YES' THEN 1 ELSE 0 END, 0, '',
       c.CHARACTER_MAXIMUM_LENGTH, c.NUMERIC_PRECISION, c.NUMERIC_SCALE
FROM %[1]s c
JOIN %[2]s t ON t.TABLE_SCHEMA = c.TABLE_SCHEMA AND t.TABLE_NAME = c.TABLE_NAME
WHERE c.TABLE_SCHEMA %[3]s AND t.TABLE_SCHEMA %[3]s
ORDER BY c.TABLE_SCHEMA, c.TABLE_NAME, c.ORDINAL_POSITION`

func readColumns(s warehouse.Session, b *warehouse.CatalogBuilder, database, schemaTest string) error {
	query := fmt.Sprintf(columnsQuery, informationSchema(database, "COLUMNS"), informationSchema(database, "TABLES"), schemaTest)
	return s.Each(query, func(r warehouse.Row) {
		c, sizes := warehouse.ReadCatalogColumn(r)
		length, precision, scale := sizes[0], sizes[1], sizes[2]
		switch {
		case c.Type == "TEXT" && length != "":
			c.Type = "varchar(" + length + ")"
		case c.Type == "BINARY" && length != "":
			c.Type = "binary(" + length + ")"
		case c.Type == "NUMBER" && precision != "":
			c.Type = "number(" + precision + "," + scale + ")"
		}
		b.Add(c)
	})
}

func readKeys(s warehouse.Session, b *warehouse.CatalogBuilder, database string, schemas []string) error {
	for _, schema := range schemas {
		inSchema := func(t manifests.Table) bool { return t.Name.Database == database && t.Name.Schema == schema }
		if !slices.ContainsFunc(b.Tables, inSchema) {
			continue
		}
		keys, err := s.Records("SHOW PRIMARY KEYS IN " + container{database, schema}.String())
		if err != nil {
			return err
		}
		for _, r := range keys {
			position, _ := strconv.Atoi(r.Get("key_sequence"))
			b.AddKey(manifests.NameOf(database, schema, r.Get("table_name")), r.Get("column_name"), position)
		}
	}
	return nil
}
