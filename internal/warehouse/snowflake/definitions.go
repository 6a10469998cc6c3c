package snowflake

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) Definitions(s warehouse.Session, c warehouse.Catalog) ([]manifests.Definition, error) {
	databases := map[string]bool{}
	for _, t := range c.Tables {
		databases[t.Name.Database] = true
	}
	var all []manifests.Definition
	add := func(d manifests.Definition) { all = append(all, d) }
	for _, database := range slices.Sorted(maps.Keys(databases)) {
		if err := readViews(s, database, add); err != nil {
			return nil, err
		}
		for _, kind := range []string{"FUNCTION", "PROCEDURE"} {
			if err := readRoutines(s, database, kind, add); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

const viewsQuery = `SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM %s WHERE TABLE_SCHEMA <> 'INFORMATION_SCHEMA' ORDER BY 1, 2`

// readViews takes a view's text as the whole CREATE statement or as the query alone.
// A renamed or cloned view keeps its old text, so the name in that is not used.
func readViews(s warehouse.Session, database string, add func(manifests.Definition)) error {
	return s.Each(fmt.Sprintf(viewsQuery, informationSchema(database, "VIEWS")), func(r warehouse.Row) {
		view := manifests.Definition{Name: manifests.NameOf(database, r[0], r[1])}
		if text := r[2]; strings.TrimSpace(text) != "" {
			view.SQL = script.AsView(text, s.Dialect.QuoteName(view.Name), dialect.Of(manifests.Snowflake))
		}
		add(view)
	})
}

const routinesQuery = `SELECT %[1]s_SCHEMA, %[1]s_NAME, ARGUMENT_SIGNATURE, %[1]s_LANGUAGE, %[1]s_DEFINITION FROM %[2]s ORDER BY 1, 2, 3`

func readRoutines(s warehouse.Session, database, kind string, add func(manifests.Definition)) error {
	return s.Each(fmt.Sprintf(routinesQuery, kind, informationSchema(database, kind+"S")), func(r warehouse.Row) {
		name := manifests.NameOf(database, r[0], r[1])
		arguments, language := r[2], r[3]
		body := strings.ReplaceAll(r[4], "$$", "'")
		text := fmt.Sprintf("CREATE %s %s%s LANGUAGE %s AS $$%s$$", kind, s.Dialect.QuoteName(name), arguments, language, body)
		add(manifests.Definition{Name: name, SQL: text})
	})
}
