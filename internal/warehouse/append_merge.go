package warehouse

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

// merge updates the target's rows that have a newer one, and then inserts those whose key it lacks. The rest are superseded.
func (a *appender) merge(unchanged string, arriving int64) error {
	key := a.keyColumns()
	target := a.Dialect.QuoteName(a.job.Target)
	named, theirs := numbered(a.names("", key), "feedgate_key")
	withNew := fmt.Sprintf("%s LEFT JOIN (SELECT %s FROM %s) t ON %s",
		a.rows.loading(), named, target, a.sameKey(sqltext.Map(key, a.stored), theirs))
	isNew := "NOT " + sqltext.AnyValue(theirs)

	var inserted int64
	if a.extent != OnlySQL {
		counts, err := a.One(fmt.Sprintf("SELECT (SELECT count(*) FROM %s WHERE %s), "+
			"(SELECT count(*) FROM (SELECT DISTINCT %s FROM %s JOIN %s t ON %s) u), CASE WHEN %s THEN 1 END",
			withNew, isNew, sqltext.List(a.names("w.", key)), a.winners(), target, a.replaces(key), unchanged))
		if err != nil {
			return err
		}
		if !counts.Bool(2) {
			return a.stageChanged(a.job.Source.Name)
		}
		inserted, a.result.Updated = number(counts[0]), number(counts[1])
		a.result.Superseded = arriving - inserted - a.result.Updated
	}
	if err := a.update(key, unchanged); err != nil {
		return err
	}
	return a.insert(withNew, sqltext.AllOf(isNew, unchanged), inserted)
}

func (a *appender) names(prefix string, columns []assignment) []string {
	return sqltext.Map(columns, func(c assignment) string { return prefix + a.Dialect.Quote(c.Name) })
}

func (a *appender) stored(c assignment) string { return a.loader.AsStored(c.Value, c.Type) }

// arrives is false of a column that was dropped, which an update leaves alone.
func arrives(c assignment) bool { return c.source != "" || c.Value != "NULL" }

// winners is the rows that load, under the target's names and called w.
func (a *appender) winners() string {
	var cells []string
	for _, c := range a.assignments {
		value := c.Value
		if slices.Contains(a.job.Key, c.source) || a.newestBy() != nil && a.newestBy().Name == c.Name { // which are compared
			value = a.stored(c)
		}
		cells = append(cells, value+" AS "+a.Dialect.Quote(c.Name))
	}
	return "(SELECT " + sqltext.List(cells) + " FROM " + a.rows.loading() + ") w"
}

// replaces is the condition that the winner w takes the place of the target's row t. Of two that are as new, the later to arrive wins.
func (a *appender) replaces(key []assignment) string {
	same := a.sameKey(a.names("w.", key), a.names("t.", key))
	if newest := a.newestBy(); newest != nil {
		return same + fmt.Sprintf(" AND (t.%s IS NULL OR w.%[1]s >= t.%[1]s)", a.Dialect.Quote(newest.Name))
	}
	return same
}

func (a *appender) update(key []assignment, unchanged string) error {
	format, prefix := "UPDATE %s AS t SET %s FROM %s WHERE %s AND %s", ""
	if a.syntax.UpdateJoins {
		format, prefix = "UPDATE %s AS t JOIN %[3]s ON %[4]s SET %[2]s WHERE %[5]s", "t."
	}
	var changes []string
	for _, c := range a.assignments {
		if arrives(c) && !slices.Contains(a.job.Key, c.source) {
			changes = append(changes, prefix+a.Dialect.Quote(c.Name)+" = w."+a.Dialect.Quote(c.Name))
		}
	}
	if changes == nil || a.result.Updated == 0 && a.extent != OnlySQL {
		return nil
	}
	touched, err := a.apply(fmt.Sprintf(format, a.Dialect.QuoteName(a.job.Target), sqltext.List(changes), a.winners(),
		a.replaces(key), unchanged))
	switch {
	case err != nil, touched >= a.result.Updated: // more, if the target has a key twice
		return err
	case a.rules.DivertsRows:
		a.result.Diverted, a.result.Updated = a.result.Updated-touched, touched
		return a.checkUnchanged(a.job)
	}
	return a.stageChanged(a.job.Source.Name)
}
