package cells

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// A Result is what the rows held. Columns that the expected table has are spelled as it spells them.
type Result struct {
	Table   manifests.Table
	Profile rows.Profile
	Columns map[string]*Column
	Notes   []string
	Trailer int // how many rows were taken for totals or a footer, in the file that has the most
}

// A Column is what only a file can say about a column.
type Column struct {
	Header   string     // its name as the file spells it
	Renamed  bool       // the file has it under another name
	Misfits  rows.Tally // the values that the expected type does not hold
	Format   string     // how its dates or numbers are spelled
	Previous string     // how they were spelled, if that was otherwise
	Habits   Habits
	Values   map[string]rows.Tally // every one, if the request has a test of them
}

// Result says what the merged rows held. The name of the file's separator, if it has one, hints at its decimal mark.
func (c *Counter) Result(separator string) (*Result, error) {
	c.Merge(c.NewBatch()) // so that every column has its totals, even with no rows
	if c.seenKeys.err != nil {
		return nil, c.origin.ReadError(0, c.seenKeys.err)
	}
	r := &Result{
		Profile: rows.Profile{Rows: c.total.rows, Duplicates: c.export(c.duplicates), Columns: map[string]*rows.Column{}},
		Columns: map[string]*Column{},
	}
	for i, p := range c.plans {
		isPadding := p.nameless && !p.Expected && c.AllNull(i)
		if !p.Present || isPadding {
			continue
		}
		found, err := c.resolveType(i, separator)
		if err != nil {
			return nil, err
		}
		column := p.Column
		column.Type = c.preferAccepted(p, found.typ)
		stats := &c.total.columns[i]
		column.Fields = c.fieldsOf(p, stats)
		r.Table.Columns = append(r.Table.Columns, column)
		r.Profile.Columns[p.Name] = c.profile(p, stats)
		r.Columns[p.Name] = &Column{
			Header:   p.header,
			Renamed:  p.renamed,
			Misfits:  c.export(found.misfits),
			Format:   found.format,
			Previous: found.previousFormat,
			Habits:   stats.habits | stats.dates.habits,
			Values:   c.allValues(p, stats),
		}
	}
	r.Profile.Fields = c.countFields()
	r.Notes, r.Trailer = c.notes, c.trailer
	return r, nil
}

// preferAccepted keeps a change that was accepted the same change, while the values fit it.
func (c *Counter) preferAccepted(p *Plan, found manifests.Type) manifests.Type {
	accepted, ok := c.options.Accepted[p.Name]
	isChange := !p.Expected || found != p.Type
	if ok && isChange && holdingBoth(accepted, found) == accepted {
		return accepted
	}
	return found
}

func (c *Counter) export(t tally) rows.Tally {
	out := rows.Tally{Count: t.count}
	if t.line > 0 && t.count > 0 {
		out.At = fmt.Sprintf("%s%s %d", c.origin.Prefix, c.origin.Unit, t.line)
	}
	if c.options.Request.Samples {
		out.Samples = t.samples
	}
	return out
}

func (c *Counter) exportValue(text string, v *valueCount) rows.Tally {
	return c.export(tally{count: v.count, line: v.line, samples: []string{text}})
}

func (c *Counter) profile(p *Plan, stats *columnStats) *rows.Column {
	profile := &rows.Column{Nulls: c.export(stats.nulls), MoreUnknown: stats.ungathered, Unknown: map[rows.Hash]rows.Tally{}}
	if p.known == nil {
		return profile
	}
	for text, v := range stats.values {
		if !v.known {
			profile.Unknown[rows.HashOf(text)] = c.exportValue(text, v)
		}
	}
	return profile
}

func (c *Counter) allValues(p *Plan, stats *columnStats) map[string]rows.Tally {
	if !p.allValues {
		return nil
	}
	values := make(map[string]rows.Tally, len(stats.values))
	for text, v := range stats.values {
		values[text] = c.exportValue(text, v)
	}
	return values
}

// Merge takes in a later file of the same delivery. An expected column that any file lacks is lacking.
func (r *Result) Merge(later *Result, expected *manifests.Table) {
	findExpected, findLater := expected.Index().Find, later.Table.Index().Find
	isExpected := func(c manifests.Column) bool { return findExpected(c.Name) >= 0 }
	r.Table.Columns = slices.DeleteFunc(r.Table.Columns, func(c manifests.Column) bool {
		return findLater(c.Name) < 0 && isExpected(c)
	})
	findOurs := r.Table.Index().Find
	for _, c := range later.Table.Columns {
		if i := findOurs(c.Name); i >= 0 {
			r.mergeColumn(&r.Table.Columns[i], later, c)
		} else if !isExpected(c) {
			r.Table.Columns = append(r.Table.Columns, c)
			r.Columns[c.Name] = later.Columns[c.Name]
			r.Profile.Columns[c.Name] = later.Profile.Columns[c.Name]
			r.Profile.Columns[c.Name].Nulls.Count += r.Profile.Rows
		}
	}
	for i, count := range later.Profile.Fields {
		r.Profile.Fields[i].Present += count.Present
		r.Profile.Fields[i].Misfits.Add(count.Misfits)
		r.Profile.Fields[i].Unseen = r.Profile.Fields[i].Unseen || count.Unseen
	}
	r.Profile.Rows += later.Profile.Rows
	r.Profile.Duplicates.Add(later.Profile.Duplicates)
	r.Notes = append(r.Notes, later.Notes...)
	r.Trailer = max(r.Trailer, later.Trailer)
}

func (r *Result) mergeColumn(column *manifests.Column, later *Result, laterColumn manifests.Column) {
	column.Type = holdingBoth(column.Type, laterColumn.Type)
	column.Fields = mergeFields(column.Fields, laterColumn.Fields)

	ours, theirs := r.Columns[column.Name], later.Columns[laterColumn.Name]
	ours.Misfits.Add(theirs.Misfits)
	ours.Habits |= theirs.Habits
	ours.Renamed = ours.Renamed || theirs.Renamed
	hasBothOrders := orderOf(ours.Format)|orderOf(theirs.Format) == dayFirst|monthFirst
	if hasBothOrders && ours.Previous == "" && theirs.Previous == "" { // as within one file, no one order reads the column
		column.Type = manifests.ParseType("text", column.Type.Dialect())
	}
	if ours.Previous == "" && theirs.Format != "" {
		ours.Format, ours.Previous = theirs.Format, theirs.Previous
	}
	ours.Values = addTallies(ours.Values, theirs.Values)

	profile, laterProfile := r.Profile.Columns[column.Name], later.Profile.Columns[laterColumn.Name]
	profile.Nulls.Add(laterProfile.Nulls)
	profile.Unknown = addTallies(profile.Unknown, laterProfile.Unknown)
	profile.MoreUnknown += laterProfile.MoreUnknown
}

func addTallies[K comparable](to, from map[K]rows.Tally) map[K]rows.Tally {
	if to == nil {
		return from
	}
	for key, later := range from {
		t := to[key]
		t.Add(later)
		to[key] = t
	}
	return to
}
