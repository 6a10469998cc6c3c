package oncall

import (
	"cmp"
	"slices"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
)

// Words returns the alert that says where a feed stands. The terminal shows it whether or not it is sent.
func Words(p *config.Policy, f *ledger.Feed, now time.Time) alerts.Alert {
	a := newAlert(p, alerts.Verdict, f, now)
	unanswered := f.Where(func(r *ledger.Finding) bool {
		return r.Pending() && r.State != ledger.Cleared && !r.IsRaised()
	})
	a.Findings = Findings(unanswered)
	a.Band = grader.Worst(a.Findings)
	if f.Hold != nil {
		a.Held = true
		a.Landed = p.Feeds[f.Name].Cursor != ""
		a.Hold = f.Hold.ID
		a.Mend, a.Command = MendCommand(p, f, f.Held()), ClearCommand(p, f)
		if a.Mend == "" && a.Watch == "" && !f.WaitsOnlyForParents() {
			a.Advice = p.Command("fix", f.Name)
		}
		if f.Stuck != nil && f.Started == nil {
			a.Notes = append(a.Notes, "The file is "+f.Stuck.Name+". Later ones wait until it is corrected, cleared or discarded.")
		}
	} else if a.Band >= grader.Warning {
		a.Trial = a.Band == grader.Stop
		a.Band = grader.Warning
		a.Command = ackCommand(p, f)
	}
	return a
}

// alertBand is the band in which a finding is sent: only a Stop that holds may page, and whatever holds is heard of.
func alertBand(r *ledger.Finding) grader.Band {
	switch r.State {
	case ledger.Held:
		return max(r.Band, grader.Warning)
	case ledger.Open:
		return min(r.Band, grader.Warning)
	}
	return grader.None
}

// Checked raises what a completed check calls for: one alert if anything is new or worse, and the all-clears.
func (d *Dispatcher) Checked(f *ledger.Feed, closed *ledger.Hold) {
	d.recovered(f)
	if closed != nil {
		d.Released(f, *closed)
	}
	band, news := markAlerted(f, d.now)
	if band == grader.None {
		return
	}
	a := Words(d.policy, f, d.now)
	a.Band = band
	current := f.Current()
	// A new Warning on a feed that has paged leads with itself, and pages nobody.
	a.Findings = slices.DeleteFunc(a.Findings, func(each grader.Finding) bool { return alertBand(current[each.ID]) > band })
	slices.SortStableFunc(a.Findings, func(x, y grader.Finding) int {
		return cmp.Or(cmp.Compare(y.Band, x.Band), cmp.Compare(news[y.ID], news[x.ID]))
	})
	explainHold(&a, f)
	if a.Held && d.policy.Feeds[f.Name].KeepHeld && f.ByAppend { // the copy is made just after this
		a.Notes = append(a.Notes, "Held deliveries are kept. Once the hold is over, load them first: "+HeldCommand(d.policy, f.Name))
	}
	if held := f.Where(func(r *ledger.Finding) bool { return r.State == ledger.Held && news[r.ID] != grader.None }); len(held) > 0 {
		d.raiseHold(a, held)
	} else {
		d.queue = append(d.queue, pendingAlert{alert: a, to: route(d.policy, a)})
	}
}

// explainHold says what holds a feed, if its alert is on something else.
func explainHold(a *alerts.Alert, f *ledger.Feed) {
	if f.Hold == nil {
		return
	}
	cause := Findings(f.Held())[0]
	if !slices.ContainsFunc(a.Findings, func(shown grader.Finding) bool { return shown.ID == cause.ID }) {
		a.Notes = append(a.Notes, "What holds it is another finding: "+cause.Message+".")
	}
	if f.WaitsOnlyForParents() { // which ends with theirs
		a.Command = ""
	}
}

// markAlerted finds the findings that are new or worse, and notes that people are told of them now.
// It returns the band in which each is sent, by ID, and the worst of those.
func markAlerted(f *ledger.Feed, now time.Time) (worst grader.Band, news map[string]grader.Band) {
	news = map[string]grader.Band{}
	for _, r := range f.Findings {
		band := alertBand(r)
		held := r.State == ledger.Held
		isNews := band > r.Alerted || held != r.AlertedHeld // a Warning that a hold leaves behind still needs its look
		r.AlertedHeld = held
		if !isNews || band < grader.Warning || r.IsRaised() || held && r.Kind == grader.ParentHeld {
			continue
		}
		worst = max(worst, band)
		news[r.ID] = band
		r.Alerted = max(r.Alerted, band)
		if !held {
			r.WarnedAt = now
		}
	}
	return worst, news
}
