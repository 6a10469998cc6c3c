package mysql

import (
	"errors"
	"fmt"
	"math"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) LoadSyntax() warehouse.LoadSyntax {
	return warehouse.LoadSyntax{
		Collation:     manifests.MySQL.Quote,
		TimestampType: "datetime(6)",
		LongTextType:  "longtext",
		IDType:        "varbinary(1020)",
		AddColumn:     "ADD COLUMN",
		TableOptions:  " ENGINE=InnoDB",
		Matches:       matches,
		Fingerprint:   "SHA2(CAST(%s AS BINARY), 256)",
		ShowWarnings:  "SHOW WARNINGS",
		UpdateJoins:   true,
	}
}

// LimitWaits also has the insert lock the stage's rows as it reads them, so that it sees the same ones twice.
func (engine) LimitWaits(s warehouse.Session, t warehouse.Timeouts) error {
	seconds := max(1, math.Ceil(t.Lock.Seconds()))
	if _, err := s.Exec(fmt.Sprintf("SET SESSION lock_wait_timeout = %.0f", seconds)); err != nil {
		return err
	}
	_, err := s.Exec("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
	return err
}

// Lock names the lock as format 1 did, so that an older gate waits for it too.
func (engine) Lock(s warehouse.Session, table manifests.Name, t warehouse.Timeouts) error {
	got, err := s.One(fmt.Sprintf("SELECT GET_LOCK('%s', %d)", rows.HashOf(table.String()), int(t.Query.Seconds())+1))
	if err == nil && !got.Bool(0) {
		err = errors.New("another append holds the table's lock")
	}
	return err
}

func (engine) Unlock(s warehouse.Session) error {
	_, err := s.Exec("DO RELEASE_ALL_LOCKS()")
	return err
}
