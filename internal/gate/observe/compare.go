package observe

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/manifests"
)

// compare finds the changes to the schema.
func compare(r Reading) []manifests.Change {
	if r.Before == nil {
		return nil
	}
	before, after := r.withEarlierFields(r.withoutOwned(*r.Before)), r.withoutOwned(r.Delivery.Table)
	arrived := after.Index()
	before.Columns = slices.DeleteFunc(before.Columns, func(c manifests.Column) bool { return r.isRare(c) && arrived.Find(c.Name) < 0 })
	if r.Basis == locate.Baseline {
		return Diff(before, after)
	}
	if !r.Basis.IsTarget() {
		return manifests.Diff(before, after)
	}
	before.Columns = slices.DeleteFunc(before.Columns, r.fillsItself)
	changes := manifests.Diff(withoutGenerated(before, r.Before), withoutGenerated(after, r.Before))
	return r.withFreshHints(slices.DeleteFunc(changes, r.fitsTarget), after)
}

// withFreshHints guesses at renames from the last delivery, since a target keeps every column that it has ever had.
func (r Reading) withFreshHints(changes []manifests.Change, arrived manifests.Table) []manifests.Change {
	if r.Memory.Baseline == nil || !hasKind(changes, manifests.Dropped) {
		return changes
	}
	hints := map[string]string{}
	for _, c := range manifests.Diff(r.withoutOwned(*r.Memory.Baseline), arrived) {
		isMapped := func(m mapping) bool { return strings.EqualFold(m.arrivesAs, c.Column) }
		if c.RenamedTo != "" && !slices.ContainsFunc(r.Delivery.mappings, isMapped) {
			hints[strings.ToLower(c.Column)] = c.RenamedTo
		}
	}
	for i, c := range changes {
		if c.Kind == manifests.Dropped && r.wasStaged(c.Column) && r.Before.Find(c.Column) >= 0 {
			changes[i].RenamedTo = hints[strings.ToLower(c.Column)]
		}
	}
	return changes
}

// fitsTarget reports whether a change is no finding against a live target, whatever the source declares.
func (r Reading) fitsTarget(c manifests.Change) bool {
	mayHaveLostValues := manifests.LossBetween(c.From, c.To) != manifests.LosesNothing &&
		r.Memory.Columns[c.Column].Narrowed != c.To.String()
	return c.Kind == manifests.Narrowed && !mayHaveLostValues ||
		c.Kind == manifests.Nullable ||
		c.Kind == manifests.Reordered && r.orderIsOld()
}

// withoutGenerated leaves out, in place, the columns that the target computes for itself.
func withoutGenerated(t manifests.Table, target *manifests.Table) manifests.Table {
	isGenerated := func(c manifests.Column) bool { return c.Generated != "" }
	if !slices.ContainsFunc(target.Columns, isGenerated) { // as is usual, and Find is slow on a wide table
		return t
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c manifests.Column) bool {
		i := target.Find(c.Name)
		return i >= 0 && isGenerated(target.Columns[i])
	})
	return t
}

// orderIsOld reports whether a delivery that is loaded by name has its columns as the last one had them.
// A target takes new columns at its end, so its own order drifts from the source's without any change there.
func (r Reading) orderIsOld() bool {
	if r.Memory.Baseline == nil || r.Settings.ByPosition() {
		return false
	}
	return !hasKind(manifests.Diff(*r.Memory.Baseline, r.Delivery.Table), manifests.Reordered)
}

// fillsItself reports whether the target has always given the column its default, as it might a time of loading.
func (r Reading) fillsItself(c manifests.Column) bool {
	if r.isPassedOver(c) {
		return true
	}
	everyColumnMustArrive := r.Append == nil && r.Settings.ByPosition()
	if !r.Basis.IsTarget() || everyColumnMustArrive {
		return false
	}
	return c.Generated == "" && r.leavesToDefault(c) && !r.wasStaged(c.Name)
}

// isPassedOver reports whether the target has the column as an invisible one that no delivery fills, even by position.
func (r Reading) isPassedOver(c manifests.Column) bool {
	mayBeLeft := c.Invisible && r.Basis.IsTarget() && !isRequired(c)
	return mayBeLeft && r.Delivery.Table.Find(c.Name) < 0 && !r.wasStaged(c.Name)
}

// leavesToDefault reports whether a column of the target has a default, and did not arrive.
func (r Reading) leavesToDefault(c manifests.Column) bool {
	if !c.HasDefault {
		return false
	}
	alone := manifests.Table{Dialect: r.Before.Dialect, Columns: []manifests.Column{c}}
	return manifests.Pair(alone, r.Delivery.Table)[0] < 0
}

// withEarlierFields takes the fields from the last delivery.
// A target does not declare those of JSON, and shares a composite type with its stage.
func (r Reading) withEarlierFields(before manifests.Table) manifests.Table {
	if r.Memory.Baseline == nil || r.Basis == locate.Baseline {
		return before
	}
	return refined(before, *r.Memory.Baseline, func(known *manifests.Column, earlier manifests.Column) {
		if earlier.Fields != nil && known.Type.Fields() == nil {
			known.Fields = earlier.Fields
		}
	})
}

// isRare reports whether a column is a key within an object, and too rare for its absence from this file to be a drop.
func (r Reading) isRare(c manifests.Column) bool {
	if r.Delivery.file == nil || len(c.Fields) == 0 {
		return false
	}
	rate := c.Fields[0].Rate
	return 0 < rate && rate < 1 && rate*float64(r.Delivery.Profile.Rows) < manifests.EnoughToMiss
}
