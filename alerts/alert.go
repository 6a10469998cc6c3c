// Package alerts words an alert, decides where it goes, and delivers it.
//
// Fill in an [Alert], ask each [Route] whether it takes it, and hand it to a [Notifier].
// The first two lines of every alert carry the whole decision.
//
// A notifier tries once. Retrying, and remembering what was sent, are the caller's.
// It uses Go's default HTTP transport, unless [WithClient] gives it a client.
package alerts

import (
	"context"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
)

// A Kind is what an alert is about.
type Kind string

// The kinds.
const (
	Verdict    Kind = "verdict"    // a check found something
	Failure    Kind = "failure"    // a feed could not be checked
	Reminder   Kind = "reminder"   // a hold goes on
	AllClear   Kind = "all_clear"  // it is over
	Escalation Kind = "escalation" // nobody has looked at a Warning
	Bypass     Kind = "bypass"     // someone ran the load regardless
	NotMasked  Kind = "not_masked" // a new column could not be hidden
	Rerun      Kind = "rerun"      // a released feed's job was run again
	Digest     Kind = "digest"
	Test       Kind = "test"
)

// An Alert is one message. It is also the body of the JSON webhook.
type Alert struct {
	ID       string      `json:"id"` // the same on every attempt
	Kind     Kind        `json:"kind"`
	Band     grader.Band `json:"severity"` // decides the routing; only Stop pages
	At       time.Time   `json:"at"`
	Incident string      `json:"incident,omitempty"` // shared by a hold's page, reminders and all-clear

	Deployment string   `json:"deployment,omitempty"`
	Feed       string   `json:"feed,omitempty"`
	Table      string   `json:"table,omitempty"`
	Owner      string   `json:"owner,omitempty"`
	Group      string   `json:"group,omitempty"`
	Watch      string   `json:"watch,omitempty"`      // if the feed is a watched table, which has no load to hold
	AlsoFeeds  []string `json:"also_feeds,omitempty"` // the others of its group in this incident

	Findings      []grader.Finding `json:"findings"` // the one to lead with first
	Held          bool             `json:"held"`
	Trial         bool             `json:"trial,omitempty"`  // it would be held, but the feed is not enforced
	Landed        bool             `json:"landed,omitempty"` // the rows are in the table already
	LastCleanLoad time.Time        `json:"last_clean_load,omitzero"`
	Hold          string           `json:"hold,omitempty"`
	Mend          string           `json:"mend,omitempty"`    // the command that would load it with no harm to its readers
	Command       string           `json:"command,omitempty"` // that answers it
	Advice        string           `json:"advice,omitempty"`  // the command that lists the other ways forward

	Summary string   `json:"summary,omitempty"` // what happened, for the kinds that findings do not explain
	Notes   []string `json:"notes,omitempty"`   // further lines
	Invite  string   `json:"invite,omitempty"`  // an iCalendar file

	// Set for each attempt.
	Now      time.Time `json:"-"` // times are shown in its zone, and ages counted to it; At if zero
	Outdated bool      `json:"outdated,omitempty"`
	Link     string    `json:"link,omitempty"`
	Thread   string    `json:"-"` // the receipt of the message to reply to

	// Only a Slack bot uses these.
	Buttons  []Button `json:"-"`
	Answer   string   `json:"-"` // who pressed one, and what that did; it takes the place of the decision
	Replaces string   `json:"-"` // the receipt of a message to rewrite; the bot must then be given its channel's ID
}

// A Button answers an alert. A click sends its Action and Value back.
type Button struct{ Label, Action, Value string }

// A Route says which alerts a destination wants.
type Route struct {
	Bands        []grader.Band // Stop and Warning if empty; Informational means the digest
	Owners       []string      // of feeds
	ReportOwners []string      // of the reports that a finding names; with neither kind of owner, all
}

// Takes reports whether the alert should go this way.
func (r Route) Takes(a Alert) bool {
	byDefault := len(r.Bands) == 0 && a.Band >= grader.Warning
	if !byDefault && !slices.Contains(r.Bands, a.Band) {
		return false
	}
	takesAll := len(r.Owners)+len(r.ReportOwners) == 0
	ownsReport := func(owner string) bool { return slices.Contains(r.ReportOwners, owner) }
	return takesAll || slices.Contains(r.Owners, a.Owner) || slices.ContainsFunc(a.reportOwners(), ownsReport)
}

func (a Alert) reportOwners() []string {
	var owners []string
	for _, f := range a.Findings {
		for _, c := range f.Consumers {
			if c.Owner != "" && !slices.Contains(owners, c.Owner) {
				owners = append(owners, c.Owner)
			}
		}
	}
	return owners
}

// A Notifier delivers alerts to one place.
type Notifier interface {
	// Notify tries once. The receipt, if the service gives one, is what [Alert.Thread] takes.
	// The error is a [*RetryError] if trying again may work, and never holds a secret.
	Notify(ctx context.Context, a Alert) (receipt string, err error)
}

// A RetryError is a failure that may pass.
type RetryError struct {
	Err   error
	After time.Duration // how long the service asked for; zero if it did not
}

func (e *RetryError) Error() string { return e.Err.Error() }
func (e *RetryError) Unwrap() error { return e.Err }
