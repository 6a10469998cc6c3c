package warehouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// Scan answers a request in one pass over the table. Only what that pass finds is queried again, for samples.
func (d *DB) Scan(ctx context.Context, table manifests.Table, req rows.Request) (rows.Profile, error) {
	return within(ctx, d, d.queryTimeout, func(s session) (rows.Profile, error) {
		scan := scanner{session: s, table: table, req: req}
		return scan.run()
	})
}

type scanner struct {
	session
	table manifests.Table
	req   rows.Request

	aggregates []string
	takers     []func(cell string) error // each is given its aggregate's value
}

func (s *scanner) column(name string) string { return "s." + s.Dialect.Quote(name) }
func (s *scanner) hashed(expr string) string { return fmt.Sprintf(s.hash, s.asText(expr)) }

func (s *scanner) count(aggregate string, take func(n int64) error) {
	s.value(aggregate, func(cell string) error { return take(number(cell)) })
}

func (s *scanner) value(aggregate string, take func(cell string) error) {
	s.aggregates, s.takers = append(s.aggregates, aggregate), append(s.takers, take)
}

func countIf(condition string) string { return "count(CASE WHEN " + condition + " THEN 1 END)" }

func (s *scanner) run() (rows.Profile, error) {
	p := rows.Profile{Columns: map[string]*rows.Column{}}
	s.count("count(*)", func(n int64) error { p.Rows = n; return nil })
	if err := s.askIdentity(&p.Identity); err != nil {
		return p, err
	}
	if s.req.Cursor != "" {
		s.value(s.asText("max("+s.column(s.req.Cursor)+")"), func(cell string) error { p.Cursor = cell; return nil })
	}
	s.askKey(&p)
	for _, name := range s.req.Columns {
		p.Columns[name] = &rows.Column{}
		s.askColumn(name, p.Columns[name], &p)
	}
	r, err := s.one("SELECT " + list(s.aggregates) + " FROM " + s.from())
	for i := 0; err == nil && i < len(r); i++ {
		err = s.takers[i](r[i])
	}
	p.Digest, p.Empty = p.Identity.Kept.Digest(), p.Identity.Kept.Rows == 0
	if err == nil && p.Empty && !s.req.Whole && (s.req.Where != "" || s.req.After != "") {
		r, err = s.one("SELECT 1 FROM " + s.Dialect.QuoteName(s.table.Name) + " LIMIT 1")
		p.Empty = r == nil
	}
	return p, err
}

// from is the rows that count, each beside its parents' keys.
func (s *scanner) from() string {
	from := s.Dialect.QuoteName(s.table.Name)
	var conditions []string
	if s.req.Where != "" {
		conditions = append(conditions, "("+s.req.Where+"\n)") // the line break ends any comment
	}
	if s.req.After != "" {
		conditions = append(conditions, s.Dialect.Quote(s.req.Cursor)+" > "+s.literal(s.req.After))
	}
	if conditions != nil {
		from = "(SELECT * FROM " + from + " WHERE " + strings.Join(conditions, " AND ") + ")"
	}
	from += " s"
	for _, name := range slices.Sorted(maps.Keys(s.req.Parents)) {
		parent := s.req.Parents[name]
		ours, theirs := s.column(name), s.Dialect.Quote(parent.Column)
		// A key that has just changed type must still be comparable.
		if manifests.Compare(typeOf(s.table, name), typeOf(parent.Table, parent.Column)) == manifests.Retyped {
			ours, theirs = s.asText(ours), s.asText(theirs)
		}
		from += fmt.Sprintf(" LEFT JOIN (SELECT DISTINCT %s AS k FROM %s) %s ON %[3]s.k = %s",
			theirs, s.Dialect.QuoteName(parent.Table.Name), s.parentAlias(name), ours)
	}
	return from
}

func typeOf(t manifests.Table, column string) manifests.Type { return t.Columns[t.Find(column)].Type }

func (s *scanner) parentAlias(column string) string { return "p" + strconv.Itoa(s.table.Find(column)) }

func (s *scanner) askKey(p *rows.Profile) {
	if len(s.req.Key) == 0 {
		return
	}
	key := mapped(s.req.Key, s.column)
	s.count(countIf(noneNull(key))+" - "+s.distinctKeys(key), func(n int64) error {
		return s.tally(&p.Duplicates, n, key, noneNull(key), " HAVING count(*) > 1")
	})
}

