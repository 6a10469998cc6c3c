// Package gate holds the stages that the commands share, after package observe has done the reading.
//
//	[Recall] → observe → [Grade] or [Commit] → [MoveFiles] → the load → [RecordLoad]
//
// Each takes values and returns values. The slow work, on warehouses and files, is done outside any ledger transaction.
package gate

import (
	"cmp"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
)

// Terms are the choices that bear on how a delivery is graded and recorded.
type Terms struct {
	FailOn   grader.Band // Stop if None
	Loads    bool        // the gate itself will run a load, and so will know how that ends
	Appends  bool        // that load is its own append
	DryRun   bool
	Backfill bool
	Bypass   *ledger.Signature
}

// Writes reports whether the run may change the ledger, send alerts and move files.
func (t Terms) Writes() bool { return !t.DryRun && !t.Backfill }

// onlyLooksAt reports whether the run stands for no load: it is a preview, nothing has arrived, or a failed load has yet to run again.
func (t Terms) onlyLooksAt(r observe.Result, state *ledger.Feed) bool {
	return r.IsPreview() || r.Files.Absent || !t.Loads && state.LoadFailure != nil
}

// HoldAt is the least band that holds a load. It is None where nothing does.
func (t Terms) HoldAt(enforced bool) grader.Band {
	if !enforced {
		return grader.None
	}
	return cmp.Or(t.FailOn, grader.Stop)
}
