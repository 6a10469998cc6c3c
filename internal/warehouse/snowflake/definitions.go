package snowflake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// Definitions looks in the whole account, since views commonly stand in another database than the tables that they read.
func (engine) Definitions(s warehouse.Session, c warehouse.Catalog) (found manifests.Schema, err error) {
	all, err := readQueries(s)
	if err != nil {
		return found, err
	}
	catalogued := map[string]bool{}
	for _, t := range c.Tables {
		catalogued[t.Name.Database] = true
	}
	related := relatedDatabases(catalogued, all)
	found.Definitions = slices.DeleteFunc(all, func(d manifests.Definition) bool { return d.SQL != "" && !related[d.Name.Database] })
	b := warehouse.NewCatalogBuilder(s.Dialect)
	for _, database := range slices.Sorted(maps.Keys(related)) {
		routines, err := readRoutines(s, database)
		found.Definitions = append(found.Definitions, routines...)
		if err == nil && !catalogued[database] {
			err = readDatabase(s, b, database, nil)
		}
		if err != nil && (catalogued[database] || !isClosed(err)) { // what reads a closed database's tables has gaps
			return found, err
		}
	}
	found.Tables = b.Finish().Tables
	return found, nil
}

// relatedDatabases adds to some databases those whose queries name one of them, however indirectly.
func relatedDatabases(first map[string]bool, all []manifests.Definition) map[string]bool {
	related := maps.Clone(first)
	for queue := slices.Collect(maps.Keys(first)); len(queue) > 0; queue = queue[1:] {
		name := strings.ToUpper(strings.ReplaceAll(queue[0], `"`, `""`))
		for _, d := range all {
			if !related[d.Name.Database] && strings.Contains(strings.ToUpper(d.SQL), name) {
				related[d.Name.Database] = true
				queue = append(queue, d.Name.Database)
			}
		}
	}
	return related
}

// A listed is one of the objects that are made of a query.
type listed struct {
	name   manifests.Name
	isTask bool
}

// readQueries uses SHOW, since INFORMATION_SCHEMA gives a view's text only to its owner, and has no other kind.
func readQueries(s warehouse.Session) ([]manifests.Definition, error) {
	imported, err := importedDatabases(s)
	if err != nil {
		return nil, err
	}
	texts := map[listed]string{}
	add := func(l listed, text string) {
		if !imported[l.name.Database] && l.name.Schema != "INFORMATION_SCHEMA" {
			texts[l] = cmp.Or(texts[l], strings.TrimSpace(text))
		}
	}
	for _, objects := range []string{"VIEWS", "MATERIALIZED VIEWS", "DYNAMIC TABLES", "TASKS"} {
		shown, err := showAll(s, objects, nil)
		if err != nil && !isUnsupported(err) {
			return nil, err
		}
		for _, r := range shown {
			name := manifests.NameOf(r.Get("database_name"), r.Get("schema_name"), r.Get("name"))
			add(listed{name, objects == "TASKS"}, r.Get("text")+r.Get("definition"))
		}
	}
	err = s.Each(accountViewsQuery, func(r warehouse.Row) { add(listed{name: manifests.NameOf(r[0], r[1], r[2])}, r[3]) })
	if err != nil && !isClosed(err) {
		return nil, err
	}
	var all []manifests.Definition
	for l, text := range texts {
		all = append(all, l.definition(text))
	}
	slices.SortFunc(all, func(a, b manifests.Definition) int {
		return cmp.Or(strings.Compare(a.Name.String(), b.Name.String()), strings.Compare(a.SQL, b.SQL))
	})
	return all, nil
}

const accountTables = "SNOWFLAKE.ACCOUNT_USAGE.TABLES"

// accountViewsQuery has secure views, and whatever the role has no grant on. It may be 90 minutes behind, so SHOW goes first.
const accountViewsQuery = `
SELECT TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM SNOWFLAKE.ACCOUNT_USAGE.VIEWS WHERE DELETED IS NULL
UNION ALL
SELECT TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, NULL FROM ` + accountTables + `
WHERE DELETED IS NULL AND (IS_DYNAMIC = 'YES' OR TABLE_TYPE = 'MATERIALIZED VIEW')`

// importedDatabases are Snowflake's own, and the shares of other accounts. Nothing in them can read this account's tables.
func importedDatabases(s warehouse.Session) (map[string]bool, error) {
	imported := map[string]bool{"SNOWFLAKE": true}
	databases, err := showPages(s, "DATABASES", nil)
	for _, r := range databases {
		if r.Get("kind") == "IMPORTED DATABASE" {
			imported[r.Get("name")] = true
		}
	}
	return imported, err
}

// definition does not use the name in the text, which a renamed or cloned view keeps from before.
func (l listed) definition(text string) manifests.Definition {
	d, name := manifests.Definition{Name: l.name}, manifests.Snowflake.QuoteName(l.name)
	switch {
	case text == "":
	case l.isTask:
		d.SQL = "CREATE TASK " + name + " AS " + text
	default:
		d.SQL = script.AsView(text, name, dialect.Of(manifests.Snowflake))
	}
	return d
}

const routinesQuery = `SELECT %[1]s_SCHEMA, %[1]s_NAME, ARGUMENT_SIGNATURE, %[1]s_LANGUAGE, %[1]s_DEFINITION FROM %[2]s ORDER BY 1, 2, 3`

func readRoutines(s warehouse.Session, database string) (all []manifests.Definition, err error) {
	for _, kind := range []string{"FUNCTION", "PROCEDURE"} {
		err := s.Each(fmt.Sprintf(routinesQuery, kind, informationSchema(database, kind+"S")), func(r warehouse.Row) {
			d := manifests.Definition{Name: manifests.NameOf(database, r[0], r[1])}
			arguments, language, body := r[2], r[3], strings.ReplaceAll(r[4], "$$", "'")
			if isWithheld := body == "" && language == "SQL"; !isWithheld {
				d.SQL = fmt.Sprintf("CREATE %s %s%s LANGUAGE %s AS $$%s$$", kind, s.Dialect.QuoteName(d.Name), arguments, language, body)
			}
			all = append(all, d)
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
