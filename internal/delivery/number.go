package delivery

import (
	"bytes"
	"math/bits"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// The two conventions for the decimal mark. Under each, the other sign may group thousands.
const (
	point = iota
	comma
)

var marks = [...]byte{point: '.', comma: ','}

// A number is a cell read under both conventions.
type number struct {
	readings           [2]reading
	negative, exponent bool
}

type reading struct {
	valid        bool
	whole, scale int    // digits, without the zeros that say nothing
	value        uint64 // of the whole part, if it has under 20 digits
	marked       bool
	grouping     byte
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func allDigits(b []byte) bool {
	for _, c := range b {
		if !isDigit(c) {
			return false
		}
	}
	return true
}

var plainSigns = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-")

func parseNumber(b []byte) (n number, ok bool) {
	if !isASCII(b) {
		b = []byte(plainSigns.Replace(string(b)))
	}
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		n.negative, b = b[0] == '-', b[1:]
	}
	shift := 0
	if i := bytes.IndexAny(b, "eE"); i > 0 {
		var err error
		if shift, err = strconv.Atoi(string(b[i+1:])); err != nil || shift > 400 || shift < -400 {
			return n, false
		}
		n.exponent, b = true, b[:i]
	}
	for convention, mark := range marks {
		r := readNumber(b, mark)
		r.whole, r.scale = max(r.whole+shift, 0), max(r.scale-shift, 0)
		n.readings[convention], ok = r, ok || r.valid
	}
	return n, ok
}

func readNumber(b []byte, mark byte) (r reading) {
	whole, fraction, marked := bytes.Cut(b, []byte{mark})
	if len(whole)+len(fraction) == 0 || !allDigits(fraction) {
		return r
	}
	r.marked, r.scale = marked, len(bytes.TrimRight(fraction, "0"))
	run := 0 // digits since the last separator
	for _, c := range whole {
		switch {
		case isDigit(c):
			if run++; r.whole > 0 || c != '0' {
				r.whole, r.value = r.whole+1, r.value*10+uint64(c-'0')
			}
		case c != '.' && c != ',' && c != ' ' && c != '\'', r.whole == 0, run > 3,
			r.grouping != 0 && (c != r.grouping || run < 2): // India groups by twos
			return reading{}
		default:
			r.grouping, run = c, 0
		}
	}
	r.valid = r.grouping == 0 || run == 3
	return r
}

// numberStats is a column's numbers, under each convention until the end tells which it is.
type numberStats struct {
	under     [2]conventionStats
	ambiguous tally // such as 1.234, which means something else under each
	floats    tally // with an exponent or not finite, where that cannot be held
}

type conventionStats struct {
	invalid      tally
	misfits      tally
	whole, scale int // of the misfits
	bits         int
	marked       bool
	grouping     byte
	ungrouped    bool // a number had four digits or more, and no grouping
}

// add reports whether the cell is a number under either convention.
func (s *numberStats) add(c *plan, cell []byte, k kind, line int) bool {
	// Nearly every number is plain digits that fit, so those are passed without being parsed.
	i := 0
	for i < len(cell) && isDigit(cell[i]) {
		i++
	}
	if i > 0 && i <= c.whole && c.test == asNumber {
		large := i > 3 && k == untyped
		if i == len(cell) {
			if large {
				s.under[point].ungrouped, s.under[comma].ungrouped = true, true
			}
			return true
		}
		if fraction := cell[i+1:]; cell[i] == '.' && len(fraction) <= c.scale && (len(fraction) != 3 || i > 3) && allDigits(fraction) {
			s.under[point].marked = s.under[point].marked || k == untyped
			s.under[point].ungrouped = s.under[point].ungrouped || large
			s.under[comma].invalid.add(cell, line)
			return true
		}
	}
	n, ok := parseNumber(cell)
	if !ok {
		word := strings.ToLower(strings.TrimLeft(string(cell), "+-"))
		return c.Type.Family == manifests.Float && (word == "nan" || word == "inf" || word == "infinity")
	}
	if k == numeric {
		n.readings[comma] = n.readings[point]
	} else if a, b := n.readings[point], n.readings[comma]; a.valid && b.valid && a.marked != b.marked {
		s.ambiguous.add(cell, line)
	}
	if n.exponent && (c.scale == 0 || c.test == asGuess) { // which is how a spreadsheet ruins a long id
		s.floats.add(cell, line)
		return true
	}
	for convention, r := range n.readings {
		s.under[convention].add(c, r, n.negative, cell, k, line)
	}
	return true
}

func (s *conventionStats) add(c *plan, r reading, negative bool, cell []byte, k kind, line int) {
	if !r.valid {
		s.invalid.add(cell, line)
		return
	}
	if k == untyped {
		s.marked, s.grouping, s.ungrouped = s.marked || r.marked, max(s.grouping, r.grouping), s.ungrouped || r.whole > 3 && r.grouping == 0
	}
	needs := 65 // bits, with the sign
	if r.whole < 20 {
		needs = bits.Len64(r.value-uint64(btoi(negative && r.value > 0))) + 1
	}
	fits := r.scale <= c.scale && r.whole <= c.whole && c.test != asGuess
	if t := c.Type; t.Family == manifests.Integer {
		fits = r.scale == 0 && needs <= t.Size+btoi(t.Unsigned) && (!t.Unsigned || !negative)
	}
	if !fits {
		s.misfits.add(cell, line)
		s.whole, s.scale, s.bits = max(s.whole, r.whole), max(s.scale, r.scale), max(s.bits, needs)
	}
}

func (s *numberStats) merge(o *numberStats) {
	s.ambiguous.merge(o.ambiguous)
	s.floats.merge(o.floats)
	for i := range s.under {
		a, b := &s.under[i], &o.under[i]
		a.invalid.merge(b.invalid)
		a.misfits.merge(b.misfits)
		a.whole, a.scale, a.bits, a.grouping = max(a.whole, b.whole), max(a.scale, b.scale), max(a.bits, b.bits), max(a.grouping, b.grouping)
		a.marked, a.ungrouped = a.marked || b.marked, a.ungrouped || b.ungrouped
	}
}

// evident returns the convention that the values themselves show: the one that reads more of them.
func (s *numberStats) evident() (convention int, ok bool) {
	a, b := s.under[point].invalid.count, s.under[comma].invalid.count
	return btoi(b < a), a != b
}

// A numberFormat is written as an example, such as "1,234.5". A "1" before the mark says nothing of grouping.
type numberFormat struct{ whole, fraction string }

func parseNumberFormat(s string) numberFormat {
	s = strings.NewReplacer("#", "1", "0", "1", "9", "1").Replace(strings.TrimSpace(s))
	i := strings.LastIndexAny(s, ".,")
	f := numberFormat{whole: s}
	if i >= 0 && (len(s)-i != 4 || strings.ContainsAny(s[:i], ".,") && !strings.Contains(s[:i], s[i:i+1])) {
		f = numberFormat{s[:i], s[i:i+1] + "5"}
	}
	switch j := strings.IndexAny(f.whole, ".,' "); {
	case j >= 0:
		f.whole = "1" + f.whole[j:j+1] + "234"
	case len(f.whole) > 3:
		f.whole = "1234"
	default:
		f.whole = ""
	}
	return f
}

func (f numberFormat) String() string {
	if f.whole == "" && f.fraction != "" {
		return "1" + f.fraction
	}
	return f.whole + f.fraction
}

func (f numberFormat) convention() (convention int, ok bool) {
	isComma := f.fraction == ",5" || f.whole == "1.234"
	return btoi(isComma), isComma || f.fraction == ".5" || f.whole == "1,234"
}

// format returns how the numbers are spelled, filled out from the earlier spelling, and whether they differ.
func (s *conventionStats) format(convention int, earlier numberFormat) (f numberFormat, changed bool) {
	if s.marked {
		f.fraction = string(marks[convention]) + "5"
	}
	if s.grouping != 0 {
		f.whole = "1" + string(s.grouping) + "234"
	} else if s.ungrouped {
		f.whole = "1234"
	}
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if differ(f.whole, earlier.whole) || differ(f.fraction, earlier.fraction) {
		return f, true
	}
	return numberFormat{max(f.whole, earlier.whole), max(f.fraction, earlier.fraction)}, false
}
