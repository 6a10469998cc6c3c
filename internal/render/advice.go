package render

import (
	"cmp"

	"github.com/feedgate/feedgate/internal/advice"
	"github.com/feedgate/feedgate/internal/words"
)

// Advice writes each held finding with its readers and its ways forward. What is to be pasted stands on lines of its own.
func Advice(p Page, a *advice.Advice) {
	for i, feed := range a.Feeds {
		if i > 0 {
			p.line("")
		}
		if f := feed.Failure; f != nil && len(feed.Findings) == 0 {
			p.line("%s is not held by a finding, but its last run failed: %s.", feed.Feed, f.Cause)
			p.line("What to do: %s", words.Sentence(cmp.Or(f.Hint, "mend the cause, and run it again")))
			continue
		}
		if len(feed.Findings) == 0 {
			p.line("%s is not held.", feed.Feed)
			continue
		}
		p.line("%s is held by %s.", feed.Feed, words.Count(len(feed.Findings), "finding"))
		for _, f := range feed.Findings {
			p.ways(f)
		}
		if feed.Mend != "" {
			p.line("")
			p.line("To make all those mends at once:")
			p.lines("     " + feed.Mend)
		}
		if feed.Clear != "" {
			p.line("")
			p.line("To let the delivery through as it is:")
			p.lines("     " + feed.Clear)
		}
		if feed.LoadKept != "" {
			p.line("Afterwards, to load what was kept:")
			p.lines("     " + feed.LoadKept)
		}
	}
}

func (p Page) ways(f advice.Finding) {
	p.line("")
	p.line("%s [%s]", f.Message, f.Rule)
	for i, way := range f.Ways {
		p.line("  %d. %s", i+1, way.What)
		if way.Command != "" {
			p.lines("     " + way.Command)
		}
		for _, line := range way.Policy {
			p.lines("     " + line)
		}
		for _, statement := range way.SQL {
			p.lines("     " + statement + ";")
		}
	}
	for _, reader := range f.Consumers {
		p.line("  Read by %s, at %s.", reader.Name, reader.At)
	}
}
