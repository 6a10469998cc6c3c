package sqlite

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// Checksum writes text in hex, since quote() stops at a zero byte.
func (engine) Checksum(s warehouse.Session, _ manifests.Name, columns []manifests.Column) (string, error) {
	cells := sqltext.Map(columns, func(c manifests.Column) string {
		return fmt.Sprintf("iif(typeof(s.%s) = 'text', 't' || hex(s.%[1]s), quote(s.%[1]s))", s.Dialect.Quote(c.Name))
	})
	return "feedgate_checksum(" + joinCells(cells) + ")", nil
}
