package oncall

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/secret"
)

const (
	attemptTimeout = 4 * time.Second  // and so the longest that a dead destination delays anything
	claimLength    = 20 * time.Second // after which a letter whose worker died is taken by another
	maxBackoff     = 30 * time.Minute
)

// An Attempt is one try at one destination.
type Attempt struct {
	Destination string      `json:"destination"`
	Kind        alerts.Kind `json:"kind"`
	Feed        string      `json:"feed,omitempty"`
	Error       string      `json:"error,omitempty"`
}

// A pass is one try at the letters that are waiting.
type pass struct {
	backoff bool                                         // leave those that failed a short while ago
	skips   func(*ledger.QueuedAlert, alerts.Alert) bool // if set, leave those for which it is true
}

// deliver tries each undelivered alert once, unless its destination has asked for a pause. Destinations do not wait for each other.
func (s Service) deliver(ctx context.Context, p pass) ([]Attempt, error) {
	var waiting []*ledger.QueuedAlert
	if err := s.Ledger.View(ctx, func(tx *ledger.Tx) (err error) { waiting, err = tx.Undelivered(); return err }); err != nil {
		return nil, err
	}
	var names []string
	for _, l := range waiting {
		// Another policy may share the ledger, so a letter for an unknown destination is left alone.
		if _, ours := s.Policy.Alerts[l.Destination]; ours && !slices.Contains(names, l.Destination) {
			names = append(names, l.Destination)
		}
	}
	attempts, errs := make([][]Attempt, len(names)), make([]error, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() { attempts[i], errs[i] = s.deliverTo(ctx, &tray{pass: p, destination: name}) })
	}
	all.Wait()
	return slices.Concat(attempts...), errors.Join(errs...)
}

// A tray is one destination's letters, in the course of a pass.
type tray struct {
	pass
	destination string
	after       int64    // the last letter that was looked at
	waiting     []string // the incidents that have a letter which was passed over, and which no later one may overtake
}

// deliverTo goes in order, and stops at a failure that may pass, so that no all-clear overtakes its page.
func (s Service) deliverTo(ctx context.Context, t *tray) (attempts []Attempt, err error) {
	for {
		var l *ledger.QueuedAlert
		var a alerts.Alert
		if err := s.Ledger.Update(ctx, func(tx *ledger.Tx) (err error) { l, a, err = s.claim(tx, t); return err }); err != nil || l == nil {
			return attempts, err
		}
		receipt, failure := Send(ctx, s.Policy.Alerts[t.destination], a)
		retry := s.settle(l, receipt, failure)
		attempts = append(attempts, Attempt{t.destination, a.Kind, a.Feed, l.Error})
		if err := s.Ledger.Update(context.WithoutCancel(ctx), func(tx *ledger.Tx) error { return tx.Post(l) }); err != nil || retry {
			return attempts, err
		}
	}
}

// claim takes the next letter, and returns its alert as it should be sent now.
func (s Service) claim(tx *ledger.Tx, t *tray) (l *ledger.QueuedAlert, a alerts.Alert, err error) {
	for now := s.Now(); ; {
		if l, err = tx.NextFor(t.destination, t.after); err != nil || l == nil || l.NotBefore.After(now) {
			return nil, a, err
		}
		if t.after = l.Seq; t.backoff && l.BackoffUntil.After(now) && !isBeingSent(l, now) {
			if l.Refused {
				continue
			}
			return nil, a, nil
		}
		if a, err = s.asOfNow(tx, l); err != nil {
			return nil, a, err
		}
		switch {
		case isBeingSent(l, now), slices.Contains(t.waiting, a.Incident), t.skips != nil && t.skips(l, a):
			if a.Incident != "" {
				t.waiting = append(t.waiting, a.Incident)
			}
		case isPointless(l, a, now):
			l.DoneAt = now
			if err := tx.Post(l); err != nil {
				return nil, a, err
			}
		default:
			l.ClaimedUntil, l.ClaimedBy = now.Add(claimLength), thisWorker()
			return l, a, tx.Post(l)
		}
	}
}

// isPointless reports whether a letter is a stale reminder, or has been refused for so long that it never will be taken.
func isPointless(l *ledger.QueuedAlert, a alerts.Alert, now time.Time) bool {
	return a.Outdated && (a.Kind == alerts.Reminder || a.Kind == alerts.Escalation) || l.Refused && now.Sub(a.At) > 7*24*time.Hour && !l.Alert.Held
}

