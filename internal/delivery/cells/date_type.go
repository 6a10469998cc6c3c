package cells

import (
	"cmp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

func (c *Counter) dateType(p *Plan, s *dateStats) columnType {
	if s.onlyDayFirst.count > 0 && s.onlyMonthFirst.count > 0 { // then no one order reads the column
		fewer := s.onlyDayFirst
		if s.onlyMonthFirst.count < fewer.count {
			fewer = s.onlyMonthFirst
		}
		return columnType{name: "text", misfits: fewer}
	}
	earlier := c.options.Formats[p.Name]
	stated := cmp.Or(orderOf(p.Format), orderOf(earlier))
	order := cmp.Or(s.evidentOrder(), stated)
	if order == 0 && s.ambiguous.count > 0 {
		const advice = `give it format = "DD/MM/YYYY" or "MM/DD/YYYY" in the manifest, and tell the loader the same`
		c.Note("in column %s, day and month cannot be told apart (%s, %s %d); "+advice,
			p.Name, c.quoteSample(s.ambiguous), c.origin.Unit, s.ambiguous.line)
	}
	found := columnType{name: c.dateTypeName(p, s), format: s.format(order), misfits: s.withTime}
	if s.withOffset.count > 0 {
		found.misfits = s.withOffset
	}
	switch {
	case hasNewSpelling(earlier, found.format):
		found.previousFormat = earlier
	case earlier == "" && stated != 0 && order != stated:
		found.previousFormat = p.Format
	}
	return found
}

func (c *Counter) dateTypeName(p *Plan, s *dateStats) string {
	switch {
	case s.withOffset.count > 0, s.hasZone && p.test == asGuess:
		return "timestamptz"
	case s.withTime.count == 0:
		return "date"
	}
	return dialect.Of(c.dialectOf(p)).Types.ZonelessTimestamp
}

// evidentOrder returns the order that the values themselves show, or 0.
func (s *dateStats) evidentOrder() dateOrder {
	switch {
	case s.onlyDayFirst.count > 0:
		return dayFirst
	case s.onlyMonthFirst.count > 0:
		return monthFirst
	}
	return 0
}

// orderOf reads the order from a format such as DD/MM/YYYY or %d/%m/%Y. It is 0 if the format does not say.
func orderOf(format string) dateOrder {
	for spelling := range strings.SplitSeq(strings.ToLower(format), " and ") {
		spelling = strings.TrimLeft(spelling, "%- ")
		switch {
		case strings.Contains(spelling, "mon"):
		case strings.HasPrefix(spelling, "d"), strings.HasPrefix(spelling, "02"):
			return dayFirst
		case strings.HasPrefix(spelling, "m"), strings.HasPrefix(spelling, "01"):
			return monthFirst
		}
	}
	return 0
}

// format writes the column's spellings in the given order.
func (s *dateStats) format(order dateOrder) string {
	spellings := slices.Sorted(slices.Values(s.spellings))
	for i, spelling := range spellings {
		switch order {
		case dayFirst:
			spellings[i] = fillParts(spelling, "DD", "MM")
		case monthFirst:
			spellings[i] = fillParts(spelling, "MM", "DD")
		}
	}
	return strings.Join(spellings, " and ")
}

func fillParts(spelling, first, second string) string {
	spelling = strings.Replace(spelling, "??", first, 1)
	return strings.Replace(spelling, "??", second, 1)
}

// hasNewSpelling reports whether a format has a spelling that the earlier one lacks.
func hasNewSpelling(earlier, now string) bool {
	if earlier == "" || now == "" {
		return false
	}
	withoutOrder := strings.NewReplacer("DD", "??", "MM", "??").Replace
	known := strings.Split(earlier, " and ")
	return slices.ContainsFunc(strings.Split(now, " and "), func(spelling string) bool {
		return !slices.Contains(known, spelling) && !slices.Contains(known, withoutOrder(spelling))
	})
}
