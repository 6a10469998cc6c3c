package observe

import (
	"context"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// A rowCheck is one check on a delivery's rows. It has only the parts that it needs.
type rowCheck struct {
	// ask adds to what is found out about the rows. Their number, and each column's NULLs, are always counted.
	ask func(context.Context, question, *rows.Request) error
	// seeDelivery and seeColumn turn the answer into observations.
	seeDelivery func(answer) Seen
	seeColumn   func(context.Context, answer, column) (Seen, error)
}

// rowChecks is in the order of their findings.
var rowChecks = []rowCheck{
	emptyDelivery,
	uniqueKey,
	sameLayout,
	knownTrailer,
	notRepeated,
	knownParent,
	sameHeader,
	sameFormat,
	sameHabits,
	filledColumn,
	knownValues,
	withinLimits,
	readFields,
}

// An answer is a reading whose rows were looked at.
type answer struct {
	Reading
	usage grader.Usage
}

// A column is one that arrived, as the side before has it. A new one is known by its own name.
type column struct {
	manifests.Column
	spelling string // in the delivery
	found    *rows.Column
}

func seeRows(ctx context.Context, r Reading, usage grader.Usage) (seen Seen, err error) {
	if r.Delivery.Profile == nil || !r.Settings.RowChecks.On() {
		return seen, nil
	}
	if cursor := r.Delivery.Profile.Cursor; cursor != "" {
		seen.update(always, func(m *ledger.Memory) { m.Cursor = cursor })
	}
	a := answer{r, usage}
	for _, check := range rowChecks {
		if check.seeDelivery != nil {
			seen.add(check.seeDelivery(a))
		}
	}
	for _, c := range a.columns() {
		inColumn, err := a.seeColumn(ctx, c)
		if err != nil {
			return seen, err
		}
		seen.add(inColumn)
	}
	strays, err := seeStrays(ctx, a)
	seen.add(strays)
	return seen, err
}

func (a answer) seeColumn(ctx context.Context, c column) (seen Seen, err error) {
	for _, failure := range c.found.Failures {
		if failure.Kind != reachesLimit {
			seen.observe(a.observation(failure.Kind, c.Name, failure.Detail, failure.Tally))
		}
	}
	for _, check := range rowChecks {
		if check.seeColumn == nil {
			continue
		}
		more, err := check.seeColumn(ctx, a, c)
		if err != nil {
			return seen, err
		}
		seen.add(more)
	}
	return seen, nil
}

func (a answer) columns() []column {
	known, _ := a.Known()
	known = a.withoutOwned(known)
	arrived := a.withoutOwned(a.Delivery.Table)
	columns := make([]column, len(arrived.Columns))
	for j, c := range arrived.Columns {
		columns[j] = column{Column: c, spelling: c.Name, found: a.Delivery.Profile.Columns[c.Name]}
	}
	for i, j := range manifests.Pair(known, arrived) {
		if j >= 0 {
			columns[j].Column = known.Columns[i]
		}
	}
	return slices.DeleteFunc(columns, func(c column) bool { return c.found == nil }) // which only the loader's cast will make
}

// observation is one on this delivery's rows.
func (a answer) observation(kind manifests.Kind, column, detail string, t rows.Tally) grader.Observation {
	o := a.usage.Observe(manifests.Change{Kind: kind, Column: column})
	o.Delivery, o.Detail = a.Delivery.ID, detail
	return withTally(o, t)
}

func withTally(o grader.Observation, t rows.Tally) grader.Observation {
	o.Rows, o.First, o.Samples = t.Count, t.At, t.Samples
	return o
}

func (a answer) isRead(column string) bool {
	return a.usage.Before == nil || len(a.usage.Before.Column(column)) > 0 || containsFold(a.Settings.JoinKeys, column)
}

// isInTarget reports whether the side before is a live target, and has the column.
func (a answer) isInTarget(column string) bool {
	return a.Basis == locate.LiveTarget && a.Before.Find(column) >= 0
}
