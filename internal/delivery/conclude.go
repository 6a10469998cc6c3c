package delivery

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// conclude turns the part's totals into a delivery.
func (p *part) conclude() (*Delivery, error) {
	last := p.newBatch()
	p.takeIn(&last) // so that every column has its totals, even with no rows
	d := &Delivery{Layout: p.layout, Columns: map[string]*Column{}}
	d.Profile = rows.Profile{Rows: p.total.rows, Duplicates: p.export(p.duplicates), Columns: map[string]*rows.Column{}}
	for i, c := range p.columns {
		s := &p.total.columns[i]
		if !c.present || c.nameless && !c.expected && s.nulls.count == p.total.rows {
			continue
		}
		out, column := &Column{}, c.Column
		var err error
		if column.Type, err = p.typeOf(c, s, out); err != nil {
			return nil, err
		}
		// A change that was accepted is the same change while the values fit it.
		if accepted, ok := p.Accepted[c.Name]; ok && (!c.expected || column.Type != c.Type) && holdingBoth(accepted, column.Type) == accepted {
			column.Type = accepted
		}
		d.Table.Columns = append(d.Table.Columns, column)
		d.Columns[c.Name], d.Profile.Columns[c.Name] = out, p.profile(c, s, out)
	}
	d.Notes = p.notes
	return d, nil
}

func (p *part) export(t tally) rows.Tally {
	out := rows.Tally{Count: t.count}
	if t.line > 0 && t.count > 0 {
		out.At = fmt.Sprintf("%s%s %d", p.prefix, p.unit, t.line)
	}
	if p.Request.Samples {
		out.Samples = t.samples
	}
	return out
}

func (p *part) profile(c *plan, s *stats, out *Column) *rows.Column {
	profile := &rows.Column{Nulls: p.export(s.nulls), MoreUnknown: s.spilled, Unknown: map[rows.Hash]rows.Tally{}}
	if c.allValues {
		out.Keys = make(map[string]rows.Tally, len(s.values))
	}
	for text, v := range s.values {
		t := p.export(tally{v.count, v.line, []string{text}})
		if c.known != nil && !v.known {
			profile.Unknown[rows.HashOf(text)] = t
		}
		if c.allValues {
			out.Keys[text] = t
		}
	}
	return profile
}

// typeOf returns the expected type if it holds every value, and else the narrowest that does.
func (p *part) typeOf(c *plan, s *stats, out *Column) (t manifests.Type, err error) {
	d := cmp.Or(c.Type.Dialect(), p.Dialect)
	how, misfits := c.test, s.foreign
	if how == asGuess && s.nulls.count < p.total.rows {
		switch may := anyGuess &^ s.ruled; {
		case may&mayBeNumber != 0:
			how = asNumber
		case may&mayBeDate != 0:
			how = asDate
		case may&mayBeBoolean != 0:
			return manifests.ParseType("boolean", d), nil
		case may&mayBeJSON != 0:
			return manifests.ParseType("json", d), nil
		default:
			return manifests.ParseType("text", d), nil
		}
	}
	var name string
	switch how {
	case asText:
		name, misfits = fmt.Sprintf("varchar(%d)", s.longest), s.long
	case asNumber:
		name, err = p.numberType(c, &s.numbers, &misfits, out)
	case asDate:
		name = p.dateType(c, &s.dates, &misfits, out)
	}
	if s.foreign.count > 0 {
		name, misfits = "text", s.foreign
	}
	if c.test != asGuess {
		if out.Misfits = p.export(misfits); misfits.count == 0 {
			return c.Type, err
		}
	}
	if t = manifests.ParseType(name, d); t.Family == manifests.Text {
		t.Collation = c.Type.Collation
	}
	return t, err
}

// convention settles the decimal mark: by the values, the manifest, the last file, the other columns, and then the separator.
func (p *part) convention(c *plan, s *numberStats) (int, error) {
	if convention, ok := s.evident(); ok || s.ambiguous.count == 0 {
		return convention, nil
	}
	for _, format := range [...]string{c.Format, p.Formats[c.Name]} {
		if convention, ok := parseNumberFormat(format).convention(); ok {
			return convention, nil
		}
	}
	for i, other := range p.columns {
		stats := &p.total.columns[i]
		if convention, ok := stats.numbers.evident(); ok && (other.test == asNumber || stats.ruled&mayBeNumber == 0) {
			return convention, nil
		}
	}
	fits := func(convention int) bool { return s.under[convention].misfits.count == 0 }
	switch separator := p.layout.Separator; {
	case separator == "comma", c.test == asGuess, fits(point) && (separator != "semicolon" || fits(comma)):
		return point, nil
	case fits(comma) && separator == "semicolon" && c.scale == 0, !fits(point) && !fits(comma):
		return btoi(separator == "semicolon"), nil
	}
	return 0, p.fail(s.ambiguous.line, `give the column format = "1,234.5" or format = "1.234,5" in the manifest`,
		"column %s is ambiguous: %s may have a decimal mark or a thousands separator, and only one reading fits %s", c.Name, p.quoteSample(s.ambiguous), c.Type)
}

