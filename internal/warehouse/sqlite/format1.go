package sqlite

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) Format1Sum(columns []string) string {
	return "sum(feedgate_hash(" + rowText(columns) + "))"
}

// UpgradeLog builds the table anew, since SQLite cannot change a key.
func (engine) UpgradeLog(_ warehouse.Session, log warehouse.AppendLog) ([]string, error) {
	const columns = `"target", "load_id", "loaded_at"`
	return []string{
		"CREATE TEMP TABLE feedgate_upgrade AS SELECT " + columns + " FROM " + log.QuotedName(),
		"DROP TABLE " + log.QuotedName(),
		log.CreateStatement(),
		"INSERT INTO " + log.QuotedName() + " (" + columns + ") SELECT * FROM feedgate_upgrade",
		"DROP TABLE feedgate_upgrade",
	}, nil
}

func (engine) Format1Type(t manifests.Type) string { return t.String() }
