package render

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
)

// History writes changes and closed holds in the order that they happened.
func History(p Page, h *oncall.History) {
	type event struct {
		at    time.Time
		cells []string
	}
	var events []event
	for _, c := range h.Changes {
		state := string(c.State)
		if c.State == ledger.Ended && !c.AcceptedAt.IsZero() {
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
		band := c.Band.String()
		if c.Earlier != grader.None {
			band = c.Earlier.String() + ", then " + band
		}
		events = append(events, event{c.At, []string{c.Feed, strconv.FormatInt(c.Number, 10), band, what, state}})
	}
	for _, hold := range h.Holds {
		what := oncall.Outcome(hold.Hold)
		if hold.ID != "" {
			what = "hold " + hold.ID + " " + what
		}
		events = append(events, event{hold.ClosedAt, []string{hold.Feed, "", "", what, ""}})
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

// Marked writes what mark recorded.
func Marked(p Page, f *ledger.Finding) {
	p.line("Marked change %d as %s: %s.", f.Seq, f.Aftermath.Outcome, f.Message)
}
