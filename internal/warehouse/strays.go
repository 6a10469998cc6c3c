package warehouse

import (
	"context"
	"fmt"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// MayHoldStrays reports whether a column of a type can hold values that are not of it.
func (d *DB) MayHoldStrays(t manifests.Type) bool {
	return d.syntax.Stray != nil && d.syntax.Stray("x", t) != ""
}

// OnlyForStrays makes a cast leave alone the values that are of their column's type.
func (d *DB) OnlyForStrays(c manifests.Column, expression string) string {
	value := d.Dialect.Quote(c.Name)
	return fmt.Sprintf("CASE WHEN %s IS NULL THEN %s ELSE (%s\n) END", d.syntax.Stray(value, c.Type), value, expression)
}

// Strays finds the values that are not of their columns' types, among the rows that a request counts.
// The columns give the types, and each must be one that [DB.MayHoldStrays].
func (d *DB) Strays(ctx context.Context, stage Stage, req rows.Request, columns ...manifests.Column) (map[string]rows.Strays, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (map[string]rows.Strays, error) {
		req.Tests = nil
		s, found := scanner{Session: session, table: stage, req: req}, map[string]rows.Strays{}
		for _, c := range columns {
			kind := d.syntax.Stray(s.column(c.Name), c.Type)
			s.count("count("+kind+")", func(n int64) (err error) {
				if n > 0 {
					found[c.Name], err = s.straysByKind(c.Name, kind)
				}
				return err
			})
		}
		return found, s.answer()
	})
}

func (s *scanner) straysByKind(column, kind string) (rows.Strays, error) {
	strays := rows.Strays{}
	query := fmt.Sprintf("SELECT %s, count(*) FROM %s WHERE %[1]s IS NOT NULL GROUP BY 1", kind, s.from())
	err := s.Each(query, func(r Row) { strays[rows.StrayKind(r[0])] = rows.Tally{Count: number(r[1])} })
	for each, t := range strays {
		if err == nil {
			err = s.tally(&t, t.Count, []string{column}, kind+" = "+s.Literal(string(each)), "")
			strays[each] = t
		}
	}
	return strays, err
}
