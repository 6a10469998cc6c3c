package grader

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

// Whatever the rule, the feed and the day, the proposal is valid TOML that mends the disagreement when it is pasted in.
func TestEveryProposalMendsItsDisagreement(t *testing.T) {
	parse := func(text string) Policy {
		p, err := ParsePolicy("policy.toml", []byte(text))
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		return p
	}
	p := parse(testPolicy)
	for rule, o := range examples {
		for feed := range p.Feeds {
			for _, at := range []time.Time{{}, time.Date(2027, 3, 28, 12, 0, 0, 0, time.UTC)} {
				history := []Past{{Observation: o, At: at, Feed: feed, Outcome: Incident}}
				if Worst(p.Grade(feed, at, []Observation{o})) == Stop {
					history[0].Outcome = Harmless
				}
				replayed, _ := p.Replay(history)
				if replayed[0].Proposal == nil {
					t.Fatalf("%s on %s: no proposal", rule, feed)
				}
				text := testPolicy
				for _, e := range replayed[0].Proposal.Edits {
					heading := map[bool]string{true: "[feeds." + e.Feed + "]\n", false: "[[calendar]]\n"}[e.Window == ""]
					before, after, _ := strings.Cut(text, heading)
					own, rest, more := strings.Cut("\n"+after, "\n[")
					own = regexp.MustCompile(`(?m)^`+strings.Fields(e.Setting)[0]+` = .*$`).ReplaceAllString(own, "")
					text = before + heading + e.Setting + own + map[bool]string{true: "\n["}[more] + rest
				}
				if _, sum := parse(text).Replay(history); sum.Missed+sum.FalseStops > 0 {
					t.Errorf("%s on %s: %v does not mend it", rule, feed, replayed[0].Proposal.Edits)
				}
			}
		}
	}
}

func TestUnknownUsageIsNotMendedByAJoinKey(t *testing.T) {
	replayed, _ := Policy{}.Replay([]Past{{Observation: examples[usageUnknown], Feed: "orders", Outcome: Incident}})
	if got, want := replayed[0].Proposal.Edits[0].Setting, `rules = { usage-unknown = "stop" }`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
