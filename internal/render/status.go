package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/words"
)

// Status writes a line for each feed, and then what needs a person.
func Status(p Page, s *oncall.Status) {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "never"
		}
		return words.When(t, s.Now)
	}
	var rows [][]string
	for _, f := range s.Feeds {
		if rows = append(rows, []string{f.Feed, f.State, when(f.LastCheck), when(f.LastCleanLoad)}); f.Watch != "" {
			rows[len(rows)-1][3] = "" // it has no loads
		}
	}
	p.table([]string{"feed", "state", "last check", "last clean load"}, rows)
	for _, f := range s.Feeds {
		if f.Failure != nil {
			p.line("")
			p.line("%s could not be checked since %s: %s", f.Feed, when(f.Failure.Since), f.Failure.Cause)
		}
		if f.Hold != nil {
			p.line("")
			p.line("%s is held since %s:", f.Feed, when(f.Hold.OpenedAt))
			for _, each := range f.Findings {
				p.finding(each)
			}
			for _, path := range f.Quarantined {
				p.line("In quarantine: %s", path)
			}
			if !f.QuietUntil.IsZero() {
				p.line("Reminders are paused until %s.", words.Clock(f.QuietUntil.In(s.Now.Location())))
			}
			p.line("To let it through: %s", f.Command)
		} else if len(f.Unacknowledged) > 0 {
			p.line("")
			p.line("%s has %s that nobody has acknowledged:", f.Feed, words.Count(len(f.Unacknowledged), "Warning"))
			for _, each := range f.Unacknowledged {
				p.finding(each)
			}
			if f.Command != "" {
				p.line("Once you have looked: %s", f.Command)
			}
		}
	}
	for _, f := range s.Feeds {
		if f.Dictionary != nil {
			p.dictionary(f.Dictionary, s.Now.Location())
		}
	}
	p.awaiting(s.Awaiting)
	if len(s.Undelivered) > 0 {
		p.line("")
		p.line("%s undelivered:", words.Count(len(s.Undelivered), "alert"))
	}
	for _, u := range s.Undelivered {
		p.line("• to %s, %s since %s, after %s: %s", u.Destination, subject(string(u.Kind), u.Feed), when(u.Since), words.Count(u.Attempts, "try"), cmp.Or(u.Error, "waiting its turn"))
	}
}

func subject(kind, feed string) string {
	if kind = strings.ReplaceAll(kind, "_", "-"); feed == "" {
		return kind
	}
	return kind + " on " + feed
}

// History writes changes and closed holds in the order that they happened.
func History(p Page, h *oncall.History) {
	type event struct {
		at    time.Time
		cells []string
	}
	var events []event
	for _, c := range h.Changes {
		state := string(c.State)
		if !c.AcceptedAt.IsZero() {
			state = "accepted"
		}
		if c.Acknowledged != nil {
			state += ", seen by " + c.Acknowledged.By
		}
		if c.Cleared != nil {
			state = strings.TrimPrefix(state+", cleared by "+c.Cleared.By, "cleared, ")
		}
		if c.Aftermath != nil {
			state += ", marked " + string(c.Aftermath.Outcome)
		}
		what := c.Message
		if c.From != "" && c.To == "" {
			what += ", was " + c.From
		}
		events = append(events, event{c.At, []string{c.Feed, strconv.FormatInt(c.Number, 10), c.Band.String(), what, state}})
	}
	for _, hold := range h.Holds {
		events = append(events, event{hold.ClosedAt, []string{hold.Feed, "", "", strings.TrimPrefix("hold "+hold.ID+" ", "hold  ") + oncall.Outcome(hold.Hold), ""}})
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	if events == nil {
		p.line("No change is on record.")
		return
	}
	var rows [][]string
	for _, e := range events {
		rows = append(rows, append([]string{e.at.In(h.Zone).Format("2006-01-02 15:04 MST")}, e.cells...))
	}
	p.table([]string{"when", "feed", "no.", "band", "what", "state"}, rows)
}

// Attempts writes what was sent, and what failed and why.
func Attempts(p Page, attempts []oncall.Attempt) {
	for _, a := range attempts {
		if what := subject(string(a.Kind), a.Feed); a.Error == "" {
			p.line("%s: sent %s", a.Destination, what)
		} else {
			p.line("%s: FAILED to send %s: %s", a.Destination, what, a.Error)
		}
	}
	if len(attempts) == 0 {
		p.line("Nothing was due.")
	}
}

// Digest writes the digest as it would be sent.
func Digest(p Page, d oncall.Digest) { p.lines(d.Words.Text()) }

// Marked writes what mark recorded.
func Marked(p Page, f *ledger.Finding) {
	p.line("Marked change %d as %s: %s.", f.Seq, f.Aftermath.Outcome, f.Message)
}
