package postgres

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// textOnlyQuery finds a table's enums, whose type gets a new number when it is made again, and its types with no binary form.
const textOnlyQuery = `
SELECT a.attname FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
JOIN pg_type part ON part.oid IN (t.oid, t.typelem, t.typbasetype)
WHERE a.attrelid = %s AND (part.typtype = 'e' OR part.typsend = 0)`

// Checksum hashes the binary form of each row, since the text depends on the time zone and the styles of dates and floats.
func (engine) Checksum(s warehouse.Session, table manifests.Name, columns []manifests.Column) (string, error) {
	textOnly := map[string]bool{}
	if slices.ContainsFunc(columns, func(c manifests.Column) bool { return c.Type.Family == manifests.Other }) {
		err := s.Each(fmt.Sprintf(textOnlyQuery, regclass(table)), func(r warehouse.Row) { textOnly[r[0]] = true })
		if err != nil {
			return "", err
		}
	}
	cells := sqltext.ListOf(columns, func(c manifests.Column) string {
		cell := "s." + s.Dialect.Quote(c.Name)
		if textOnly[c.Name] {
			return s.AsText(cell)
		}
		return cell
	})
	return "sum(hash_array_extended(ARRAY[record_send(ROW(" + cells + "))], 0))", nil
}
