package observe

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

const strayFix = "Have the source send values that fit, or put them right with a cast. " +
	"If you clear the hold instead, SQLite loads such values as they are, now and in later deliveries."

// seeStrays is for SQLite, where a column takes any value, so that the declared types do not say what a load puts in it.
func seeStrays(ctx context.Context, a answer) (seen Seen, _ error) {
	if a.isFile() {
		return seen, nil
	}
	var tested []column
	var asExpected []manifests.Column
	counted := a.Delivery.asked
	for _, c := range a.columns() {
		arrives := a.Delivery.Table.Columns[a.Delivery.Table.Find(c.spelling)]
		if a.isLeftToAppend(c, arrives.Type) {
			continue
		}
		if arrives.Type.Family != c.Type.Family && a.isInTarget(c.Name) && a.Target.MayHoldStrays(c.Type) { // and keeps its type
			arrives.Type = c.Type
		}
		hasValues := c.found.Nulls.Count < a.Delivery.Profile.Rows
		matters := a.isRead(c.Name) || a.ranksBy(c.Name)
		if !hasValues || !matters || !a.Source.MayHoldStrays(arrives.Type) || arrives.Type.Family != c.Type.Family {
			continue
		}
		tested, asExpected = append(tested, c), append(asExpected, arrives)
		if a.Memory.Columns[c.Name].Strays == nil { // the rows before a cursor say what is usual
			counted.After = ""
		}
	}
	if tested == nil {
		return seen, nil
	}
	found, err := a.Source.Strays(ctx, a.Delivery.stage, counted, asExpected...)
	for i := 0; i < len(tested) && err == nil; i++ {
		var inColumn Seen
		inColumn, err = a.seeStraysIn(ctx, tested[i], found[tested[i].spelling])
		seen.add(inColumn)
	}
	return seen, err
}

func (a answer) ranksBy(column string) bool {
	return a.Settings.Merges() && strings.EqualFold(a.Settings.NewestBy, column)
}

// isLeftToAppend reports whether the append deals with them. It refuses what a cast leaves unfit, and sets aside what it can.
func (a answer) isLeftToAppend(c column, arrivesAs manifests.Type) bool {
	if a.Plan == nil || !a.isInTarget(c.Name) {
		return false
	}
	return a.Delivery.stage.IsCast(c.spelling) || arrivesAs.Family != c.Type.Family && a.rejectsRows()
}

// seeStraysIn reports the kinds that the column has never had as a retyping. With nothing to go by, it only remembers them.
func (a answer) seeStraysIn(ctx context.Context, c column, found rows.Strays) (seen Seen, _ error) {
	usual, hasPast, err := a.usualStrays(ctx, c, found)
	if err != nil {
		return seen, err
	}
	kinds := slices.Sorted(maps.Keys(found))
	newKinds := slices.DeleteFunc(slices.Clone(kinds), func(kind rows.StrayKind) bool { return !hasPast || slices.Contains(usual, kind) })
	declared, isDeclared := a.retyping(c.Name)
	cause := always
	switch {
	case isDeclared && len(newKinds) > 0:
		o := a.withNewStrays(declared, found, newKinds)
		seen.details, seen.Worsened, cause = append(seen.details, o), append(seen.Worsened, o), &o
	case isDeclared && len(kinds) > 0:
		seen.details = append(seen.details, a.withStrays(declared, found, kinds))
	case len(newKinds) > 0:
		o := a.withNewStrays(retypingBy(newKinds, c), found, newKinds)
		o.Delivery = a.Delivery.ID
		cause = seen.observe(o)
	}
	seen.updateColumn(cause, c.Name, func(m *ledger.ColumnMemory) {
		all := slices.Sorted(slices.Values(slices.Concat(kinds, m.Strays)))
		m.Strays = append([]rows.StrayKind{}, slices.Compact(all)...)
	})
	return seen, nil
}

// retyping is the one that the stage declares of a column.
func (a answer) retyping(column string) (manifests.Change, bool) {
	for _, c := range a.Changes {
		if c.Kind == manifests.Retyped && c.Column == column {
			return c, true
		}
	}
	return manifests.Change{}, false
}

func retypingBy(kinds []rows.StrayKind, c column) manifests.Change {
	to := "numeric"
	if slices.Contains(kinds, rows.StrayText) || slices.Contains(kinds, rows.StrayBlank) {
		to = "text"
	}
	return manifests.Change{Kind: manifests.Retyped, Column: c.Name, From: c.Type, To: manifests.ParseType(to, c.Type.Dialect())}
}

// withStrays observes a retyping, with its values of some kinds.
func (a answer) withStrays(retyping manifests.Change, found rows.Strays, kinds []rows.StrayKind) grader.Observation {
	var values rows.Tally
	for _, kind := range kinds {
		values.Add(found[kind])
	}
	o := withTally(a.usage.Observe(retyping), values)
	if a.isInTarget(retyping.Column) {
		o.Fix = strayFix
	}
	return o
}

func (a answer) withNewStrays(retyping manifests.Change, found rows.Strays, kinds []rows.StrayKind) grader.Observation {
	o := a.withStrays(retyping, found, kinds)
	if a.ranksBy(retyping.Column) {
		o.Unsafe = "it says which row is newest, and such values sort otherwise, so the merge would lose updates"
	}
	return o
}

// usualStrays are those of earlier loads and, if the delivery has others, those of the target.
func (a answer) usualStrays(ctx context.Context, c column, found rows.Strays) (usual []rows.StrayKind, hasPast bool, _ error) {
	usual = a.Memory.Columns[c.Name].Strays
	isOther := func(kind rows.StrayKind) bool { return !slices.Contains(usual, kind) }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(found)), isOther) || !a.isInTarget(c.Name) {
		return usual, usual != nil, nil
	}
	if !a.Target.MayHoldStrays(c.Type) {
		return usual, true, nil
	}
	isFilled, err := a.Target.HasValue(ctx, a.Target.Table, c.Name)
	if err != nil {
		return nil, false, err
	}
	inTarget, err := a.Target.Strays(ctx, warehouse.StageOf(a.Target.Table), rows.Request{}, c.Column)
	return slices.AppendSeq(slices.Clip(usual), maps.Keys(inTarget[c.Name])), usual != nil || isFilled, err
}

// hasStrays reports whether a column that is declared as the target's still needs its cast.
func (m mender) hasStrays(ctx context.Context, c manifests.Column) (bool, error) {
	if m.Source == nil || m.file != nil || !m.Source.MayHoldStrays(c.Type) {
		return false, nil
	}
	found, err := m.Source.Strays(ctx, m.stage, rows.Request{}, c)
	return len(found) > 0, err
}
