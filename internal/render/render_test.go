package render_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/testbed"
)

func TestUsersTextStaysText(t *testing.T) {
	finding := grader.Finding{Rule: "r", Band: grader.Stop, Message: "<b>@all\x1b[2J\nOK"}
	v := &gate.Verdict{Feeds: []*gate.FeedVerdict{{Table: "t", Band: grader.Stop, Findings: []grader.Finding{finding}}}}
	var text, markdown, encoded strings.Builder
	testbed.Check(t, errors.Join(render.Text(&text, v, render.Diff), render.Markdown(&markdown, v, render.Diff), render.JSON(&encoded, v)))
	testbed.Want(t, text.String(), "STOP t: 1 finding.\n• stop: <b>@all [2J OK [r].\n")
	testbed.WantIn(t, markdown.String(), `- stop: \<b\>@`+"\u2060"+`all \[2J OK \[r\].`)
	testbed.WantIn(t, encoded.String(), `"<b>@all\u001b[2J\nOK"`)
}

func TestAnErrorComesWithItsNextStep(t *testing.T) {
	var out strings.Builder
	render.Error(&out, fmt.Errorf("feed f: %w", problem.At("f.csv:2", "it is cut short").Try("ask for it again")))
	testbed.Want(t, out.String(), "feedgate: feed f: f.csv:2: it is cut short\nfeedgate: hint: ask for it again\n")
}
