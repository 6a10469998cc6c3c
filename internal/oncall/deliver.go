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

// Deliver tries each undelivered alert once, unless its destination has asked for a pause.
// With backoff it also leaves those that failed a short while ago. Destinations do not wait for each other.
func (s Service) Deliver(ctx context.Context, backoff bool) ([]Attempt, error) {
	var waiting []*ledger.Letter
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
		all.Go(func() { attempts[i], errs[i] = s.deliverTo(ctx, name, backoff) })
	}
	all.Wait()
	return slices.Concat(attempts...), errors.Join(errs...)
}

// deliverTo goes in order, and stops at a failure that may pass, so that no all-clear overtakes its page.
func (s Service) deliverTo(ctx context.Context, name string, backoff bool) (attempts []Attempt, err error) {
	for after := int64(0); ; {
		var l *ledger.Letter
		var a alerts.Alert
		if err := s.Ledger.Update(ctx, func(tx *ledger.Tx) (err error) { l, a, err = s.claim(tx, name, after, backoff); return err }); err != nil || l == nil {
			return attempts, err
		}
		receipt, failure := Send(ctx, s.Policy.Alerts[name], a)
		retry := s.settle(l, receipt, failure)
		attempts = append(attempts, Attempt{name, a.Kind, a.Feed, l.Error})
		if err := s.Ledger.Update(context.WithoutCancel(ctx), func(tx *ledger.Tx) error { return tx.Post(l) }); err != nil || retry {
			return attempts, err
		}
		after = l.Seq
	}
}

// claim takes the next letter, and returns its alert as it should be sent now.
func (s Service) claim(tx *ledger.Tx, name string, after int64, backoff bool) (l *ledger.Letter, a alerts.Alert, err error) {
	for now := s.Now(); ; after = l.Seq {
		if l, err = tx.NextFor(name, after); err != nil || l == nil || l.ClaimedUntil.After(now) || l.NotBefore.After(now) {
			return nil, a, err
		}
		if backoff && l.BackoffUntil.After(now) {
			if l.Refused {
				continue
			}
			return nil, a, nil
		}
		a = l.Alert
		if a.Outdated, err = outdated(tx, a); err != nil {
			return nil, a, err
		}
		// A stale reminder says nothing, and a message that has been refused for a week never will be taken.
		if a.Outdated && (a.Kind == alerts.Reminder || a.Kind == alerts.Escalation) || l.Refused && now.Sub(a.At) > 7*24*time.Hour && !a.Held {
			l.DoneAt = now
			if err := tx.Post(l); err != nil {
				return nil, a, err
			}
			continue
		}
		if a.Now = s.Policy.In(now); a.Outdated {
			a.Band, a.Held = grader.Informational, false
		}
		if a.Incident != "" && a.Kind != alerts.Verdict {
			if a.Thread, err = tx.Thread(a.Incident, name); err != nil {
				return nil, a, err
			}
		}
		l.ClaimedUntil = now.Add(claimLength)
		return l, a, tx.Post(l)
	}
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
func (s Service) settle(l *ledger.Letter, receipt string, failure error) bool {
	now := s.Now()
	l.Attempts++
	l.ClaimedUntil, l.Error, l.Refused = time.Time{}, "", false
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
