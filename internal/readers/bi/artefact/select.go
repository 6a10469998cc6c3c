package artefact

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/lineage"
)

// A Select is a query that is put together only to be resolved, and need not be one that could run.
type Select struct {
	From string

	shown, conditions, groups, orders []string
}

// Add puts an expression where it has some roles.
func (s *Select) Add(roles lineage.Roles, expression string) {
	if roles&lineage.Select != 0 {
		s.shown = append(s.shown, expression)
	}
	if roles&lineage.Filter != 0 {
		s.Where(expression + " = 1")
	}
	if roles&lineage.Join != 0 {
		s.Where(expression + " IN (SELECT 1)")
	}
	if roles&lineage.Group != 0 {
		s.groups = append(s.groups, expression)
	}
	if roles&lineage.Order != 0 {
		s.orders = append(s.orders, expression)
	}
}

// Where adds a condition.
func (s *Select) Where(condition string) { s.conditions = append(s.conditions, condition) }

func (s *Select) String() string {
	sql := "SELECT 1"
	if s.shown != nil {
		sql = "SELECT " + strings.Join(s.shown, ", ")
	}
	if s.From != "" {
		sql += " FROM " + s.From
	}
	return sql + clause(" WHERE ", s.conditions, " AND ") + clause(" GROUP BY ", s.groups, ", ") + clause(" ORDER BY ", s.orders, ", ")
}

func clause(lead string, terms []string, between string) string {
	if terms == nil {
		return ""
	}
	return lead + strings.Join(terms, between)
}

// Enclosed makes one operand of an expression that someone has written, which may end in a comment.
func Enclosed(expression string) string { return "(" + expression + "\n)" }

// A Choice is a template in some SQL, and all that it may stand for.
type Choice struct {
	Template string
	Options  []string
}

const mostVariants = 64

// Variants returns the SQL under each combination of options. A choice that would make too many stays a template, and so a gap.
func Variants(sql string, choices []Choice) []string {
	variants := []string{sql}
	for _, c := range choices {
		if !strings.Contains(sql, c.Template) || len(c.Options) == 0 || len(variants)*len(c.Options) > mostVariants {
			continue
		}
		var next []string
		for _, variant := range variants {
			for _, option := range c.Options {
				next = append(next, strings.ReplaceAll(variant, c.Template, option))
			}
		}
		variants = slices.Compact(next)
	}
	return variants
}
