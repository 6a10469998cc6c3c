package sqlite

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) LoadSyntax() warehouse.LoadSyntax {
	return warehouse.LoadSyntax{
		Collation:      manifests.SQLite.Quote,
		TimestampType:  "timestamp",
		LongTextType:   "text",
		IDType:         "varchar(255)",
		AddColumn:      "ADD COLUMN",
		Fingerprint:    "quote(%s)",
		CopyLosesTypes: true,
	}
}

func (engine) LimitWaits(s warehouse.Session, t warehouse.Timeouts) error {
	_, err := s.One(fmt.Sprintf("PRAGMA busy_timeout = %d", t.Lock.Milliseconds()))
	return err
}

// Lock has nothing to do, since the transaction is the lock.
func (engine) Lock(warehouse.Session, manifests.Name, warehouse.Timeouts) error { return nil }

func (engine) Unlock(warehouse.Session) error { return nil }
