package warehouse

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// A rejectColumn is one column of the table of rejects, and what goes into it.
type rejectColumn struct{ name, typ, value string }

// rejectColumns keep what arrived as text, which holds a value of any type that the stage may ever have.
func (a *appender) rejectColumns() []rejectColumn {
	text := a.syntax.LongTextType
	columns := []rejectColumn{
		{"feedgate_reason", text, "feedgate_fault"},
		{"feedgate_feed", text, a.Literal(a.job.Feed)},
		{"feedgate_load_id", text, a.Literal(a.job.id())},
		{"feedgate_rejected_at", a.syntax.TimestampType, "CURRENT_TIMESTAMP"},
	}
	for i, c := range columns {
		folded, _ := manifests.ParseName(c.name, a.Dialect) // so that nobody has to quote it
		columns[i].name = folded.Table
	}
	for i, c := range a.job.Source.Arrived.Columns {
		isOurs := slices.ContainsFunc(columns[:4], func(ours rejectColumn) bool { return ours.name == c.Name }) // a reject, sent again
		if !isOurs {
			columns = append(columns, rejectColumn{c.Name, text, a.textOf(a.job.Source.asArrived(i), c.Type)})
		}
	}
	return columns
}

// rejectsDDL creates the table of rejects, or adds the columns that it lacks.
func (a *appender) rejectsDDL() (ddl []string) {
	if a.job.Rejecting == nil {
		return nil
	}
	table := a.Dialect.QuoteName(a.job.Rejecting.Table)
	declare := func(c rejectColumn) string { return a.Dialect.Quote(c.name) + " " + c.typ }
	if a.rejectsTable.Columns == nil {
		return []string{"CREATE TABLE IF NOT EXISTS " + table + " (" + sqltext.ListOf(a.rejectColumns(),
			declare) + ")" + a.syntax.TableOptions}
	}
	for _, c := range a.rejectColumns() {
		alone := manifests.Table{Dialect: a.Dialect, Columns: []manifests.Column{{Name: c.name}}}
		if manifests.Pair(alone, a.rejectsTable)[0] < 0 {
			ddl = append(ddl, "ALTER TABLE "+table+" "+a.syntax.AddColumn+" "+declare(c))
		}
	}
	return ddl
}

func (a *appender) rejectStatement(unchanged string) string {
	columns := a.rejectColumns()
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s AND %s", a.Dialect.QuoteName(a.job.Rejecting.Table),
		sqltext.ListOf(columns, func(c rejectColumn) string { return a.Dialect.Quote(c.name) }),
		sqltext.ListOf(columns, func(c rejectColumn) string { return c.value }), a.rows.rejected(), unchanged)
}