func (s Service) asOfNow(tx *ledger.Tx, l *ledger.QueuedAlert) (a alerts.Alert, err error) {
	a = l.Alert
	if a.Outdated, err = outdated(tx, a); err != nil {
		return a, err
	}
	if a.Now = s.Policy.In(s.Now()); a.Outdated {
		a.Band, a.Held = grader.Informational, false
	}
	if a.Incident != "" && a.Kind != alerts.Verdict {
		a.Thread, err = tx.Thread(a.Incident, l.Destination)
	}
	return a, err
}

// outdated reports whether what an alert tells of is over.
func outdated(tx *ledger.Tx, a alerts.Alert) (bool, error) {
	switch {
	case a.Kind == alerts.AllClear, a.Kind == alerts.Digest, a.Kind == alerts.Bypass, a.Kind == alerts.NotMasked:
		return false, nil
	case a.Incident != "" && (a.Kind != alerts.Verdict || a.Group != "" || !a.Held):
		open, err := tx.Incidents()
		return !slices.ContainsFunc(open, func(i *ledger.Incident) bool { return i.ID == a.Incident }), err
	}
	f, err := tx.Feed(a.Feed)
	if err != nil {
		return false, err
	}
	return len(f.Where(func(r *ledger.Finding) bool {
		current := r.State == ledger.Held || a.Incident == "" && (r.AwaitsLook() || a.Kind == alerts.Verdict && r.State != ledger.Ended)
		return current && slices.ContainsFunc(a.Findings, func(told grader.Finding) bool { return told.ID == r.ID && told.Band >= a.Findings[0].Band })
	})) == 0, nil
}

// settle notes how an attempt went, and reports whether it failed in a way that may pass.
func (s Service) settle(l *ledger.QueuedAlert, receipt string, failure error) bool {
	now := s.Now()
	l.Attempts++
	l.ClaimedUntil, l.ClaimedBy, l.Error, l.Refused = time.Time{}, ledger.Worker{}, "", false
	if failure == nil {
		l.DoneAt, l.Receipt = now, receipt
		return false
	}
	l.Error, l.BackoffUntil = failure.Error(), now.Add(min(30*time.Second<<min(l.Attempts-1, 10), maxBackoff))
	var retry *alerts.RetryError
	if l.Refused = !errors.As(failure, &retry); !l.Refused && retry.After > 0 {
		l.NotBefore = now.Add(min(retry.After, 24*time.Hour))
		l.BackoffUntil = l.NotBefore
	}
	return !l.Refused
}

// Send tries one alert at one destination.
func Send(ctx context.Context, d config.Destination, a alerts.Alert) (receipt string, err error) {
	var errs []error
	reveal := func(v secret.Value) string {
		text, err := v.Reveal()
		errs = append(errs, err)
		return text
	}
	var n alerts.Notifier
	switch {
	case d.Type == "slack" && !d.Token.IsZero():
		n = alerts.SlackBot(reveal(d.Token), reveal(secret.New(d.Channel)), cmp.Or(reveal(d.APIURL), reveal(d.URL)))
	case d.Type == "slack":
		n = alerts.SlackWebhook(reveal(d.URL))
	case d.Pages():
		n = alerts.PagerDuty(reveal(d.RoutingKey), reveal(d.URL))
	case d.Type == "teams":
		n = alerts.Teams(reveal(d.URL))
	case d.Type == heartbeatType:
		n = alerts.Heartbeat(reveal(d.URL))
	default:
		n = alerts.Webhook(reveal(d.URL), reveal(d.Secret))
	}
	if err := cmp.Or(errs...); err != nil { // another worker may have the variable
		return "", &alerts.RetryError{Err: err}
	}
	if link, err := secret.Expand(d.Link); err == nil && a.Feed != "" && a.Kind != alerts.AllClear && !a.Outdated {
		a.Link = fillLink(link, a)
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	return n.Notify(ctx, a)
}

const heartbeatType = "heartbeat"

func fillLink(template string, a alerts.Alert) string {
	escape := func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
	return strings.NewReplacer("{feed}", escape(a.Feed), "{hold}", escape(a.Hold), "{table}", escape(a.Table),
		"{owner}", escape(a.Owner), "{group}", escape(a.Group)).Replace(template)
}
