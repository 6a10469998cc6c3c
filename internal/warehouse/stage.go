package warehouse

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// A Stage is a table of arriving rows, seen through its renames and casts.
type Stage struct {
	manifests.Table // as the gate checks and loads it

	Arrived manifests.Table // whose columns are the first of the table's, in the same order
	casts   map[string]string
}

// StageOf returns a table with nothing mended.
func StageOf(t manifests.Table) Stage { return Stage{Table: t, Arrived: t} }

// Renamed returns the stage with the names of a table that has the same columns in the same order.
func (st Stage) Renamed(like manifests.Table) Stage {
	st.Table = like
	return st
}

// Cast returns the stage with SQL over the arriving row in a column's place, or as one more column.
func (d *DB) Cast(ctx context.Context, st Stage, column, expression string) (Stage, error) {
	return within(ctx, d, d.timeout, func(s Session) (Stage, error) {
		value := "(" + expression + "\n)" // the line break ends any comment
		typ, err := s.resultType("SELECT " + value + " FROM " + st.underBothNames() + " s LIMIT 0")
		if typ.Family == "" { // then the round trip through text is the test
			typ, value = manifests.ParseType("text", s.Dialect), s.AsText(value)
		}
		casts := map[string]string{column: value}
		maps.Copy(casts, st.casts)
		st.casts, st.Columns = casts, slices.Clone(st.Columns)
		if i := st.Find(column); i >= 0 {
			st.Columns[i] = manifests.Column{Name: column, Type: typ}
		} else {
			st.Columns = append(st.Columns, manifests.Column{Name: column, Type: typ})
		}
		return st, err
	})
}

// resultType is that of a query's one column, if it is a number, a time or a truth value, and the driver says exactly which.
func (s Session) resultType(query string) (typ manifests.Type, err error) {
	err = s.db.send(s.ctx, query, func(marked string) error {
		result, err := s.conn.QueryContext(s.ctx, marked)
		if err != nil {
			return err
		}
		defer result.Close()
		columns, err := result.ColumnTypes()
		if err == nil {
			typ = typeOfResult(columns[0], s.Dialect)
		}
		return cmp.Or(err, result.Err())
	})
	return typ, err
}

func typeOfResult(c *sql.ColumnType, d manifests.Dialect) manifests.Type {
	name := strings.NewReplacer("FIXED", "NUMBER", "UNSIGNED BIGINT", "BIGINT UNSIGNED").Replace(c.DatabaseTypeName())
	typ := manifests.ParseType(name, d)
	precision, scale, sized := c.DecimalSize()
	sized = sized && precision <= 1000 // a driver's way to say that there is no limit
	switch {
	case d == manifests.SQLite || typ.Array:
	case typ.Family == manifests.Decimal && sized:
		return manifests.ParseType(fmt.Sprintf("%s(%d,%d)", name, precision, scale), d)
	case (typ.Family == manifests.Timestamp || typ.Family == manifests.Time) && sized:
		return manifests.ParseType(fmt.Sprintf("%s(%d)", name, precision), d)
	case slices.Contains(toldByName, typ.Family):
		return typ
	}
	return manifests.Type{}
}

var toldByName = []manifests.Family{
	manifests.Integer, manifests.Decimal, manifests.Float, manifests.Boolean, manifests.Date, manifests.Timestamp, manifests.Time,
}

// blameCasts explains a value that the server refused while it only read the stage.
func (st Stage) blameCasts(err error) error {
	if refusal, ok := errors.AsType[serverError](err); !ok || refusal.kind != BadValue || st.casts == nil {
		return err
	}
	columns := words.List(slices.Sorted(maps.Keys(st.casts)), 3)
	return problem.New("the policy's cast of %s may have met a value that it cannot take: %w", columns, err).
		Try("have the source mend that value, or make the cast allow for it with CASE, and run again")
}

// IsCast reports whether a column is computed by the policy's SQL.
func (st Stage) IsCast(column string) bool { return st.casts[column] != "" }

// arrivedName is what a column was called before any rename, or "" if only a cast makes it.
func (st Stage) arrivedName(column string) string {
	if i := st.Find(column); i >= 0 && i < len(st.Arrived.Columns) {
		return st.Arrived.Columns[i].Name
	}
	return ""
}

func (st Stage) arrivedNames(columns []string) []string {
	if st.relation() == st.Dialect.QuoteName(st.Name) {
		return columns
	}
	return slices.DeleteFunc(sqltext.Map(columns, st.arrivedName), func(name string) bool { return name == "" })
}

// underBothNames is the table, with each column that was renamed there under its new name too.
func (st Stage) underBothNames() string {
	quote := st.Dialect.Quote
	cells := sqltext.Map(columnNames(st.Arrived), quote)
	for i, c := range st.Arrived.Columns {
		if name := st.Columns[i].Name; name != c.Name {
			cells = append(cells, quote(c.Name)+" AS "+quote(name))
		}
	}
	if len(cells) == len(st.Arrived.Columns) {
		return st.Dialect.QuoteName(st.Name)
	}
	return "(SELECT " + sqltext.List(cells) + " FROM " + st.Dialect.QuoteName(st.Name) + ")"
}

// relation is the mended rows, to follow FROM and take an alias. It has [Stage.relationColumns].
func (st Stage) relation() string {
	if st.casts == nil {
		return st.underBothNames()
	}
	var cells []string
	for i, c := range st.Columns {
		name := st.Dialect.Quote(c.Name)
		value, isCast := st.casts[c.Name]
		switch {
		case !isCast:
			cells = append(cells, name)
		case i < len(st.Arrived.Columns):
			cells = append(cells, value+" AS "+name, name+" AS "+st.asArrived(i))
		default:
			cells = append(cells, value+" AS "+name)
		}
	}
	return "(SELECT " + sqltext.List(cells) + " FROM " + st.underBothNames() + " r)"
}

// asArrived is where the relation has the value that arrived in a column.
func (st Stage) asArrived(column int) string {
	if st.IsCast(st.Columns[column].Name) {
		return fmt.Sprintf("feedgate_arrived%d", column)
	}
	return st.Dialect.Quote(st.Columns[column].Name)
}

// relationColumns are quoted. They stand in for *, which leaves out the invisible.
func (st Stage) relationColumns() []string {
	columns := sqltext.Map(columnNames(st.Table), st.Dialect.Quote)
	for i := range st.Arrived.Columns {
		if name := st.asArrived(i); name != columns[i] {
			columns = append(columns, name)
		}
	}
	return columns
}
