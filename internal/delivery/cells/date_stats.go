package cells

import (
	"slices"

	"github.com/feedgate/feedgate/manifests"
)

// dateStats is a column's dates.
type dateStats struct {
	spellings                    []string
	onlyDayFirst, onlyMonthFirst tally // those that can be read in one order alone
	ambiguous                    tally
	withTime                     tally // where the type has no time
	withOffset                   tally // where it has no zone
	hasZone                      bool
	habits                       Habits
}

// add reports whether the cell is a date or a timestamp.
func (s *dateStats) add(p *Plan, cell []byte, kind Kind, line int) bool {
	d, ok := parseDate(cell)
	if !ok || d.spelling == "YYYYMMDD" && p.test == asGuess {
		return false
	}
	if kind != Date {
		s.addSpelling(d.spelling)
	}
	if d.unpadded {
		s.habits |= unpaddedDate
	}
	switch d.orders {
	case dayFirst:
		s.onlyDayFirst.add(cell, line)
	case monthFirst:
		s.onlyMonthFirst.add(cell, line)
	case dayFirst | monthFirst:
		s.ambiguous.add(cell, line)
	}
	if d.hasTime && p.Type.Family != manifests.Timestamp {
		s.withTime.add(cell, line)
	}
	// A time in UTC fits a type without a zone, as that is how such columns are commonly kept.
	if d.hasOffset && !p.Type.Zoned {
		s.withOffset.add(cell, line)
	}
	s.hasZone = s.hasZone || d.hasZone
	return true
}

func (s *dateStats) addSpelling(spelling string) {
	if !slices.Contains(s.spellings, spelling) {
		s.spellings = append(s.spellings, spelling)
	}
}

func (s *dateStats) merge(later *dateStats) {
	for _, spelling := range later.spellings {
		s.addSpelling(spelling)
	}
	s.onlyDayFirst.merge(later.onlyDayFirst)
	s.onlyMonthFirst.merge(later.onlyMonthFirst)
	s.ambiguous.merge(later.ambiguous)
	s.withTime.merge(later.withTime)
	s.withOffset.merge(later.withOffset)
	s.hasZone = s.hasZone || later.hasZone
	s.habits |= later.habits
}
