package grader

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

// Whatever the rule, the feed and the day, the proposal is valid TOML that mends the disagreement when it is pasted in.
func TestEveryProposalMendsItsDisagreement(t *testing.T) {
	p := mustParse(t, testPolicy)
	for rule, o := range examples {
		for feed := range p.Feeds {
			for _, at := range []time.Time{{}, time.Date(2027, 3, 28, 12, 0, 0, 0, time.UTC)} {
				checkProposal(t, p, rule, Past{Observation: o, At: at, Feed: feed})
			}
		}
	}
}

// checkProposal gives a change the outcome that disagrees with its grade, and tries what is proposed.
func checkProposal(t *testing.T, p Policy, rule string, c Past) {
	c.Outcome = Incident
	if Worst(p.Grade(c.Feed, c.At, []Observation{c.Observation})) == Stop {
		c.Outcome = Harmless
	}
	replayed, _ := p.Replay([]Past{c})
	proposal := replayed[0].Proposal
	if proposal == nil {
		t.Fatalf("%s on %s: no proposal", rule, c.Feed)
	}
	text := testPolicy
	for _, e := range proposal.Edits {
		text = paste(text, e)
	}
	_, sum := mustParse(t, text).Replay([]Past{c})
	if sum.Missed+sum.FalseStops > 0 {
		t.Errorf("%s on %s: %v does not mend it", rule, c.Feed, proposal.Edits)
	}
}

func mustParse(t *testing.T, text string) Policy {
	p, err := ParsePolicy("policy.toml", []byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return p
}

// paste puts an edit's line under its heading, in place of any line with the same key.
func paste(policy string, e Edit) string {
	heading := "[feeds." + e.Feed + "]\n"
	if e.Window != "" {
		heading = "[[calendar]]\n"
	}
	before, after, _ := strings.Cut(policy, heading)
	own, rest, more := strings.Cut("\n"+after, "\n[")
	if more {
		rest = "\n[" + rest
	}
	own = regexp.MustCompile(`(?m)^`+strings.Fields(e.Setting)[0]+` = .*$`).ReplaceAllString(own, "")
	return before + heading + e.Setting + own + rest
}

func TestProposalsAreNarrowTrueAndSafe(t *testing.T) {
	past := func(rule, column string, outcome Outcome) Past {
		o := examples[rule]
		o.Column = column
		return Past{Observation: o, Feed: "orders", Outcome: outcome}
	}
	const dropped = "read-column-dropped"
	for want, history := range map[string][]Past{
		`column_rules = { amount = { read-column-widened = "stop" } }`: {past("read-column-widened", "amount", Incident)},
		`column_rules = { "a b" = { read-column-dropped = "warning" } }`: {past(dropped, "a b", Harmless), past(dropped, "total",
			Incident)},
		`rules = { empty-delivery = "stop" }`: {past("empty-delivery", "", Incident)},
		"": {past(dropped, "total", Harmless), past(dropped, "total",
			Incident)},
	} {
		replayed, _ := Policy{}.Replay(history)
		got := ""
		if p := replayed[0].Proposal; p != nil {
			got = p.Edits[0].Setting
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
