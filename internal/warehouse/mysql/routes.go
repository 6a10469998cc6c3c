package mysql

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

const viewsQuery = `
SELECT table_schema, table_name, view_definition, security_type FROM information_schema.views
WHERE table_schema` + notSystemSchemas + ` ORDER BY 1, 2`

// A view has its text as the server keeps it, with every * spelt out and every name quoted.
type view struct {
	name         manifests.Name
	text         string
	runsAsReader bool
}

func (e engine) Routes(s warehouse.Session, m warehouse.Mask, role string) (routes []warehouse.Route, err error) {
	var views []view
	err = s.Each(viewsQuery, func(r warehouse.Row) {
		views = append(views, view{name: manifests.NameOf(r[0], r[1]), text: r[2], runsAsReader: r[3] == "INVOKER"})
	})
	if err != nil {
		return nil, err
	}
	for _, column := range m.Hidden {
		for _, name := range viewsShowing(views, m.Table.Name, column) {
			a, err := e.Access(s, name, role)
			if err != nil {
				return nil, err
			}
			if a.Whole || a.OtherWay != "" || len(a.Columns)+len(a.OtherColumns) > 0 {
				routes = append(routes, warehouse.Route{Role: role, Column: column, Through: name})
			}
		}
	}
	return routes, nil
}

// viewsShowing returns the views that show a column to a reader who has no grant on it.
// All of a view that names the table and the column counts as showing it, and so does a view of that view.
func viewsShowing(views []view, table manifests.Name, column string) (showing []manifests.Name) {
	quotedColumn := strings.ToLower(manifests.MySQL.Quote(column))
	reached := []manifests.Name{table}
	for i := 0; i < len(reached); i++ {
		onTable := i == 0
		for _, v := range views {
			reads := strings.Contains(v.text, manifests.MySQL.QuoteName(reached[i]))
			if !reads || slices.Contains(reached, v.name) {
				continue
			}
			if onTable && !strings.Contains(strings.ToLower(v.text), quotedColumn) {
				continue
			}
			reached = append(reached, v.name)
			if !onTable || !v.runsAsReader { // which would be no way round the table's own grants
				showing = append(showing, v.name)
			}
		}
	}
	return showing
}
