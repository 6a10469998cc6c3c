package warehouse

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// A constraintChecker tries the target's constraints on the rows as they would arrive, without inserting any.
type constraintChecker struct {
	loadSession
	*Plan
	arriving string   // a FROM clause with the target's name and columns
	unknown  []string // the columns whose values only the insert will tell
}

// A violation is one way in which arriving rows may break a constraint.
type violation struct {
	where      string // finds the rows
	cause, fix string
}

func (p *constraintChecker) run() error {
	if !p.targetExists || p.job.Identity.Full.Rows == 0 {
		return nil
	}
	if why := p.rules.WhyConstraintsUnknown; why != "" {
		p.Notes = append(p.Notes, "The target's constraints were not tried beforehand, as "+why+".")
		return nil
	}
	required := p.buildArriving(p.rows.loading())
	if err := p.checkNotNull(required); err != nil {
		return err
	}
	for _, c := range p.rules.Constraints {
		if err := p.check(c); err != nil {
			return err
		}
	}
	return p.checkUpdated()
}

func (p *constraintChecker) mentions(sql ...string) script.Mentions {
	return script.MentionsIn(sqltext.List(sql), dialect.Of(p.Dialect))
}

func (p *constraintChecker) needsUnknown(sql ...string) bool {
	return slices.ContainsFunc(p.unknown, p.mentions(sql...).Has)
}

// columnsOf returns the target's columns that a constraint is about.
func (p *constraintChecker) columnsOf(c Constraint) []string {
	mentions := p.mentions(c.Condition, sqltext.List(c.Keys))
	return slices.DeleteFunc(columnNames(p.target), func(name string) bool { return !mentions.Has(name) })
}

// checkNotNull counts the NULLs of all the columns in one pass.
func (p *constraintChecker) checkNotNull(columns []string) error {
	if len(columns) == 0 {
		return nil
	}
	counts := sqltext.ListOf(columns, func(name string) string { return "count(*) - count(" + p.Dialect.Quote(name) + ")" })
	r, err := p.One("SELECT " + counts + " FROM " + p.arriving)
	if err != nil {
		result, err := p.failedProbe(p.job, err)
		p.report(Constraint{Name: "NOT NULL"}, violation{cause: "a value cannot be computed", fix: "Mend the rows in the stage."}, result)
		return err
	}
	for i, name := range columns {
		nulls := probeResult{rows: number(r[i])}
		if nulls.found() {
			fix := "Fill " + name + " in the stage, or drop its NOT NULL in the target."
			o := nulls.obstacle(name, "null", name+" is NOT NULL in the target, and NULL", fix)
			o.Rejectable = true
			p.Obstacles = append(p.Obstacles, o)
		}
	}
	return nil
}

const maxSampleColumns = 4

func (p *constraintChecker) check(c Constraint) error {
	if p.needsUnknown(c.Condition, c.Scope, sqltext.List(c.Keys)) {
		return nil
	}
	columns := p.columnsOf(c)
	shown := sqltext.Map(columns[:min(len(columns), maxSampleColumns)], func(name string) string {
		return p.textOf(p.Dialect.Quote(name), typeOf(p.target, name))
	})
	for _, v := range p.violations(c) {
		result, err := p.probe(p.job, shown, p.arriving+" WHERE "+sqltext.AllOf(c.Scope, v.where))
		if err != nil {
			return err
		}
		p.report(c, v, result)
	}
	return nil
}

func (p *constraintChecker) report(c Constraint, v violation, result probeResult) {
	switch {
	case result.queryRefused:
		p.Notes = append(p.Notes, fmt.Sprintf("%s could not be tried beforehand: %s.", c.Name, result.failure))
	case result.found():
		o := result.obstacle(sqltext.List(p.columnsOf(c)), v.cause, v.cause, v.fix)
		o.Rejectable = result.rows > 0 && (c.Kind == Check || c.Kind == Partition)
		if !slices.ContainsFunc(p.Obstacles, func(said Obstacle) bool { return said.Subject == o.Subject }) {
			p.Obstacles = append(p.Obstacles, o)
		}
	}
}

func (p *constraintChecker) violations(c Constraint) []violation {
	table := cmp.Or(c.Table, p.Dialect.QuoteName(p.job.Target))
	switch c.Kind {
	case Partition:
		columns := sqltext.List(p.columnsOf(c))
		return []violation{{
			where: "NOT " + sqltext.Holds(c.Condition),
			cause: "the target has no partition for " + columns,
			fix:   "Create the partition that these rows belong in, or mend " + columns + " in the stage.",
		}}
	case Unique:
		return p.duplicates(c, table)
	case Exclusion:
		if p.job.Settings.Merges() { // a row would clash with the one that it replaces
			p.Notes = append(p.Notes, c.Name+" was not tried beforehand, as the feed merges.")
			return nil
		}
		return p.clashes(c, table)
	case ForeignKey:
		if parent, err := manifests.ParseName(c.Table, p.Dialect); err == nil && slices.ContainsFunc(p.job.Arriving, parent.Matches) {
			p.Notes = append(p.Notes, c.Name+" will be tried once its parent has loaded.")
			return nil
		}
		return p.orphans(c, table)
	}
	return []violation{{
		where: "NOT (" + c.Condition + ")",
		cause: "the target refuses the values by " + c.Name,
		fix:   "Mend those rows in the stage, or change the target.",
	}}
}

