package ledger

import (
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/manifests"
)

// A State is how far a finding has got.
type State string

// The states.
const (
	Open     State = "open"
	Held     State = "held"
	Cleared  State = "cleared"
	Accepted State = "accepted"
	Ended    State = "ended"
)

type event int

const (
	passes event = iota // a check sees it, in a band that lets the load go on
	stops               // a check sees it, in a band that holds the load
	gone                // a completed check no longer sees it
	clears              // a person lets it through
	loads               // the load goes on
	reread              // a dropped column gains a reader
	blocks              // what was let through turns out not to load, or not as it did
)

// transitions is the whole state machine. An event that a state does not list leaves it as it is.
var transitions = map[State]map[event]State{
	Open:     {stops: Held, gone: Ended, loads: Accepted},
	Held:     {passes: Open, gone: Ended, clears: Cleared},
	Cleared:  {gone: Ended, loads: Accepted, blocks: Open},
	Accepted: {gone: Ended, reread: Open, blocks: Open},
}

// A Finding is one occurrence of a change. If the change ends and comes again, that is another.
type Finding struct {
	grader.Finding
	Seq        int64     `json:"seq"`
	State      State     `json:"state"`
	SeenAt     time.Time `json:"seen_at"`
	AcceptedAt time.Time `json:"accepted_at,omitzero"`
	EndedAt    time.Time `json:"ended_at,omitzero"`

	Clearance       *Signature `json:"cleared,omitempty"`
	Acknowledgement *Signature `json:"acknowledged,omitempty"`
	Aftermath       *Aftermath `json:"aftermath,omitempty"`

	Alerted     grader.Band `json:"alerted,omitempty"` // the highest band that people have been told of
	AlertedHeld bool        `json:"alerted_held,omitempty"`
	WarnedAt    time.Time   `json:"warned_at,omitzero"` // when it went out as a Warning
	Escalated   bool        `json:"escalated,omitempty"`
	Returned    bool        `json:"returned,omitempty"` // an accepted drop that came back
	Worsened    bool        `json:"worsened,omitempty"` // it had been let through, and is open again only for its new values
	Repeat      bool        `json:"repeat,omitempty"`   // an earlier Warning of the same sort awaits a look, and stands for it

	// Of a dropped column: whether the last check found it read, and by what.
	StillRead   bool     `json:"still_read,omitempty"`
	StillReadBy []string `json:"still_read_by,omitempty"`

	stored   []byte    // as it was read, so that it is written only if it changes
	evidence *evidence // of one that is new
}

// A Signature says who answered, why and when.
type Signature struct {
	By      string    `json:"by"`
	Reason  string    `json:"reason,omitempty"`
	At      time.Time `json:"at"`
	Planned bool      `json:"planned,omitempty"` // it was given in advance, in the policy
}

func (f *Finding) on(e event, now time.Time) {
	next, ok := transitions[f.State][e]
	if !ok {
		return
	}
	f.State = next
	switch next {
	case Accepted:
		f.AcceptedAt = now
	case Ended:
		f.EndedAt = now
	}
}

// Pending reports whether the finding still counts towards its feed's verdict.
func (f *Finding) Pending() bool { return f.State == Open || f.State == Held || f.State == Cleared }

// IsRaised reports whether it is of a kind that no check sees, and that ends in a way of its own.
func (f *Finding) IsRaised() bool { return f.Kind == grader.Silent || f.Kind == grader.LoadFailed }

// AwaitsLook reports whether it is a Warning that nobody has acknowledged.
// One whose rows were loaded, or passed over, awaits that even after it has ended.
func (f *Finding) AwaitsLook() bool {
	warned := !f.WarnedAt.IsZero() && f.State != Held && !f.Repeat
	answered := f.Acknowledgement != nil || f.Clearance != nil
	stillMatters := f.State != Ended || !f.AcceptedAt.IsZero() || f.Kind == grader.ReusedID
	return warned && !answered && stillMatters
}

func (f *Finding) isDrop() bool {
	return f.Kind == manifests.Dropped || f.Kind == manifests.TableDropped
}

func (f *Finding) live() bool { return f.State != Ended || f.AwaitsLook() }

// Find returns the current occurrence of a finding, or nil.
func (f *Feed) Find(id string) *Finding {
	if i := slices.IndexFunc(f.Findings, func(r *Finding) bool { return r.ID == id && r.State != Ended }); i >= 0 {
		return f.Findings[i]
	}
	return nil
}

// Current is [Feed.Find] for every finding at once.
func (f *Feed) Current() map[string]*Finding {
	byID := make(map[string]*Finding, len(f.Findings))
	for _, r := range slices.Backward(f.Findings) {
		if r.State != Ended {
			byID[r.ID] = r
		}
	}
	return byID
}

// Where returns the findings that pass a test.
func (f *Feed) Where(test func(*Finding) bool) []*Finding {
	return slices.DeleteFunc(slices.Clone(f.Findings), func(r *Finding) bool { return !test(r) })
}

// Raise opens a finding that no check produces.
func (f *Feed) Raise(s grader.Finding, now time.Time) *Finding {
	r := &Finding{Finding: s, State: Open, SeenAt: now}
	f.Findings = append(f.Findings, r)
	return r
}

// End ends the findings of a kind.
func (f *Feed) End(kind manifests.Kind, now time.Time) {
	for _, r := range f.Findings {
		if r.Kind == kind {
			r.on(gone, now)
		}
	}
}

// AcceptUnheld is a load for a watched table, which has none. It returns the IDs of the findings that are accepted.
// It ends them, except for drops, which may yet gain a reader.
func (f *Feed) AcceptUnheld(now time.Time) (ids []string, anyDrop bool) {
	for _, r := range f.Findings {
		r.on(loads, now)
		if r.State != Accepted {
			continue
		}
		ids = append(ids, r.ID)
		if r.isDrop() {
			anyDrop = true
		} else {
			r.on(gone, now)
		}
	}
	return ids, anyDrop
}
