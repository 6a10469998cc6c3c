package observe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// rejecting returns nil for a feed with no rejects. A rule that is off rejects nothing.
func (o Observer) rejecting(a answer) (*warehouse.Rejecting, error) {
	if a.Settings.Rejects.Table == "" {
		return nil, nil
	}
	place := o.Workspace.Policy.Place("feeds", a.Name, "rejects")
	table, err := a.Target.Live(a.Settings.Rejects.Table)
	if err != nil {
		return nil, problem.At(place, "%w", err)
	}
	name := table.Table.Name
	if slices.Contains([]manifests.Name{a.Target.Table.Name, a.Source.Table.Name, a.Append.CopyOf}, name) {
		return nil, problem.At(place, "the rejects would go to %s, which is the feed's stage or target", name).
			Try("name a table of their own")
	}
	rejects := func(rule string) bool { return a.Settings.RowChecks.On() && o.reports(a.Name, rule) }
	rejecting := &warehouse.Rejecting{Table: name, RepeatedKeys: rejects("key-not-unique")}
	for _, c := range a.columns() {
		if a.lacksValues(c) && rejects("required-value-missing") {
			rejecting.Required = append(rejecting.Required, c.spelling)
		}
	}
	return rejecting, nil
}

// rejectsRows reports whether the rows that break a rule are set aside, now or when they loaded.
func (r Reading) rejectsRows() bool {
	return r.Plan != nil && r.Settings.Rejects.Table != "" && r.Plan.TooMany == 0
}

// seeSorting reports the rows that the plan sets aside, or should.
func seeSorting(a answer) (seen Seen) {
	plan, all := a.Plan, a.Delivery.Profile.Identity.Full.Rows
	if plan.AlreadyLoaded.Count > 0 {
		seen.observe(a.observation(grader.AlreadyLoaded, strings.Join(a.Key(), ", "), "", plan.AlreadyLoaded))
	}
	if plan.TooMany > 0 {
		detail := fmt.Sprintf("%s of %s break a rule, and rejects takes at most %s",
			words.Number(plan.TooMany), words.Count(all, "row"), a.Settings.Rejects.Most)
		seen.observe(a.observation(grader.TooManyRejects, "", detail, rows.Tally{Count: plan.TooMany}))
	}
	var rejected rows.Tally
	var reasons []string
	for _, r := range plan.Rejects {
		rejected.Count += r.Rows
		reasons = append(reasons, fmt.Sprintf("%s (%s)", r.Reason, words.Number(r.Rows)))
	}
	if reasons != nil {
		detail := fmt.Sprintf("%s of %s set aside for %s: %s",
			words.Number(rejected.Count), words.Count(all, "row"), a.Settings.Rejects.Table, words.List(reasons, 3))
		seen.observe(a.observation(grader.Rejected, "", detail, rejected))
	}
	return seen
}
