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

// sortByConstraints returns the sorted rows, with a reason too for those that the target would refuse whatever other rows it had.
func (p *constraintChecker) sortByConstraints() (string, error) {
	if !p.targetExists || p.rules.WhyConstraintsUnknown != "" {
		return p.rows.sorted, nil
	}
	from, reason := p.rows.all(), p.firstReason(nil)
	if p.rows.sorted != "" {
		from, reason = p.rows.sorted+" s", "feedgate_fault"
	}
	columns := p.rows.stage.relationColumns()
	carried, aliases := numbered(columns, "feedgate_cell") // as the target's columns may have the same names
	var faults []fault
	for _, name := range p.buildArriving(from, carried, reason+" AS feedgate_earlier") {
		faults = append(faults, fault{p.Dialect.Quote(name) + " IS NULL", name + " is required"})
	}
	for _, c := range p.rules.Constraints {
		if (c.Kind == Check || c.Kind == Partition) && !p.needsUnknown(c.Condition, c.Scope) {
			v := p.violations(c)[0]
			faults = append(faults, fault{sqltext.AllOf(c.Scope, v.where), v.cause})
		}
	}
	faults, err := p.thatOccur(faults)
	if faults == nil {
		return p.rows.sorted, err
	}
	for i := range columns {
		columns[i] = aliases[i] + " AS " + columns[i]
	}
	return fmt.Sprintf("(SELECT %s, coalesce(feedgate_earlier, %s) AS feedgate_fault FROM %s)",
		sqltext.List(columns), p.firstReason(faults), p.arriving), nil
}

// thatOccur also leaves out a fault that the server cannot test row by row, which then stands as an obstacle.
func (p *constraintChecker) thatOccur(faults []fault) (occurring []fault, err error) {
	for _, f := range faults {
		found, err := p.probe(p.job, nil, p.arriving+" WHERE feedgate_earlier IS NULL AND "+f.where)
		if err != nil {
			return nil, err
		}
		if found.rows > 0 {
			occurring = append(occurring, f)
		}
	}
	return occurring, nil
}

// checkUpdated tries the target's checks on the rows that a merge would update, which keep the values that did not arrive.
func (p *constraintChecker) checkUpdated() error {
	key := p.keyColumns()
	if !p.job.Settings.Merges() || key == nil || slices.ContainsFunc(key, p.isNew) {
		return nil
	}
	updated := constraintChecker{loadSession: p.loadSession, Plan: new(*p.Plan)}
	updated.assignments = slices.DeleteFunc(slices.Clone(p.assignments), func(a assignment) bool { return !arrives(a) })
	cells, theirs := numbered(sqltext.Map(key, func(a assignment) string { return p.Dialect.Quote(a.Name) }), "feedgate_key")
	var kept []string
	for i, c := range p.target.Columns {
		if c.Generated == "" && !slices.ContainsFunc(updated.assignments, func(a assignment) bool { return a.Name == c.Name }) {
			alias := fmt.Sprint("feedgate_kept", i)
			kept, cells = append(kept, c.Name), cells+", "+p.Dialect.Quote(c.Name)+" AS "+alias
			updated.assignments = append(updated.assignments, assignment{Column: c, Conversion: Conversion{Value: alias}})
		}
	}
	ours := sqltext.Map(key, func(a assignment) string { return p.loader.AsStored(a.Value, a.Type) })
	updated.buildArriving(fmt.Sprintf("%s JOIN (SELECT %s FROM %s) t ON %s",
		p.rows.loading(), cells, p.Dialect.QuoteName(p.job.Target), p.sameKey(ours, theirs)))
	for _, c := range p.rules.Constraints {
		if c.Kind == Check && slices.ContainsFunc(kept, p.mentions(c.Condition).Has) {
			if err := updated.check(c); err != nil {
				return err
			}
		}
	}
	p.Obstacles, p.Notes = updated.Obstacles, updated.Notes
	return nil
}
