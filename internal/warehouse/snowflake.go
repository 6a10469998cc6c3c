package warehouse

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/snowflakedb/gosnowflake"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/manifests"
)

type snowflake struct{}

func snowflakeLiteral(s string) string { return standardLiteral(strings.ReplaceAll(s, `\`, `\\`)) }

func informationSchema(database, view string) string {
	return manifests.Snowflake.Quote(database) + ".INFORMATION_SCHEMA." + view
}

func (e snowflake) catalog(s session, wanted []manifests.Name) (Catalog, error) {
	b := newBuilder(manifests.Snowflake)
	current, err := s.one("SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()")
	if err != nil {
		return Catalog{}, err
	}
	schemas := map[string][]string{} // the wanted ones, by database
	if current[0] != "" {
		if current[1] == "" {
			current[1] = "PUBLIC"
		}
		b.SearchPath, schemas[current[0]] = []string{manifests.NameOf(current[0], current[1]).Quoted(manifests.Snowflake)}, nil
	}
	for _, name := range wanted {
		if name = name.In(b.SearchPath, manifests.Snowflake); name.Database == "" {
			return Catalog{}, problem.At(s.place(), "%s names no database, and the connection has none", name).Try("write DATABASE.SCHEMA.TABLE, or put the database in the url")
		}
		if !slices.Contains(schemas[name.Database], name.Schema) {
			schemas[name.Database] = append(schemas[name.Database], name.Schema)
		}
	}
	for _, database := range slices.Sorted(maps.Keys(schemas)) {
		if err := e.readDatabase(s, b, database, schemas[database]); err != nil {
			return Catalog{}, err
		}
	}
	return b.finish(), nil
}

func (e snowflake) readDatabase(s session, b *catalogBuilder, database string, schemas []string) error {
	err := e.readColumns(s, b, database, "<> 'INFORMATION_SCHEMA'")
	if err != nil && strings.Contains(err.Error(), "too much data") {
		// Then the wanted schemas will have to do; SQL that reads the others becomes gaps.
		err = nil
		for i := 0; i < len(schemas) && err == nil; i++ {
			err = e.readColumns(s, b, database, "= "+snowflakeLiteral(schemas[i]))
		}
	}
	if err != nil {
		return err
	}
	for _, schema := range schemas {
		if !slices.ContainsFunc(b.Tables, func(t manifests.Table) bool { return t.Name.Database == database && t.Name.Schema == schema }) {
			continue
		}
		err := s.eachNamed("SHOW PRIMARY KEYS IN SCHEMA "+manifests.Snowflake.QuoteName(manifests.NameOf(database, schema)), func(names []string, r row) {
			cell := func(name string) string { return r[max(0, slices.Index(names, name))] }
			b.addKey(manifests.NameOf(database, schema, cell("table_name")), cell("column_name"), cell("key_sequence"))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (snowflake) readColumns(s session, b *catalogBuilder, database, schemaTest string) error {
	return s.each(`
SELECT c.TABLE_CATALOG, c.TABLE_SCHEMA, c.TABLE_NAME, CASE WHEN t.TABLE_TYPE LIKE '%VIEW' THEN 1 ELSE 0 END, c.COLUMN_NAME, c.DATA_TYPE,
       CASE WHEN c.IS_NULLABLE = 'NO' THEN 1 ELSE 0 END,
       CASE WHEN c.COLUMN_DEFAULT IS NOT NULL OR c.IS_IDENTITY = 'YES' THEN 1 ELSE 0 END, 0, '',
       c.CHARACTER_MAXIMUM_LENGTH, c.NUMERIC_PRECISION, c.NUMERIC_SCALE
FROM `+informationSchema(database, "COLUMNS")+` c
JOIN `+informationSchema(database, "TABLES")+` t ON t.TABLE_SCHEMA = c.TABLE_SCHEMA AND t.TABLE_NAME = c.TABLE_NAME
WHERE c.TABLE_SCHEMA `+schemaTest+` AND t.TABLE_SCHEMA `+schemaTest+`
ORDER BY c.TABLE_SCHEMA, c.TABLE_NAME, c.ORDINAL_POSITION`, func(r row) {
		switch length, precision, scale := r[atGenerated+1], r[atGenerated+2], r[atGenerated+3]; {
		case r[atType] == "TEXT" && length != "":
			r[atType] = "varchar(" + length + ")"
		case r[atType] == "BINARY" && length != "":
			r[atType] = "binary(" + length + ")"
		case r[atType] == "NUMBER" && precision != "":
			r[atType] = "number(" + precision + "," + scale + ")"
		}
		b.add(r)
	})
}

func (e snowflake) definitions(s session, c Catalog) (all []manifests.Definition, err error) {
	databases := map[string]bool{}
	for _, t := range c.Tables {
		databases[t.Name.Database] = true
	}
	for _, database := range slices.Sorted(maps.Keys(databases)) {
		err = s.each(`SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM `+informationSchema(database, "VIEWS")+`
			WHERE TABLE_SCHEMA <> 'INFORMATION_SCHEMA' ORDER BY 1, 2`, func(r row) {
			all = append(all, e.view(manifests.NameOf(database, r[0], r[1]), r[2]))
		})
		for _, kind := range []string{"FUNCTION", "PROCEDURE"} {
			query := strings.ReplaceAll(`SELECT KIND_SCHEMA, KIND_NAME, ARGUMENT_SIGNATURE, KIND_LANGUAGE, KIND_DEFINITION FROM `, "KIND", kind)
			if err == nil {
				err = s.each(query+informationSchema(database, kind+"S")+" ORDER BY 1, 2, 3", func(r row) {
					name := manifests.NameOf(database, r[0], r[1])
					all = append(all, manifests.Definition{Name: name, SQL: "CREATE " + kind + " " + manifests.Snowflake.QuoteName(name) + r[2] +
						" LANGUAGE " + r[3] + " AS $$" + strings.ReplaceAll(r[4], "$$", "'") + "$$"})
				})
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// view takes the text as the whole CREATE statement or as the query alone.
// A renamed or cloned view keeps its old text, so the name in that is not used.
func (snowflake) view(name manifests.Name, text string) manifests.Definition {
	if strings.TrimSpace(text) == "" {
		return manifests.Definition{Name: name}
	}
	return manifests.Definition{Name: name, SQL: sqlparse.AsView(text, manifests.Snowflake.QuoteName(name), sqlparse.Snowflake)}
}

// isRefusal tells an error in SQL, such as a missing grant, from one in the connection.
func isRefusal(err error) bool {
	var refusal *gosnowflake.SnowflakeError
	return errors.As(err, &refusal) && refusal.Number < 200000 // the driver's own and sign-in errors are numbered above
}

func (snowflake) syntax() syntax {
	return syntax{
		literal:      snowflakeLiteral,
		text:         "TO_VARCHAR(%s)",
		hash:         "MD5(%s)",
		format1Sum:   func(columns []string) string { return "HASH_AGG(" + list(columns) + ")" },
		distinctKeys: countDistinct,
		collate:      snowflakeLiteral,
		timestamp:    "timestamp_ltz",
		anyText:      "varchar",
		exactText:    "varchar(255)",
		begin:        "BEGIN",
		ddlCommits:   true,
		unguarded:    true,
		addColumn:    "ADD COLUMN IF NOT EXISTS", // since workers cannot lock each other out of DDL
	}
}

func (snowflake) fault(err error) fault {
	refusal, ok := errors.AsType[*gosnowflake.SnowflakeError](err)
	switch {
	case !ok || !isRefusal(err):
		return unreachable
	case refusal.Number == 625: // too many are waiting for one table
		return locked
	case refusal.SQLState == "42501":
		return denied
	case strings.HasPrefix(refusal.SQLState, "22"), strings.HasPrefix(refusal.SQLState, "23"):
		return badValue
	case strings.HasPrefix(refusal.SQLState, "57"): // it was cancelled or timed out, or has no warehouse
		return unreachable
	}
	return refused
}
