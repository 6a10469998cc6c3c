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

func TestUnknownUsageIsNotMendedByAJoinKey(t *testing.T) {
	replayed, _ := Policy{}.Replay([]Past{{Observation: examples[usageUnknown], Feed: "orders", Outcome: Incident}})
	if got, want := replayed[0].Proposal.Edits[0].Setting, `rules = { usage-unknown = "stop" }`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
