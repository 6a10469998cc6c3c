package oncall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// An incident's name starts with what it is about.
const (
	holdPrefix       = "hold of "
	failurePrefix    = "failure of "
	silencePrefix    = "silence of "
	failedLoadPrefix = "failed load of "
)

func holdIncident(feed, group string) string {
	if group != "" {
		return holdPrefix + "group " + group
	}
	return holdPrefix + "feed " + feed
}

// raiseHold pages, unless the feed's group has, or the other side of each join that holds it.
func (d *Dispatcher) raiseHold(a alerts.Alert, held []*ledger.Finding) {
	name, shared := holdIncident(a.Feed, a.Group), a.Group != ""
	for _, i := range d.incidents {
		isUnheardOf := func(r *ledger.Finding) bool {
			return !slices.ContainsFunc(Joins(r), func(join string) bool { return slices.Contains(i.Joins, join) })
		}
		if len(i.Feeds) > 0 && !slices.Contains(i.Feeds, a.Feed) && !slices.ContainsFunc(held, isUnheardOf) {
			name, shared = i.Name, true
		}
	}
	i := d.raise(name, shared, a)
	for _, r := range held {
		i.Joins = slices.Compact(slices.Sorted(slices.Values(append(i.Joins, Joins(r)...))))
	}
}

// Joins names a retyped key's joins, each by its reader and the new type. Two findings that share one are one change upstream.
func Joins(r *ledger.Finding) (joins []string) {
	for _, reader := range r.Consumers {
		if r.Kind.ChangesType() && slices.Contains(reader.Roles, "join") {
			joins = append(joins, reader.Name+": "+r.To)
		}
	}
	return joins
}

// raise puts the alert's feed in an incident. In a shared one, a destination that has heard of it hears no more.
func (d *Dispatcher) raise(name string, shared bool, a alerts.Alert) *ledger.Incident {
	n := slices.IndexFunc(d.incidents, func(i *ledger.Incident) bool { return i.Name == name && len(i.Feeds) > 0 })
	if n < 0 {
		n = len(d.incidents)
		d.incidents = append(d.incidents, &ledger.Incident{Name: name, ID: newID(), OpenedAt: d.now})
	}
	i := d.incidents[n]
	d.changed[i] = true
	if !slices.Contains(i.Feeds, a.Feed) {
		i.Feeds = append(i.Feeds, a.Feed)
		i.Joined++
	}
	to := route(d.policy, a)
	if shared && (i.Paged || a.Band < grader.Stop) {
		to = slices.DeleteFunc(to, func(destination string) bool { return slices.Contains(i.Told, destination) })
	} else {
		i.QuietUntil = time.Time{}
		i.QuietedBy = nil
	}
	i.Paged = i.Paged || a.Band == grader.Stop
	if len(to) > 0 || i.RemindedAt.IsZero() {
		i.RemindedAt = d.now
	}
	i.Told = slices.Compact(slices.Sorted(slices.Values(slices.Concat(i.Told, to))))
	d.queue = append(d.queue, pendingAlert{a, to, i})
	return i
}

// leave takes a feed out of its incidents of one kind. When the last feed leaves, those who were told hear the all-clear.
func (d *Dispatcher) leave(prefix string, f *ledger.Feed, summary func(lasted string) string, notes ...string) {
	for _, i := range d.incidents {
		n := slices.Index(i.Feeds, f.Name)
		if n < 0 || !strings.HasPrefix(i.Name, prefix) {
			continue
		}
		i.Feeds = slices.Delete(i.Feeds, n, n+1)
		d.changed[i] = true
		if len(i.Feeds) == 0 {
			a := newAlert(d.policy, alerts.AllClear, f, d.now)
			a.Summary = summary(words.Span(d.now.Sub(i.OpenedAt)))
			a.Notes = slices.Clip(notes)
			if i.Joined > 1 {
				a.Notes = append(a.Notes, fmt.Sprintf("It was the last of %d feeds in this incident.", i.Joined))
			}
			d.queue = append(d.queue, pendingAlert{a, i.Told, i})
		}
	}
}

// Released tells those who heard of a hold how it ended.
func (d *Dispatcher) Released(f *ledger.Feed, h ledger.Hold) {
	var notes []string
	if len(f.Waiting()) > 0 {
		notes = append(notes, "What was held has been kept: "+d.policy.Command("status", f.Name)+" lists any that has yet to load.")
	}
	d.leave(holdPrefix, f, func(string) string { return Outcome(h) }, notes...)
}

