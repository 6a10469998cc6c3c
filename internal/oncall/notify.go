package oncall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

const (
	defaultReminder = 4 * time.Hour
	lettersKept     = 90 * 24 * time.Hour
)

// Notified is what a run of notify did.
type Notified struct {
	Version  int       `json:"version"`
	Attempts []Attempt `json:"attempts"`
	Waiting  int       `json:"waiting"` // alerts that have failed, and will be tried again
}

// Notify raises what has fallen due, delivers the outbox and, if nothing is left waiting, calls the heartbeat.
// Any number of machines may run it at once.
func (s Service) Notify(ctx context.Context) (n Notified, err error) {
	if err := s.Update(ctx, (*Dispatcher).raiseDue); err != nil {
		return n, err
	}
	if n.Attempts, err = s.deliver(ctx, pass{backoff: true}); err != nil {
		return n, err
	}
	var waiting []*ledger.QueuedAlert
	err = s.Ledger.View(ctx, func(tx *ledger.Tx) (err error) { waiting, err = tx.Undelivered(); return err })
	n.Waiting = len(slices.DeleteFunc(waiting, func(l *ledger.QueuedAlert) bool { return l.Error == "" || s.Policy.Alerts[l.Destination].Type == "" }))
	if err != nil || n.Waiting > 0 || s.Policy.OnCall.Heartbeat.IsZero() {
		return n, err
	}
	if _, err := Send(ctx, config.Destination{Type: heartbeatType, URL: s.Policy.OnCall.Heartbeat}, alerts.Alert{}); err != nil {
		n.Attempts = append(n.Attempts, Attempt{Destination: heartbeatType, Kind: heartbeatType, Error: err.Error()})
	}
	return n, nil
}

func (d *Dispatcher) raiseDue() error {
	feeds := map[string]*ledger.Feed{}
	for _, name := range d.policy.FeedNames() {
		f, err := d.Feed(name)
		if err != nil {
			return err
		}
		feeds[name] = f
		isNew := f.FirstKnown.IsZero() // a feed that is never checked at all must fall silent too
		f.FirstKnown = cmp.Or(f.FirstKnown, d.now)
		d.alertFailure(f)
		if silent, paged, escalated := d.raiseSilence(f), d.pageFailedLoad(f), d.escalate(f); isNew || silent || paged || escalated {
			if err := d.Save(f); err != nil {
				return err
			}
		}
	}
	for _, i := range d.incidents {
		d.remind(i, feeds)
	}
	return d.sendDigest(feeds)
}

func (d *Dispatcher) remind(i *ledger.Incident, feeds map[string]*ledger.Feed) {
	every := d.policy.OnCall.RemindEvery.Or(defaultReminder)
	n := slices.IndexFunc(i.Feeds, func(name string) bool { return feeds[name] != nil && feeds[name].Hold != nil })
	if !strings.HasPrefix(i.Name, ofHold) || n < 0 || every == 0 || d.now.Sub(i.RemindedAt) < every || d.now.Before(i.QuietUntil) {
		return
	}
	f := feeds[i.Feeds[n]]
	a := Words(d.policy, f, d.now)
	a.Kind, a.Band = alerts.Reminder, max(a.Band, grader.Warning)
	a.Notes = []string{
		"Held since " + words.When(f.Hold.OpenedAt, a.Now) + ".",
		"To pause these reminders: " + command(d.policy, "ack", f.Name, "--by", "NAME", "--until", "09:00"),
	}
	i.RemindedAt, d.changed[i] = d.now, true
	d.queue = append(d.queue, posting{a, i.Told, i})
}

func (d *Dispatcher) raiseSilence(f *ledger.Feed) bool {
	every, last := d.policy.Feeds[f.Name].ExpectEvery.Or(0), cmp.Or(f.LastArrival, f.FirstKnown)
	if every == 0 || d.now.Sub(last) <= every {
		return false
	}
	what := "no new delivery"
	if d.now.Sub(f.LastCheck) > every {
		what = "no check"
	}
	detail := fmt.Sprintf("%s for %s, and one is expected every %s", what, words.Span(d.now.Sub(last)), words.Span(every))
	findings := d.policy.Grade(f.Name, d.now, []grader.Observation{{Change: manifests.Change{Kind: grader.Silent}, Detail: detail}})
	if len(findings) == 0 || f.Find(findings[0].ID) != nil {
		return false
	}
	finding := findings[0]
	r := f.Raise(finding, d.now)
	a := newAlert(d.policy, alerts.Verdict, f, d.now)
	a.Band, a.Findings, a.Command = finding.Band, []grader.Finding{finding}, command(d.policy, "ack", f.Name, "--by", "NAME")
	if r.Alerted = finding.Band; finding.Band >= grader.Warning {
		r.WarnedAt = d.now
		d.raise(ofSilence+cmp.Or(a.Group, "feed "+f.Name), true, a)
	}
	return true
}

// Arrived notes a delivery that is new, which ends any silence.
func (d *Dispatcher) Arrived(f *ledger.Feed) {
	f.LastArrival = d.now
	f.End(grader.Silent, d.now)
	d.leave(ofSilence, f, func(lasted string) string { return "a delivery has arrived, " + lasted + " after the alert" })
}

// escalate passes on the Warnings whose working day has ended without a look.
func (d *Dispatcher) escalate(f *ledger.Feed) bool {
	to := d.policy.OnCall.EscalateTo
	overdue := f.Where(func(r *ledger.Finding) bool {
		if !r.AwaitsLook() || r.Escalated || to == "" {
			return false
		}
		_, end := d.policy.OnCall.WorkingDay(d.policy.In(r.WarnedAt))
		return !d.now.Before(end)
	})
	if len(overdue) == 0 {
		return false
	}
	a := newAlert(d.policy, alerts.Escalation, f, d.now)
	a.Band, a.Findings, a.Command = grader.Warning, Findings(overdue), command(d.policy, "ack", f.Name, "--by", "NAME")
	review, end := d.policy.OnCall.WorkingDay(a.Now)
	if review.Before(d.now) {
		review, _ = d.policy.OnCall.WorkingDay(end)
	}
	a.Notes = []string{"Raised " + words.When(overdue[0].WarnedAt, a.Now) + ". The invitation books a review for " + words.Clock(review) + "."}
	a.Invite = invitation(a, review)
	for _, r := range overdue {
		r.Escalated = true
	}
	d.queue = append(d.queue, posting{alert: a, to: []string{to}})
	return true
}
