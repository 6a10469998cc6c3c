package oncall

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// These alerts do not need the ledger.

// sendNow tries each destination once, side by side.
func (s Service) sendNow(ctx context.Context, to []string, a alerts.Alert) []Attempt {
	attempts := make([]Attempt, len(to))
	var all sync.WaitGroup
	for i, name := range to {
		all.Go(func() {
			attempts[i] = Attempt{Destination: name, Kind: a.Kind, Feed: a.Feed}
			if _, err := Send(ctx, s.Policy.Alerts[name], a); err != nil {
				attempts[i].Error = err.Error()
			}
		})
	}
	all.Wait()
	return attempts
}

// routeAll lists the destinations that want the alert on behalf of any of the feeds.
func (s Service) routeAll(a alerts.Alert, feeds []string) (to []string) {
	for _, feed := range feeds {
		a.Owner = s.Policy.Feeds[feed].Owner
		to = append(to, route(s.Policy, a)...)
	}
	slices.Sort(to)
	return slices.Compact(to)
}

// LedgerAway alerts directly that the ledger cannot be used. With nowhere else to remember that it has,
// it leaves a note in dir, and says no more from this machine until a reminder is due.
func (s Service) LedgerAway(ctx context.Context, feeds []string, cause error, dir string) []Attempt {
	enforced := slices.ContainsFunc(feeds, func(feed string) bool { return s.Policy.Feeds[feed].Enforce.On() })
	a := failureAlert(newAlert(s.Policy, alerts.Failure, nil, s.Now()), ledger.Failure{Cause: cause.Error(), Hint: problem.Hint(cause)}, enforced)
	policy, _ := filepath.Abs(s.Policy.File)
	a.Incident = "fg_" + digest(policy, a.Deployment, causeKey(cause.Error()))
	every := s.Policy.OnCall.RemindEvery.Or(defaultReminder)
	a.ID = fmt.Sprint(a.Incident, "_", s.Now().Truncate(max(every, time.Minute)).Unix())
	to := s.routeAll(a, feeds)
	note := func(destination string) string {
		return filepath.Join(dir, digest(a.Incident, destination)+".feedgate")
	}
	to = slices.DeleteFunc(to, func(destination string) bool {
		info, err := os.Stat(note(destination))
		return dir != "" && err == nil && s.Now().Sub(info.ModTime()) < every
	})
	attempts := s.sendNow(ctx, to, a)
	for _, attempt := range attempts {
		if path := note(attempt.Destination); attempt.Error == "" && dir != "" && os.MkdirAll(dir, 0o700) == nil && os.WriteFile(path, nil, 0o600) == nil {
			_ = os.Chtimes(path, s.Now(), s.Now())
		}
	}
	return attempts
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}

// Bypassed announces a bypass to every channel that hears of these feeds' Stops or Warnings. It pages nobody.
// It goes through the outbox if it can, once for each occasion, and directly if it cannot.
func (s Service) Bypassed(ctx context.Context, by ledger.Signature, feeds []string, findings []grader.Finding, occasion string) []Attempt {
	a := newAlert(s.Policy, alerts.Bypass, &ledger.Feed{Name: feeds[0]}, s.Now())
	a.Summary, a.Findings, a.AlsoFeeds = fmt.Sprintf("%s ran the load regardless: %s", by.By, by.Reason), findings, feeds[1:]
	var to []string
	for _, a.Band = range [...]grader.Band{grader.Stop, grader.Warning} {
		to = append(to, s.routeAll(a, feeds)...)
	}
	slices.Sort(to)
	to = slices.DeleteFunc(slices.Compact(to), func(name string) bool { return s.Policy.Alerts[name].Pages() })
	if s.Ledger != nil && s.Update(ctx, func(d *Dispatcher) error { return d.announce(a, to, by, occasion) }) == nil {
		return nil
	}
	a.ID = newID()
	return s.sendNow(ctx, to, a)
}

func (d *Dispatcher) announce(a alerts.Alert, to []string, by ledger.Signature, occasion string) error {
	key := digest(by.By, by.Reason, occasion)
	for _, name := range append([]string{a.Feed}, a.AlsoFeeds...) {
		f, err := d.Feed(name)
		if err != nil || f.LastBypass == key {
			return err
		}
		if f.LastBypass = key; name == a.Feed {
			a.Table, a.LastCleanLoad = f.Table, f.LastCleanLoad
		}
		f.NoteBypass(by)
		if err := d.Save(f); err != nil {
			return err
		}
	}
	d.queue = append(d.queue, posting{alert: a, to: to})
	return nil
}

// Test sends a marked sample to every destination.
func (s Service) Test(ctx context.Context) []Attempt {
	a := newAlert(s.Policy, alerts.Test, nil, s.Now())
	a.ID, a.Feed, a.Hold, a.Summary = newID(), "sample", "0000", "this is a test of this destination, and nothing is wrong"
	a.LastCleanLoad = s.Now().Add(-time.Hour)
	a.Findings = []grader.Finding{{
		ID: "000000000000", Rule: "read-column-dropped", Band: grader.Stop, Kind: manifests.Dropped, Column: "sample_column", Message: "sample_column dropped",
		Consumers: []grader.Reader{{Name: "Sample report", Kind: lineage.Report, Roles: []string{"select"}, Via: []string{}, Certain: true, At: "sample.sql:1"}},
	}}
	return s.sendNow(ctx, slices.Sorted(maps.Keys(s.Policy.Alerts)), a)
}
