package warehouse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

type constraintKind int

const (
	checked     constraintKind = iota // its condition may not be false
	partitioned                       // its condition must be true
	unique
	exclusive
	foreign
)

// A constraint is one of the target's, in SQL over the target's columns.
type constraint struct {
	kind      constraintKind
	name      string
	condition string
	keys      []string
	scope     string // the rows that it is for, if not all

	table      string   // where the other keys are, if not in the target: a parent, or a partition
	parentKeys []string // of a foreign key
	operators  []string // of an exclusion, one for each key
}

// A prober tries the target's constraints on the rows as they would arrive, without inserting any.
type prober struct {
	session
	*Plan
	arriving string   // a FROM clause with the target's name and columns
	unknown  []string // the columns whose values only the insert will tell
}

func (p *prober) run() error {
	if !p.exists || p.job.Identity.Full.Rows == 0 {
		return nil
	}
	if p.terms.opaque != "" {
		p.Notes = append(p.Notes, "The target's constraints were not tried beforehand, as "+p.terms.opaque+".")
		return nil
	}
	required := p.shape()
	if err := p.tryRequired(required); err != nil {
		return err
	}
	for _, c := range p.terms.constraints {
		if err := p.try(c); err != nil {
			return err
		}
	}
	return nil
}

func (p *prober) mentions(sql string) sqlparse.Mentions {
	return sqlparse.MentionsIn(sql, sqlparse.Dialect(p.Dialect))
}

func (p *prober) needsUnknown(sql string) bool {
	return slices.ContainsFunc(p.unknown, p.mentions(sql).Has)
}

// shape builds the arriving rows, and returns the columns in which a NULL would be refused.
func (p *prober) shape() (required []string) {
	given, triggers := map[string]fill{}, p.mentions(p.terms.triggers)
	for _, f := range slices.Concat(p.terms.defaults, p.fills) {
		given[f.Name] = f
	}
	cells := []string{"1 AS " + p.Dialect.Quote("feedgate_row")} // so that the list is never empty
	for _, c := range p.target.Columns {
		f, isGiven := given[c.Name]
		switch misfit := slices.ContainsFunc(p.Obstacles, func(o Obstacle) bool { return o.Column == c.Name }); {
		case misfit, triggers.Has(c.Name), c.Generated == "*", c.Generated == "" && c.HasDefault && !isGiven:
			p.unknown = append(p.unknown, c.Name)
			continue
		case c.Generated != "":
			continue
		case !isGiven && c.NotNull:
			p.unknown, p.Obstacles = append(p.unknown, c.Name), append(p.Obstacles, p.absent(c))
			continue
		case c.NotNull && !slices.Contains(p.terms.numbered, c.Name) && !p.isFilled(f):
			required = append(required, c.Name)
		}
		value := p.engine.stored(cmp.Or(f.value, "NULL"), cmp.Or(f.Type, c.Type))
		cells = append(cells, value+" AS "+p.Dialect.Quote(c.Name))
	}
	p.selectFrom(list(cells), p.Dialect.QuoteName(p.job.Source.Name))
	return append(required, p.generate()...)
}

// isFilled reports whether the check has already shown a value to be there in every row.
func (p *prober) isFilled(f fill) bool {
	found := p.job.Columns[f.source]
	return found != nil && found.Nulls.Count == 0 && p.job.Checked.Where == ""
}

// isDistinct reports whether the check has already shown that a key does not repeat in the stage.
func (p *prober) isDistinct(keys []string) bool {
	checked := p.job.Checked
	return len(checked.Key) > 0 && checked.Where == "" && p.job.Duplicates.Count == 0 && !slices.ContainsFunc(checked.Key, func(part string) bool {
		i := slices.IndexFunc(p.fills, func(f fill) bool { return f.source == part && f.Type == typeOf(p.job.Source, part) })
		return i < 0 || !slices.Contains(keys, p.fills[i].Name) && !slices.Contains(keys, p.Dialect.Quote(p.fills[i].Name))
	})
}

func (p *prober) selectFrom(cells, from string) {
	p.arriving = fmt.Sprintf("(SELECT %s FROM %s) %s", cells, from, p.Dialect.Quote(p.job.Target.Table))
}

// generate adds the columns that the target computes, and returns those that may not be NULL.
func (p *prober) generate() (required []string) {
	for _, c := range p.target.Columns {
		if c.Generated == "" || slices.Contains(p.unknown, c.Name) {
			continue
		}
		if p.needsUnknown(c.Generated) {
			p.unknown = append(p.unknown, c.Name)
			continue
		}
		own := p.Dialect.Quote(p.job.Target.Table)
		p.selectFrom(own+".*, "+p.engine.stored(c.Generated, c.Type)+" AS "+p.Dialect.Quote(c.Name), p.arriving)
		name := p.Dialect.Quote(c.Name)
		computes := constraint{name: "the formula of " + c.Name, condition: name + " IS NULL OR " + p.asText(name) + " IS NOT NULL"}
		if p.terms.constraints = append(p.terms.constraints, computes); c.NotNull {
			required = append(required, c.Name)
		}
	}
	return required
}

func (p *prober) absent(c manifests.Column) Obstacle {
	return Obstacle{
		Column: c.Name, Subject: "absent", Absent: true,
		Cause: "the target requires it, and has no default",
		Fix:   "Have the source restore " + c.Name + ", or give it a default or drop its NOT NULL in the target.",
	}
}

