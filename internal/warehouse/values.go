package warehouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// hasMD5 reports whether the server can hash values itself. Where it cannot, the few of a categorical column are hashed here.
func (s Session) hasMD5() (bool, error) {
	if !s.db.syntax.MayLackMD5 {
		return true, nil
	}
	if known := s.db.md5.Load(); known != nil {
		return *known, nil
	}
	_, err := s.One("SELECT " + fmt.Sprintf(s.db.syntax.MD5, "''"))
	if kind := s.classify(err); err != nil && kind != Refused && kind != Denied {
		return false, err
	}
	s.db.md5.Store(new(err == nil))
	return err == nil, nil
}

func (s *scanner) hashed(name string) string { return fmt.Sprintf(s.db.syntax.MD5, s.text(name)) }

func (s *scanner) hashList(hashes []rows.Hash) string {
	return sqltext.ListOf(hashes, func(h rows.Hash) string { return s.Literal(string(h)) })
}

// A group is the rows that have one value.
type group struct {
	hash  rows.Hash
	count int64
	value string // only where the server cannot hash
}

// groups returns up to most of a column's values among the rows that meet a condition, the commonest first.
func (s *scanner) groups(name, condition string, most int) (all []group, err error) {
	inServer, err := s.hasMD5()
	if err != nil {
		return nil, err
	}
	key := s.hashed(name)
	if !inServer {
		key = fmt.Sprintf(s.db.syntax.Exact, s.text(name))
	}
	query := fmt.Sprintf("SELECT %s, count(*) FROM %s WHERE %s GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d",
		key, s.from(), sqltext.AllOf(s.column(name)+" IS NOT NULL", condition), most)
	err = s.Each(query, func(r Row) {
		g := group{hash: rows.Hash(r[0]), count: number(r[1])}
		if !inServer {
			g.hash, g.value = rows.HashOf(r[0]), r[0]
		}
		all = append(all, g)
	})
	return all, err
}

// askUnknown counts the values that are not known, and looks at them only if there are any.
func (s *scanner) askUnknown(name string, known []rows.Hash, c *rows.Column) error {
	inServer, err := s.hasMD5()
	var unknown string
	most := rows.MaxValues + 1
	switch {
	case !inServer:
		most += len(known)
	case len(known) > 0:
		unknown = s.hashed(name) + " NOT IN (" + s.hashList(known) + ")"
	}
	s.count(countIf(sqltext.AllOf(s.column(name)+" IS NOT NULL", unknown)), func(n int64) error {
		if n == 0 {
			return nil
		}
		groups, err := s.groups(name, unknown, most)
		c.Unknown = map[rows.Hash]rows.Tally{}
		for _, g := range groups {
			n -= g.count
			if !slices.Contains(known, g.hash) {
				c.Unknown[g.hash] = rows.Tally{Count: g.count}
			}
		}
		if err == nil && s.req.Whole && n != 0 && len(groups) < most { // these are not the rows that were counted
			return s.stageChanged(s.table.Name)
		}
		c.MoreUnknown = max(n, 0)
		return err
	})
	return err
}

// Samples returns the values that a few hashes stand for.
func (d *DB) Samples(ctx context.Context, stage Stage, column string, hashes []rows.Hash) ([]string, error) {
	hashes = hashes[:min(len(hashes), rows.MaxSamples)]
	return within(ctx, d, d.queryTimeout, func(session Session) (values []string, err error) {
		s := scanner{Session: session, table: stage}
		inServer, err := s.hasMD5()
		if err != nil || !inServer {
			groups, failure := s.groups(column, "", 4*rows.MaxValues)
			groups = slices.DeleteFunc(groups, func(g group) bool { return !slices.Contains(hashes, g.hash) })
			return slices.Sorted(slices.Values(sqltext.Map(groups, func(g group) string { return g.value }))), cmp.Or(err, failure)
		}
		query := fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %s IN (%s) ORDER BY 1",
			s.text(column), s.from(), s.hashed(column), s.hashList(hashes))
		err = s.Each(query, func(r Row) { values = append(values, r[0]) })
		return values, err
	})
}

// Values returns the hashes of up to most distinct values of a column.
func (d *DB) Values(ctx context.Context, table manifests.Table, column string, most int) ([]rows.Hash, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (hashes []rows.Hash, err error) {
		s := scanner{Session: session, table: StageOf(table)}
		groups, err := s.groups(column, "", most)
		for _, g := range groups {
			hashes = append(hashes, g.hash)
		}
		return hashes, err
	})
}

// HasValue reports whether any row has a value in a column.
func (d *DB) HasValue(ctx context.Context, table manifests.Table, column string) (bool, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (bool, error) {
		s := scanner{Session: session, table: StageOf(table)}
		r, err := s.One("SELECT 1 FROM " + s.from() + " WHERE " + s.column(column) + " IS NOT NULL LIMIT 1")
		return r != nil, err
	})
}
