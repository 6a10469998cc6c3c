package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/manifests"
)

// A State is where a finding is in its life.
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
	blocks              // what was let through turns out not to load
)

// life is the whole state machine. An event that a state does not list leaves it as it is.
var life = map[State]map[event]State{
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
	Repeat      bool        `json:"repeat,omitempty"`   // an earlier Warning of the same sort awaits a look, and stands for it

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
	next, ok := life[f.State][e]
	if !ok {
		return
	}
	switch f.State = next; next {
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
	return !f.WarnedAt.IsZero() && f.Acknowledgement == nil && f.Clearance == nil && f.State != Held && !f.Repeat &&
		(f.State != Ended || !f.AcceptedAt.IsZero() || f.Kind == grader.ReusedID)
}

func (f *Finding) live() bool { return f.State != Ended || f.AwaitsLook() }

// Find returns the current occurrence of a finding, or nil.
func (f *Feed) Find(id string) *Finding {
	if i := slices.IndexFunc(f.Findings, func(r *Finding) bool { return r.ID == id && r.State != Ended }); i >= 0 {
		return f.Findings[i]
	}
	return nil
}

// Where returns the findings that pass a test.
func (f *Feed) Where(test func(*Finding) bool) []*Finding {
	return slices.DeleteFunc(slices.Clone(f.Findings), func(r *Finding) bool { return !test(r) })
}

// A Check is what one completed check saw.
type Check struct {
	Findings []grader.Finding
	// Observations are what the findings were graded from. Those of new findings are kept.
	Observations []grader.Observation
	// Echoes are the drops that the feed's schema has since caught up with. They keep an accepted
	// finding alive, so that a later reader is noticed, and never start one.
	Echoes []grader.Finding
	// HoldAt is the least band that holds the load. None means that nothing does.
	HoldAt grader.Band
	// Looking says that no load follows, so that what a stricter check has held stays held.
	Looking bool
	// Manual keeps a held finding held until it is cleared, whether or not it is still seen.
	Manual bool
	// Planned holds the clearances given in advance, by finding ID.
	Planned map[string]Signature
	// Gone is how a hold ends if its findings are no longer seen. It is FixedAtSource if empty.
	Gone Outcome
	At   time.Time
}

// Observe moves the feed's findings on by one check. If that closes its hold, it returns the hold.
func (f *Feed) Observe(c Check) *Hold {
	seen := slices.Clone(c.Findings)
	for _, echo := range c.Echoes {
		if r := f.Find(echo.ID); r != nil && !r.AcceptedAt.IsZero() {
			seen = append(seen, echo)
		}
	}
	stuck := func(r *Finding) bool { return r.State == Held && c.Manual && c.HoldAt != grader.None }
	outcome := cmp.Or(c.Gone, FixedAtSource)
	if len(f.Unclearable()) > 0 { // which may as well have been mended in the target
		outcome = Unblocked
	}
	for i, r := range f.Findings {
		if r.IsRaised() || slices.ContainsFunc(seen, func(s grader.Finding) bool { return s.ID == r.ID }) {
			continue
		}
		if r.Unclearable = false; !stuck(r) {
			r.on(gone, c.At)
			r.Repeat = r.Repeat || r.State == Ended && slices.ContainsFunc(f.Findings[:i], func(earlier *Finding) bool {
				return earlier.Rule == r.Rule && earlier.Column == r.Column && earlier.AwaitsLook()
			})
		}
	}
	for _, s := range seen {
		r := f.Find(s.ID)
		if r == nil {
			r = &Finding{State: Open, SeenAt: c.At}
			if i := slices.IndexFunc(c.Observations, func(o grader.Observation) bool { return o.Column == s.Column && o.ID(f.Name) == s.ID }); i >= 0 {
				r.evidence = evidenceOf(c.Observations[i])
			}
			f.Findings = append(f.Findings, r)
		}
		wasHeld := r.State == Held
		strictly := wasHeld && r.Band < grader.Stop && s.Band >= r.Band && c.HoldAt != grader.None // as --fail-on holds
		if s.Band < c.HoldAt && (stuck(r) || strictly && c.Looking) {
			r.Unclearable = s.Unclearable
			continue
		}
		if r.see(s, c); wasHeld && r.State != Held {
			if outcome = Regraded; strictly && r.State == Open {
				outcome = Relaxed
			}
		}
	}
	f.LastCheck = c.At
	return f.settleHold(outcome, nil, c.At)
}

func (f *Finding) see(s grader.Finding, c Check) {
	if f.State == Accepted && f.gainsReader(s) {
		f.on(reread, c.At)
		*f = Finding{Seq: f.Seq, State: f.State, SeenAt: f.SeenAt, AcceptedAt: f.AcceptedAt, Aftermath: f.Aftermath, Returned: true}
	}
	if s.Unclearable && !f.Unclearable && (f.State == Cleared || f.State == Accepted) {
		f.on(blocks, c.At)
		*f = Finding{Seq: f.Seq, State: f.State, SeenAt: f.SeenAt, AcceptedAt: f.AcceptedAt, Aftermath: f.Aftermath}
	}
	if f.State != Open && f.State != Held {
		return
	}
	if f.Finding = s; f.Returned && !s.Unclearable {
		f.Band, f.Note = min(s.Band, grader.Warning), "This drop was accepted earlier, and has since gained a reader."
	}
	plan, planned := c.Planned[s.ID]
	switch {
	case planned:
		f.on(stops, c.At)
		f.on(clears, c.At)
		f.Clearance = &plan
	case c.HoldAt != grader.None && f.Band >= c.HoldAt:
		f.on(stops, c.At)
	default:
		f.on(passes, c.At)
	}
}

func (f *Finding) gainsReader(now grader.Finding) bool {
	return f.Kind == manifests.Dropped && slices.ContainsFunc(now.Consumers, func(reader grader.Reader) bool {
		return !slices.ContainsFunc(f.Consumers, func(known grader.Reader) bool { return known.Name == reader.Name })
	})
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

// AcceptUnheld is a load for a watched table, which has none. It returns the IDs of the findings that it ends.
func (f *Feed) AcceptUnheld(now time.Time) (ids []string) {
	for _, r := range f.Findings {
		if r.on(loads, now); r.State == Accepted {
			r.on(gone, now)
			ids = append(ids, r.ID)
		}
	}
	return ids
}
