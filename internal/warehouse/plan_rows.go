package warehouse

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// Rejecting says where rejected rows go, and which of the feed's own rules reject them. The target's rules always do.
type Rejecting struct {
	Table        manifests.Name
	Required     []string // the stage's columns in which a NULL does
	RepeatedKeys bool
}

// A Reject counts the rows that are rejected for one reason.
type Reject struct {
	Reason string
	Rows   int64
}

func (p *Plan) rejected() (total int64) {
	for _, r := range p.Rejects {
		total += r.Rows
	}
	return total
}

// A rowSorter writes a plan's sorting, and counts what it sets aside.
type rowSorter struct {
	loadSession
	*Plan
}

func (p *rowSorter) run() error {
	merges := p.job.Settings.Merges()
	if merges && !p.canMerge() {
		return nil
	}
	if p.job.Rejecting != nil {
		if err := p.sortByFaults(); err != nil {
			return err
		}
	}
	if merges && (p.job.Duplicates.Count > 0 || p.job.Checked.Key == nil) {
		if err := p.rankRepeats(); err != nil {
			return err
		}
	}
	if p.job.Rejecting == nil || p.rows.sorted == "" {
		return nil
	}
	return p.Each("SELECT feedgate_fault, count(*) FROM "+p.rows.rejected()+" GROUP BY 1 ORDER BY 2 DESC, 1", func(r Row) {
		p.Rejects = append(p.Rejects, Reject{r[0], number(r[1])})
	})
}

// canMerge reports whether the columns that a merge goes by all load. Where it cannot be sure of the newest row, it leaves an obstacle.
func (p *rowSorter) canMerge() bool {
	o := Obstacle{Subject: "merge", Harmful: true, Fix: "Have the source send it again, or map its new name to it."}
	switch newestBy := p.job.Settings.NewestBy; {
	case p.keyColumns() == nil:
		o.Column, o.Absent = p.job.AbsentKey, p.job.AbsentKey != ""
		o.Cause = "the key that the feed merges by does not load"
	case newestBy != "" && p.job.Source.Find(newestBy) < 0 && p.newestBy() == nil:
		o.Column, o.Absent, o.Cause = newestBy, true, "the merge needs it to tell which row is newest"
	case newestBy != "" && p.newestBy() == nil:
		o.Cause = newestBy + ", which says which row is newest, does not load"
	case newestBy != "" && p.sortsAsText(*p.newestBy()):
		o.Cause = fmt.Sprintf("%s says which row is newest, and the target has it as text, which sorts otherwise", newestBy)
		o.Fix = "Give the target's column the type that arrives."
	case newestBy == "" && p.job.Overtaken:
		o.Cause = "a later load has overtaken this delivery, so a merge could put older rows over newer ones"
		o.Fix = "If it is a new delivery with earlier rows, append it under a new --load-id. Otherwise leave it out, or set newest_by."
	default:
		return true
	}
	if p.Obstacles == nil { // or else one of them is the reason
		p.Obstacles = append(p.Obstacles, o)
	}
	p.Obstacles[0].Harmful = true
	return false
}

func (p *rowSorter) sortsAsText(a assignment) bool {
	arrives := typeOf(p.job.Source.Table, a.source).Family
	return a.Type.Family == manifests.Text && arrives != manifests.Text && arrives != manifests.Date
}

func (p *rowSorter) key() []string { return sqltext.Map(p.job.Key, p.Dialect.Quote) }

func (p *rowSorter) repeatedKey() string { return "key " + sqltext.List(p.job.Key) + " repeats" }

func (p *rowSorter) sortByFaults() error {
	ofTarget := constraintChecker{loadSession: p.loadSession, Plan: new(*p.Plan)} // a copy, since it notes what it finds
	ofTarget.Obstacles, ofTarget.rules.Constraints = slices.Clone(p.Obstacles), slices.Clone(p.rules.Constraints)
	if faults := slices.Concat(p.rows.faults, p.feedsFaults()); len(faults) > 0 {
		p.rows.sorted = fmt.Sprintf("(SELECT %s, %s AS feedgate_fault FROM %s)", p.rows.columns(), p.firstReason(faults), p.rows.all())
	}
	ofTarget.rows = p.rows
	sorted, err := ofTarget.sortByConstraints()
	p.rows.sorted = sorted
	return err
}

