// Package buttons takes the clicks on an alert's buttons in Slack, and answers the person who clicked.
//
// Start with [Receiver]. Clicks reach it as signed HTTP requests, or through Socket Mode. Each is acknowledged
// at once and worked on afterwards, since Slack waits only three seconds. Package answer decides what a click does.
package buttons

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"github.com/feedgate/feedgate/internal/answer"
	"github.com/feedgate/feedgate/internal/destination"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
)

// A Receiver takes the clicks of all of a policy's destinations.
type Receiver struct {
	Workspace func() workspace.Workspace // with the policy as it is now
	Answered  func(what string)          // hears of each click that changed something
	Go        func(work func())          // runs work that the process should wait for

	Lifetime context.Context // ends when the process is told to stop

	mu      sync.Mutex
	sockets map[string]*socket // by the first destination that has the app's token
}

// Check returns an error if a secret that clicks need is not in the environment.
func Check(w workspace.Workspace) error {
	for name, d := range w.Policy.Alerts {
		if !d.HasButtons() {
			continue
		}
		_, unsetToken := d.SlackApp(w.HTTP)
		_, unsetSecret := d.SigningSecret.Reveal()
		if err := cmp.Or(unsetToken, unsetSecret); err != nil {
			return problem.At(w.Policy.Place("alerts", name), "%w", err)
		}
	}
	return nil
}

// A source reports whether the way by which a click came is a destination's own.
type source func(destination.Settings) bool

func areEqual(a, b secret.Value) bool {
	x, _ := a.Reveal()
	y, _ := b.Reveal()
	return x != "" && x == y
}

// clickTimeout outlasts a wait for the ledger and a round of alerts.
const clickTimeout = 2 * time.Minute

// receive starts the work on an interaction, and returns what its acknowledgement is to carry, if anything.
func (r *Receiver) receive(in slack.InteractionCallback, cameFrom source) *slack.ViewSubmissionResponse {
	w := r.Workspace()
	c, isOurs := clickOf(in)
	if !isOurs { // such as a button that only opens a link
		return nil
	}
	isSubmitted := in.Type == slack.InteractionTypeViewSubmission
	if isSubmitted && c.By.Reason == "" {
		return askAgainForReason()
	}
	c.By.At = w.Now()
	settings := w.Policy.Alerts[c.Ticket.Destination]
	app, err := settings.SlackApp(w.HTTP)
	if err != nil || !cameFrom(settings) {
		w.Warn(problem.New("a click on a button of %q was ignored, as this policy has no such destination on that Slack app",
			words.Cut(c.Ticket.Destination, 64)).
			Try("give each policy a Slack app of its own"))
		return nil
	}
	person := person{app: app, id: in.User.ID, message: c.Message, warn: w.Warn}
	r.Go(func() {
		// Slack has been told that the click arrived, so the work goes on for as long as the process does.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Lifetime), clickTimeout)
		defer cancel()
		defer context.AfterFunc(r.Lifetime, func() { person.warnIfCutShort(ctx) })()
		switch refusal := person.whyNotClearer(ctx, settings); {
		case refusal != "":
			person.refuse(ctx, refusal)
		case c.Action == oncall.Clear && !isSubmitted:
			r.askForReason(ctx, w, person, c, in.TriggerID)
		default:
			r.take(ctx, w, person, c)
		}
	})
	return nil
}

func (r *Receiver) take(ctx context.Context, w workspace.Workspace, p person, c answer.Click) {
	out, err := answer.Take(ctx, w, c)
	switch {
	case err != nil:
		w.Warn(problem.New("the click of %s was not recorded: %w", c.By.By, err))
		p.tell(ctx, "Your answer could not be recorded, so try again in a moment. "+words.Sentence(err.Error()))
	case out.Refusal != "":
		p.refuse(ctx, out.Refusal)
	default:
		r.Answered(out.Feed + ": " + out.Did)
	}
}

// clickOf reads a press of a button, or the form that Clear opened.
func clickOf(in slack.InteractionCallback) (c answer.Click, isOurs bool) {
	name := words.Plain(cmp.Or(in.User.Username, in.User.Name, "Slack user"))
	c.By = ledger.Signature{By: name + " (" + in.User.ID + ")"}
	if in.Type == slack.InteractionTypeViewSubmission {
		return readReason(c, in.View)
	}
	if in.Type != slack.InteractionTypeBlockActions || len(in.ActionCallback.BlockActions) != 1 {
		return c, false
	}
	button := in.ActionCallback.BlockActions[0]
	c.Action = oncall.Action(button.ActionID)
	c.Message = oncall.Message{
		Channel: cmp.Or(in.Container.ChannelID, in.Channel.ID),
		Receipt: cmp.Or(in.Container.MessageTs, in.Message.Timestamp),
	}
	if thread := cmp.Or(in.Container.ThreadTs, in.Message.ThreadTimestamp); thread != c.Message.Receipt {
		c.Message.Thread = thread
	}
	if c.Action == oncall.Mend {
		c.By.Reason = "chosen in Slack"
	}
	return c, json.Unmarshal([]byte(button.Value), &c.Ticket) == nil
}
