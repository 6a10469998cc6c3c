package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// onRows notes an observation on this delivery's rows, and returns the ID that its finding will have.
func (in *inspection) onRows(kind manifests.Kind, column, detail string, t rows.Tally) string {
	o := in.usage.Observe(manifests.Change{Kind: kind, Column: column})
	o.Delivery, o.Detail, o.Rows, o.First, o.Samples = in.delivery, detail, t.Count, t.At, t.Samples
	return in.observe(o)
}

// observeRows turns the profile into observations.
func (in *inspection) observeRows(ctx context.Context) error {
	p := in.profile
	if p == nil || !in.feed.RowChecks.On() {
		return nil
	}
	if p.Empty {
		in.onRows(grader.EmptyDelivery, "", "", rows.Tally{})
	}
	if p.Duplicates.Count > 0 {
		in.onRows(grader.DuplicateKey, strings.Join(in.key(), ", "), "", p.Duplicates)
	}
	if p.Cursor != "" {
		in.learn("", func(m *ledger.Memory) { m.Cursor = p.Cursor })
	}
	if in.file != nil {
		in.observeLayout(in.file.Layout)
	}
	known, _ := in.known()
	known, after := in.own(known), in.own(in.after)
	partner := manifests.Pair(known, after)
	for j, arriving := range after.Columns {
		c := arriving // a new column is known by its own name
		if i := slices.Index(partner, j); i >= 0 {
			c = known.Columns[i]
		}
		if err := in.observeColumn(ctx, c, arriving.Name); err != nil {
			return err
		}
	}
	return nil
}

func (in *inspection) observeLayout(layout delivery.Layout) {
	changes, merged := layout.Since(in.memory.Layout)
	finding := ""
	if changes != "" {
		finding = in.onRows(grader.LayoutChanged, "", changes, rows.Tally{})
	}
	in.learn(finding, func(m *ledger.Memory) { m.Layout = merged })
}

// observeColumn looks at the column c, which the delivery spells as arriving.
func (in *inspection) observeColumn(ctx context.Context, c manifests.Column, arriving string) error {
	found := in.profile.Columns[arriving]
	if found.Orphans.Count > 0 {
		in.onRows(grader.OrphanKey, c.Name, in.parentOf(c.Name), found.Orphans)
	}
	if in.file != nil {
		in.observeFormat(c.Name, in.file.Columns[arriving])
	}
	required := c.NotNull || slices.ContainsFunc(in.key(), func(part string) bool { return strings.EqualFold(part, c.Name) })
	switch nulls := found.Nulls; {
	case required && nulls.Count > 0:
		in.onRows(grader.MissingValue, c.Name, "", nulls)
	case nulls.Count < in.profile.Rows:
		in.learnColumn("", c.Name, func(m *ledger.ColumnMemory) { m.Filled = new(true) })
	case nulls.Count > 0 && nulls.Count >= in.feed.MinRows:
		if err := in.observeEmptied(ctx, c.Name); err != nil {
			return err
		}
	}
	if len(found.Unknown) > 0 && in.isCategorical(c) {
		return in.observeValues(ctx, c, arriving, found)
	}
	return nil
}

func (in *inspection) parentOf(column string) string {
	for child, parent := range in.feed.Parents {
		if strings.EqualFold(child, column) {
			return parent
		}
	}
	return "its parent"
}

func (in *inspection) observeFormat(column string, c *delivery.Column) {
	finding := ""
	if c.Previous != "" {
		finding = in.onRows(grader.FormatChanged, column, fmt.Sprintf("is now spelled %s, and was %s", c.Format, c.Previous), rows.Tally{})
	}
	if !in.isRead(column) { // there is no finding to wait for
		finding = ""
	}
	if c.Format != "" {
		in.learnColumn(finding, column, func(m *ledger.ColumnMemory) { m.Format = c.Format })
	}
}

func (in *inspection) isRead(column string) bool {
	return in.usage.Before == nil || len(in.usage.Before.Column(column)) > 0 ||
		slices.ContainsFunc(in.feed.JoinKeys, func(key string) bool { return strings.EqualFold(key, column) })
}

// inTarget returns the hashes of up to most of the values that the live target has in a column.
func (in *inspection) inTarget(ctx context.Context, column string, most int) ([]rows.Hash, error) {
	if in.Basis != estate.LiveTarget || in.Before.Find(column) < 0 {
		return nil, nil
	}
	return in.Target.Values(ctx, in.Target.Table, column, most)
}

func (in *inspection) observeEmptied(ctx context.Context, column string) error {
	filled, finding := in.memory.Columns[column].Filled, ""
	if !in.isRead(column) {
		if filled == nil { // leave the target to be asked, should it gain a reader
			return nil
		}
	} else if filled == nil {
		values, err := in.inTarget(ctx, column, 1)
		if err != nil {
			return err
		}
		filled = new(len(values) > 0)
	}
	if *filled && in.isRead(column) {
		finding = in.onRows(grader.Emptied, column, "", rows.Tally{Count: in.profile.Rows})
	}
	in.learnColumn(finding, column, func(m *ledger.ColumnMemory) { m.Filled = new(false) })
	return nil
}

// observeValues reports the values that neither the manifest, the target nor an earlier load has had.
// With nothing at all to go by, it only learns them.
func (in *inspection) observeValues(ctx context.Context, c manifests.Column, arriving string, found *rows.Column) error {
	var inTarget []rows.Hash
	if len(c.Values) == 0 {
		var err error
		if inTarget, err = in.inTarget(ctx, c.Name, rows.MaxValues+1); err != nil {
			return err
		}
	}
	remember := func(finding string, values []rows.Hash) {
		in.learnColumn(finding, c.Name, func(m *ledger.ColumnMemory) {
			m.Values = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Values, values))))
			if len(m.Values) > rows.MaxValues {
				m.Values, m.Many = nil, len(c.Values) == 0
			}
		})
	}
	remember("", inTarget)
	fresh := slices.DeleteFunc(slices.Sorted(maps.Keys(found.Unknown)), func(h rows.Hash) bool { return slices.Contains(inTarget, h) })
	if len(inTarget) > rows.MaxValues || len(fresh) == 0 {
		return nil
	}
	if len(in.knownValues(c))+len(inTarget) == 0 {
		remember("", fresh)
		return nil
	}
	tallies := []rows.Tally{}
	for _, h := range fresh {
		tallies = append(tallies, found.Unknown[h])
	}
	sum := rows.Sum(tallies)
	if sum.Count += found.MoreUnknown; in.file == nil && in.feed.Samples.On() {
		var err error
		if sum.Samples, err = in.Source.Samples(ctx, in.after, arriving, fresh); err != nil {
			return err
		}
	}
	detail := "a new value"
	if len(fresh) > 1 {
		detail = "new values"
	}
	remember(in.onRows(grader.NewValue, c.Name, detail, sum), fresh)
	return nil
}