func (p *part) quoteSample(t tally) string {
	if !p.Request.Samples {
		return "a value"
	}
	return fmt.Sprintf("%q", t.samples[0])
}

func (p *part) numberType(c *plan, s *numberStats, misfits *tally, out *Column) (string, error) {
	convention, err := p.convention(c, s)
	u, earlier := &s.under[convention], parseNumberFormat(p.Formats[c.Name])
	format, changed := u.format(convention, earlier)
	if out.Format = format.String(); changed {
		out.Previous = earlier.String()
	}
	misfits.merge(u.invalid)
	misfits.merge(s.floats)
	misfits.merge(u.misfits)
	switch t := c.Type; {
	case u.invalid.count > 0:
		return "text", err
	case s.floats.count > 0:
		return "double precision", err
	case c.test == asGuess && u.scale == 0 && !u.marked:
		return map[bool]string{true: "bigint", false: "text"}[u.bits <= 64], err // a longer one is an id
	case c.test == asGuess:
		return map[bool]string{true: "numeric", false: "numeric(38,9)"}[cmp.Or(p.Dialect, manifests.Postgres) == manifests.Postgres], err
	case t.Family == manifests.Integer && u.scale == 0 && max(u.bits, t.Size+btoi(t.Unsigned)) <= 64:
		needs := max(u.bits, t.Size+btoi(t.Unsigned))
		return []string{"smallint", "integer", "bigint"}[btoi(needs > 16)+btoi(needs > 32)], err
	}
	whole, scale := max(u.whole, c.whole+btoi(c.Type.Family == manifests.Integer)+btoi(c.Type.Unsigned)), max(u.scale, c.scale)
	return fmt.Sprintf("numeric(%d,%d)", whole+scale, scale), err
}

func (p *part) dateType(c *plan, s *dateStats, misfits *tally, out *Column) string {
	earlier := p.Formats[c.Name]
	said := cmp.Or(orderOf(c.Format), orderOf(earlier))
	o := said
	switch {
	case s.onlyDay.count > 0 && s.onlyMonth.count > 0: // then no one order reads the column
		misfits.merge(slices.MinFunc([]tally{s.onlyDay, s.onlyMonth}, func(a, b tally) int { return cmp.Compare(a.count, b.count) }))
		return "text"
	case s.onlyDay.count > 0:
		o = dayFirst
	case s.onlyMonth.count > 0:
		o = monthFirst
	case s.ambiguous.count > 0 && o == 0:
		p.note(`in column %s, day and month cannot be told apart (%s, %s %d); give it format = "DD/MM/YYYY" or "MM/DD/YYYY" in the manifest`,
			c.Name, p.quoteSample(s.ambiguous), p.unit, s.ambiguous.line)
	}
	switch out.Format = s.format(o); {
	case respelled(earlier, out.Format):
		out.Previous = earlier
	case earlier == "" && said != 0 && o != said:
		out.Previous = c.Format
	}
	misfits.merge(s.offsets)
	if s.offsets.count == 0 {
		misfits.merge(s.timed)
	}
	switch {
	case s.offsets.count > 0, s.zoned && c.test == asGuess:
		return "timestamptz"
	case s.timed.count == 0:
		return "date"
	case cmp.Or(c.Type.Dialect(), p.Dialect) == manifests.MySQL:
		return "datetime"
	}
	return "timestamp"
}

// holdingBoth returns the wider of two types, or a third that holds them both.
func holdingBoth(a, b manifests.Type) manifests.Type {
	isExact := func(t manifests.Type) bool { return t.Family == manifests.Integer || t.Family == manifests.Decimal }
	switch change := manifests.Compare(a, b); {
	case a.Family == "", change == manifests.Widened:
		return b
	case change != manifests.Retyped, a.Family == manifests.Text && a.Size == 0:
		return a
	case isExact(a) && isExact(b):
		return manifests.ParseType("numeric", manifests.Postgres)
	}
	return manifests.ParseType("text", a.Dialect())
}
