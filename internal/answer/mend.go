package answer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// Mends are what a person asks append to do from now on, and to do no longer.
type Mends struct {
	Add    []ledger.Mend
	Forget []string // columns
	Hold   string   // if set, the hold that the person saw
}

// Mend records mends, and ends only the findings that they mend.
func Mend(ctx context.Context, w workspace.Workspace, patterns []string, by ledger.Signature, m Mends) (*Result, error) {
	return run(ctx, w, patterns, by, func(d *oncall.Dispatcher, f *ledger.Feed) (answered Feed, err error) {
		if answered.Notes, err = forget(w.Policy, f, m.Forget, by); err != nil || m.Add == nil {
			return answered, err
		}
		if f.Hold != nil {
			if err := checkHold(w.Policy, f, m.Hold); err != nil {
				return answered, err
			}
		}
		mends, err := spellMends(w.Policy, f, m.Add)
		if err != nil || mends == nil {
			return answered, err
		}
		ended, closed := f.Mend(mends, by)
		answered.Findings = oncall.Findings(ended)
		for _, mend := range mends {
			answered.Notes = append(answered.Notes, fmt.Sprintf("From now on %s, until clear --forget %s.", mend, words.Shell(mend.Column)))
		}
		answered.Notes = append(answered.Notes, lateNotes(ended)...)
		if f.Hold != nil {
			answered.Notes = append(answered.Notes, fmt.Sprintf("%s is still held: %s.", f.Name, oncall.Findings(f.Held())[0].Message))
		}
		answered.Notes = append(answered.Notes, keptNotes(w.Policy, f)...)
		return answered, d.Answered(f, closed)
	})
}

// lateNotes are for a mend that comes after loads have gone on without its column.
func lateNotes(ended []*ledger.Finding) (notes []string) {
	for _, r := range ended {
		if r.Kind == manifests.Dropped && !r.AcceptedAt.IsZero() {
			notes = append(notes, "The rows that have loaded without "+r.Column+" stay as they are, so fill it in there yourself.")
		}
	}
	return notes
}

func forget(p *config.Policy, f *ledger.Feed, columns []string, by ledger.Signature) (notes []string, err error) {
	for _, column := range columns {
		forgotten := f.Forget(column, by)
		if forgotten == nil {
			return nil, problem.New("%s has no mend of %s", f.Name, column).
				Try("%s lists them; those in the policy are taken out there", p.Command("status", f.Name))
		}
		for _, mend := range forgotten {
			notes = append(notes, fmt.Sprintf("Forgot that %s.", mend))
		}
	}
	return notes, nil
}

// spellMends returns the mends as the findings spell their columns. It leaves out one that is in place, so that a command can be run twice.
func spellMends(p *config.Policy, f *ledger.Feed, asked []ledger.Mend) (mends []ledger.Mend, err error) {
	if !oncall.TakesMends(p, f) {
		return nil, problem.New("feedgate append does not load %s, so nothing would apply the mend", f.Name).
			Try(`mend it in the program that loads, and tell the gate by renames or casts; see %s`, p.Command("fix", f.Name))
	}
	for _, m := range asked {
		isSame := func(old ledger.Mend) bool { return strings.EqualFold(old.String(), m.String()) }
		if slices.ContainsFunc(f.Mends, isSame) {
			continue
		}
		if m.ArrivesAs == "" {
			m, err = spellConversion(p, f, m)
		} else {
			m, err = spellRename(f, m)
		}
		if err != nil {
			return nil, err
		}
		mends = append(mends, m)
	}
	return mends, nil
}

func spellRename(f *ledger.Feed, m ledger.Mend) (ledger.Mend, error) {
	isDrop := func(k manifests.Kind) bool { return k == manifests.Dropped }
	drop, dropped := findChange(f, m.Column, isDrop)
	if drop == nil {
		return m, problem.New("%s has no dropped column %q", f.Name, m.Column).
			Try("write --rename NEW=OLD; %s", problem.Suggest(m.Column, dropped))
	}
	added, names := findChange(f, m.ArrivesAs, func(k manifests.Kind) bool { return k == manifests.Added })
	m.Column = drop.Column
	switch {
	case added != nil:
		m.ArrivesAs = added.Column
	case strings.EqualFold(drop.RenamedTo, m.ArrivesAs):
		m.ArrivesAs = drop.RenamedTo
	case areSiblings(drop.Column, m.ArrivesAs): // a table's new keys are no findings, so the next check is what tells
	case f.Baseline == nil || f.Baseline.Find(m.ArrivesAs) < 0:
		return m, problem.New("no column %q has arrived in %s", m.ArrivesAs, f.Name).Try("%s", problem.Suggest(m.ArrivesAs, names))
	}
	return m, nil
}

// areSiblings reports whether two names are of different keys in one object.
func areSiblings(a, b string) bool {
	dot := strings.LastIndexByte(a, '.') + 1
	return dot > 0 && a != b && len(b) > dot && strings.HasPrefix(b, a[:dot]) && !strings.Contains(b[dot:], ".")
}

func spellConversion(p *config.Policy, f *ledger.Feed, m ledger.Mend) (ledger.Mend, error) {
	change, retyped := findChange(f, m.Column, manifests.Kind.ChangesType)
	switch {
	case change == nil:
		return m, problem.New("%s has no column %q whose type has changed", f.Name, m.Column).Try("%s", problem.Suggest(m.Column, retyped))
	case !change.Convertible && change.State == ledger.Held:
		return m, problem.New("%s cannot be loaded as %s with every value as it was", change.Column, change.From).
			Try("%s has the other ways forward", p.Command("fix", f.Name))
	}
	m.Column = change.Column
	return m, nil
}

// findChange returns a column's current finding of some kind, or else the columns that have one.
func findChange(f *ledger.Feed, column string, isOfKind func(manifests.Kind) bool) (*ledger.Finding, []string) {
	findings := f.Where(func(r *ledger.Finding) bool { return r.State != ledger.Ended && isOfKind(r.Kind) })
	var changed manifests.Table
	var names []string
	for _, r := range findings {
		changed.Columns = append(changed.Columns, manifests.Column{Name: r.Column})
		names = append(names, r.Column)
	}
	if i := changed.Find(column); i >= 0 {
		return findings[i], nil
	}
	return nil, names
}
