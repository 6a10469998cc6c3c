package alerts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Users' names are cut so that the first two lines fit every service whole.
const (
	longestName    = 64
	longestMessage = 220
	longestLine    = 500
	longestStep    = 590 // which fits a block of Slack's even if every character must be escaped
	stepsShown     = 2
	readersShown   = 10
)

func name(s string) string { return words.Cut(words.Plain(s), longestName) }

func (a Alert) now() time.Time { return cmp.Or(a.Now, a.At) }

// Headline returns the first two lines, which are also a phone's notification.
func (a Alert) Headline() string { return a.firstLine() + "\n" + a.secondLine() }

// Text returns the whole alert.
func (a Alert) Text() string { return a.text(1 << 30) }

func (a Alert) text(budget int) string {
	details := a.fit(budget, func(s string) int { return len(s) })
	return strings.Join(slices.Concat([]string{a.Headline()}, details, a.closing()), "\n")
}

var labels = map[Kind]string{Failure: "CANNOT CHECK", Reminder: "STILL HELD", AllClear: "ALL CLEAR", Escalation: "NOT LOOKED AT",
	NotMasked: "NOT MASKED", Bypass: "BYPASSED", Rerun: "RERUN", Digest: "DIGEST", Test: "TEST"}

func (a Alert) firstLine() string {
	label := cmp.Or(labels[a.Kind], strings.ToUpper(a.Band.String()))
	if a.Outdated {
		label = "NO LONGER CURRENT"
	}
	if a.Outdated && a.Answer != "" {
		label = "ANSWERED"
	}
	if a.Deployment != "" {
		label += " [" + name(a.Deployment) + "]"
	}
	subject := name(cmp.Or(a.Feed, "feedgate"))
	if n := len(a.AlsoFeeds); n > 0 {
		subject += " and " + words.Count(n, "more feed")
		if a.Group != "" {
			subject += " of " + name(a.Group)
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s: %s. %s", label, subject, strings.TrimSuffix(a.what(), "."), a.decision()))
}

func (a Alert) what() string {
	if a.Summary != "" || len(a.Findings) == 0 {
		return words.Cut(words.Plain(a.Summary), longestMessage)
	}
	what := words.Cut(words.Plain(a.Findings[0].Message), longestMessage)
	more := -1 // the lesser findings decide nothing, and can wait for the lines below
	for _, f := range a.Findings {
		if f.Band >= a.Findings[0].Band {
			more++
		}
	}
	if more > 0 {
		what += ", and " + words.Count(more, "more finding")
	}
	return what
}

func (a Alert) decision() string {
	switch {
	case a.Answer != "":
		return words.Cut(words.Plain(a.Answer), longestMessage)
	case a.Outdated:
		return "This has since been cleared or fixed."
	case a.Kind == AllClear, a.Kind == Digest, a.Kind == Test, a.Kind == Bypass, a.Kind == Rerun:
		return ""
	case a.Kind == Escalation:
		return "Nobody has acknowledged it."
	case len(a.Findings) > 0 && a.Findings[0].Kind == grader.Silent:
		return "Check the job that runs it."
	case len(a.Findings) > 0 && a.Findings[0].Kind == grader.LoadFailed:
		return "The reports may lack this delivery."
	case !a.Held && slices.ContainsFunc(a.Findings, func(f grader.Finding) bool { return f.Kind == grader.ReusedID }):
		return "Nothing is loaded."
	case a.Watch != "" && a.Held && len(a.Findings) > 0:
		return "It has already happened, and needs review."
	case a.Watch != "":
		return ""
	case a.Trial:
		return "Load goes on, and would be held if this feed were enforced."
	case a.Held && a.Landed:
		return "These rows have landed; what follows is held pending review."
	case a.Held && (len(a.Findings) == 0 || a.Findings[0].Unclearable):
		return "Load held."
	case a.Held:
		return "Load held pending review."
	case a.Band <= grader.Informational:
		return "Load goes on."
	}
	return "Load goes on, flagged."
}

func (a Alert) secondLine() string {
	if a.Feed == "" || len(a.Findings) == 0 && (a.Kind == Test || a.Watch != "") {
		return words.Clock(a.At.In(a.now().Location())) + "."
	}
	clean := "No clean load on record."
	if !a.LastCleanLoad.IsZero() {
		clean = "Last clean load " + words.When(a.LastCleanLoad, a.now()) + "."
	}
	if a.Watch != "" {
		clean = strings.Replace(clean, "load", "inspection", 1)
	}
	return strings.TrimSpace(a.affectedReaders() + " " + clean)
}

// affectedReaders names the readers of the findings in the leading band. Views count only if nothing is built on them.
func (a Alert) affectedReaders() string {
	if len(a.Findings) == 0 {
		return ""
	}
	var reports, views []string
	nouns := map[lineage.Kind]bool{}
	certain := false
	lead := a.Findings[0]
	seen := map[string]bool{}
	for _, f := range a.Findings {
		for _, c := range f.Consumers {
			if f.Band < lead.Band || seen[c.Name] {
				continue
			}
			seen[c.Name] = true
			certain = certain || c.Certain
			if c.IsBetween() {
				views, nouns[c.Kind] = append(views, name(c.Name)), true
			} else {
				reports = append(reports, name(c.Name))
			}
		}
	}
	noun := "report"
	if len(reports) == 0 {
		reports, noun = views, nounFor(nouns)
	}
	if len(reports) == 0 {
		return words.Cut(words.Plain(lead.Note), longestMessage)
	}
	return fmt.Sprintf("%s %s: %s.", effectOnReaders(lead.Kind, certain), words.Count(len(reports), noun), firstOf(reports))
}

// nounFor says "view" only if all are views, since a model may be a table.
func nounFor(kinds map[lineage.Kind]bool) string {
	if len(kinds) == 1 && kinds[lineage.View] {
		return "view"
	}
	return "model"
}

// firstOf keeps two names apart where one has a comma of its own, as in "Board pack, sheet Revenue".
func firstOf(names []string) string {
	if len(names) > 2 && strings.Contains(names[0]+names[1], ",") {
		return fmt.Sprintf("%s; %s; and %s more", names[0], names[1], words.Number(len(names)-2))
	}
	return words.List(names, 2)
}

func effectOnReaders(kind manifests.Kind, certain bool) string {
	breaks := kind == manifests.Added || kind == manifests.Reordered
	switch {
	case breaks && certain:
		return "Breaks"
	case breaks:
		return "May break"
	case certain:
		return "Read by"
	}
	return "Possibly read by"
}

// fit returns the lines after the headline: notes, then findings and the paths behind them, within a budget.
// Every finding's own line comes before any path, so it is the paths that a service's limit cuts first.
func (a Alert) fit(budget int, size func(string) int) []string {
	budget -= 60 // for the line that says what was left out
	take := func(line string) (string, bool) {
		if budget < 0 {
			return "", false
		}
		line = words.Cut(words.Plain(line), longestLine)
		budget -= size(line) + 1
		if budget < 0 {
			return "", false
		}
		return line, true
	}
	var entries [][]string
	notes := a.notes()
	for _, text := range slices.Concat(notes, a.findingLines()) {
		if line, ok := take(text); ok {
			entries = append(entries, []string{line})
		}
	}
	left := len(notes) + len(a.Findings) - len(entries)
	for i, f := range a.Findings {
		for _, text := range Paths(f, readersShown) {
			if line, ok := take("    " + text); ok {
				entries[len(notes)+i] = append(entries[len(notes)+i], line)
			}
		}
	}
	lines := slices.Concat(entries...)
	if left > 0 {
		lines = append(lines, fmt.Sprintf("… and %s more; see feedgate status", words.Number(left)))
	}
	return lines
}

func (a Alert) notes() []string {
	notes := slices.Clone(a.Notes)
	if a.Kind == Verdict && a.Replaces == "" && a.now().Sub(a.At) > 15*time.Minute {
		notes = append(notes, "Raised "+words.When(a.At, a.now())+"; this alert could not be delivered sooner.")
	}
	if owners := a.reportOwners(); len(owners) > 0 {
		notes = append(notes, "Report owners: "+words.List(owners, 10)+".")
	}
	if len(a.AlsoFeeds) > 0 {
		notes = append(notes, "Also: "+words.List(a.AlsoFeeds, 10)+".")
	}
	return notes
}

func (a Alert) findingLines() []string {
	lines := make([]string, len(a.Findings))
	for i, f := range a.Findings {
		lines[i] = strings.TrimSpace(fmt.Sprintf("• %s: %s [%s]. %s", f.Band, f.Message, f.Rule, f.Note))
	}
	return lines
}

// Paths shows how a finding reaches its first readers, as in "reg_country → v_attendees.country → Visa letters".
func Paths(f grader.Finding, most int) []string {
	var lines []string
	switch f.Kind {
	case grader.DuplicateKey, grader.AlreadyLoaded, grader.Refused: // which touch every reader, whether or not that names the column
		f.Column = ""
	}
	for _, c := range f.Consumers[:min(len(f.Consumers), most)] {
		steps := slices.DeleteFunc(slices.Concat([]string{f.Column}, c.Via, []string{c.Name}), func(s string) bool { return s == "" })
		line := strings.Join(steps, " → ") + " (" + c.At + ")"
		if !c.Certain {
			line += ", possibly"
		}
		if c.Link != "" {
			line += " " + c.Link
		}
		lines = append(lines, line)
	}
	if more := len(f.Consumers) - most; more > 0 {
		lines = append(lines, "and "+words.Count(more, "more reader"))
	}
	return lines
}

// steps says what to do about the findings that decide the alert, starting with any that cannot be cleared.
func (a Alert) steps() (steps []string) {
	if a.Outdated || a.Watch != "" || a.Kind != Verdict && a.Kind != Reminder && a.Kind != Escalation {
		return nil
	}
	for _, unclearable := range [...]bool{true, false} {
		for _, f := range a.Findings {
			decides := f.Band >= a.Findings[0].Band && (f.Band >= grader.Warning || a.Held)
			step := "What to do: " + words.Cut(words.Plain(f.WhatToDo()), longestStep)
			if f.Unclearable == unclearable && (decides || unclearable) && f.WhatToDo() != "" && !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
	}
	return steps[:min(len(steps), stepsShown)]
}

// closing is what to do, and the command that answers the alert. No budget cuts it.
func (a Alert) closing() []string {
	lines := a.steps()
	if a.Invite != "" { // chat webhooks take no attachments
		lines = append(lines, "To book the review, save this as review.ics:\n"+strings.TrimSpace(strings.ReplaceAll(a.Invite, "\r", "")))
	}
	if a.Mend != "" && !a.Outdated {
		lines = append(lines, "To mend it: "+words.Plain(a.Mend))
	}
	if a.Advice != "" && !a.Outdated {
		lines = append(lines, "For ways to mend it: "+words.Plain(a.Advice))
	}
	switch {
	case a.Command == "" || a.Outdated:
		return lines
	case a.Held && a.Watch != "":
		return append(lines, "To accept it: "+words.Plain(a.Command))
	case a.Held:
		return append(lines, "To let it through: "+words.Plain(a.Command))
	}
	return append(lines, "Once you have looked: "+words.Plain(a.Command))
}
