package postgres

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) LoadSyntax() warehouse.LoadSyntax {
	return warehouse.LoadSyntax{
		Collation:        manifests.Postgres.Quote,
		TimestampType:    "timestamptz",
		LongTextType:     "text",
		IDType:           "varchar(255)",
		AddColumn:        "ADD COLUMN",
		Matches:          matches,
		Fingerprint:      `CAST(%s AS text) COLLATE "C"`,
		OverrideIdentity: " OVERRIDING SYSTEM VALUE",
	}
}

// LimitWaits leaves that to Lock, since behind a pooler a setting may only last for a transaction.
func (engine) LimitWaits(warehouse.Session, warehouse.Timeouts) error { return nil }

// limitsQuery also has the server watch the connection, so that a killed append does not keep its locks to the end of the insert.
const limitsQuery = `
SELECT set_config(name, CASE name WHEN 'lock_timeout' THEN '%d' ELSE '1000' END, true) FROM pg_settings
WHERE name = 'lock_timeout' OR name = 'client_connection_check_interval' AND version() LIKE '%%linux%%'`

func (engine) Lock(s warehouse.Session, table manifests.Name, t warehouse.Timeouts) error {
	_, err := s.Exec("SELECT pg_advisory_xact_lock(hashtext('feedgate_appends'), hashtext(" + literal(table.String()) + "))")
	if err != nil {
		return err
	}
	_, err = s.Exec(fmt.Sprintf(limitsQuery, max(1, t.Lock.Milliseconds())))
	return err
}

func (engine) Unlock(warehouse.Session) error { return nil }
