package render

import (
	"cmp"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/replay"
	"github.com/feedgate/feedgate/internal/words"
)

// Replay writes the disagreements with their proposals, then every change, and ends in one sentence.
func Replay(p Page, r *replay.Result) {
	var rows [][]string
	var lowered []string
	for _, c := range r.Changes {
		if c.Disagreement != "" {
			p.disagreement(c.Replayed)
		}
		band := c.Band.String()
		if c.Against != nil {
			band += ", against " + c.Against.String()
		}
		day, change := c.At.Format(time.DateOnly), words.Cut(c.Message, 70)
		if c.Lowered {
			band, lowered = band+", lowered", append(lowered, day+", "+c.Feed+": "+c.Message+". "+c.Note)
		}
		rows = append(rows, []string{day, c.Feed, change, band, c.Rule, readerNames(c.Consumers, 1), Followed(c.Replayed)})
	}
	if rows != nil {
		p.table([]string{"when", "feed", "change", "band", "rule", "reports", "what followed"}, rows)
		p.line("")
	}
	for _, line := range lowered {
		p.item(0, "%s", line)
	}
	s, list := r.Summary, "today's referenced list"
	if r.List == replay.Then {
		list = "the referenced list recorded with each change"
	}
	p.line("%d Informational, %d Warning and %d Stop, graded with %s.", s.Informational, s.Warning, s.Stop, list)
	if r.Against != nil {
		p.line("The policies differ on %s. Under %s: %s", words.Count(len(r.Changes), "change"), r.Against.Policy, r.Against.Sentence)
	}
	p.line("%s", r.Sentence)
}

// Followed says what came of a change.
func Followed(c grader.Replayed) string {
	if c.Outcome == grader.Unknown {
		return cmp.Or(c.Followed, "unknown")
	}
	return strings.TrimSuffix(string(c.Outcome)+": "+c.Followed, ": ")
}

func (p Page) disagreement(c grader.Replayed) {
	if c.Disagreement == grader.Missed {
		p.heading("MISSED %s, %s: %s. It was an incident, and is graded %s.", c.At.Format("2006-01-02"), c.Feed, c.Message, c.Band)
	} else {
		p.heading("FALSE STOP %s, %s: %s. It hurt nobody.", c.At.Format("2006-01-02"), c.Feed, c.Message)
	}
	if c.Rule == "usage-unknown" {
		p.line("Its readers are not known. Before you edit the rules, see whether [lineage] lacks their SQL.")
	}
	if c.Proposal == nil {
		p.line("No edit to the policy mends it without letting a known incident through.")
		p.line("")
		return
	}
	for _, e := range c.Proposal.Edits {
		if e.Window != "" {
			p.line("In the calendar window %q, set:", e.Window)
		} else {
			p.line("For the feed %s, set:", e.Feed)
		}
		p.code(e.Setting)
	}
	if len(c.Proposal.Regrades) == 0 {
		p.line("That regrades nothing else.")
	} else {
		p.line("That also regrades:")
	}
	for _, r := range c.Proposal.Regrades {
		p.item(0, "%s, %s: %s, from %s to %s", r.At.In(c.At.Location()).Format("2006-01-02"), r.Feed, r.Message, r.From, r.To)
	}
	p.line("")
}
