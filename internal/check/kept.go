package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// appendKept loads a feed's kept deliveries, oldest first, until one does not load.
func (s *series) appendKept(ctx context.Context, feed string) bool {
	due, notes, err := s.dueDeliveries(ctx, feed)
	if err != nil {
		return s.add(nil, err)
	}
	for _, k := range due {
		j := s.job
		j.kept, j.LoadID = &k, ""
		if k.Named {
			j.LoadID = k.LoadID
		}
		if !s.add(j.run(ctx)) {
			return false
		}
	}
	if notes == nil {
		return true
	}
	v := gate.NewVerdict([]*gate.FeedVerdict{gate.Idle(feed, s.Policy.Feeds[feed].Target.Table, notes)}, s.terms())
	if s.Decided != nil {
		err = s.Decided(v)
	}
	return s.add(v, err)
}

// dueDeliveries also says why any others are left.
func (s *series) dueDeliveries(ctx context.Context, feed string) (due []ledger.Kept, notes []string, err error) {
	var waiting []ledger.Kept
	err = s.ViewLedger(ctx, func(tx *ledger.Tx) error {
		state, err := tx.Feed(feed)
		if err == nil {
			waiting = state.Waiting()
		}
		return err
	})
	cannotGoBack := s.Policy.Feeds[feed].Merges() && s.Policy.Feeds[feed].NewestBy == ""
	switch {
	case err != nil:
		return nil, nil, err
	case s.LoadID != "":
		k, err := s.named(waiting, feed, s.LoadID, cannotGoBack)
		return []ledger.Kept{k}, nil, err
	case len(waiting) == 0:
		return nil, []string{feed + " has no kept delivery; nothing was appended."}, nil
	}
	for _, k := range waiting {
		switch {
		case k.Overtaken && cannotGoBack:
			notes = append(notes, fmt.Sprintf("Load %s is left, as a later one has overtaken it, %s. %s", k.LoadID, olderOverNewer,
				words.Sentence(discardOrDate)))
		case k.Overtaken:
			notes = append(notes, fmt.Sprintf("Load %s is left, as a later delivery may have had its rows again. If none did: %s",
				k.LoadID, oncall.HeldCommand(s.Policy, feed, "--load-id", k.LoadID)))
		default:
			due = append(due, k)
		}
	}
	return due, notes, nil
}

const (
	olderOverNewer = "and a merge could put its older rows over newer ones"
	discardOrDate  = "give the feed a newest_by, or drop it with feedgate clear --discard"
)

// named returns the latest delivery to come under an id.
func (j job) named(waiting []ledger.Kept, feed, id string, cannotGoBack bool) (ledger.Kept, error) {
	for _, k := range slices.Backward(waiting) {
		switch {
		case k.LoadID != id:
		case k.Overtaken && cannotGoBack:
			return k, problem.New("a later load has overtaken load %s, %s", id, olderOverNewer).Try("%s", discardOrDate)
		default:
			return k, nil
		}
	}
	return ledger.Kept{}, problem.New("%s keeps no delivery under the id %s", feed, id).
		Try("%s lists them", j.Policy.Command("status", feed))
}

// fromKept puts a kept delivery in the stage's place.
func (j job) fromKept(r *observe.Request, k ledger.Kept) error {
	table, exists, err := r.Source.Find(k.Table)
	if err == nil && !exists {
		cause := "is gone, or this role cannot see it"
		if !k.Copied {
			cause = "was never made, as the run that held it was cut short"
		}
		return problem.New("the copy of load %s, %s, %s", k.LoadID, k.Table, cause).
			Try("if the rows are still in the stage, append them; to give them up, run %s",
				j.Policy.ClearCommand(r.Name, "--discard", "--load-id", k.LoadID))
	}
	table.PrimaryKey = k.Key
	r.Append.CopyOf, r.Append.Kept = r.Source.Table.Name, k
	r.Source.Table, r.Source.Exists = table, exists
	return err
}

func (j job) dropKept(ctx context.Context, l *ledger.Ledger) {
	if !j.Append {
		return
	}
	if err := gate.DropKept(ctx, l, j.finder, j.feeds[0]); err != nil {
		j.Warn(err)
	}
}
