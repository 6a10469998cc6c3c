package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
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
		if f.LoadFailure != nil {
			p.line("")
			p.line("%s has had no load succeed since one failed %s: %s [load-failed].", f.Feed, when(f.LoadFailure.Since), f.LoadFailure.Cause)
			p.line("What to do: %s", f.LoadFailure.Hint)
		}
		unacknowledged := slices.DeleteFunc(slices.Clone(f.Unacknowledged), func(each grader.Finding) bool { return each.Kind == grader.LoadFailed })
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
			for _, each := range f.Findings {
				if each.Unclearable {
					p.line("What to do: %s", each.WhatToDo())
				}
			}
			if f.Command != "" {
				p.line("To let it through: %s", f.Command)
			}
		} else if len(unacknowledged) > 0 {
			p.line("")
			p.line("%s has %s that nobody has acknowledged:", f.Feed, words.Count(len(unacknowledged), "Warning"))
			for _, each := range unacknowledged {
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
