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
			if _, err := s.send(ctx, name, a); err != nil {
				attempts[i].Error = err.Error()
			}
		})
	}
	all.Wait()
	return attempts
}

// tryUpdate reports whether there is a ledger, and f was committed to it.
func (s Service) tryUpdate(ctx context.Context, f func(*Dispatcher) error) bool {
	return s.Ledger != nil && s.Update(ctx, f) == nil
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
	failure := ledger.Failure{Cause: cause.Error(), Hint: problem.Hint(cause)}
	a := failureAlert(newAlert(s.Policy, alerts.Failure, nil, s.Now()), failure, enforced)
	policy, _ := filepath.Abs(s.Policy.File)
	a.Incident = "fg_" + shortHash(policy, a.Deployment, causeKey(cause.Error()))
	every := s.Policy.OnCall.RemindEvery.Or(defaultReminder)
	a.ID = fmt.Sprint(a.Incident, "_", s.Now().Truncate(max(every, time.Minute)).Unix())
	to := s.routeAll(a, feeds)
	note := func(destination string) string {
		return filepath.Join(dir, shortHash(a.Incident, destination)+".feedgate")
	}
	to = slices.DeleteFunc(to, func(destination string) bool {
		info, err := os.Stat(note(destination))
		return dir != "" && err == nil && s.Now().Sub(info.ModTime()) < every
	})
	attempts := s.sendNow(ctx, to, a)
	for _, attempt := range attempts {
		if attempt.Error == "" && dir != "" {
			_ = touch(note(attempt.Destination), s.Now()) // without the note, the alert is only sent again
		}
	}
	return attempts
}

// touch leaves an empty file with the given time.
func touch(path string, at time.Time) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	return os.Chtimes(path, at, at)
}

func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}

// Bypassed announces a bypass to every channel that hears of these feeds' Stops or Warnings. It pages nobody.
// It goes through the outbox if it can, once for each occasion, and directly if it cannot.
func (s Service) Bypassed(ctx context.Context, by ledger.Signature, feeds []string, findings []grader.Finding, occasion string) []Attempt {
	a := newAlert(s.Policy, alerts.Bypass, &ledger.Feed{Name: feeds[0]}, s.Now())
	a.Summary = fmt.Sprintf("%s ran the load regardless: %s", by.By, by.Reason)
	a.Findings = findings
	a.AlsoFeeds = feeds[1:]
	var to []string
	for _, a.Band = range [...]grader.Band{grader.Stop, grader.Warning} {
		to = append(to, s.routeAll(a, feeds)...)
	}
	slices.Sort(to)
	to = slices.DeleteFunc(slices.Compact(to), func(name string) bool { return s.Policy.Alerts[name].Pages() })
	queued := s.tryUpdate(ctx, func(d *Dispatcher) error { return d.announce(a, to, by, occasion) })
	if queued {
		return nil
	}
	a.ID = newID()
	return s.sendNow(ctx, to, a)
}

func (d *Dispatcher) announce(a alerts.Alert, to []string, by ledger.Signature, occasion string) error {
	key := shortHash(by.By, by.Reason, occasion)
	for _, name := range append([]string{a.Feed}, a.AlsoFeeds...) {
		f, err := d.Feed(name)
		if err != nil || f.LastBypass == key {
			return err
		}
		f.LastBypass = key
		if name == a.Feed {
			a.Table = f.Table
			a.LastCleanLoad = f.LastCleanLoad
		}
		f.NoteBypass(by)
		if err := d.Save(f); err != nil {
			return err
		}
	}
	d.queue = append(d.queue, pendingAlert{alert: a, to: to})
	return nil
}

// Test sends a marked sample to every destination.
func (s Service) Test(ctx context.Context) []Attempt {
	a := newAlert(s.Policy, alerts.Test, nil, s.Now())
	a.ID = newID()
	a.Feed = "sample"
	a.Hold = "0000"
	a.Summary = "this is a test of this destination, and nothing is wrong"
	a.LastCleanLoad = s.Now().Add(-time.Hour)
	a.Findings = []grader.Finding{{
		ID: "000000000000", Rule: "read-column-dropped", Band: grader.Stop, Kind: manifests.Dropped,
		Column: "sample_column", Message: "sample_column dropped",
		Consumers: []grader.Reader{{
			Name: "Sample report", Kind: lineage.Report, Roles: []string{"select"}, Via: []string{}, Certain: true, At: "sample.sql:1",
		}},
	}}
	return s.sendNow(ctx, slices.Sorted(maps.Keys(s.Policy.Alerts)), a)
}
