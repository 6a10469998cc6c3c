package cells

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/feedgate/feedgate/internal/rows"
)

// columnStats is what one column's cells held.
type columnStats struct {
	nulls       tally
	wrongFamily tally // not of the expected family at all
	notArrays   tally
	tooLong     tally
	longest     int
	numbers     numberStats
	dates       dateStats
	ruledOut    guesses
	habits      Habits
	fields      *fieldTree // nil until a cell holds an object or an array

	values     map[string]*valueCount
	unknown    int   // of the values
	ungathered int64 // rows whose unknown values there was no room for
}

type valueCount struct {
	count int64
	line  int
	known bool
}

// guesses is a set of families that a column of no expected type may be of.
type guesses uint8

const (
	guessNumber guesses = 1 << iota
	guessDate
	guessBoolean
	guessJSON
)

func (s *columnStats) mayBe(g guesses) bool { return s.ruledOut&g == 0 }

func (s *columnStats) check(p *Plan, cell []byte, kind Kind, line int) {
	fits := true
	switch p.test {
	case asText:
		if len(cell) > p.Type.Size {
			s.checkLength(p, cell, line)
		}
	case asNumber:
		fits = (kind == Untyped || kind == Number) && s.numbers.add(p, cell, kind, line)
	case asDate:
		fits = s.dates.add(p, cell, kind, line)
	case asBoolean:
		_, isBoolean := parseBoolean(cell)
		fits = (isBoolean || p.accepts != nil && p.accepts(cell)) && kind != String
	case asOther:
		fits = p.accepts(cell)
	case asGuess:
		s.guess(p, cell, kind, line)
	}
	if !fits {
		s.wrongFamily.add(cell, line)
	}
}

func (s *columnStats) checkLength(p *Plan, cell []byte, line int) {
	length := utf8.RuneCount(bytes.TrimRight(cell, " "))
	if length > p.Type.Size {
		s.longest = max(s.longest, length)
		s.tooLong.add(cell, line)
	}
}

// guess rules out the families that the cell is not of.
func (s *columnStats) guess(p *Plan, cell []byte, kind Kind, line int) {
	if kind != Nested {
		s.ruledOut |= guessJSON
	}
	if s.mayBe(guessNumber) {
		isNumber := (kind == Untyped || kind == Number) && !isCode(cell) && s.numbers.add(p, cell, kind, line)
		if !isNumber {
			s.ruledOut |= guessNumber
		}
	}
	if s.mayBe(guessDate) {
		isDate := kind != Number && s.dates.add(p, cell, kind, line)
		if !isDate {
			s.ruledOut |= guessDate
		}
	}
	isTrueOrFalse := bytes.EqualFold(cell, []byte("true")) || bytes.EqualFold(cell, []byte("false"))
	if kind == String || !isTrueOrFalse {
		s.ruledOut |= guessBoolean
	}
}

// isCode reports a leading zero or plus, which belongs to a code or a telephone number.
func isCode(cell []byte) bool {
	return len(cell) > 1 && (cell[0] == '0' && isDigit(cell[1]) || cell[0] == '+')
}

// gather counts rows that have a value.
func (s *columnStats) gather(p *Plan, value []byte, count int64, line int) {
	if v := s.values[string(value)]; v != nil {
		v.count += count
		return
	}
	known := len(p.known) > 0 && p.known[rows.HashOf(string(value))]
	if !known && s.unknown > rows.MaxValues && !p.allValues {
		s.ungathered += count
		return
	}
	if s.values == nil {
		s.values = map[string]*valueCount{}
	}
	s.values[string(value)] = &valueCount{count: count, line: line, known: known}
	if !known {
		s.unknown++
	}
}

func (s *columnStats) merge(p *Plan, later *columnStats) {
	s.nulls.merge(later.nulls)
	s.wrongFamily.merge(later.wrongFamily)
	s.notArrays.merge(later.notArrays)
	s.tooLong.merge(later.tooLong)
	s.longest = max(s.longest, later.longest)
	s.ruledOut |= later.ruledOut
	s.habits |= later.habits
	s.ungathered += later.ungathered
	s.numbers.merge(&later.numbers)
	s.dates.merge(&later.dates)
	if later.fields != nil {
		s.fields = cmp.Or(s.fields, newFieldTree(p))
		s.fields.merge(&s.fields.fieldStats, &later.fields.fieldStats)
	}
	byLine := func(a, b string) int { return later.values[a].line - later.values[b].line }
	for _, text := range slices.SortedFunc(maps.Keys(later.values), byLine) {
		v := later.values[text]
		s.gather(p, []byte(text), v.count, v.line)
	}
}
