package observe

import (
	"context"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/rows"
)

var emptyDelivery = rowCheck{
	seeDelivery: func(a answer) (seen Seen) {
		if a.Delivery.Profile.Empty {
			seen.observe(a.observation(grader.EmptyDelivery, "", "", rows.Tally{}))
		}
		return seen
	},
}

var filledColumn = rowCheck{
	seeColumn: func(ctx context.Context, a answer, c column) (seen Seen, _ error) {
		nulls := c.found.Nulls
		switch {
		case a.lacksValues(c) && a.rejectsRows():
		case a.lacksValues(c):
			seen.observe(a.observation(grader.MissingValue, c.Name, "", nulls))
		case nulls.Count < a.Delivery.Profile.Rows:
			seen.updateColumn(always, c.Name, func(m *ledger.ColumnMemory) { m.Filled = new(true) })
		case nulls.Count > 0 && nulls.Count >= a.Settings.MinRows:
			return seeEmptied(ctx, a, c.Name)
		}
		return seen, nil
	},
}

// lacksValues reports whether a column is required, and has a NULL.
func (a answer) lacksValues(c column) bool {
	return c.found.Nulls.Count > 0 && (c.NotNull || containsFold(a.Key(), c.Name))
}

// seeEmptied looks at a column that is NULL in every row.
func seeEmptied(ctx context.Context, a answer, column string) (seen Seen, _ error) {
	wasFilled, isRead := a.Memory.Columns[column].Filled, a.isRead(column)
	if wasFilled == nil && !isRead { // leave the target to be asked, should it gain a reader
		return seen, nil
	}
	if wasFilled == nil && a.isInTarget(column) {
		filled, err := a.Target.HasValue(ctx, a.Target.Table, column)
		if err != nil {
			return seen, err
		}
		wasFilled = &filled
	}
	cause := always
	if wasFilled != nil && *wasFilled && isRead {
		cause = seen.observe(a.observation(grader.Emptied, column, "", rows.Tally{Count: a.Delivery.Profile.Rows}))
	}
	seen.updateColumn(cause, column, func(m *ledger.ColumnMemory) { m.Filled = new(false) })
	return seen, nil
}
