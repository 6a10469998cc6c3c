package observe

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

var knownValues = rowCheck{
	ask: func(_ context.Context, q question, request *rows.Request) error {
		request.Known = map[string][]rows.Hash{}
		known, _ := q.Known()
		for _, c := range q.withoutOwned(known).Columns {
			name := q.spelling(c.Name)
			if name != "" && isCategorical(q.Reading, q.usage, c) {
				request.Known[name] = valuesOf(q.Feed, c)
			}
		}
		return nil
	},
	seeColumn: seeNewValues,
}

// isCategorical reports whether a column's values are worth watching: something filters on it, and they are few.
func isCategorical(r Reading, usage grader.Usage, c manifests.Column) bool {
	isListed := len(c.Values) > 0
	if usage.Before == nil { // without SQL, only where the manifest says so
		return isListed
	}
	filters := func(reader lineage.Reference) bool { return reader.Roles&lineage.Filter != 0 }
	if !slices.ContainsFunc(usage.Before.Column(c.Name), filters) {
		return false
	}
	mayBeEnum := c.Type.Family == manifests.Other && r.Before != nil && isUserType(c.Type)
	holdsWords := (c.Type.Family == manifests.Text || c.Type.Family == manifests.Enum || mayBeEnum) && !c.Type.Array
	isWholeKey := len(r.Key()) == 1 && containsFold(r.Key(), c.Name)
	return isListed || holdsWords && !isWholeKey && !r.Memory.Columns[c.Name].Many
}

func isUserType(t manifests.Type) bool {
	name, _, _ := strings.Cut(strings.Fields(t.String())[0], "(")
	return dialect.Of(t.Dialect()).Types.IsUserDefined(name)
}

// valuesOf returns the values that the manifest lists, and those that earlier loads had.
func valuesOf(f Feed, c manifests.Column) []rows.Hash {
	known := slices.Clone(f.Memory.Columns[c.Name].Values)
	for _, v := range c.Values {
		known = append(known, rows.HashOf(v))
	}
	return known
}

// seeNewValues reports the values that neither the manifest, the target nor an earlier load has had.
// With nothing at all to go by, it only remembers them.
func seeNewValues(ctx context.Context, a answer, c column) (seen Seen, err error) {
	if len(c.found.Unknown) == 0 || !isCategorical(a.Reading, a.usage, c.Column) {
		return seen, nil
	}
	var inTarget []rows.Hash
	if len(c.Values) == 0 && a.isInTarget(c.Name) {
		if inTarget, err = a.Target.Values(ctx, a.Target.Table, c.Name, rows.MaxValues+1); err != nil {
			return seen, err
		}
	}
	seen.updateColumn(always, c.Name, addValues(c, inTarget))
	fresh := slices.Sorted(maps.Keys(c.found.Unknown))
	fresh = slices.DeleteFunc(fresh, func(h rows.Hash) bool { return slices.Contains(inTarget, h) })
	if len(inTarget) > rows.MaxValues || len(fresh) == 0 {
		return seen, nil
	}
	cause := always
	if len(valuesOf(a.Feed, c.Column))+len(inTarget) > 0 {
		tally, err := tallyValues(ctx, a, c, fresh)
		if err != nil {
			return seen, err
		}
		cause = seen.observe(a.observation(grader.NewValue, c.Name, words.Pick(len(fresh), "a new value", "new values"), tally))
	}
	seen.updateColumn(cause, c.Name, addValues(c, fresh))
	return seen, nil
}

func tallyValues(ctx context.Context, a answer, c column, values []rows.Hash) (sum rows.Tally, err error) {
	var tallies []rows.Tally
	for _, h := range values {
		tallies = append(tallies, c.found.Unknown[h])
	}
	sum = rows.Sum(tallies)
	sum.Count += c.found.MoreUnknown
	if a.Delivery.file == nil && a.Settings.Samples.On() {
		sum.Samples, err = a.Source.Samples(ctx, a.Delivery.stage, c.spelling, values)
	}
	return sum, err
}

func addValues(c column, values []rows.Hash) func(*ledger.ColumnMemory) {
	return func(m *ledger.ColumnMemory) {
		all := slices.Concat(m.Values, values)
		slices.Sort(all)
		m.Values = slices.Compact(all)
		if len(m.Values) > rows.MaxValues {
			m.Values = nil
			m.Many = len(c.Values) == 0
		}
	}
}
