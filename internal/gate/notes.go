package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// positionNotes warn of what a file that passes may yet do in a loader that ignores its header.
func positionNotes(r observe.Result, v *FeedVerdict) []string {
	has := func(kinds ...manifests.Kind) bool {
		return slices.ContainsFunc(v.Findings, func(f grader.Finding) bool { return slices.Contains(kinds, f.Kind) })
	}
	isUnsafe := func(f grader.Finding) bool { return f.Rule == "append-unsafe" }
	switch {
	case r.Source != nil || v.Action == Hold || slices.ContainsFunc(v.Findings, isUnsafe):
	case r.Settings.LoadBy == "" && has(manifests.Reordered):
		return []string{`If your loader goes by position, as COPY does, values change columns. Set load_by = "position" to stop that.`}
	case r.Settings.ByPosition() && has(manifests.Added, manifests.Dropped):
		const risk = "No column has moved, but a loader such as COPY refuses a file with more or fewer columns than it expects."
		return append([]string{risk}, columnsToAdd(r)...)
	}
	return nil
}

// standingNotes say what the run does to a hold, and what it leaves for a load to do.
func standingNotes(r observe.Result, state *ledger.Feed, closed *ledger.Hold, t Terms) (notes []string) {
	switch {
	case closed != nil && r.Files.Preview:
		notes = append(notes, "The hold stays until the load runs.")
	case closed != nil && r.IsPreview():
		notes = append(notes, "The hold stays until append runs.")
	case closed != nil && t.DryRun:
		notes = append(notes, "The hold would be closed.")
	case closed != nil:
		notes = append(notes, "The hold is closed: "+oncall.Outcome(*closed)+".")
	}
	if r.IsPreview() && r.Plan != nil && r.Plan.Standing == warehouse.Retry {
		notes = append(notes, "These rows are in the target already, as load "+r.Plan.Earlier+".")
	}
	if !t.Loads && !t.Backfill && state.LoadFailure != nil {
		notes = append(notes, "The last load failed, and stands until feedgate runs one that succeeds: "+state.LoadFailure.Cause+".")
	}
	return notes
}

func firstInspectionNote(r observe.Result, recorded bool) string {
	outcome := "to be the baseline once a load goes on"
	if recorded {
		outcome = "recorded as the baseline"
	}
	return fmt.Sprintf("First inspection: %s, %s.", words.Count(len(r.Delivery.Table.Columns), "column"), outcome)
}

// overtakingNotes name the kept deliveries whose rows this load leaves behind.
func overtakingNotes(p *config.Policy, r observe.Result, state *ledger.Feed) (notes []string) {
	if r.Plan == nil || !r.Plan.Loads() || r.Delivery.Profile.Empty {
		return nil
	}
	for _, k := range state.Waiting() {
		if k.Digest == cmp.Or(r.Append.Kept.Digest, r.Delivery.Profile.Digest) {
			break
		}
		if id := k.IDAfter(r.LoadID); !k.Overtaken {
			notes = append(notes, fmt.Sprintf("This overtakes load %s, which is kept and NOT loaded. Unless its rows came again: %s",
				id, oncall.HeldCommand(p, r.Name, "--load-id", id)))
		}
	}
	return notes
}

// columnsToAdd writes the SQL that would give a live target a file's new columns.
func columnsToAdd(r observe.Result) (notes []string) {
	for _, c := range r.Changes {
		if c.Kind == manifests.Added && r.Basis == locate.LiveTarget && r.Delivery.Table.Find(c.Column) >= 0 {
			d := r.Target.DB.Dialect
			notes = append(notes, fmt.Sprintf("To make room: ALTER TABLE %s ADD COLUMN %s %s;",
				d.QuoteName(r.Target.Table.Name), d.Quote(c.Column), cmp.Or(c.To.String(), "text")))
		}
	}
	return notes
}
