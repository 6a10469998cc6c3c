package observe

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/tomlfile"
	"github.com/feedgate/feedgate/manifests"
)

// damageByLoader says, for each change, how it would make another program's load go wrong, or "".
// The gate's own append has a plan, which knows.
func damageByLoader(r Reading) []string {
	damage := make([]string, len(r.Changes))
	if len(r.Changes) == 0 || r.Append != nil {
		return damage
	}
	before, after := r.withoutOwned(*r.Before), r.withoutOwned(r.Delivery.Table)
	before.Columns = slices.DeleteFunc(before.Columns, r.isPassedOver)
	partner := manifests.Pair(before, after)
	wasAt, isAt := before.Index().Find, after.Index().Find
	isTarget := r.Basis.IsTarget()
	for i, c := range r.Changes {
		switch {
		case c.Column != "" && wasAt(c.Column) < 0 && isAt(c.Column) < 0: // a field, which loads with its column
		case isTarget && c.Kind == manifests.Dropped && isRequired(before.Columns[wasAt(c.Column)]):
			damage[i] = "the target requires it, and has no default"
		case isTarget && c.Kind.ChangesType() && c.Kind != manifests.Narrowed && c.From.Rounds(c.To):
			damage[i] = "the target would round its values"
		case r.Settings.ByPosition():
			damage[i] = shift(c, wasAt(c.Column), isAt(c.Column), before, partner)
		}
	}
	return damage
}

// fixForHeir is for a dropped column whose position a new one has taken, so that a loader puts the one in the other.
func fixForHeir(r Reading, column string) string {
	if r.Append != nil || !r.Settings.ByPosition() {
		return ""
	}
	before, after := r.withoutOwned(*r.Before), r.withoutOwned(r.Delivery.Table)
	at := before.Find(column)
	if at < 0 || at >= len(after.Columns) || before.Find(after.Columns[at].Name) >= 0 {
		return ""
	}
	heir := after.Columns[at].Name
	return fmt.Sprintf("By position, %s would load into %s unchecked. If they mean the same, set renames = { %s = %s } in the policy.",
		heir, column, tomlfile.Key(heir), tomlfile.Text(column))
}

func isRequired(c manifests.Column) bool { return c.NotNull && !c.HasDefault }

// shift names the first column that c moves into another's place.
func shift(c manifests.Change, wasAt, isAt int, before manifests.Table, partner []int) string {
	for from, to := range partner {
		if to < 0 || from == to {
			continue
		}
		moved := before.Columns[from].Name
		followsDrop := c.Kind == manifests.Dropped && wasAt < from
		followsAddition := c.Kind == manifests.Added && isAt < to
		if followsDrop || followsAddition || slices.Contains(c.Moved, moved) {
			return fmt.Sprintf("the load goes by position, and %s moves from column %d to %d", moved, from+1, to+1)
		}
	}
	return ""
}
