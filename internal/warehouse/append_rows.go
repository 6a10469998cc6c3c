package warehouse

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

// writeRows puts every checked row in its one place. Each statement checks the stage's checksum as it reads the stage,
// so that it moves the checked rows or none.
func (a *appender) writeRows() error {
	unchanged, err := a.unchanged(a.job)
	if err != nil {
		return err
	}
	a.result.Rejected = a.rejected()
	if a.result.Rejected > 0 {
		if _, err := a.move(a.rejectStatement(unchanged), a.result.Rejected); err != nil {
			return err
		}
	}
	left := a.job.Identity.Full.Rows - a.result.Rejected
	if a.job.Settings.Merges() {
		return a.merge(unchanged, left)
	}
	return a.insert(a.rows.loading(), unchanged, left)
}

// move runs a statement that must touch so many rows.
func (a *appender) move(statement string, expected int64) (moved int64, err error) {
	moved, err = a.apply(statement)
	switch {
	case err != nil, moved == expected, a.extent == OnlySQL:
		return moved, err
	case a.rules.DivertsRows && moved < expected:
		a.result.Diverted += expected - moved
		return moved, a.checkUnchanged(a.job)
	}
	return moved, a.stageChanged(a.job.Source.Name)
}

func (a *appender) insert(from, condition string, expected int64) (err error) {
	conditions := []string{condition}
	var columns, values []string
	var override string
	for _, c := range a.assignments {
		columns = append(columns, a.Dialect.Quote(c.Name))
		values = append(values, c.Value)
		if c.LostIf != "" {
			conditions = append(conditions, "NOT "+sqltext.Holds(c.LostIf))
		}
		if c.HasDefault {
			override = a.syntax.OverrideIdentity
		}
	}
	a.result.Rows, err = a.move(fmt.Sprintf("INSERT INTO %s (%s)%s SELECT %s FROM %s WHERE %s", a.Dialect.QuoteName(a.job.Target),
		sqltext.List(columns), override, sqltext.List(values), from, sqltext.AllOf(conditions...)), expected)
	return err
}