// Outcome says how a hold ended: who, why, and after how long.
func Outcome(h ledger.Hold) string {
	lasted := words.Span(h.ClosedAt.Sub(h.OpenedAt))
	switch h.Outcome {
	case ledger.ClearedByPerson:
		return fmt.Sprintf("cleared by %s after %s: %s", h.Clearance.By, lasted, h.Clearance.Reason)
	case ledger.Mended:
		return fmt.Sprintf("mended by %s, so that %s: %s", h.Clearance.By, h.Subject, h.Clearance.Reason)
	case ledger.Forgotten:
		return fmt.Sprintf("the mend by which %s was forgotten by %s: %s", h.Subject, h.Clearance.By, h.Clearance.Reason)
	case ledger.Bypassed, ledger.StartedAfresh:
		return fmt.Sprintf("%s by %s: %s", strings.ReplaceAll(string(h.Outcome), "_", " "), h.Clearance.By, h.Clearance.Reason)
	case ledger.Approved, ledger.Discarded:
		return strings.TrimSuffix(fmt.Sprintf("%s %s by %s: %s", h.Subject, h.Outcome, h.Clearance.By, h.Clearance.Reason), ": ")
	case ledger.Unblocked:
		return fmt.Sprintf("no longer held after %s, as the stage can now be appended", lasted)
	case ledger.Passed:
		return fmt.Sprintf("no longer held after %s, as the same delivery now passes", lasted)
	case ledger.Relaxed:
		return fmt.Sprintf("no longer held after %s, as a load ran without the --fail-on that held it", lasted)
	case ledger.Undone:
		return "undone at source after " + lasted
	case ledger.FixedAtSource:
		return fmt.Sprintf("fixed at source after %s. The held delivery was never loaded, unless this one is its correction", lasted)
	}
	return fmt.Sprintf("no longer held after %s, as the reports or the policy have changed", lasted)
}

// Failed notes that a feed could not be checked, and alerts if that has outlasted the grace period.
func (d *Dispatcher) Failed(f *ledger.Feed, err error) {
	if f.Failure == nil {
		f.Failure = &ledger.Failure{Since: d.now}
	}
	f.Failure.Cause = err.Error()
	f.Failure.Hint = problem.Hint(err)
	d.alertFailure(f)
}

func (d *Dispatcher) hasOutlastedGrace(f *ledger.Failure) bool {
	return d.now.Sub(f.Since) >= d.policy.OnCall.Grace.Or(15*time.Minute)
}

func (d *Dispatcher) alertFailure(f *ledger.Feed) {
	if f.Failure == nil || !d.hasOutlastedGrace(f.Failure) {
		return
	}
	a := failureAlert(newAlert(d.policy, alerts.Failure, f, d.now), *f.Failure, d.policy.Feeds[f.Name].Enforce.On())
	a.Notes = append(a.Notes, "Failing since "+words.When(f.Failure.Since, a.Now)+".")
	name := failurePrefix + cmp.Or(a.Group, causeKey(f.Failure.Cause))
	hasFeed := func(i *ledger.Incident) bool { return i.Name == name && slices.Contains(i.Feeds, f.Name) }
	if !slices.ContainsFunc(d.incidents, hasFeed) {
		d.raise(name, true, a)
	}
}

func failureAlert(a alerts.Alert, f ledger.Failure, enforced bool) alerts.Alert {
	a.Band = grader.Warning
	a.Held = enforced
	a.Trial = !enforced
	a.Summary = f.Cause
	if enforced {
		a.Band = grader.Stop
	}
	if f.Hint != "" {
		a.Notes = append(a.Notes, "Next step: "+f.Hint+".")
	}
	return a
}

// causeKey is the same for each try that fails in the same way.
func causeKey(cause string) string { return words.Cut(words.WithoutDigits(cause), 500) }

func (d *Dispatcher) recovered(f *ledger.Feed) {
	f.Failure = nil
	d.leave(failurePrefix, f, func(lasted string) string { return "it can be checked again, " + lasted + " after the alert" })
}

// incidentOfHold returns the incident that a feed's hold is in, or nil if nobody was told of it.
func incidentOfHold(incidents []*ledger.Incident, feed string) *ledger.Incident {
	for _, i := range incidents {
		if strings.HasPrefix(i.Name, holdPrefix) && slices.Contains(i.Feeds, feed) {
			return i
		}
	}
	return nil
}

// Quiet pauses the reminders of a feed's hold, and reports whether it has any.
func (d *Dispatcher) Quiet(feed string, by ledger.Signature, until time.Time) (found bool) {
	for _, i := range d.incidents {
		if strings.HasPrefix(i.Name, holdPrefix) && slices.Contains(i.Feeds, feed) {
			i.QuietUntil = until
			i.QuietedBy = &by
			d.changed[i] = true
			found = true
		}
	}
	return found
}
