package oncall

import (
	"context"
	"slices"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
)

// A Status is what needs a person now.
type Status struct {
	Version     int           `json:"version"`
	Feeds       []FeedStatus  `json:"feeds"`
	Undelivered []Undelivered `json:"undelivered"`
	Awaiting    []Awaiting    `json:"awaiting_approval"`
	Now         time.Time     `json:"-"`
}

// A FeedStatus is where one feed stands.
type FeedStatus struct {
	Feed           string           `json:"feed"`
	Table          string           `json:"table,omitempty"`
	Watch          string           `json:"watch,omitempty"`
	State          string           `json:"state"` // held, failing, flagged, cleared, ok or unchecked
	Hold           *ledger.Hold     `json:"hold,omitempty"`
	Command        string           `json:"command,omitempty"`
	QuietUntil     time.Time        `json:"quiet_until,omitzero"`
	Failure        *ledger.Failure  `json:"failure,omitempty"`
	Findings       []grader.Finding `json:"findings"` // those that no load has yet gone on with
	Unacknowledged []grader.Finding `json:"unacknowledged"`
	Quarantined    []string         `json:"quarantined,omitempty"`
	LastCheck      time.Time        `json:"last_check,omitzero"`
	LastLoad       ledger.Load      `json:"last_load,omitzero"`
	LastCleanLoad  time.Time        `json:"last_clean_load,omitzero"`
	Dictionary     *ledger.Table    `json:"dictionary,omitempty"` // of a watched table that was asked about
}

// An Undelivered is an alert that is still in the outbox.
type Undelivered struct {
	Destination string      `json:"destination"`
	Kind        alerts.Kind `json:"kind"`
	Feed        string      `json:"feed,omitempty"`
	Since       time.Time   `json:"since"`
	Attempts    int         `json:"attempts"`
	Error       string      `json:"error,omitempty"`
}

// Status reads the ledger alone, so it works while the warehouse is away.
func (s Service) Status(ctx context.Context, feeds []string) (*Status, error) {
	status := &Status{Version: 1, Undelivered: []Undelivered{}, Now: s.Policy.In(s.Now())}
	return status, s.Ledger.View(ctx, func(tx *ledger.Tx) error {
		incidents, err := tx.Incidents()
		if err != nil {
			return err
		}
		for _, name := range feeds {
			f, err := tx.Feed(name)
			if err != nil {
				return err
			}
			if err := s.addFeed(tx, status, s.feedStatus(f, incidents)); err != nil {
				return err
			}
		}
		if status.Awaiting, err = s.awaiting(tx, feeds); err != nil {
			return err
		}
		letters, err := tx.Undelivered()
		for _, l := range letters {
			if _, known := s.Policy.Alerts[l.Destination]; !known {
				l.Error = "this policy has no such destination"
			}
			if l.Alert.Feed == "" || slices.Contains(feeds, l.Alert.Feed) {
				status.Undelivered = append(status.Undelivered, Undelivered{l.Destination, l.Alert.Kind, l.Alert.Feed, l.Alert.At, l.Attempts, l.Error})
			}
		}
		return err
	})
}

func (s Service) feedStatus(f *ledger.Feed, incidents []*ledger.Incident) FeedStatus {
	status := FeedStatus{
		Feed: f.Name, Table: f.Table, Watch: s.Policy.Feeds[f.Name].Watch, Hold: f.Hold, Failure: f.Failure, LastCheck: f.LastCheck, LastLoad: f.LastLoad, LastCleanLoad: f.LastCleanLoad,
		Findings: Findings(f.Where((*ledger.Finding).Pending)), Unacknowledged: Findings(f.Where((*ledger.Finding).AwaitsLook)),
	}
	for _, q := range f.Quarantined {
		status.Quarantined = append(status.Quarantined, q.Held)
	}
	for _, i := range incidents {
		if slices.Contains(i.Feeds, f.Name) && i.QuietUntil.After(s.Now()) {
			status.QuietUntil = i.QuietUntil
		}
	}
	switch {
	case f.Hold != nil:
		status.State, status.Command = "held", ClearCommand(s.Policy, f)
	case f.Failure != nil:
		status.State = "failing"
	case len(status.Unacknowledged) > 0:
		status.State, status.Command = "flagged", command(s.Policy, "ack", f.Name, "--by", "NAME")
	case len(f.Where(func(r *ledger.Finding) bool { return r.State == ledger.Cleared })) > 0:
		status.State = "cleared"
	case f.LastCheck.IsZero():
		status.State = "unchecked"
	default:
		status.State = "ok"
	}
	return status
}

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
				h.Changes = append(h.Changes, PastChange{r.Seq, r.SeenAt, name, r.Finding, r.State, r.AcceptedAt, r.EndedAt, r.Clearance, r.Acknowledgement, r.Aftermath})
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
