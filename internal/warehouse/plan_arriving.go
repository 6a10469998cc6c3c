package warehouse

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

// buildArriving writes the query for the rows as the target would store them, and returns the columns in which a NULL would be refused.
// It reads from a FROM clause, and passes on any other cells that it is given.
func (p *constraintChecker) buildArriving(from string, cells ...string) (required []string) {
	given := p.givenValues()
	triggers := p.mentions(p.rules.TriggerText)
	cells = append(cells, "1 AS "+p.Dialect.Quote("feedgate_row")) // so that the list is never empty
	for _, c := range p.target.Columns {
		a, isGiven := given[c.Name]
		hasObstacle := slices.ContainsFunc(p.Obstacles, func(o Obstacle) bool { return o.Column == c.Name })
		takesUnknownDefault := c.Generated == "" && c.HasDefault && !isGiven
		switch {
		case hasObstacle, triggers.Has(c.Name), c.Generated == "*", takesUnknownDefault:
			p.unknown = append(p.unknown, c.Name)
			continue
		case c.Generated != "":
			continue
		case !isGiven && c.NotNull:
			p.unknown = append(p.unknown, c.Name)
			p.Obstacles = append(p.Obstacles, absentColumn(c.Name))
			continue
		case c.NotNull && !slices.Contains(p.rules.AutoNumbered, c.Name) && p.mayBeNull(a):
			required = append(required, c.Name)
		}
		value := p.loader.AsStored(cmp.Or(a.Value, "NULL"), cmp.Or(a.Type, c.Type))
		cells = append(cells, value+" AS "+p.Dialect.Quote(c.Name))
	}
	p.setArriving(sqltext.List(cells), from)
	return append(required, p.addGenerated()...)
}

// givenValues is, by column, what the insert gives it or else its known default.
func (p *constraintChecker) givenValues() map[string]assignment {
	given := map[string]assignment{}
	for _, d := range p.rules.Defaults {
		given[d.Column] = assignment{Conversion: Conversion{Value: d.Value}}
	}
	for _, a := range p.assignments {
		given[a.Name] = a
	}
	return given
}

func (p *constraintChecker) setArriving(cells, from string) {
	p.arriving = fmt.Sprintf("(SELECT %s FROM %s) %s", cells, from, p.Dialect.Quote(p.job.Target.Table))
}

// addGenerated adds the columns that the target computes, and returns those that may not be NULL.
func (p *constraintChecker) addGenerated() (required []string) {
	for _, c := range p.target.Columns {
		if c.Generated == "" || slices.Contains(p.unknown, c.Name) {
			continue
		}
		if p.needsUnknown(c.Generated) {
			p.unknown = append(p.unknown, c.Name)
			continue
		}
		name := p.Dialect.Quote(c.Name)
		others := p.Dialect.Quote(p.job.Target.Table) + ".*"
		p.setArriving(others+", "+p.loader.AsStored(c.Generated, c.Type)+" AS "+name, p.arriving)
		computes := Constraint{Name: "the formula of " + c.Name, Condition: name + " IS NULL OR " + p.AsText(name) + " IS NOT NULL"}
		p.rules.Constraints = append(p.rules.Constraints, computes)
		if c.NotNull {
			required = append(required, c.Name)
		}
	}
	return required
}

func absentColumn(name string) Obstacle {
	return Obstacle{
		Column: name, Subject: "absent", Absent: true,
		Cause: "the target requires it, and has no default",
		Fix:   "Have the source restore " + name + ", or give it a default or drop its NOT NULL in the target.",
	}
}
