package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/workspace"
)

// RecordLoad records that the loads went on, and advances each feed's memory by what its verdict reported.
func RecordLoad(ctx context.Context, w workspace.Workspace, l *ledger.Ledger, decision Decision, t Terms) error {
	defer timing.Stage(w.Log, "record load")()
	return w.OnCall(l).Update(ctx, func(d *oncall.Dispatcher) error {
		for i, r := range decision.Results {
			if err := recordFeed(d, r, decision.Verdict.Feeds[i], t, w.Now()); err != nil {
				return err
			}
		}
		return nil
	})
}

func recordFeed(d *oncall.Dispatcher, r observe.Result, v *FeedVerdict, t Terms, now time.Time) error {
	nothingLoaded := r.IsPreview() || r.Files.Absent || v.Appended != nil && v.Appended.Reused
	if nothingLoaded {
		return nil
	}
	state, err := d.Feed(r.Name)
	if err != nil {
		return err
	}
	if t.Loads {
		d.Loaded(state)
		noteArrival(d, r, state)
	}
	if r.Files.New {
		if err := d.FinishFile(state, r.Files.Parts[0].Record(now)); err != nil {
			return err
		}
	}
	if t.Appends && r.Delivery.Profile != nil && !r.Delivery.Profile.Empty {
		state.Unkeep(r.LoadID, cmp.Or(r.Append.Kept.Digest, r.Delivery.Profile.Digest))
		state.FollowForerunner(ledger.Naming{LoadID: r.Append.GivenID, Digest: r.Delivery.Profile.Digest})
	}
	if v.Err != nil || v.Action == Hold { // a trial or a bypass let it through, and nothing was accepted
		return d.Save(state)
	}
	load := ledger.Load{Delivery: r.Delivery.ID, Class: classOf(v), At: now}
	if r.Delivery.Repeats {
		load.Delivery = state.LastLoad.Delivery
	}
	if v.Appended != nil && !v.Appended.Already { // rows have moved, whatever they are called
		state.LastLoad.Delivery = ""
	}
	accept(state, r, v, t, now)
	if !t.onlyLooksAt(r, state) {
		state.ForgoRerun()
		if err := d.RecordLoad(state, load); err != nil {
			return err
		}
	}
	return d.Save(state)
}

func classOf(v *FeedVerdict) ledger.Class {
	switch {
	case v.Band < grader.Warning:
		return ledger.CleanLoad
	case len(v.Cleared) > 0:
		return ledger.ClearedLoad
	}
	return ledger.FlaggedLoad
}

// accept makes the findings that the verdict reported a part of what is expected.
func accept(state *ledger.Feed, r observe.Result, v *FeedVerdict, t Terms, now time.Time) {
	var reported []string
	for _, f := range slices.Concat(v.Findings, v.Accepted) {
		reported = append(reported, f.ID)
	}
	before := comparedParts(state.Memory)
	r.Remember(&state.Memory, reported)
	state.TargetSeen = state.TargetSeen || t.Appends
	if !bytes.Equal(before, comparedParts(state.Memory)) {
		state.Revision++
	}
	state.Accept(reported, now)
}

// comparedParts leaves out the volumes, and what is counted of fields: one load more
// or fewer does not put another worker's comparison out of date.
func comparedParts(m ledger.Memory) []byte {
	m.Volumes, m.Columns = nil, maps.Clone(m.Columns)
	for name, c := range m.Columns {
		if c.Field != nil {
			c.Field = &ledger.FieldMemory{Gone: c.Field.Gone, Misfits: c.Field.Misfits}
			m.Columns[name] = c
		}
	}
	text, _ := json.Marshal(m)
	return text
}
