package snowflake

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

const (
	cannotTell  = "or this role has lost its grant on it: without SNOWFLAKE.OBJECT_VIEWER, the two look alike"
	stillListed = "or more likely this role has lost its grant on it: ACCOUNT_USAGE, which may be 90 minutes behind, still lists it"
)

// Fates can be sure only of a drop, since all that shows what the role has no grant on is out of date. Columns have no grants.
func (engine) Fates(s warehouse.Session, losses []warehouse.Loss) ([]warehouse.Fate, error) {
	var tables []string
	for _, l := range losses {
		if l.Column == "" {
			tables = append(tables, literal(l.Table.Table))
		}
	}
	fates := make([]warehouse.Fate, len(losses))
	if tables == nil {
		return fates, nil
	}
	listed := map[manifests.Name]bool{}
	query := "SELECT TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME FROM " + accountTables + " WHERE DELETED IS NULL AND TABLE_NAME IN "
	err := s.Each(query+"("+sqltext.List(tables)+")", func(r warehouse.Row) { listed[manifests.NameOf(r...)] = true })
	if err != nil && !isClosed(err) {
		return nil, err
	}
	for i, l := range losses {
		switch {
		case l.Column != "":
		case err != nil:
			fates[i].Doubt = cannotTell
		case listed[l.Table]:
			fates[i].Doubt = stillListed
		}
	}
	return fates, nil
}
