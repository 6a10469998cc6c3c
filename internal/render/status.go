package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/words"
)

// Status writes a line for each feed, and then what needs a person.
func Status(p Page, s *oncall.Status) {
	page := statusPage{p, s.Now}
	page.feedTable(s.Feeds)
	for _, f := range s.Feeds {
		page.failures(f)
		if f.Hold != nil {
			page.hold(f)
		} else {
			page.unacknowledged(f)
		}
		page.standing(f)
	}
	page.windows(s.Feeds)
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
		what, tries := subject(string(u.Kind), u.Feed), words.Count(u.Attempts, "try")
		p.line("• to %s, %s since %s, after %s: %s", u.Destination, what, page.when(u.Since), tries, cmp.Or(u.Error, "waiting its turn"))
	}
}

type statusPage struct {
	Page
	now time.Time
}

func (p statusPage) when(t time.Time) string { return whenOrNever(t, p.now) }

func whenOrNever(t, now time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return words.When(t, now)
}

func (p statusPage) feedTable(feeds []oncall.FeedStatus) {
	var rows [][]string
	for _, f := range feeds {
		lastLoad := p.when(f.LastCleanLoad)
		if f.Watch != "" { // it has no loads
			lastLoad = ""
		}
		rows = append(rows, []string{f.Feed, f.State, p.when(f.LastCheck), lastLoad})
	}
	p.table([]string{"feed", "state", "last check", "last clean load"}, rows)
}

func (p statusPage) failures(f oncall.FeedStatus) {
	if f.Failure != nil {
		p.line("")
		p.line("%s could not be checked since %s: %s", f.Feed, p.when(f.Failure.Since), f.Failure.Cause)
	}
	if failed := f.LoadFailure; failed != nil {
		p.line("")
		p.line("%s has had no load succeed since one failed %s: %s [load-failed].", f.Feed, p.when(failed.Since), failed.Cause)
		p.line("What to do: %s", failed.Hint)
	}
	if failed := f.RerunFailure; failed != nil {
		p.line("")
		p.line("%s is released, and has not loaded since %s: %s.", f.Feed, p.when(failed.Since), failed.Cause)
	}
}

func (p statusPage) hold(f oncall.FeedStatus) {
	p.line("")
	p.line("%s is held since %s:", f.Feed, p.when(f.Hold.OpenedAt))
	for _, each := range f.Findings {
		p.finding(each)
	}
	for _, path := range f.Quarantined {
		p.line("In quarantine: %s", path)
	}
	if !f.QuietUntil.IsZero() {
		p.line("Reminders are paused until %s.", words.Clock(f.QuietUntil.In(p.now.Location())))
	}
	var said []string
	for _, each := range f.Findings {
		decides := each.Unclearable || each.Band >= f.Findings[0].Band
		if step := each.WhatToDo(); decides && step != "" && !slices.Contains(said, step) {
			said = append(said, step)
			p.line("What to do: %s", step)
		}
	}
	if f.Mend != "" {
		p.line("To mend it: %s", f.Mend)
	}
	if f.Command != "" {
		p.line("To let it through: %s", f.Command)
	}
}

func (p statusPage) unacknowledged(f oncall.FeedStatus) {
	shownAsFailure := func(each grader.Finding) bool { return each.Kind == grader.LoadFailed }
	warnings := slices.DeleteFunc(slices.Clone(f.Unacknowledged), shownAsFailure)
	if len(warnings) == 0 {
		return
	}
	p.line("")
	p.line("%s has %s that nobody has acknowledged:", f.Feed, words.Count(len(warnings), "Warning"))
	for _, each := range warnings {
		p.finding(each)
	}
	if f.Command != "" {
		p.line("Once you have looked: %s", f.Command)
	}
}

func (p statusPage) standing(f oncall.FeedStatus) {
	for i, sentence := range standing(f, p.now) {
		if i == 0 {
			p.line("")
		}
		p.line("%s", sentence)
	}
}

// standing says what earlier answers have left in place.
func standing(f oncall.FeedStatus, now time.Time) (sentences []string) {
	for _, sentence := range f.LeftNull {
		sentences = append(sentences, fmt.Sprintf("In %s, %s.", f.Feed, sentence))
	}
	for _, m := range f.Mends {
		sentences = append(sentences, fmt.Sprintf("In %s, %s, as %s mended it %s: %s.", f.Feed, m, m.By, whenOrNever(m.At, now), m.Reason))
	}
	for _, k := range f.Kept {
		remark := ""
		switch {
		case !k.Copied:
			remark = " The copy may not have been made."
		case k.Overtaken:
			remark = " A later delivery has overtaken it."
		}
		sentences = append(sentences, fmt.Sprintf("%s keeps load %s, of %s, since %s, in %s.%s",
			f.Feed, k.LoadID, words.Count(k.Rows, "row"), whenOrNever(k.At, now), k.Table, remark))
	}
	return sentences
}

func (p statusPage) windows(feeds []oncall.FeedStatus) {
	feedsOf := map[string][]string{}
	for _, f := range feeds {
		for _, window := range f.Windows {
			feedsOf[window] = append(feedsOf[window], f.Feed)
		}
	}
	for _, window := range slices.Sorted(maps.Keys(feedsOf)) {
		p.line("")
		p.line("The calendar window %q is on, for %s.", window, words.List(feedsOf[window], 3))
	}
}

func subject(kind, feed string) string {
	kind = strings.ReplaceAll(kind, "_", "-")
	if feed == "" {
		return kind
	}
	return kind + " on " + feed
}
