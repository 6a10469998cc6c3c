package render

import (
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/answer"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/words"
)

// Check writes a verdict in the words of its alerts.
func Check(p Page, v *gate.Verdict) {
	for i, f := range v.Feeds {
		if i > 0 && (!isOneLine(f) || !isOneLine(v.Feeds[i-1])) {
			p.line("")
		}
		p.feedVerdict(f)
	}
	if by := v.Bypassed; by != nil {
		p.line("BYPASSED by %s: %s. The load runs regardless.", by.By, by.Reason)
	}
	if v.DryRun {
		p.line("Dry run: nothing was written, sent or loaded.")
	}
}

func (p Page) feedVerdict(f *gate.FeedVerdict) {
	switch {
	case f.Idle:
	case f.Err != nil && f.Action == gate.Hold:
		p.line("CANNOT CHECK %s. Load held.", f.Feed)
	case f.Err != nil:
		p.line("CANNOT CHECK %s. Load goes on, as the feed is not enforced.", f.Feed)
	case len(f.Cleared) > 0 && f.Action != gate.Hold && f.Words.Band < grader.Warning:
		p.line("CLEARED %s. Load goes on.", f.Feed)
		for _, each := range f.Words.Findings {
			p.finding(each)
		}
	case len(f.Words.Findings) > 0:
		p.lines(f.Words.Text())
	case len(f.Accepted) > 0:
		p.line("OK %s: nothing new. Load goes on.", f.Feed)
	default:
		p.line("OK %s: no change. Load goes on.", f.Feed)
	}
	for _, each := range f.Findings {
		if by, ok := f.Cleared[each.ID]; ok {
			p.line("• cleared by %s (%s): %s [%s].", by.By, by.Reason, each.Message, each.Rule)
		}
	}
	for _, each := range f.Accepted {
		p.line("• accepted earlier: %s [%s].", each.Message, each.Rule)
	}
	p.footnotes(f)
}

func isOneLine(f *gate.FeedVerdict) bool {
	return len(f.Findings)+len(f.Accepted)+len(f.Gaps)+len(f.Notes) == 0
}

func (p Page) footnotes(f *gate.FeedVerdict) {
	const shown = 5
	for _, gap := range f.Gaps[:min(len(f.Gaps), shown)] {
		p.line("Gap in %s (%s): %s. What it may read counts as read.", gap.Consumer, gap.At, gap.Reason)
	}
	if more := len(f.Gaps) - shown; more > 0 {
		p.line("And %s; feedgate refs lists them.", words.Count(more, "more gap"))
	}
	for _, note := range f.Notes {
		p.line("%s", note)
	}
}

// Diff writes the tables that changed.
func Diff(p Page, v *gate.Verdict) {
	unchanged := 0
	for _, f := range v.Feeds {
		if len(f.Findings) == 0 {
			unchanged++
			if len(v.Feeds) == 1 {
				p.footnotes(f)
			}
			continue
		}
		p.heading("%s %s: %s.", strings.ToUpper(f.Band.String()), f.Table, words.Count(len(f.Findings), "finding"))
		for _, each := range f.Findings {
			p.finding(each)
		}
		p.footnotes(f)
	}
	if unchanged > 0 {
		p.line("No change in %s.", words.Count(unchanged, "table"))
	}
}

// Appended writes what each append did or, in a dry run, its SQL.
func Appended(p Page, v *gate.Verdict) {
	for _, f := range v.Feeds {
		switch a := f.Appended; {
		case a == nil:
		case a.Already:
			p.line("Load %s is in %s already; nothing was appended.", a.LoadID, f.Table)
		case a.Reused:
			p.line("Load %s is in %s with other rows; nothing was appended.", a.LoadID, f.Table)
		case v.DryRun:
			for _, statement := range a.Statements {
				p.lines(statement + ";")
			}
		default:
			p.appended(f)
		}
	}
}

func (p Page) appended(f *gate.FeedVerdict) {
	a := f.Appended
	for _, statement := range a.Changes {
		if strings.HasPrefix(statement, "ALTER ") {
			p.line("%s;", statement)
		}
	}
	verb := "Appended"
	if a.Created {
		verb = "Created the target, and appended"
	}
	p.line("%s %s to %s as load %s.", verb, words.Count(a.Rows, "row"), f.Table, a.LoadID)
	if a.Updated+a.Superseded+a.Rejected > 0 {
		p.line("Of the others, %s updated, %s superseded and %s rejected.",
			words.Number(a.Updated), words.Number(a.Superseded), words.Number(a.Rejected))
	}
	if a.Diverted > 0 {
		p.line("The target's own triggers or rules dropped %s, or put them elsewhere.", words.Count(a.Diverted, "row"))
	}
}

// Answer writes what clear or ack did. The verb is such as "Cleared".
func Answer(p Page, a *answer.Result, verb string) {
	said := false
	for _, f := range a.Feeds {
		if len(f.Findings) > 0 {
			p.line("%s %s on %s, as %s.", verb, words.Count(len(f.Findings), "finding"), f.Feed, a.By)
		}
		for _, each := range f.Findings {
			p.finding(each)
		}
		for _, note := range f.Notes {
			p.line("%s", note)
		}
		said = said || len(f.Findings)+len(f.Notes) > 0
	}
	if !said {
		p.line("Nothing was waiting to be %s.", strings.ToLower(verb))
	}
}
