package warehouse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// A fill is one column of the target, and what goes into it.
type fill struct {
	manifests.Column
	conversion
	source string // the stage's column, unless the gate supplies the value
}

// A columnPlanner works out what goes into each column of the target, and the DDL that must come first.
// It never drops or narrows anything.
type columnPlanner struct {
	session
	*Plan
}

func (s session) declare(t manifests.Type) string {
	collation := t.Collation
	if t.Collation = ""; collation == "" {
		return t.String()
	}
	return t.String() + " COLLATE " + s.collate(collation)
}

// arriving lists the stage's columns and then the audit columns.
func (p *columnPlanner) arriving() []fill {
	audit, source := p.job.Settings.Audit, p.job.Source
	var audits []fill
	for _, a := range [...]struct{ name, typ, value string }{
		{audit.LoadedAt, p.timestamp, "CURRENT_TIMESTAMP"},
		{audit.SourceSchema, "varchar(255)", p.literal(source.Name.Schema)},
		{audit.SourceTable, "varchar(255)", p.literal(source.Name.Table)},
	} {
		if folded, err := manifests.ParseName(a.name, p.Dialect); err == nil && folded.Schema == "" {
			a.name = folded.Table
		}
		if a.name != "" {
			column := manifests.Column{Name: a.name, Type: manifests.ParseType(a.typ, p.Dialect)}
			audits = append(audits, fill{Column: column, conversion: conversion{value: a.value}})
		}
	}
	var all []fill
	for _, c := range source.Columns {
		if !slices.ContainsFunc(audits, func(a fill) bool { return strings.EqualFold(a.Name, c.Name) }) {
			all = append(all, fill{c, conversion{value: p.Dialect.Quote(c.Name)}, c.Name})
		}
	}
	return append(all, audits...)
}

func (p *columnPlanner) run() error {
	arriving := p.arriving()
	if !p.exists {
		p.create(arriving)
		return nil
	}
	stage := manifests.Table{Dialect: p.Dialect}
	for _, f := range arriving {
		stage.Columns = append(stage.Columns, f.Column)
	}
	partner := manifests.Pair(stage, p.target)
	for i, f := range arriving {
		switch {
		case partner[i] >= 0:
			if err := p.adapt(p.target.Columns[partner[i]], f); err != nil {
				return err
			}
		case f.source == "" || !p.job.Settings.Ignores(f.Name):
			p.add(f)
		}
	}
	for _, c := range p.target.Columns {
		if c.HasDefault && c.Generated == "" && !c.NotNull && slices.Contains(p.job.Dropped, c.Name) {
			p.fills = append(p.fills, fill{Column: c, conversion: conversion{value: "NULL"}})
		}
	}
	return nil
}

// create makes no column NOT NULL, so that the target can outlive any of them.
func (p *columnPlanner) create(fills []fill) {
	columns := mapped(fills, func(f fill) string { return p.Dialect.Quote(f.Name) + " " + p.declare(f.Type) })
	p.fills = fills
	p.ddl = []string{"CREATE TABLE IF NOT EXISTS " + p.Dialect.QuoteName(p.job.Target) + " (" + list(columns) + ")" + p.tableOptions}
}

func (p *columnPlanner) add(f fill) {
	if p.terms.newType != nil {
		f.Type = p.terms.newType(f.Type)
	}
	statement := fmt.Sprintf("ALTER TABLE %s %s %s %s", p.Dialect.QuoteName(p.job.Target), p.addColumn, p.Dialect.Quote(f.Name), p.declare(f.Type))
	if p.terms.frozen == "" {
		f.NotNull, f.Generated = false, ""
		p.fills, p.ddl = append(p.fills, f), append(p.ddl, statement)
		return
	}
	fix := "Have its owner run: " + statement + ";"
	if p.target.View {
		fix = "Add the column to the view and to the table behind it."
	}
	p.Obstacles = append(p.Obstacles, Obstacle{
		Column: f.Name, Subject: "add", harmful: true,
		Cause: fmt.Sprintf("%s cannot be added to the target, as %s", f.Name, p.terms.frozen),
		Fix:   fmt.Sprintf("%s To leave it out instead, add %q to the feed's ignore.", fix, f.Name),
	})
}

// adapt finds how the target's column can take what arrives: as it is, widened, or converted.
func (p *columnPlanner) adapt(have manifests.Column, f fill) (err error) {
	if have.Generated != "" {
		return nil
	}
	if f.source == "" && f.Type.Family == manifests.Timestamp { // which the column may keep as coarsely as it likes
		p.fills = append(p.fills, fill{Column: have, conversion: f.conversion})
		return nil
	}
	widens := compareValues(have.Type, f.Type) == manifests.Widened && f.source != ""
	if widens && have.Type.Family == manifests.Enum && f.Type.Family == manifests.Text { // an enum stays one for as long as it can
		_, misfits, err := p.convert(f, have.Type)
		if widens = misfits.found(); err != nil {
			return err
		}
	}
	var inTheWay []string
	if widens {
		if inTheWay, err = p.widen(&have, f.Type); err != nil {
			return err
		}
	}
	way, misfits, err := p.convert(f, have.Type)
	if err != nil {
		return err
	}
	if misfits.found() {
		return p.refuse(have, f, misfits)
	}
	if inTheWay != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("Every value of %s fits, so it stays %s: %s in the way of widening it.",
			have.Name, have.Type, are(inTheWay)))
	}
	p.fills = append(p.fills, fill{have, way, f.source})
	return nil
}

