package warehouse

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// SeesFields reports whether the gate can look within the engine's columns.
func (d *DB) SeesFields() bool { return d.syntax.JSON != nil }

func (s *scanner) fieldText(f rows.Field) string {
	return s.db.syntax.JSON.Text(s.column(f.Column), typeOf(s.table.Table, f.Column), f.Path)
}

func (s *scanner) askFields(p *rows.Profile) {
	p.Fields = make([]rows.FieldCount, len(s.req.Fields))
	for i, f := range s.req.Fields {
		text, count := s.fieldText(f), &p.Fields[i]
		s.count("count("+text+")", func(n int64) error { count.Present = n; return nil })
		if f.Cast.Pattern == "" {
			continue
		}
		fails := s.failsCast(f)
		s.count(countIf(fails), func(n int64) error {
			count.Misfits.Count = n
			if n == 0 || !s.req.Samples {
				return nil
			}
			query := fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %s ORDER BY 1 LIMIT %d", text, s.from(), fails, rows.MaxSamples)
			return s.Each(query, func(r Row) { count.Misfits.Samples = append(count.Misfits.Samples, r[0]) })
		})
	}
}

func (s *scanner) failsCast(f rows.Field) string {
	syntax := s.db.syntax.JSON
	fails := "NOT (" + syntax.Matches(s.fieldText(f), f.Cast.Pattern) + ")"
	var known string
	if f.Cast.NoStrings {
		known += " WHEN 'string' THEN TRUE"
	}
	if family := f.Cast.To.Family; family == manifests.Decimal || family == manifests.Float { // which spares the pattern
		known += " WHEN 'number' THEN FALSE"
	}
	if known == "" || syntax.KindOf == nil {
		return fails
	}
	return "CASE " + syntax.KindOf(s.column(f.Column), typeOf(s.table.Table, f.Column), f.Path) + known + " ELSE " + fails + " END"
}

// SampleRows bounds a look at a target, which may be of any size.
const SampleRows = 100_000

// CountFields answers for the first rows that a table gives, and says how many those are.
func (d *DB) CountFields(ctx context.Context, table Stage, fields []rows.Field) (rows.Profile, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (rows.Profile, error) {
		s := scanner{Session: session, table: table, req: rows.Request{Fields: fields}, limit: SampleRows}
		var p rows.Profile
		s.count("count(*)", func(n int64) error { p.Rows = n; return nil })
		s.askFields(&p)
		return p, s.answer()
	})
}

// Keys returns those that the objects at a place have, in the first rows that have one. No value leaves the warehouse.
func (d *DB) Keys(ctx context.Context, table Stage, at rows.Field) ([]string, error) {
	const most = 1000
	return within(ctx, d, d.queryTimeout, func(session Session) ([]string, error) {
		s := scanner{Session: session, table: table, limit: SampleRows}
		keys := map[string]bool{}
		list := d.syntax.JSON.Keys(s.column(at.Column), typeOf(table.Table, at.Column), at.Path)
		err := s.Each(fmt.Sprintf("SELECT DISTINCT %s FROM %s LIMIT %d", list, s.from(), most), func(r Row) {
			var ofRow []string
			_ = json.Unmarshal([]byte(r[0]), &ofRow) // NULL has none
			for _, key := range ofRow {
				keys[key] = true
			}
		})
		return slices.Sorted(maps.Keys(keys)), err
	})
}

// MoveKey returns the stage with a key of a column put under another name.
func (d *DB) MoveKey(st Stage, column string, from, to manifests.Path) Stage {
	value := cmp.Or(st.casts[column], d.Dialect.Quote(column))
	casts := map[string]string{}
	maps.Copy(casts, st.casts)
	casts[column] = d.syntax.JSON.Move(value, typeOf(st.Table, column), from, to)
	st.casts = casts
	return st
}

// JSONPath writes a path to the first elements, as MySQL and SQLite take it.
func JSONPath(path manifests.Path) string {
	return "$" + strings.Join(sqltext.Map(path, func(step string) string {
		if step == manifests.Element {
			return "[0]"
		}
		quoted, _ := json.Marshal(step)
		return "." + strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(quoted))
	}), "")
}

// blameText names the columns of text that a scan read as JSON, if the server refused a value.
func blameText(err error, table manifests.Table, fields []rows.Field) error {
	var columns []string
	for _, f := range fields {
		if typeOf(table, f.Column).Family == manifests.Text && !slices.Contains(columns, f.Column) {
			columns = append(columns, f.Column)
		}
	}
	if refusal, ok := errors.AsType[serverError](err); !ok || refusal.kind != BadValue || columns == nil {
		return err
	}
	return problem.New("reports read %s of %s as JSON, and would fail as the check did: %w", words.List(columns, 3), table.Name, err).
		Try("mend the rows whose text is no JSON, and run again")
}
