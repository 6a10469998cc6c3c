package snowflake

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) Checksum(s warehouse.Session, _ manifests.Name, columns []manifests.Column) (string, error) {
	cells := sqltext.Map(columns, func(c manifests.Column) string {
		cell := "s." + s.Dialect.Quote(c.Name)
		t := c.Type.String()
		if t == "geography" || t == "geometry" { // which HASH_AGG refuses
			return "ST_ASWKB(" + cell + ")"
		}
		return cell
	})
	return "HASH_AGG(" + sqltext.List(cells) + ")", nil
}
