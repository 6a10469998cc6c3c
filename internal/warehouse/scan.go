package warehouse

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// Scan answers a request in one pass over the table. Only what that pass finds is queried again, for samples.
func (d *DB) Scan(ctx context.Context, table manifests.Table, req rows.Request) (rows.Profile, error) {
	return within(ctx, d, d.queryTimeout, func(s Session) (rows.Profile, error) {
		scan := scanner{Session: s, table: table, req: req}
		return scan.run()
	})
}

type scanner struct {
	Session
	table manifests.Table
	req   rows.Request

	aggregates []string
	takers     []func(cell string) error // each is given its aggregate's value
}

func (s *scanner) column(name string) string { return "s." + s.Dialect.Quote(name) }
func (s *scanner) hashed(expr string) string { return fmt.Sprintf(s.db.syntax.MD5, s.AsText(expr)) }

func (s *scanner) count(aggregate string, take func(n int64) error) {
	s.value(aggregate, func(cell string) error { return take(number(cell)) })
}

func (s *scanner) value(aggregate string, take func(cell string) error) {
	s.aggregates = append(s.aggregates, aggregate)
	s.takers = append(s.takers, take)
}

func countIf(condition string) string { return "count(CASE WHEN " + condition + " THEN 1 END)" }

func (s *scanner) run() (rows.Profile, error) {
	p := rows.Profile{Columns: map[string]*rows.Column{}}
	s.count("count(*)", func(n int64) error { p.Rows = n; return nil })
	if err := s.askIdentity(&p.Identity); err != nil {
		return p, err
	}
	if s.req.Cursor != "" {
		s.value(s.AsText("max("+s.column(s.req.Cursor)+")"), func(cell string) error { p.Cursor = cell; return nil })
	}
	s.askKey(&p)
	for _, name := range s.req.Columns {
		p.Columns[name] = &rows.Column{}
		s.askColumn(name, p.Columns[name], &p)
	}
	r, err := s.One("SELECT " + sqltext.List(s.aggregates) + " FROM " + s.from())
	for i := 0; err == nil && i < len(r); i++ {
		err = s.takers[i](r[i])
	}
	p.Digest = p.Identity.Kept.Digest()
	p.Empty = p.Identity.Kept.Rows == 0
	if err == nil && p.Empty && !s.req.Whole && (s.req.Where != "" || s.req.After != "") {
		r, err = s.One("SELECT 1 FROM " + s.Dialect.QuoteName(s.table.Name) + " LIMIT 1")
		p.Empty = r == nil
	}
	return p, err
}

// from is the rows that count, each beside what the tests join to it.
func (s *scanner) from() string {
	from := s.Dialect.QuoteName(s.table.Name)
	var conditions []string
	if s.req.Where != "" {
		conditions = append(conditions, "("+s.req.Where+"\n)") // the line break ends any comment
	}
	if s.req.After != "" {
		conditions = append(conditions, s.Dialect.Quote(s.req.Cursor)+" > "+s.Literal(s.req.After))
	}
	if conditions != nil {
		from = "(SELECT * FROM " + from + " WHERE " + strings.Join(conditions, " AND ") + ")"
	}
	from += " s"
	for i := range s.req.Tests {
		if join := s.condition(i).Join; join != "" {
			from += " " + join
		}
	}
	return from
}

// condition is the SQL of one of the request's tests.
func (s *scanner) condition(test int) rows.Condition {
	t := s.req.Tests[test]
	return t.SQL(rows.Cell{
		Syntax: testSyntax{s.Dialect, s.AsText},
		SQL:    s.column(t.Column),
		Type:   typeOf(s.table, t.Column),
		Alias:  "p" + strconv.Itoa(test),
	})
}

func typeOf(t manifests.Table, column string) manifests.Type { return t.Columns[t.Find(column)].Type }

type testSyntax struct {
	manifests.Dialect
	asText func(string) string
}

func (t testSyntax) AsText(expression string) string { return t.asText(expression) }

func (s *scanner) askKey(p *rows.Profile) {
	if len(s.req.Key) == 0 {
		return
	}
	key := sqltext.Map(s.req.Key, s.column)
	s.count(countIf(sqltext.NoneNull(key))+" - "+s.db.syntax.DistinctKeys(key), func(n int64) error {
		return s.tally(&p.Duplicates, n, key, sqltext.NoneNull(key), " HAVING count(*) > 1")
	})
}