// tryRequired counts the NULLs of all the columns in one pass.
func (p *prober) tryRequired(columns []string) error {
	if len(columns) == 0 {
		return nil
	}
	counts := mapped(columns, func(name string) string { return "count(*) - count(" + p.Dialect.Quote(name) + ")" })
	r, err := p.one("SELECT " + list(counts) + " FROM " + p.arriving)
	if err != nil {
		e, err := p.stumbled(p.job, err)
		p.report(constraint{name: "NOT NULL"}, e, "a value cannot be computed", "Mend the rows in the stage.")
		return err
	}
	for i, name := range columns {
		if nulls := (evidence{rows: number(r[i])}); nulls.found() {
			o := nulls.obstacle(name, "null", name+" is NOT NULL in the target, and NULL")
			o.Fix = "Fill " + name + " in the stage, or drop its NOT NULL in the target."
			p.Obstacles = append(p.Obstacles, o)
		}
	}
	return nil
}

// named returns the target's columns that a constraint is about.
func (p *prober) named(c constraint) []string {
	mentions := p.mentions(list(append([]string{c.condition}, c.keys...)))
	return slices.DeleteFunc(columnNames(p.target), func(name string) bool { return !mentions.Has(name) })
}

// A question finds the arriving rows that a constraint would refuse for one reason.
type question struct {
	where      string
	cause, fix string
}

func (p *prober) try(c constraint) error {
	if p.needsUnknown(list(append([]string{c.condition, c.scope}, c.keys...))) {
		return nil
	}
	shown := mapped(p.named(c), p.Dialect.Quote)
	for _, q := range p.questions(c) {
		e, err := p.ask(p.job, shown[:min(len(shown), 4)], p.arriving+" WHERE "+allOf(c.scope, q.where))
		if err != nil {
			return err
		}
		p.report(c, e, q.cause, q.fix)
	}
	return nil
}

func (p *prober) report(c constraint, e evidence, cause, fix string) {
	switch {
	case e.unasked:
		p.Notes = append(p.Notes, fmt.Sprintf("%s could not be tried beforehand: %s.", c.name, e.failure))
	case e.found():
		o := e.obstacle(list(p.named(c)), cause, cause)
		o.Fix = fix
		p.Obstacles = append(p.Obstacles, o)
	}
}

func (p *prober) questions(c constraint) []question {
	columns, target := list(p.named(c)), p.Dialect.QuoteName(p.job.Target)
	table := cmp.Or(c.table, target)
	switch c.kind {
	case partitioned:
		return []question{{
			"NOT coalesce(" + c.condition + ", 1 = 0)", "the target has no partition for " + columns,
			"Create the partition that these rows belong in, or mend " + columns + " in the stage.",
		}}
	case unique:
		return p.repeats(c, table)
	case exclusive:
		return p.clashes(c, table)
	case foreign:
		orphan := noneNull(c.keys) + " AND " + p.lacks(c, table)
		if c.table == "" { // a row's parent may arrive with it
			orphan += " AND " + p.lacks(c, "(SELECT * FROM "+p.arriving+")")
		}
		return []question{{
			orphan, fmt.Sprintf("%s is missing from %s (%s)", columns, strings.NewReplacer(`"`, "", "`", "").Replace(table), c.name),
			"Load the parent rows first, or remove these rows from the stage.",
		}}
	}
	return []question{{"NOT (" + c.condition + ")", "the target refuses the values by " + c.name, "Mend those rows in the stage, or change the target."}}
}

func (p *prober) repeats(c constraint, table string) []question {
	among := func(from string) string {
		return fmt.Sprintf("(%s) IN (SELECT %[1]s FROM %s WHERE %s", list(c.keys), from, allOf(c.scope))
	}
	rule := fmt.Sprintf("%s must be unique (%s)", list(p.named(c)), c.name)
	all := []question{{
		among(table) + ")", rule + ", and the target already has it",
		"Remove those rows from the stage or, if they replace older ones, delete the older ones from the target.",
	}}
	if p.isDistinct(c.keys) {
		return all
	}
	repeated := among(p.arriving) + " GROUP BY " + list(c.keys) + " HAVING count(*) > 1)"
	return append(all, question{repeated, rule + ", and repeats", "Remove the repeats from the stage."})
}

func (p *prober) lacks(c constraint, parent string) string {
	matches := make([]string, len(c.keys))
	for i, key := range c.keys {
		matches[i] = "feedgate_parent." + c.parentKeys[i] + " = " + p.Dialect.Quote(p.job.Target.Table) + "." + key
	}
	return "NOT EXISTS (SELECT 1 FROM " + parent + " feedgate_parent WHERE " + allOf(matches...) + ")"
}

// mostPaired bounds the rows that are compared each with each, since the stage has no index to help.
const mostPaired = 5000

func (p *prober) clashes(c constraint, table string) []question {
	var theirs, clash []string
	for i, key := range c.keys {
		theirs = append(theirs, fmt.Sprintf("%s AS feedgate_key%d", key, i))
		clash = append(clash, fmt.Sprintf("feedgate_key%d %s (%s)", i, c.operators[i], key))
	}
	clashing := func(from string) string {
		return fmt.Sprintf("FROM (SELECT %s FROM %s WHERE %s) other WHERE %s", list(theirs), from, allOf(c.scope), allOf(clash...))
	}
	fix := "Remove the rows that clash from the stage."
	all := []question{{"EXISTS (SELECT " + clashing(table) + ")", "rows of the target clash with the stage's by " + c.name, fix}}
	if p.job.Identity.Full.Rows > mostPaired {
		p.Notes = append(p.Notes, fmt.Sprintf("%s was not tried within the stage, which has over %s.", c.name, words.Count(mostPaired, "row")))
		return all
	}
	return append(all, question{"(SELECT count(*) " + clashing(p.arriving) + ") > 1", "rows of the stage clash with each other by " + c.name, fix})
}