func (p *constraintChecker) duplicates(c Constraint, table string) []violation {
	keys := sqltext.List(c.Keys)
	rule := fmt.Sprintf("%s must be unique (%s)", sqltext.List(p.columnsOf(c)), c.Name)
	inTarget := violation{
		where: fmt.Sprintf("(%s) IN (SELECT %[1]s FROM %s WHERE %s)", keys, table, sqltext.AllOf(c.Scope)),
		cause: rule + ", and the target already has it",
		fix:   "Remove those rows from the stage or, if they replace older ones, delete the older ones from the target.",
	}
	if p.job.Settings.Merges() { // the row that it replaces is not in its way
		withKey := sqltext.Map(p.keyColumns(), func(a assignment) string { return p.Dialect.Quote(a.Name) })
		isReplacement := fmt.Sprintf("(%s) IN (SELECT %[1]s FROM %s)", sqltext.List(append(withKey, keys)), table)
		inTarget.where += " AND NOT " + sqltext.Holds(isReplacement)
	}
	if p.isKnownDistinct(c.Keys) {
		return []violation{inTarget}
	}
	named, names := numbered(c.Keys, "feedgate_key") // since MySQL will not group by an expression here
	inStage := violation{
		where: fmt.Sprintf("(%s) IN (SELECT %s FROM (SELECT %s FROM %s WHERE %s) k GROUP BY %[2]s HAVING count(*) > 1)",
			keys, sqltext.List(names), named, p.arriving, sqltext.AllOf(c.Scope)),
		cause: rule + ", and repeats",
		fix:   "Remove the repeats from the stage.",
	}
	return []violation{inTarget, inStage}
}

// isKnownDistinct reports whether the check has already shown that a key does not repeat in the stage.
func (p *constraintChecker) isKnownDistinct(keys []string) bool {
	checked := p.job.Checked
	if len(checked.Key) == 0 || checked.Where != "" || p.job.Duplicates.Count != 0 {
		return false
	}
	for _, part := range checked.Key {
		unconverted := func(a assignment) bool { return a.source == part && a.Type == typeOf(p.job.Source.Table, part) }
		i := slices.IndexFunc(p.assignments, unconverted)
		if i < 0 {
			return false
		}
		name := p.assignments[i].Name
		if !slices.Contains(keys, name) && !slices.Contains(keys, p.Dialect.Quote(name)) {
			return false
		}
	}
	return true
}

func (p *constraintChecker) orphans(c Constraint, parent string) []violation {
	orphan := sqltext.NoneNull(c.Keys) + " AND " + p.keyIsMissingFrom(c, parent)
	if c.Table == "" { // a row's parent may arrive with it
		orphan += " AND " + p.keyIsMissingFrom(c, "(SELECT * FROM "+p.arriving+")")
	}
	unquoted := strings.NewReplacer(`"`, "", "`", "").Replace(parent)
	return []violation{{
		where: orphan,
		cause: fmt.Sprintf("%s is missing from %s (%s)", sqltext.List(p.columnsOf(c)), unquoted, c.Name),
		fix:   "Load the parent rows first, or remove these rows from the stage.",
	}}
}

func (p *constraintChecker) keyIsMissingFrom(c Constraint, parent string) string {
	matches := make([]string, len(c.Keys))
	for i, key := range c.Keys {
		matches[i] = "feedgate_parent." + c.ParentKeys[i] + " = " + p.Dialect.Quote(p.job.Target.Table) + "." + key
	}
	return "NOT EXISTS (SELECT 1 FROM " + parent + " feedgate_parent WHERE " + sqltext.AllOf(matches...) + ")"
}

// maxPairedRows bounds the rows that are compared each with each, since the stage has no index to help.
const maxPairedRows = 5000

func (p *constraintChecker) clashes(c Constraint, table string) []violation {
	var otherKeys, clash []string
	for i, key := range c.Keys {
		otherKeys = append(otherKeys, fmt.Sprintf("%s AS feedgate_key%d", key, i))
		clash = append(clash, fmt.Sprintf("feedgate_key%d %s (%s)", i, c.Operators[i], key))
	}
	clashingIn := func(from string) string {
		others := fmt.Sprintf("SELECT %s FROM %s WHERE %s", sqltext.List(otherKeys), from, sqltext.AllOf(c.Scope))
		return "FROM (" + others + ") other WHERE " + sqltext.AllOf(clash...)
	}
	const fix = "Remove the rows that clash from the stage."
	inTarget := violation{
		where: "EXISTS (SELECT " + clashingIn(table) + ")",
		cause: "rows of the target clash with the stage's by " + c.Name,
		fix:   fix,
	}
	if p.job.Identity.Full.Rows > maxPairedRows {
		limit := words.Count(maxPairedRows, "row")
		p.Notes = append(p.Notes, fmt.Sprintf("%s was not tried within the stage, which has over %s.", c.Name, limit))
		return []violation{inTarget}
	}
	inStage := violation{
		where: "(SELECT count(*) " + clashingIn(p.arriving) + ") > 1",
		cause: "rows of the stage clash with each other by " + c.Name,
		fix:   fix,
	}
	return []violation{inTarget, inStage}
}

// numbered gives each expression a name that no column has. It returns the list for a SELECT, and the names.
func numbered(expressions []string, prefix string) (list string, names []string) {
	var named []string
	for i, expression := range expressions {
		names = append(names, prefix+strconv.Itoa(i))
		named = append(named, expression+" AS "+names[i])
	}
	return sqltext.List(named), names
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
