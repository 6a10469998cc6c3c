package warehouse

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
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
	had := column.Type
	if widens {
		if inTheWay, err = p.widen(&column, a.Type); err != nil {
			return err
		}
	}
	obstacles := len(p.Obstacles)
	if err = p.convertInto(column, a); err != nil {
		return err
	}
	if len(p.Obstacles) > obstacles {
		return nil
	}
	if inTheWay != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("Every value of %s fits, so it stays %s: %s in the way of widening it.",
			column.Name, column.Type, listWithVerb(inTheWay)))
	}
	return p.noteFit(p.assignments[len(p.assignments)-1], a, had)
}

// noteFit says how what arrives fares in the type that its column had. If that is widened, a person may yet prefer to keep it.
func (p *columnPlanner) noteFit(planned, arriving assignment, had manifests.Type) (err error) {
	conversion, misfits := planned.Conversion, probeResult{}
	if planned.Type != had {
		conversion, misfits, err = p.convert(arriving, had)
	}
	if err == nil && conversion.StrayIf != "" {
		isStray := sqltext.AllOf(arriving.Value+" IS NOT NULL", conversion.StrayIf)
		misfits, err = p.probe(p.job, []string{p.textOf(arriving.Value, arriving.Type)}, p.rows.all()+" WHERE "+isStray)
	}
	p.Fits[planned.Name] = Fit{
		Survives:  !misfits.found(),
		Converted: !misfits.found() && planned.Type == had,
		Misfits:   rows.Tally{Count: misfits.rows, Samples: misfits.samples},
	}
	return err
}

func (p *columnPlanner) needsWidening(column manifests.Column, a assignment) (bool, error) {
	keepsType := a.source == "" || p.job.Source.IsCast(a.source) || slices.Contains(p.job.KeepTypes, column.Name)
	if keepsType || !typefit.Widens(column.Type, a.Type) {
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

// listWithVerb writes "a is" or "a and b are".
func listWithVerb(things []string) string {
	return words.List(things, len(things)) + " " + words.Pick(len(things), "is", "are")
}
