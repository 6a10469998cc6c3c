package warehouse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

// An assignment is one column of the target, and what goes into it.
type assignment struct {
	manifests.Column
	Conversion
	source string // the stage's column, unless the gate supplies the value
}

// A columnPlanner works out what goes into each column of the target, and the DDL that must come first.
// It never drops or narrows anything.
type columnPlanner struct {
	loadSession
	*Plan
}

func (p *columnPlanner) run() error {
	arriving := p.arriving()
	if !p.targetExists {
		p.createTarget(arriving)
		return nil
	}
	stage := manifests.Table{Dialect: p.Dialect}
	for _, a := range arriving {
		stage.Columns = append(stage.Columns, a.Column)
	}
	partner := manifests.Pair(stage, p.target)
	for i, a := range arriving {
		switch {
		case partner[i] >= 0:
			if err := p.fitInto(p.target.Columns[partner[i]], a); err != nil {
				return err
			}
		case a.source == "" || !p.job.Settings.Ignores(a.Name):
			if err := p.addColumn(a); err != nil {
				return err
			}
		}
	}
	for _, c := range p.target.Columns {
		wouldTakeDefault := c.HasDefault && c.Generated == "" && !c.NotNull
		if wouldTakeDefault && slices.Contains(p.job.Dropped, c.Name) {
			p.assignments = append(p.assignments, assignment{Column: c, Conversion: Conversion{Value: "NULL"}})
		}
	}
	return nil
}

// arriving lists the stage's columns and then the audit columns.
func (p *columnPlanner) arriving() (all []assignment) {
	audits := p.auditColumns()
	for _, c := range p.job.Source.Columns {
		isAudit := slices.ContainsFunc(audits, func(a assignment) bool { return strings.EqualFold(a.Name, c.Name) })
		if !isAudit {
			all = append(all, assignment{c, Conversion{Value: p.Dialect.Quote(c.Name)}, c.Name})
		}
	}
	return append(all, audits...)
}

func (p *columnPlanner) auditColumns() (all []assignment) {
	names := p.job.Settings.Audit
	stage := cmp.Or(p.job.Origin, p.job.Source.Name)
	for _, audit := range [...]struct{ name, typ, value string }{
		{names.LoadedAt, p.syntax.TimestampType, "CURRENT_TIMESTAMP"},
		{names.SourceSchema, "varchar(255)", p.Literal(stage.Schema)},
		{names.SourceTable, "varchar(255)", p.Literal(stage.Table)},
	} {
		folded, err := manifests.ParseName(audit.name, p.Dialect)
		if err == nil && folded.Schema == "" {
			audit.name = folded.Table
		}
		if audit.name != "" {
			column := manifests.Column{Name: audit.name, Type: manifests.ParseType(audit.typ, p.Dialect)}
			all = append(all, assignment{Column: column, Conversion: Conversion{Value: audit.value}})
		}
	}
	return all
}

func (p *columnPlanner) declare(a assignment) string {
	return p.Dialect.Quote(a.Name) + " " + p.syntax.Declare(a.Type)
}

// createTarget makes no column NOT NULL, so that the target can outlive any of them.
func (p *columnPlanner) createTarget(arriving []assignment) {
	columns := sqltext.ListOf(arriving, p.declare)
	p.assignments = arriving
	p.ddl = []string{"CREATE TABLE IF NOT EXISTS " + p.Dialect.QuoteName(p.job.Target) + " (" + columns + ")" + p.syntax.TableOptions}
}

func (p *columnPlanner) addColumn(a assignment) error {
	column := manifests.Column{Name: a.Name, Type: a.Type, HasDefault: a.HasDefault}
	if p.rules.NewColumnType != nil {
		column.Type = p.rules.NewColumnType(a.Type)
	}
	statement := fmt.Sprintf("ALTER %s %s %s %s",
		cmp.Or(p.rules.Kind, "TABLE"), p.Dialect.QuoteName(p.job.Target), p.syntax.AddColumn, p.declare(assignment{Column: column}))
	if p.rules.WhyColumnsFixed != "" {
		p.refuseColumn(a.Name, statement)
		return nil
	}
	p.ddl = append(p.ddl, statement)
	if typefit.Widens(column.Type, a.Type) && a.source != "" { // the target has no type that is as fine
		return p.convertInto(column, a)
	}
	p.assignments = append(p.assignments, assignment{column, a.Conversion, a.source})
	return nil
}

func (p *columnPlanner) refuseColumn(name, statement string) {
	fix := "Have its owner run: " + statement + ";"
	if p.target.View {
		fix = "Add the column to the view and to the table behind it."
	}
	p.Obstacles = append(p.Obstacles, Obstacle{
		Column: name, Subject: "add", Harmful: true,
		Cause: fmt.Sprintf("%s cannot be added to the target, as %s", name, p.rules.WhyColumnsFixed),
		Fix:   fmt.Sprintf("%s To leave it out instead, add %q to the feed's ignore.", fix, name),
	})
}
