package mysql

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// Checksum uses SHA2, since MySQL 9.6 has no MD5.
func (engine) Checksum(s warehouse.Session, _ manifests.Name, columns []manifests.Column) (string, error) {
	cells := sqltext.Map(columns, func(c manifests.Column) string {
		cell := "s." + s.Dialect.Quote(c.Name)
		switch t := c.Type; t.Family {
		case manifests.Float: // as a float it would be cut to six digits
			cell += " + 0e0"
		case manifests.Timestamp:
			if t.Zoned {
				cell = "UNIX_TIMESTAMP(" + cell + ")"
			}
		case manifests.Text, manifests.Binary, manifests.JSON, manifests.Other:
			if t.Size == 0 || t.Size > 1<<16-1 { // a row's text must stay within max_allowed_packet
				cell = "SHA2(" + sqltext.Cast(cell, "BINARY") + ", 256)"
			}
		}
		return "coalesce(hex(" + sqltext.Cast(cell, "BINARY") + "), '-')"
	})
	return "sum(CAST(conv(left(SHA2(concat_ws(',', " + sqltext.List(cells) + "), 256), 15), 16, 10) AS UNSIGNED))", nil
}
