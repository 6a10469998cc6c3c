package observe

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// reachesLimit is the test for values as long as their type allows. It makes no finding, but bears on that of a narrowing.
const reachesLimit manifests.Kind = "reaches_limit"

var withinLimits = rowCheck{
	ask: func(_ context.Context, q question, request *rows.Request) error {
		if q.isFile() || q.Before == nil || !q.observer.reports(q.Name, "narrowing-loses-values") {
			return nil
		}
		for i, j := range manifests.Pair(*q.Before, *q.expected) {
			if j < 0 {
				continue
			}
			from, arrives := q.Before.Columns[i].Type, q.expected.Columns[j]
			if manifests.LossBetween(from, arrives.Type) == manifests.LosesAtLimit {
				atLimit := func(cell rows.Cell) rows.Condition { return rows.Condition{Fails: isAtLimit(cell, from)} }
				request.Tests = append(request.Tests, rows.Test{Kind: reachesLimit, Column: arrives.Name, SQL: atLimit})
			}
		}
		return nil
	},
}

// sureDigits is how many a float keeps, by its size in bits.
var sureDigits = map[int]int{32: 6, 64: 15}

func isAtLimit(cell rows.Cell, from manifests.Type) string {
	if cell.Type.Family == manifests.Float {
		return fmt.Sprintf("abs(%s) >= 1e%d", cell.SQL, sureDigits[cell.Type.Size]-from.Scale)
	}
	return fmt.Sprintf("length(substr(%s, %d, 1)) > 0", cell.AsText(cell.SQL, cell.Type), cell.Type.Size) // as length may count bytes
}

// isWithinLimit reports whether a column was tested, and no value reaches the limit of its type.
func (r Reading) isWithinLimit(column string) bool {
	i := r.Delivery.Table.Find(column)
	if i < 0 || r.Delivery.Profile == nil {
		return r.Delivery.Repeats
	}
	name := r.Delivery.Table.Columns[i].Name
	isItsTest := func(t rows.Test) bool { return t.Kind == reachesLimit && t.Column == name }
	failed := func(f rows.Failure) bool { return f.Kind == reachesLimit }
	found := r.Delivery.Profile.Columns[name]
	return found != nil && slices.ContainsFunc(r.Delivery.asked.Tests, isItsTest) && !slices.ContainsFunc(found.Failures, failed)
}