func (s *scanner) askColumn(name string, c *rows.Column, p *rows.Profile) {
	column := s.column(name)
	s.count("count("+column+")", func(n int64) error { c.Nulls.Count = p.Rows - n; return nil })
	if _, ok := s.req.Parents[name]; ok {
		orphan := column + " IS NOT NULL AND " + s.parentAlias(name) + ".k IS NULL"
		s.count(countIf(orphan), func(n int64) error { return s.tally(&c.Orphans, n, []string{column}, orphan, "") })
	}
	if known, ok := s.req.Known[name]; ok {
		unknown := column + " IS NOT NULL"
		if len(known) > 0 {
			hashes := make([]string, len(known))
			for i, h := range known {
				hashes[i] = s.literal(string(h))
			}
			unknown += " AND " + s.hashed(column) + " NOT IN (" + list(hashes) + ")"
		}
		s.count(countIf(unknown), func(n int64) error { return s.unknownValues(c, n, column, unknown) })
	}
}

// tally sets a count and, if it is not zero, fetches its samples.
func (s *scanner) tally(t *rows.Tally, n int64, columns []string, condition, having string) error {
	if t.Count = n; n == 0 || !s.req.Samples {
		return nil
	}
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s GROUP BY %s%s ORDER BY 1 LIMIT %d",
		list(mapped(columns, s.asText)), s.from(), condition, list(columns), having, rows.MaxSamples)
	return s.each(query, func(r row) { t.Samples = append(t.Samples, strings.Join(r, ", ")) })
}

func (s *scanner) unknownValues(c *rows.Column, n int64, column, condition string) error {
	if n == 0 {
		return nil
	}
	c.Unknown = map[rows.Hash]rows.Tally{}
	query := fmt.Sprintf("SELECT %s, count(*) FROM %s WHERE %s GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d", s.hashed(column), s.from(), condition, rows.MaxValues+1)
	err := s.each(query, func(r row) {
		c.Unknown[rows.Hash(r[0])] = rows.Tally{Count: number(r[1])}
		n -= number(r[1])
	})
	if err == nil && s.req.Whole && n != 0 && len(c.Unknown) <= rows.MaxValues { // these are not the rows that were counted
		return s.changed(s.table.Name)
	}
	c.MoreUnknown = max(n, 0)
	return err
}

// Samples returns the values that a few hashes stand for.
func (d *DB) Samples(ctx context.Context, table manifests.Table, column string, hashes []rows.Hash) ([]string, error) {
	return within(ctx, d, d.queryTimeout, func(session session) (values []string, err error) {
		s := scanner{session: session, table: table}
		wanted := make([]string, min(len(hashes), rows.MaxSamples))
		for i := range wanted {
			wanted[i] = s.literal(string(hashes[i]))
		}
		err = s.each(fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %s IN (%s) ORDER BY 1", s.asText(s.column(column)), s.from(), s.hashed(s.column(column)), list(wanted)),
			func(r row) { values = append(values, r[0]) })
		return values, err
	})
}

// Values returns the hashes of up to most distinct values of a column.
func (d *DB) Values(ctx context.Context, table manifests.Table, column string, most int) ([]rows.Hash, error) {
	return within(ctx, d, d.queryTimeout, func(session session) (hashes []rows.Hash, err error) {
		s := scanner{session: session, table: table}
		distinct := "DISTINCT "
		if most == 1 {
			distinct = "" // then the first row will do
		}
		err = s.each(fmt.Sprintf("SELECT %s%s FROM %s WHERE %s IS NOT NULL LIMIT %d", distinct, s.hashed(s.column(column)), s.from(), s.column(column), most),
			func(r row) { hashes = append(hashes, rows.Hash(r[0])) })
		return hashes, err
	})
}

// Absent returns those of a file's keys that the parent does not have.
func (d *DB) Absent(ctx context.Context, parent rows.Parent, keys []string) ([]string, error) {
	return within(ctx, d, d.queryTimeout, func(session session) (absent []string, err error) {
		s := scanner{session: session, table: parent.Table}
		column := s.asText(s.column(parent.Column))
		for batch := range slices.Chunk(keys, 10_000) {
			found := map[string]bool{}
			query := fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %[1]s IN (%[3]s)", column, s.from(), list(mapped(batch, s.literal)))
			if err := s.each(query, func(r row) { found[r[0]] = true }); err != nil {
				return nil, err
			}
			absent = append(absent, slices.DeleteFunc(slices.Clone(batch), func(key string) bool { return found[key] })...)
		}
		return absent, nil
	})
}