// widen gives a column the wider type if it can, and otherwise returns whatever is in the way.
func (p *columnPlanner) widen(c *manifests.Column, wider manifests.Type) (inTheWay []string, err error) {
	wider.Collation = c.Type.Collation
	r, err := p.engine.retyping(p.session, p.job.Target, *c, wider)
	if err == nil && r.inPlace && r.inTheWay == nil && p.terms.frozen == "" {
		c.Type, p.ddl = wider, append(p.ddl, r.statements...)
	}
	return r.inTheWay, err
}

// compareValues is [manifests.Compare] without the collation, which loses no value.
func compareValues(before, after manifests.Type) manifests.Kind {
	before.Collation, after.Collation = "", ""
	return manifests.Compare(before, after)
}

// holds reports whether a column takes every value of another type without being told how.
// A decimal may be NaN and an enum is stored as a number, so a change of family is not taken on trust.
func holds(to, from manifests.Type) bool {
	change := compareValues(to, from)
	return change == "" || change == manifests.Narrowed && (to.Family == from.Family || from.Family == manifests.Integer)
}

// convert returns the first way that every value survives or, if there is none, the values that the best one loses.
func (p *columnPlanner) convert(f fill, to manifests.Type) (conversion, evidence, error) {
	var worst evidence
	for _, way := range p.engine.conversions(f.value, f.Type, to) {
		if way.lost == "" {
			return way, evidence{}, nil
		}
		way.lost = allOf(f.value+" IS NOT NULL", way.lost)
		misfits, err := p.ask(p.job, []string{f.value}, p.Dialect.QuoteName(p.job.Source.Name)+" WHERE "+way.lost)
		if err != nil || !misfits.found() {
			return way, misfits, err
		}
		if !worst.found() || worst.unasked {
			worst = misfits
		}
	}
	return conversion{}, worst, nil
}

func (p *columnPlanner) refuse(have manifests.Column, f fill, misfits evidence) error {
	o := misfits.obstacle(have.Name, "type", fmt.Sprintf("%s does not fit the target's %s", have.Name, have.Type))
	o.harmful, o.Fix = true, "Have the source send values that fit."
	if isMoment(have.Type) && holds(have.Type, f.Type) { // then no other type would take them either
		p.Obstacles = append(p.Obstacles, o)
		return nil
	}
	r, err := p.engine.retyping(p.session, p.job.Target, have, p.roomFor(have.Type, f.Type))
	o.Fix += fmt.Sprintf(" Or run: %s;", strings.Join(r.statements, "; "))
	if r.inTheWay != nil {
		o.Cause += fmt.Sprintf(", and %s in the way of changing it", are(r.inTheWay))
		o.Fix += fmt.Sprintf(" First remove what is in the way, and afterwards put it back: %s.", list(r.inTheWay))
	}
	p.Obstacles = append(p.Obstacles, o)
	return err
}

// roomFor is a type that holds both what the target has and what arrives.
func (p *columnPlanner) roomFor(have, arriving manifests.Type) manifests.Type {
	exact := func(t manifests.Type) bool { return t.Family == manifests.Integer || t.Family == manifests.Decimal }
	numeric := func(t manifests.Type) bool { return (exact(t) || t.Family == manifests.Float) && !t.Array }
	spelling := p.anyText
	switch {
	case compareValues(have, arriving) == manifests.Widened, arriving.Family == manifests.Binary, isMoment(have) && isMoment(arriving):
		return arriving
	case numeric(have) && numeric(arriving) && exact(have) && exact(arriving):
		spelling = fmt.Sprintf("decimal(38,%d)", max(have.Scale, arriving.Scale))
	case numeric(have) && numeric(arriving):
		spelling = "double precision"
	}
	return manifests.ParseType(spelling, p.Dialect)
}

func isMoment(t manifests.Type) bool {
	return t.Family == manifests.Date || t.Family == manifests.Timestamp
}

// changesMeaning reports whether a value would be another one in the new type, even if it could be turned back:
// a time would be read in the session's zone, and bytes would be spelled out.
func changesMeaning(from, to manifests.Type) bool {
	timed := func(t manifests.Type) bool { return isMoment(t) || t.Family == manifests.Time }
	return timed(from) && timed(to) && from.Zoned != to.Zoned || (from.Family == manifests.Binary) != (to.Family == manifests.Binary)
}

// spellsFraction reports whether text goes into a type with decimals, where 1.5 and 1.50 are the same value.
func spellsFraction(from, to manifests.Type) bool {
	return from.Family == manifests.Text && (to.Family == manifests.Decimal || to.Family == manifests.Float) && !from.Array && !to.Array
}

// unpadded is the text of a number without the zeros that end its fraction.
func unpadded(text string) string {
	return fmt.Sprintf("CASE WHEN %s LIKE '%%.%%' THEN rtrim(rtrim(%[1]s, '0'), '.') ELSE %[1]s END", text)
}

func are(things []string) string {
	return words.List(things, len(things)) + " " + words.Pick(len(things), "is", "are")
}
