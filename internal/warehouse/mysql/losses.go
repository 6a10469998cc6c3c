package mysql

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// Fates asks for each. A grant outlasts what it is on, so the server says that something does not exist unless the grant has gone.
func (e engine) Fates(s warehouse.Session, losses []warehouse.Loss) ([]warehouse.Fate, error) {
	r, err := e.rights(s)
	if err != nil {
		return nil, err
	}
	fates := make([]warehouse.Fate, len(losses))
	for i, l := range losses {
		what := "1"
		if l.Column != "" {
			what = s.Dialect.Quote(l.Column)
		}
		_, err := s.One("SELECT " + what + " FROM " + s.Dialect.QuoteName(l.Table) + " LIMIT 0")
		switch kind := e.Classify(err); {
		case err == nil, kind == warehouse.Refused:
		case kind != warehouse.Denied:
			return nil, err
		case r.seesEveryColumn(l.Table): // by a grant other than SELECT
		case l.Column != "" && numberOf(err) != columnDenied:
			fates[i].Doubt = "or this user has lost its grant on it: without SELECT, the two look alike"
		default:
			fates[i].LostGrant = r.statement(l.Table, "SELECT")
		}
	}
	return fates, nil
}

func (r rights) seesEveryColumn(table manifests.Name) bool {
	return r.has("INSERT", table) || r.has("UPDATE", table) || r.has("REFERENCES", table)
}

const partsQuery = `
SELECT DISTINCT table_schema, table_name, partition_name FROM information_schema.partitions
WHERE partition_name IS NOT NULL AND table_schema IN (%s) ORDER BY 3`

// Parts takes all the partitions of a table that has rows as filled, since the server's counts may be a day old.
func (engine) Parts(s warehouse.Session, schemas []manifests.Name) (map[manifests.Name][]warehouse.Part, error) {
	parts := map[manifests.Name][]warehouse.Part{}
	names := sqltext.ListOf(schemas, func(n manifests.Name) string { return literal(n.Schema) })
	err := s.Each(fmt.Sprintf(partsQuery, names), func(r warehouse.Row) {
		table := manifests.NameOf(r[0], r[1])
		parts[table] = append(parts[table], warehouse.Part{Name: r[2]})
	})
	if err != nil {
		return nil, err
	}
	for table, its := range parts {
		filled, err := s.HasRows(table, true)
		if err != nil {
			return nil, err
		}
		for i := range its {
			its[i].Filled = filled
		}
	}
	return parts, nil
}
