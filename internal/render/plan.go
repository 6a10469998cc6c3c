package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/models"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
)

// Plan writes the changes, what must be rebuilt and who is affected, and ends in a summary.
func Plan(p Page, plan *models.Plan) {
	sections, counts := map[string][]lineage.ModelChange{}, map[lineage.Category]int{}
	for _, c := range plan.Changes {
		title := "Modified"
		if slices.Contains(c.Types, lineage.TableAdded) {
			title = "Added"
		} else if slices.Contains(c.Types, lineage.TableRemoved) {
			title = "Removed"
		}
		sections[title] = append(sections[title], c)
		counts[c.Category]++
	}
	for _, title := range []string{"Added", "Removed", "Modified"} {
		if sections[title] != nil {
			p.heading("%s:", title)
		}
		for _, c := range sections[title] {
			p.modelChange(c)
		}
	}
	if len(plan.Reasons) > 0 {
		p.heading("Rebuild, in this order:")
	}
	for _, r := range plan.Reasons {
		p.item(0, "%s: %s", r.Model, strings.TrimSuffix(string(r.Category)+", through "+words.List(r.Because, 3), ", through "))
	}
	if len(plan.Affected) > 0 {
		p.heading("Affected:")
	}
	for _, a := range plan.Affected {
		p.item(0, "%s (%s)", a.Name, strings.TrimSuffix(string(a.Kind)+", "+a.Owner, ", "))
	}
	p.modelGaps(plan.Gaps)
	against := strings.TrimSuffix(" against "+plan.Environment, " against ")
	if len(plan.Changes) == 0 {
		p.line("No change%s.", against)
		return
	}
	p.line("%s%s: %d breaking, %d non-breaking and %d metadata; %s to rebuild.", plan.Category, against,
		counts[lineage.Breaking], counts[lineage.NonBreaking], counts[lineage.Metadata], words.Count(len(plan.Rebuild), "model"))
}

func (p Page) modelChange(c lineage.ModelChange) {
	types := fmt.Sprint(c.Types)
	p.item(0, "%s: %s %s", c.Model, c.Category, strings.TrimSuffix(strings.ReplaceAll(types, " ", ", "), "[]"))
	for _, column := range c.Columns {
		p.item(1, "%s %s", column.Column, map[lineage.ChangeType]string{
			lineage.ColumnAdded: "added", lineage.ColumnRemoved: "removed", lineage.SQLLogicChanged: "is worked out differently",
			lineage.ColumnTypeChanged: "changed from " + cmp.Or(column.From, "its own type") + " to " + cmp.Or(column.To, "its own type"),
		}[column.Type])
	}
	if c.Reason != "" {
		p.item(1, "%s", c.Reason)
	}
}

func (p Page) modelGaps(gaps []lineage.Gap) {
	if len(gaps) > 0 {
		p.heading("Not followed in full, so taken to read all of every model that they name:")
	}
	for _, gap := range gaps {
		p.item(0, "%s (%s): %s", gap.Consumer, gap.At, gap.Reason)
	}
}

// Selection writes the rebuild list as the arguments of dbt's --select.
func Selection(p Page, plan *models.Plan) {
	quoted := make([]string, len(plan.Rebuild))
	for i, name := range plan.Rebuild {
		quoted[i] = words.Shell(name)
	}
	if len(quoted) > 0 {
		p.line("%s", strings.Join(quoted, " "))
	}
}

// Trace writes each path from a column back to a source. A column that an earlier line has followed ends its line.
func Trace(p Page, t *models.Trace) {
	from, followed := map[lineage.ModelColumn][]lineage.ModelColumn{}, map[lineage.ModelColumn]bool{}
	for _, step := range t.Steps {
		from[step.ModelColumn] = step.From
	}
	var follow func(path string, c lineage.ModelColumn)
	follow = func(path string, c lineage.ModelColumn) {
		path += c.String()
		switch {
		case len(from[c]) == 0:
			p.line("%s", path)
		case followed[c]:
			p.line("%s ← as above", path)
		default:
			followed[c] = true
			for _, before := range from[c] {
				follow(path+" ← ", before)
			}
		}
	}
	follow("", t.Steps[0].ModelColumn)
	p.modelGaps(t.Gaps)
}
