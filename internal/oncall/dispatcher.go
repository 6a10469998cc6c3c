// Package oncall decides who hears what, and sees that they do.
//
// A [Dispatcher] works inside a ledger transaction, so that an alert is committed with the verdict that
// caused it. A [Round] then empties the outbox, and [Service.Notify] adds what time alone brings due.
package oncall

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/secret"
)

// A Service is a policy's destinations, and the ledger that remembers what they were sent.
type Service struct {
	Policy *config.Policy
	Ledger *ledger.Ledger
	Now    func() time.Time
	HTTP   *http.Client // sends every alert
	Log    *slog.Logger // hears of each attempt, at Debug level

	named bool // see Select
}

// A Dispatcher is one transaction's view of the incidents.
type Dispatcher struct {
	*ledger.Tx
	policy    *config.Policy
	now       time.Time
	incidents []*ledger.Incident
	changed   map[*ledger.Incident]bool
	queue     []pendingAlert
}

// A pendingAlert is an alert and where it goes. It waits for the end of the transaction, when its incident's feeds are all known.
type pendingAlert struct {
	alert    alerts.Alert
	to       []string
	incident *ledger.Incident
}

// Update runs f with a dispatcher, and commits what it changed together with the alerts that it raised.
func (s Service) Update(ctx context.Context, f func(*Dispatcher) error) error {
	return s.Ledger.Update(ctx, func(tx *ledger.Tx) (err error) {
		d := &Dispatcher{Tx: tx, policy: s.Policy, now: s.Now(), changed: map[*ledger.Incident]bool{}}
		if d.incidents, err = tx.Incidents(); err != nil {
			return err
		}
		if err := f(d); err != nil {
			return err
		}
		return d.flush()
	})
}

func (d *Dispatcher) flush() error {
	if len(d.queue) > 0 {
		if err := d.ForgetAlerts(d.now.Add(-sentAlertsKept)); err != nil {
			return err
		}
	}
	for _, i := range d.incidents {
		if d.changed[i] {
			if err := d.SaveIncident(i); err != nil {
				return err
			}
		}
	}
	for _, p := range d.queue {
		if err := d.savePending(p); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dispatcher) savePending(p pendingAlert) error {
	a := p.alert
	a.ID = newID()
	if p.incident != nil {
		a.Incident = p.incident.ID
		a.AlsoFeeds = slices.DeleteFunc(slices.Clone(p.incident.Feeds), func(feed string) bool { return feed == a.Feed })
	}
	for _, destination := range p.to {
		if err := d.SaveAlert(&ledger.QueuedAlert{Destination: destination, Alert: a}); err != nil {
			return err
		}
	}
	return nil
}

func newID() string { return "fg_" + strings.ToLower(rand.Text()[:20]) }

// route lists the destinations that want an alert.
func route(p *config.Policy, a alerts.Alert) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Alerts)), func(name string) bool {
		d := p.Alerts[name]
		return d.Pages() && a.Band != grader.Stop || !d.Route().Takes(a)
	})
}

// newAlert starts an alert on a feed, or on none.
func newAlert(p *config.Policy, kind alerts.Kind, f *ledger.Feed, now time.Time) alerts.Alert {
	a := alerts.Alert{Kind: kind, At: now.UTC(), Now: p.In(now)}
	a.Deployment, _ = secret.Expand(p.Deployment) // without it the ledger would not have opened
	if f != nil {
		feed := p.Feeds[f.Name]
		a.Feed = f.Name
		a.Table = f.Table
		a.Owner = feed.Owner
		a.Group = feed.Group
		a.Watch = feed.Watch
		a.LastCleanLoad = f.LastCleanLoad
	}
	return a
}

func ackCommand(p *config.Policy, f *ledger.Feed) string {
	return p.Command("ack", f.Name, "--by", "NAME")
}

// ClearCommand returns the command that clears a feed's hold, or "" if the rows would not load even then.
func ClearCommand(p *config.Policy, f *ledger.Feed) string {
	if len(f.Unclearable()) > 0 {
		return ""
	}
	return p.ClearCommand(f.Name, "--hold", f.Hold.ID)
}

// Findings returns the findings in records, the worst first.
func Findings(records []*ledger.Finding) []grader.Finding {
	findings := make([]grader.Finding, len(records))
	for i, r := range records {
		findings[i] = r.Finding
	}
	grader.Sort(findings)
	return findings
}
