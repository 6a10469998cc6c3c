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
func (d *DB) Scan(ctx context.Context, stage Stage, req rows.Request) (rows.Profile, error) {
	p, err := within(ctx, d, d.queryTimeout, func(s Session) (rows.Profile, error) {
		scan := scanner{Session: s, table: stage, req: req}
		return scan.run()
	})
	return p, blameText(stage.blameCasts(err), stage.Table, req.Fields)
}

type scanner struct {
	Session
	table Stage
	req   rows.Request
	limit int // of the rows that are looked at, if there is one

	aggregates []string
	takers     []func(cell string) error // each is given its aggregate's value
}

func (s *scanner) column(name string) string { return "s." + s.Dialect.Quote(name) }
func (s *scanner) text(name string) string {
	return s.textOf(s.column(name), typeOf(s.table.Table, name))
}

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
		greatest := s.textOf("max("+s.column(s.req.Cursor)+")", typeOf(s.table.Table, s.req.Cursor))
		s.value(greatest, func(cell string) error { p.Cursor = cell; return nil })
	}
	s.askKey(&p)
	for _, name := range s.req.Columns {
		p.Columns[name] = &rows.Column{}
		if err := s.askColumn(name, p.Columns[name], &p); err != nil {
			return p, err
		}
	}
	s.askFields(&p)
	err := s.answer()
	p.Digest = p.Identity.Kept.Digest()
	p.Empty = p.Identity.Kept.Rows == 0
	if err == nil && p.Empty && !s.req.Whole && (s.req.Where != "" || s.req.After != "") {
		var r Row
		r, err = s.One("SELECT 1 FROM " + s.Dialect.QuoteName(s.table.Name) + " LIMIT 1")
		p.Empty = r == nil
	}
	return p, err
}

// answer runs the one query, and hands out its cells.
func (s *scanner) answer() error {
	r, err := s.One("SELECT " + sqltext.List(s.aggregates) + " FROM " + s.from())
	for i := 0; err == nil && i < len(r); i++ {
		err = s.takers[i](r[i])
	}
	return err
}

// from is the rows that count, each beside what the tests join to it.
func (s *scanner) from() string {
	from := s.table.relation()
	var conditions []string
	if s.req.Where != "" {
		conditions = append(conditions, "("+s.req.Where+"\n)") // the line break ends any comment
	}
	if s.req.After != "" {
		conditions = append(conditions, s.Dialect.Quote(s.req.Cursor)+" > "+s.Literal(s.req.After))
	}
	if conditions != nil {
		columns := sqltext.ListOf(columnNames(s.table.Table), s.Dialect.Quote) // since * leaves out the invisible
		if from != s.Dialect.QuoteName(s.table.Name) {
			from += " " + s.Dialect.Quote(s.table.Name.Table) // by which a feed's where may know it
		}
		from = "(SELECT " + columns + " FROM " + from + " WHERE " + strings.Join(conditions, " AND ") + ")"
	}
	if s.limit > 0 {
		from = fmt.Sprintf("(SELECT %s FROM %s r LIMIT %d)", sqltext.ListOf(columnNames(s.table.Table), s.Dialect.Quote), from, s.limit)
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
		Syntax: testSyntax{s.Dialect, s.textOf},
		SQL:    s.column(t.Column),
		Type:   typeOf(s.table.Table, t.Column),
		Alias:  "p" + strconv.Itoa(test),
	})
}

func typeOf(t manifests.Table, column string) manifests.Type { return t.Columns[t.Find(column)].Type }

type testSyntax struct {
	manifests.Dialect
	textOf func(string, manifests.Type) string
}

func (t testSyntax) AsText(expression string, of manifests.Type) string {
	return t.textOf(expression, of)
}

func (s *scanner) askKey(p *rows.Profile) {
	if len(s.req.Key) == 0 {
		return
	}
	key := sqltext.Map(s.req.Key, s.column)
	distinct := s.db.syntax.DistinctKeys(key)
	if distinct == "" {
		s.askKeyByGroups(p, sqltext.AnyValue(key))
		return
	}
	s.count(countIf(sqltext.NoneNull(key))+" - "+distinct, func(n int64) error {
		return s.tally(&p.Duplicates, n, s.req.Key, sqltext.NoneNull(key), " HAVING count(*) > 1")
	})
	if len(key) > 1 {
		s.askKeyByGroups(p, "NOT ("+sqltext.NoneNull(key)+") AND "+sqltext.AnyValue(key))
	}
}

// askKeyByGroups counts the repeats among some rows by a query of its own, in which NULLs are equal.
func (s *scanner) askKeyByGroups(p *rows.Profile, among string) {
	s.count(countIf(among), func(n int64) error {
		if n < 2 {
			return nil
		}
		groups, err := s.One(fmt.Sprintf("SELECT count(*) FROM (SELECT 1 AS one FROM %s WHERE %s GROUP BY %s) g",
			s.from(), among, sqltext.ListOf(s.req.Key, s.column)))
		if err != nil {
			return err
		}
		var more rows.Tally
		err = s.tally(&more, n-number(groups[0]), s.req.Key, among, " HAVING count(*) > 1")
		p.Duplicates.Add(more)
		return err
	})
}

func (s *scanner) askColumn(name string, c *rows.Column, p *rows.Profile) error {
	column := s.column(name)
	s.count("count("+column+")", func(n int64) error { c.Nulls.Count = p.Rows - n; return nil })
	for i, test := range s.req.Tests {
		if test.Column == name {
			s.askTest(test, s.condition(i), c)
		}
	}
	if known, ok := s.req.Known[name]; ok {
		return s.askUnknown(name, known, c)
	}
	return nil
}

func (s *scanner) askTest(test rows.Test, condition rows.Condition, c *rows.Column) {
	column := s.column(test.Column)
	fails := column + " IS NOT NULL AND (" + condition.Fails + ")"
	s.count(countIf(fails), func(n int64) error {
		var failed rows.Tally
		err := s.tally(&failed, n, []string{test.Column}, fails, "")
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
		sqltext.ListOf(columns, s.text), s.from(), condition, sqltext.ListOf(columns, s.column), having, rows.MaxSamples)
	return s.Each(query, func(r Row) { t.Samples = append(t.Samples, strings.Join(r, ", ")) })
}

// Absent returns those of a file's keys that the parent does not have.
func (d *DB) Absent(ctx context.Context, parent rows.Parent, keys []string) ([]string, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (absent []string, err error) {
		s := scanner{Session: session, table: StageOf(parent.Table)}
		column := s.text(parent.Column)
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