func (s *scanner) askColumn(name string, c *rows.Column, p *rows.Profile) {
	column := s.column(name)
	s.count("count("+column+")", func(n int64) error { c.Nulls.Count = p.Rows - n; return nil })
	for i, test := range s.req.Tests {
		if test.Column == name {
			s.askTest(test, s.condition(i), c)
		}
	}
	if known, ok := s.req.Known[name]; ok {
		unknown := column + " IS NOT NULL"
		if len(known) > 0 {
			hashes := make([]string, len(known))
			for i, h := range known {
				hashes[i] = s.Literal(string(h))
			}
			unknown += " AND " + s.hashed(column) + " NOT IN (" + sqltext.List(hashes) + ")"
		}
		s.count(countIf(unknown), func(n int64) error { return s.unknownValues(c, n, column, unknown) })
	}
}

func (s *scanner) askTest(test rows.Test, condition rows.Condition, c *rows.Column) {
	column := s.column(test.Column)
	fails := column + " IS NOT NULL AND (" + condition.Fails + ")"
	s.count(countIf(fails), func(n int64) error {
		var failed rows.Tally
		err := s.tally(&failed, n, []string{column}, fails, "")
		c.Fail(test, failed)
		return err
	})
}

// tally sets a count and, if it is not zero, fetches its samples.
func (s *scanner) tally(t *rows.Tally, n int64, columns []string, condition, having string) error {
	t.Count = n
	if n == 0 || !s.req.Samples {
		return nil
	}
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s GROUP BY %s%s ORDER BY 1 LIMIT %d",
		sqltext.ListOf(columns, s.AsText), s.from(), condition, sqltext.List(columns), having, rows.MaxSamples)
	return s.Each(query, func(r Row) { t.Samples = append(t.Samples, strings.Join(r, ", ")) })
}

func (s *scanner) unknownValues(c *rows.Column, n int64, column, condition string) error {
	if n == 0 {
		return nil
	}
	c.Unknown = map[rows.Hash]rows.Tally{}
	query := fmt.Sprintf("SELECT %s, count(*) FROM %s WHERE %s GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d",
		s.hashed(column), s.from(), condition, rows.MaxValues+1)
	err := s.Each(query, func(r Row) {
		c.Unknown[rows.Hash(r[0])] = rows.Tally{Count: number(r[1])}
		n -= number(r[1])
	})
	if err == nil && s.req.Whole && n != 0 && len(c.Unknown) <= rows.MaxValues { // these are not the rows that were counted
		return s.stageChanged(s.table.Name)
	}
	c.MoreUnknown = max(n, 0)
	return err
}

// Samples returns the values that a few hashes stand for.
func (d *DB) Samples(ctx context.Context, table manifests.Table, column string, hashes []rows.Hash) ([]string, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (values []string, err error) {
		s := scanner{Session: session, table: table}
		wanted := make([]string, min(len(hashes), rows.MaxSamples))
		for i := range wanted {
			wanted[i] = s.Literal(string(hashes[i]))
		}
		cell := s.column(column)
		query := fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %s IN (%s) ORDER BY 1",
			s.AsText(cell), s.from(), s.hashed(cell), sqltext.List(wanted))
		err = s.Each(query, func(r Row) { values = append(values, r[0]) })
		return values, err
	})
}

// Values returns the hashes of up to most distinct values of a column.
func (d *DB) Values(ctx context.Context, table manifests.Table, column string, most int) ([]rows.Hash, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (hashes []rows.Hash, err error) {
		s := scanner{Session: session, table: table}
		distinct := "DISTINCT "
		if most == 1 {
			distinct = "" // then the first row will do
		}
		cell := s.column(column)
		query := fmt.Sprintf("SELECT %s%s FROM %s WHERE %s IS NOT NULL LIMIT %d", distinct, s.hashed(cell), s.from(), cell, most)
		err = s.Each(query, func(r Row) { hashes = append(hashes, rows.Hash(r[0])) })
		return hashes, err
	})
}

// Absent returns those of a file's keys that the parent does not have.
func (d *DB) Absent(ctx context.Context, parent rows.Parent, keys []string) ([]string, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (absent []string, err error) {
		s := scanner{Session: session, table: parent.Table}
		column := s.AsText(s.column(parent.Column))
		for batch := range slices.Chunk(keys, 10_000) {
			found := map[string]bool{}
			query := fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %[1]s IN (%[3]s)", column, s.from(), sqltext.ListOf(batch, s.Literal))
			if err := s.Each(query, func(r Row) { found[r[0]] = true }); err != nil {
				return nil, err
			}
			absent = append(absent, slices.DeleteFunc(slices.Clone(batch), func(key string) bool { return found[key] })...)
		}
		return absent, nil
	})
}
