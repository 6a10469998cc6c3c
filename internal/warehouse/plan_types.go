package warehouse

import (
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// fitInto finds how the target's column can take what arrives: as it is, widened, or converted.
func (p *columnPlanner) fitInto(column manifests.Column, a assignment) error {
	if column.Generated != "" {
		return nil
	}
	isAuditTime := a.source == "" && a.Type.Family == manifests.Timestamp
	if isAuditTime { // which the column may keep as coarsely as it likes
		p.assignments = append(p.assignments, assignment{Column: column, Conversion: a.Conversion})
		return nil
	}
	widens, err := p.needsWidening(column, a)
	if err != nil {
		return err
	}
	var inTheWay []string
	if widens {
		if inTheWay, err = p.widen(&column, a.Type); err != nil {
			return err
		}
	}
	obstacles := len(p.Obstacles)
	err = p.convertInto(column, a)
	if inTheWay != nil && len(p.Obstacles) == obstacles {
		p.Notes = append(p.Notes, fmt.Sprintf("Every value of %s fits, so it stays %s: %s in the way of widening it.",
			column.Name, column.Type, listWithVerb(inTheWay)))
	}
	return err
}

// convertInto assigns what arrives to a column, unless a value would not survive.
func (p *columnPlanner) convertInto(column manifests.Column, a assignment) error {
	conversion, misfits, err := p.convert(a, column.Type)
	if err != nil {
		return err
	}
	if misfits.found() {
		return p.reportMisfits(column, a, misfits)
	}
	p.assignments = append(p.assignments, assignment{column, conversion, a.source})
	return nil
}

func (p *columnPlanner) needsWidening(column manifests.Column, a assignment) (bool, error) {
	if a.source == "" || !typefit.Widens(column.Type, a.Type) {
		return false, nil
	}
	if column.Type.Family == manifests.Enum && a.Type.Family == manifests.Text { // an enum stays one for as long as it can
		_, misfits, err := p.convert(a, column.Type)
		return misfits.found(), err
	}
	return true, nil
}

// widen gives a column the wider type if it can, and otherwise returns whatever is in the way.
func (p *columnPlanner) widen(c *manifests.Column, wider manifests.Type) (inTheWay []string, err error) {
	wider.Collation = c.Type.Collation
	change, err := p.loader.ChangeType(p.Session, p.job.Target, *c, wider)
	possible := change.InPlace && change.InTheWay == nil && p.rules.WhyColumnsFixed == ""
	if err == nil && possible {
		c.Type = wider
		p.ddl = append(p.ddl, change.Statements...)
	}
	return change.InTheWay, err
}

// convert returns the first conversion that every value survives or, if there is none, the values that the best one loses.
func (p *columnPlanner) convert(a assignment, to manifests.Type) (Conversion, probeResult, error) {
	var lost probeResult
	for _, c := range p.loader.Conversions(a.Value, a.Type, to) {
		if c.LostIf == "" {
			return c, probeResult{}, nil
		}
		c.LostIf = sqltext.AllOf(a.Value+" IS NOT NULL", c.LostIf)
		misfits, err := p.probe(p.job, []string{p.textOf(a.Value, a.Type)}, p.Dialect.QuoteName(p.job.Source.Name)+" WHERE "+c.LostIf)
		if err != nil || !misfits.found() {
			return c, misfits, err
		}
		if !lost.found() || lost.queryRefused {
			lost = misfits
		}
	}
	return Conversion{}, lost, nil
}

func (p *columnPlanner) reportMisfits(column manifests.Column, a assignment, misfits probeResult) error {
	cause := fmt.Sprintf("%s does not fit the target's %s", column.Name, column.Type)
	o := misfits.obstacle(column.Name, "type", cause, "Have the source send values that fit.")
	o.Harmful = true
	if typefit.HasDate(column.Type) && typefit.Fits(a.Type, column.Type) { // then no other type would take them either
		p.Obstacles = append(p.Obstacles, o)
		return nil
	}
	change, err := p.loader.ChangeType(p.Session, p.job.Target, column, p.typeForBoth(column.Type, a.Type))
	o.Fix += fmt.Sprintf(" Or run: %s;", strings.Join(change.Statements, "; "))
	if change.InTheWay != nil {
		o.Cause += fmt.Sprintf(", and %s in the way of changing it", listWithVerb(change.InTheWay))
		o.Fix += fmt.Sprintf(" First remove what is in the way, and afterwards put it back: %s.", sqltext.List(change.InTheWay))
	}
	p.Obstacles = append(p.Obstacles, o)
	return err
}

// typeForBoth is a type that holds both what the target has and what arrives.
func (p *columnPlanner) typeForBoth(have, arriving manifests.Type) manifests.Type {
	exact := func(t manifests.Type) bool { return t.Family == manifests.Integer || t.Family == manifests.Decimal }
	numeric := func(t manifests.Type) bool { return (exact(t) || t.Family == manifests.Float) && !t.Array }
	bothDates := typefit.HasDate(have) && typefit.HasDate(arriving)
	bothNumbers := numeric(have) && numeric(arriving)
	spelling := p.syntax.LongTextType
	switch {
	case typefit.Widens(have, arriving), arriving.Family == manifests.Binary, bothDates:
		return arriving
	case bothNumbers && exact(have) && exact(arriving):
		spelling = fmt.Sprintf("decimal(38,%d)", max(have.Scale, arriving.Scale))
	case bothNumbers:
		spelling = "double precision"
	}
	return manifests.ParseType(spelling, p.Dialect)
}

// listWithVerb writes "a is" or "a and b are".
func listWithVerb(things []string) string {
	return words.List(things, len(things)) + " " + words.Pick(len(things), "is", "are")
}
