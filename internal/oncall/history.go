package oncall

import (
	"context"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
)

// A History is what changed when.
type History struct {
	Version int            `json:"version"`
	Changes []PastChange   `json:"changes"`
	Holds   []PastHold     `json:"holds"`
	Zone    *time.Location `json:"-"`
}

// A PastChange is one occurrence of a finding.
type PastChange struct {
	Number int64     `json:"number"` // that mark takes
	At     time.Time `json:"at"`
	Feed   string    `json:"feed"`
	grader.Finding
	Earlier      grader.Band       `json:"earlier_severity,omitempty"` // if it was a Stop, and has since been graded lower
	State        ledger.State      `json:"state"`
	AcceptedAt   time.Time         `json:"accepted_at,omitzero"`
	EndedAt      time.Time         `json:"ended_at,omitzero"`
	Cleared      *ledger.Signature `json:"cleared,omitempty"`
	Acknowledged *ledger.Signature `json:"acknowledged,omitempty"`
	Aftermath    *ledger.Aftermath `json:"marked,omitempty"`
}

// A PastHold is a hold that has closed, or a bypass.
type PastHold struct {
	Feed string `json:"feed"`
	ledger.Hold
}

// History returns the feeds' changes and closed holds, oldest first.
func (s Service) History(ctx context.Context, feeds []string) (*History, error) {
	h := &History{Version: 1, Changes: []PastChange{}, Holds: []PastHold{}, Zone: s.Policy.Timezone.Location()}
	err := s.Ledger.View(ctx, func(tx *ledger.Tx) error {
		for _, name := range feeds {
			findings, err := tx.History(name)
			if err != nil {
				return err
			}
			for _, r := range findings {
				h.Changes = append(h.Changes, PastChange{
					Number: r.Seq, At: r.SeenAt, Feed: name, Finding: r.Finding,
					Earlier: earlierBand(r), State: r.State, AcceptedAt: r.AcceptedAt, EndedAt: r.EndedAt,
					Cleared: r.Clearance, Acknowledged: r.Acknowledgement, Aftermath: r.Aftermath,
				})
			}
			holds, err := tx.PastHolds(name)
			if err != nil {
				return err
			}
			for _, hold := range holds {
				h.Holds = append(h.Holds, PastHold{name, hold})
			}
		}
		return nil
	})
	slices.SortStableFunc(h.Changes, func(a, b PastChange) int { return a.At.Compare(b.At) })
	slices.SortStableFunc(h.Holds, func(a, b PastHold) int { return a.ClosedAt.Compare(b.ClosedAt) })
	return h, err
}

// earlierBand leaves out a failed load, which pages after its grace without ever being a Stop.
func earlierBand(r *ledger.Finding) grader.Band {
	if r.Alerted == grader.Stop && r.Band < grader.Stop && r.Kind != grader.LoadFailed {
		return grader.Stop
	}
	return grader.None
}
