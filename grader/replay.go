package grader

import (
	"cmp"
	"slices"
	"time"
)

// An Outcome is what a past change did to the reports.
type Outcome string

// The outcomes. One that is not known counts neither for nor against a policy.
const (
	Unknown  Outcome = "unknown"
	Harmless Outcome = "harmless"
	Incident Outcome = "incident"
)

// A Past is a change that has happened.
type Past struct {
	Observation
	At       time.Time
	Feed     string
	Outcome  Outcome
	Followed string // in words
}

// A Disagreement is how a grade and an outcome differ.
type Disagreement string

// The disagreements.
const (
	Missed    Disagreement = "missed"     // an incident that would not have stopped
	FalseStop Disagreement = "false_stop" // a Stop that hurt nobody
)

// A Replayed is a past change as a policy grades it. Its band is None if the policy would not report it.
type Replayed struct {
	At   time.Time `json:"at"`
	Feed string    `json:"feed"`
	Finding
	Outcome      Outcome      `json:"outcome"`
	Followed     string       `json:"followed,omitempty"`
	Disagreement Disagreement `json:"disagreement,omitempty"`
	Proposal     *Proposal    `json:"proposal,omitempty"`
}

// A Summary counts the changes of a replay.
type Summary struct {
	Changes       int `json:"changes"`
	Informational int `json:"informational"`
	Warning       int `json:"warning"`
	Stop          int `json:"stop"`
	Incidents     int `json:"incidents"`
	Caught        int `json:"caught"`
	Missed        int `json:"missed"`
	FalseStops    int `json:"false_stops"`
}

func (s *Summary) count(b Band) {
	switch b {
	case Informational:
		s.Informational++
	case Warning:
		s.Warning++
	case Stop:
		s.Stop++
	}
}

// Replay grades past changes, each under the calendar of its own time, and returns them in the order given.
// For each disagreement it proposes the narrowest edit that mends it, if one does so and loses no incident that is caught.
func (p Policy) Replay(history []Past) ([]Replayed, Summary) {
	all := make([]Replayed, len(history))
	sum := Summary{Changes: len(history)}
	for i, c := range history {
		r := Replayed{At: c.At, Feed: c.Feed, Outcome: cmp.Or(c.Outcome, Unknown), Followed: c.Followed}
		r.Finding, _ = p.grade(c.Feed, c.At, c.Observation)
		switch {
		case c.Outcome == Incident && r.Band == Stop:
			sum.Caught++
		case c.Outcome == Incident:
			r.Disagreement = Missed
			sum.Missed++
		case c.Outcome == Harmless && r.Band == Stop:
			r.Disagreement = FalseStop
			sum.FalseStops++
		}
		sum.count(r.Band)
		all[i] = r
	}
	sum.Incidents = sum.Caught + sum.Missed
	for i, r := range all {
		if r.Disagreement != "" {
			all[i].Proposal = p.propose(history, all, i)
		}
	}
	return all, sum
}

// A Proposal is a way to mend a disagreement.
type Proposal struct {
	Edits    []Edit    `json:"edits"`
	Regrades []Regrade `json:"regrades"` // the other changes whose band it would alter
}

// A Regrade is a change that an edit would put in another band.
type Regrade struct {
	At      time.Time `json:"at"`
	Feed    string    `json:"feed"`
	Message string    `json:"message"`
	From    Band      `json:"from"`
	To      Band      `json:"to"`
}

func (p Policy) propose(history []Past, graded []Replayed, i int) (best *Proposal) {
	for _, r := range [...]reach{byCount, byColumn, byFeed} {
		edited, edits := p.mend(history[i], graded[i].Disagreement == Missed, r)
		if edits == nil {
			continue
		}
		regrades, losesIncident := edited.regrade(history, graded, i, edits)
		if !losesIncident && (best == nil || len(regrades) < len(best.Regrades)) {
			best = &Proposal{edits, regrades}
		}
	}
	return best
}

// regrade replays an edited policy on the changes other than the one that it mends.
func (p Policy) regrade(history []Past, graded []Replayed, mended int, edits []Edit) (regrades []Regrade, losesIncident bool) {
	regrades = []Regrade{}
	editsCalendar := slices.ContainsFunc(edits, func(e Edit) bool { return e.Window != "" })
	for i, c := range history {
		if i == mended || c.Feed != history[mended].Feed && !editsCalendar {
			continue
		}
		if f, _ := p.grade(c.Feed, c.At, c.Observation); f.Band != graded[i].Band {
			regrades = append(regrades, Regrade{c.At, c.Feed, f.Message, graded[i].Band, f.Band})
			losesIncident = losesIncident || c.Outcome == Incident && graded[i].Band == Stop
		}
	}
	return regrades, losesIncident
}
