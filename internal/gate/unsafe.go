package gate

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/manifests"
)

// unsafeChanges says, for each change, how it would make another program's load go wrong, or "".
// The gate's own append has a plan, which knows.
func (in *inspection) unsafeChanges() []string {
	reasons := make([]string, len(in.changes))
	if len(in.changes) == 0 || in.appends {
		return reasons
	}
	before, after := in.own(*in.Before), in.own(in.after)
	partner := manifests.Pair(before, after)
	for n, c := range in.changes {
		i := before.Find(c.Column)
		switch live := in.Basis == estate.LiveTarget; {
		case live && c.Kind == manifests.Dropped && before.Columns[i].NotNull && !before.Columns[i].HasDefault:
			reasons[n] = "the target requires it, and has no default"
		case live && c.Kind.ChangesType() && c.From.Rounds(c.To):
			reasons[n] = "the target would round its values"
		case in.feed.ByPosition():
			reasons[n] = shift(c, before, after, partner)
		}
	}
	return reasons
}

// shift names the first column that c moves into another's place.
func shift(c manifests.Change, before, after manifests.Table, partner []int) string {
	for i, j := range partner {
		if j < 0 || i == j {
			continue
		}
		moved := before.Columns[i].Name
		if c.Kind == manifests.Dropped && before.Find(c.Column) < i || c.Kind == manifests.Added && after.Find(c.Column) < j || slices.Contains(c.Moved, moved) {
			return fmt.Sprintf("the load goes by position, and %s moves from column %d to %d", moved, i+1, j+1)
		}
	}
	return ""
}
