package cells

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/textfile"
)

// A decimalMark is what stands before a fraction. Under each, the other sign may group thousands.
type decimalMark int

const (
	point decimalMark = iota
	comma
)

var markSigns = [...]byte{point: '.', comma: ','}

func commaIf(isComma bool) decimalMark {
	if isComma {
		return comma
	}
	return point
}

// A number is a cell read under both decimal marks.
type number struct {
	readings           [2]reading
	negative, exponent bool
}

// maxExactDigits is the most that always fit in a uint64.
const maxExactDigits = 19

// A reading is a cell read under one decimal mark.
type reading struct {
	valid              bool
	wholeDigits, scale int    // without the zeros that say nothing
	value              uint64 // of the whole part, if it has at most maxExactDigits
	hasMark            bool
	grouping           byte // the sign between thousands
}

var plainSigns = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-")

// IsNumber reports whether text is a number, in any of the spellings that are read.
func IsNumber(text string) bool {
	_, ok := parseNumber([]byte(text))
	return ok
}

func parseNumber(b []byte) (n number, ok bool) {
	if !textfile.IsASCII(b) {
		b = []byte(plainSigns.Replace(string(b)))
	}
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		n.negative = b[0] == '-'
		b = b[1:]
	}
	shift := 0
	if i := bytes.IndexAny(b, "eE"); i > 0 {
		var err error
		shift, err = strconv.Atoi(string(b[i+1:]))
		if err != nil || shift > 400 || shift < -400 {
			return n, false
		}
		n.exponent = true
		b = b[:i]
	}
	for mark, sign := range markSigns {
		r := readNumber(b, sign)
		r.wholeDigits = max(r.wholeDigits+shift, 0)
		r.scale = max(r.scale-shift, 0)
		n.readings[mark] = r
		ok = ok || r.valid
	}
	return n, ok
}

func readNumber(b []byte, markSign byte) reading {
	whole, fraction, hasMark := bytes.Cut(b, []byte{markSign})
	if len(whole)+len(fraction) == 0 || !AllDigits(fraction) {
		return reading{}
	}
	r := reading{hasMark: hasMark, scale: len(bytes.TrimRight(fraction, "0"))}
	group := 0 // digits since the last separator
	for _, c := range whole {
		switch {
		case isDigit(c):
			group++
			if r.wholeDigits > 0 || c != '0' {
				r.wholeDigits++
				r.value = r.value*10 + uint64(c-'0')
			}
		case r.mayEndGroup(c, group):
			r.grouping = c
			group = 0
		default:
			return reading{}
		}
	}
	r.valid = r.grouping == 0 || group == 3
	return r
}

// mayEndGroup reports whether sign can separate thousands after a group of so many digits.
func (r *reading) mayEndGroup(sign byte, digits int) bool {
	if r.wholeDigits == 0 || digits > 3 {
		return false
	}
	if r.grouping != 0 {
		return sign == r.grouping && digits >= 2 // India groups by twos
	}
	return sign == '.' || sign == ',' || sign == ' ' || sign == '\''
}