// feedsFaults are those of the rules on rows, which see only the rows that meet the feed's where.
func (p *rowSorter) feedsFaults() (faults []fault) {
	counts := sqltext.True
	if where := p.job.Checked.Where; where != "" {
		counts = "(" + where + "\n)"
	}
	for _, name := range p.job.Rejecting.Required {
		faults = append(faults, fault{counts + " AND " + p.Dialect.Quote(name) + " IS NULL", name + " is required"})
	}
	if p.job.Rejecting.RepeatedKeys && p.job.Duplicates.Count > 0 && !p.job.Settings.Merges() {
		repeats := fmt.Sprintf("%s AND %s AND %s OVER (PARTITION BY %s) > 1",
			counts, sqltext.AnyValue(p.key()), countIf(counts), sqltext.List(p.key()))
		faults = append(faults, fault{repeats, p.repeatedKey()})
	}
	return faults
}

// rankRepeats puts the newest row of each key first. A key is tied if its newest rows differ.
func (p *rowSorter) rankRepeats() error {
	from := p.rows.sorted
	if from == "" {
		from = fmt.Sprintf("(SELECT %s, %s AS feedgate_fault FROM %s)", p.rows.columns(), p.firstReason(nil), p.rows.all())
	}
	byAge, byValue := p.orders()
	ofKey := "PARTITION BY CASE WHEN feedgate_fault IS NULL THEN 1 END, " + sqltext.List(p.key())
	ranks := fmt.Sprintf("(SELECT %s, feedgate_fault, rank() OVER (%s ORDER BY %s) AS feedgate_age, "+
		"dense_rank() OVER (%[2]s ORDER BY %[4]s) AS feedgate_variant, row_number() OVER (%[2]s ORDER BY %[4]s) AS feedgate_number "+
		"FROM %s s)",
		p.rows.columns(), ofKey, byAge, byValue, from)
	hasKey := sqltext.AnyValue(p.key())
	tied := fmt.Sprintf("feedgate_fault IS NULL AND %s AND max(CASE WHEN feedgate_age = 1 THEN feedgate_variant END) OVER (%s) > 1",
		hasKey, ofKey)
	withTies := func(reason string) string {
		return fmt.Sprintf("(SELECT %s, %s AS feedgate_fault, CASE WHEN %s THEN feedgate_number ELSE 1 END AS feedgate_place FROM %s s)",
			p.rows.columns(), reason, hasKey, ranks)
	}
	p.rows.ranked = true
	if p.job.Rejecting != nil && p.job.Rejecting.RepeatedKeys {
		p.rows.sorted = withTies("coalesce(feedgate_fault, " + p.firstReason([]fault{{tied, p.repeatedKey()}}) + ")")
		return nil
	}
	p.rows.sorted = withTies("feedgate_fault")
	return p.tallyKeys(&p.Ties, p.loadSession, withTies(p.firstReason([]fault{{tied, "tied"}}))+" s WHERE feedgate_fault IS NOT NULL")
}

// orders are two for the rows of one key: the newest first, and that with ties broken by every other value.
func (p *rowSorter) orders() (byAge, byValue string) {
	order := []string{p.key()[0]} // which is the same for all, so that the list is never empty
	if newest := p.newestBy(); newest != nil {
		value := p.loader.AsStored(newest.Value, newest.Type)
		order = []string{"CASE WHEN " + value + " IS NULL THEN 1 ELSE 0 END", value + " DESC"}
	}
	byAge = sqltext.List(order)
	for _, name := range p.job.Checked.Columns {
		order = append(order, fmt.Sprintf(p.syntax.Fingerprint, p.Dialect.Quote(name)))
	}
	return byAge, sqltext.List(order)
}

// tallyKeys counts the rows that a FROM clause yields, and shows the key of one.
func (p *Plan) tallyKeys(tally *rows.Tally, s loadSession, from string) error {
	shown := sqltext.Map(p.job.Key, func(name string) string { return s.textOf(s.Dialect.Quote(name), typeOf(p.job.Source.Table, name)) })
	found, err := s.probe(p.job, shown, from)
	if err == nil && found.failure != "" {
		err = s.Problem("the keys of %s could not be compared: %s", p.job.Source.Name, found.failure).Try("%s", nextSteps[Refused])
	}
	*tally = rows.Tally{Count: found.rows, Samples: found.samples}
	return err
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
