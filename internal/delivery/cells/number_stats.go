package cells

import (
	"math/bits"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// numberStats is a column's numbers, under each decimal mark until the end tells which it is.
type numberStats struct {
	under     [2]readingStats
	ambiguous tally // such as 1.234, which means something else under each
	floats    tally // with an exponent or not finite, where that cannot be held
}

// readingStats is a column's numbers under one decimal mark.
type readingStats struct {
	invalid                  tally
	misfits                  tally
	wholeDigits, scale, bits int // that the misfits need
	hasMark                  bool
	grouping                 byte
	ungrouped                bool // a number had four digits or more, and no grouping
}

// add reports whether the cell is a number under either decimal mark.
func (s *numberStats) add(p *Plan, cell []byte, kind Kind, line int) bool {
	// Nearly every number is plain digits that fit, so those are passed without being parsed.
	digits := 0
	for digits < len(cell) && isDigit(cell[digits]) {
		digits++
	}
	if digits == 0 || digits > p.wholeDigits || p.test != asNumber {
		return s.addParsed(p, cell, kind, line)
	}
	ungrouped := digits > 3 && kind == Untyped
	if digits == len(cell) {
		if ungrouped {
			s.under[point].ungrouped, s.under[comma].ungrouped = true, true
		}
		return true
	}
	fraction := cell[digits+1:]
	mayBeThousands := len(fraction) == 3 && digits <= 3
	if cell[digits] != '.' || len(fraction) > p.scale || p.scale == 0 || mayBeThousands || !AllDigits(fraction) {
		return s.addParsed(p, cell, kind, line)
	}
	s.under[point].hasMark = s.under[point].hasMark || kind == Untyped
	s.under[point].ungrouped = s.under[point].ungrouped || ungrouped
	s.under[comma].invalid.add(cell, line)
	return true
}

func (s *numberStats) addParsed(p *Plan, cell []byte, kind Kind, line int) bool {
	n, ok := parseNumber(cell)
	if !ok {
		return p.holdsNotFinite(cell)
	}
	withPoint, withComma := &n.readings[point], &n.readings[comma]
	switch {
	case kind == Number:
		*withComma = *withPoint
	case withPoint.valid && withComma.valid && withPoint.hasMark != withComma.hasMark:
		s.ambiguous.add(cell, line)
	}
	if n.exponent && (p.scale == 0 || p.test == asGuess) { // which is how a spreadsheet ruins a long id
		s.floats.add(cell, line)
		return true
	}
	for mark, r := range n.readings {
		s.under[mark].add(p, r, n.negative, cell, kind, line)
	}
	return true
}

// holdsNotFinite reports whether a cell is NaN or an infinity, and of a type that can be that.
func (p *Plan) holdsNotFinite(cell []byte) bool {
	word := strings.ToLower(strings.TrimLeft(string(cell), "+-"))
	isInfinite := word == "inf" || word == "infinity"
	if p.Type.Family == manifests.Decimal && p.engine.DecimalsHoldNaN {
		return word == "nan" || isInfinite && p.Type.Size == 0
	}
	return p.Type.Family == manifests.Float && !p.engine.FloatsAreFinite && (word == "nan" || isInfinite)
}

func (s *readingStats) add(p *Plan, r reading, negative bool, cell []byte, kind Kind, line int) {
	if !r.valid {
		s.invalid.add(cell, line)
		return
	}
	if kind == Untyped {
		s.hasMark = s.hasMark || r.hasMark
		s.grouping = max(s.grouping, r.grouping)
		s.ungrouped = s.ungrouped || r.wholeDigits > 3 && r.grouping == 0
	}
	needsBits := r.signedBits(negative)
	fits := r.scale <= p.scale && r.wholeDigits <= p.wholeDigits && p.test != asGuess
	if p.Type.Family == manifests.Integer {
		if r.hasMark && p.engine.IntegersTakeNoPoint {
			r.scale = max(r.scale, 1)
		}
		signFits := !negative || !p.Type.Unsigned
		fits = r.scale == 0 && needsBits <= p.signedBits() && signFits
	}
	if !fits {
		s.misfits.add(cell, line)
		s.widen(r.wholeDigits, r.scale, needsBits)
	}
}

// signedBits returns the size of the signed integer that the whole part needs.
func (r reading) signedBits(negative bool) int {
	if r.wholeDigits > maxExactDigits {
		return 65
	}
	magnitude := r.value
	if negative && magnitude > 0 { // two's complement has one more below zero
		magnitude--
	}
	return bits.Len64(magnitude) + 1
}

// signedBits returns the size of the signed integer that holds all of the expected integer type.
func (p *Plan) signedBits() int { return p.Type.Size + oneIf(p.Type.Unsigned) }

func (s *readingStats) widen(wholeDigits, scale, bits int) {
	s.wholeDigits = max(s.wholeDigits, wholeDigits)
	s.scale = max(s.scale, scale)
	s.bits = max(s.bits, bits)
}

func (s *numberStats) merge(later *numberStats) {
	s.ambiguous.merge(later.ambiguous)
	s.floats.merge(later.floats)
	for mark := range s.under {
		s.under[mark].merge(&later.under[mark])
	}
}

func (s *readingStats) merge(later *readingStats) {
	s.invalid.merge(later.invalid)
	s.misfits.merge(later.misfits)
	s.widen(later.wholeDigits, later.scale, later.bits)
	s.grouping = max(s.grouping, later.grouping)
	s.hasMark = s.hasMark || later.hasMark
	s.ungrouped = s.ungrouped || later.ungrouped
}

// evidentMark returns the decimal mark that the values themselves show: the one that reads more of them.
func (s *numberStats) evidentMark() (mark decimalMark, ok bool) {
	notPoint, notComma := s.under[point].invalid.count, s.under[comma].invalid.count
	return commaIf(notComma < notPoint), notPoint != notComma
}
