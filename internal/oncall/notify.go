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
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

const (
	defaultReminder = 4 * time.Hour
	sentAlertsKept  = 90 * 24 * time.Hour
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
	queued, err := s.undelivered(ctx)
	for _, q := range queued {
		if q.Error != "" {
			n.Waiting++
		}
	}
	if err != nil || n.Waiting > 0 || s.Policy.OnCall.Heartbeat.IsZero() {
		return n, err
	}
	if err := s.sendHeartbeat(ctx); err != nil {
		n.Attempts = append(n.Attempts, Attempt{Destination: heartbeat, Kind: heartbeat, Error: err.Error()})
	}
	return n, nil
}

func (d *Dispatcher) raiseDue() error {
	feeds := map[string]*ledger.Feed{}
	for _, name := range d.policy.FeedNames() {
		f, err := d.BriefFeed(name)
		if err != nil {
			return err
		}
		feeds[name] = f
		isNew := f.FirstKnown.IsZero() // a feed that is never checked at all must fall silent too
		f.FirstKnown = cmp.Or(f.FirstKnown, d.now)
		d.alertFailure(f)
		silent := d.raiseSilence(f)
		paged := d.pageFailedLoad(f)
		escalated := d.escalate(f)
		if isNew || silent || paged || escalated {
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
	isHeld := strings.HasPrefix(i.Name, holdPrefix) && n >= 0
	due := every != 0 && d.now.Sub(i.RemindedAt) >= every
	if !isHeld || !due || d.now.Before(i.QuietUntil) {
		return
	}
	i.RemindedAt = d.now
	d.changed[i] = true
	d.queue = append(d.queue, pendingAlert{d.reminder(feeds[i.Feeds[n]]), i.Told, i})
}

func (d *Dispatcher) reminder(f *ledger.Feed) alerts.Alert {
	a := Words(d.policy, f, d.now)
	a.Kind = alerts.Reminder
	a.Band = max(a.Band, grader.Warning)
	a.Notes = []string{
		"Held since " + words.When(f.Hold.OpenedAt, a.Now) + ".",
		"To pause these reminders: " + d.policy.Command("ack", f.Name, "--by", "NAME", "--until", "09:00"),
	}
	return a
}

func (d *Dispatcher) raiseSilence(f *ledger.Feed) bool {
	every := d.policy.Feeds[f.Name].ExpectEvery.Or(0)
	last := cmp.Or(f.LastArrival, f.FirstKnown)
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
	a.Band = finding.Band
	a.Findings = []grader.Finding{finding}
	a.Command = ackCommand(d.policy, f)
	r.Alerted = finding.Band
	if finding.Band >= grader.Warning {
		r.WarnedAt = d.now
		d.raise(silencePrefix+cmp.Or(a.Group, "feed "+f.Name), true, a)
	}
	return true
}

// Arrived notes a delivery that is new, which ends any silence.
func (d *Dispatcher) Arrived(f *ledger.Feed) {
	f.LastArrival = d.now
	f.End(grader.Silent, d.now)
	d.leave(silencePrefix, f, func(lasted string) string { return "a delivery has arrived, " + lasted + " after the alert" })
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
	a.Band = grader.Warning
	a.Findings = Findings(overdue)
	a.Command = ackCommand(d.policy, f)
	review, end := d.policy.OnCall.WorkingDay(a.Now)
	if review.Before(d.now) {
		review, _ = d.policy.OnCall.WorkingDay(end)
	}
	a.Notes = []string{
		"Raised " + words.When(overdue[0].WarnedAt, a.Now) + ". The invitation books a review for " + words.Clock(review) + ".",
	}
	a.Invite = invitation(a, review)
	for _, r := range overdue {
		r.Escalated = true
	}
	d.queue = append(d.queue, pendingAlert{alert: a, to: []string{to}})
	return true
}
