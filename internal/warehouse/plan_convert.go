package warehouse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// convertInto assigns what arrives to a column, unless a value would not survive.
func (p *columnPlanner) convertInto(column manifests.Column, a assignment) error {
	conversion, misfits, err := p.convert(a, column.Type)
	if err != nil {
		return err
	}
	if misfits.found() && p.job.Rejecting != nil {
		if conversion, err = p.convertSome(a, column); err != nil {
			return err
		}
	}
	if conversion.Value == "" {
		if misfits, err = p.counted(misfits, a, column.Type); err != nil {
			return err
		}
		return p.reportMisfits(column, a, misfits)
	}
	p.assignments = append(p.assignments, assignment{column, conversion, a.source})
	return nil
}

// conversions counts a stray value as lost where it can be rejected, and where a cast leaves no retyping to be graded.
func (p *columnPlanner) conversions(value string, a assignment, to manifests.Type) []Conversion {
	all := p.loader.Conversions(value, a.Type, to)
	for i, c := range all {
		if c.StrayIf != "" && (p.job.Rejecting != nil || p.job.Source.IsCast(a.source)) {
			all[i] = Conversion{Value: c.Value, LostIf: cmp.Or(c.LostIf, "1 = 0") + " OR " + c.StrayIf}
		}
	}
	return all
}

// convert returns the first conversion that every value survives or, if there is none, the values that the best one loses.
func (p *columnPlanner) convert(a assignment, to manifests.Type) (Conversion, probeResult, error) {
	var lost probeResult
	for _, c := range p.conversions(a.Value, a, to) {
		if c.LostIf == "" {
			return c, probeResult{}, nil
		}
		c.LostIf = sqltext.AllOf(a.Value+" IS NOT NULL", c.LostIf)
		misfits, err := p.probe(p.job, []string{p.textOf(a.Value, a.Type)}, p.rows.all()+" WHERE "+c.LostIf)
		if err != nil || !misfits.found() {
			return c, misfits, err
		}
		if !lost.found() || lost.queryRefused {
			lost = misfits
		}
	}
	return Conversion{}, lost, nil
}

// convertSome has the rows rejected whose value would not survive. It returns no conversion if the server cannot tell which those are.
func (p *columnPlanner) convertSome(a assignment, column manifests.Column) (Conversion, error) {
	value := a.Value
	if pattern := typefit.Pattern(a.Type, column.Type); pattern != "" && p.syntax.Matches != nil { // as a cast of any other may fail
		value = fmt.Sprintf("CASE WHEN %s THEN %s END", p.syntax.Matches(p.AsText(a.Value), pattern), a.Value)
	}
	for _, c := range p.conversions(value, a, column.Type) {
		lost := fmt.Sprintf("%s IS NOT NULL AND (%s IS NULL OR %s)", a.Value, value, cmp.Or(c.LostIf, "1 = 0"))
		misfits, err := p.probe(p.job, nil, p.rows.all()+" WHERE "+lost)
		if err != nil {
			return Conversion{}, err
		}
		if misfits.failure == "" {
			p.rows.faults = append(p.rows.faults, fault{lost, fmt.Sprintf("%s does not fit %s", column.Name, column.Type)})
			return Conversion{Value: c.Value}, nil
		}
	}
	return Conversion{}, nil
}

// counted puts a count in the place of the server's refusal of the first bad value, where a pattern can find them all.
func (p *columnPlanner) counted(misfits probeResult, a assignment, to manifests.Type) (probeResult, error) {
	pattern := typefit.Pattern(a.Type, to)
	if misfits.failure == "" || misfits.queryRefused || pattern == "" || p.syntax.Matches == nil {
		return misfits, nil
	}
	fails := sqltext.AllOf(a.Value+" IS NOT NULL", "NOT ("+p.syntax.Matches(p.AsText(a.Value), pattern)+")")
	byPattern, err := p.probe(p.job, []string{p.textOf(a.Value, a.Type)}, p.rows.all()+" WHERE "+fails)
	if byPattern.rows == 0 {
		return misfits, err
	}
	return byPattern, err
}

func (p *columnPlanner) reportMisfits(column manifests.Column, a assignment, misfits probeResult) error {
	cause := fmt.Sprintf("%s does not fit the target's %s", column.Name, column.Type)
	o := misfits.obstacle(column.Name, "type", cause, "Have the source send values that fit.")
	o.Harmful, o.Rejectable = true, misfits.rows > 0 || typefit.Pattern(a.Type, column.Type) != ""
	if typefit.HasDate(column.Type) && typefit.Fits(a.Type, column.Type) { // then no other type would take them either
		p.Obstacles = append(p.Obstacles, o)
		return nil
	}
	both := p.typeForBoth(column.Type, a.Type)
	change, err := p.loader.ChangeType(p.Session, p.job.Target, column, both)
	o.Retypes, o.ToText = true, both.Family == manifests.Text && column.Type.Family != manifests.Text
	o.Fix += fmt.Sprintf(" Or run: %s;", strings.Join(change.Statements, "; "))
	if change.InTheWay != nil {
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

// tryCasts looks for what the server only warns of in a query, and would refuse in the insert.
func (p *columnPlanner) tryCasts() error {
	if p.syntax.ShowWarnings == "" {
		return nil
	}
	for _, column := range slices.Sorted(maps.Keys(p.job.Source.casts)) {
		if _, err := p.One("SELECT max(length(" + p.Dialect.Quote(column) + ")) FROM " + p.rows.all()); err != nil {
			return err
		}
		var warning string
		err := p.Each(p.syntax.ShowWarnings, func(r Row) {
			if r[0] != "Note" {
				warning = cmp.Or(warning, r[2])
			}
		})
		if err != nil {
			return err
		}
		if warning == "" {
			continue
		}
		o := Obstacle{Column: column, Subject: "cast", Harmful: true, Cause: "the cast of " + column + " fails on a value"}
		o.Fix = "Have the source mend it, or have the cast allow for it."
		if p.job.Checked.Samples {
			o.Cause += " (" + words.Cut(warning, 200) + ")"
		}
		p.Obstacles = append(p.Obstacles, o)
	}
	return nil
}
