package cells

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// A Kind is what a format says about a cell, beyond its text.
type Kind uint8

// The kinds of cell.
const (
	Untyped  Kind = iota // as in CSV: the text may be anything
	Null                 // whatever the text
	String               // and so no number
	Number               // spelled as JSON spells numbers
	Date                 // spelled as ISO 8601, whatever the file shows
	Boolean              // true or false
	Nested               // a JSON array or object
	Declared             // of the type given to [Plan.Declare]
	Unread               // no check needs it
)

// canonical spells a value as the warehouse will hold it, so that 007 and 7 are one integer key.
func (p *Plan) canonical(cell []byte) []byte {
	switch {
	case p.test == asNumber && p.scale == 0:
		return canonicalInteger(trimSpace(cell))
	case p.test == asBoolean:
		if value, ok := parseBoolean(cell); ok {
			return strconv.AppendBool(nil, value)
		}
	case p.test == asOther && p.Type.Family == manifests.UUID && isUUID(cell):
		return canonicalUUID(cell)
	}
	return cell
}

// asKey spells alike the values that the warehouse would take for one key.
func (p *Plan) asKey(cell []byte) []byte {
	switch {
	case p.test == asNumber && p.scale > 0 && endsInFraction(cell):
		return bytes.TrimSuffix(bytes.TrimRight(cell, "0"), []byte("."))
	case strings.HasSuffix(p.Type.Collation, "_ci"), strings.EqualFold(p.Type.Collation, "nocase"):
		return bytes.ToLower(cell)
	}
	return p.canonical(cell)
}

// endsInFraction leaves out three digits after the point, which may be thousands.
func endsInFraction(cell []byte) bool {
	_, fraction, found := bytes.Cut(cell, []byte("."))
	return found && len(fraction) != 3 && AllDigits(fraction)
}

func canonicalUUID(cell []byte) []byte {
	text := make([]byte, 0, 36)
	for _, c := range cell {
		if c == '-' || c == '{' || c == '}' {
			continue
		}
		if n := len(text); n == 8 || n == 13 || n == 18 || n == 23 {
			text = append(text, '-')
		}
		text = append(text, toLower(c))
	}
	return text
}

func isTinyint(cell []byte) bool {
	_, err := strconv.ParseInt(string(cell), 10, 8)
	return err == nil
}

func canonicalInteger(cell []byte) []byte {
	if len(cell) > 0 && cell[0] != '0' && AllDigits(cell) {
		return cell
	}
	n, ok := parseNumber(cell)
	if !ok || n.exponent {
		return cell
	}
	for _, r := range n.readings {
		if !r.valid || r.scale != 0 || r.wholeDigits > maxExactDigits {
			continue
		}
		var sign []byte
		if n.negative && r.value > 0 {
			sign = []byte("-")
		}
		return strconv.AppendUint(sign, r.value, 10)
	}
	return cell
}

// trimSpace is bytes.TrimSpace, behind a quick test of the ends. C2 A0 is a no-break space.
func trimSpace(cell []byte) []byte {
	n := len(cell)
	if n > 0 && (cell[0] <= ' ' || cell[n-1] <= ' ' || cell[0] == 0xC2 || cell[n-1] == 0xA0) {
		return bytes.TrimSpace(cell)
	}
	return cell
}

func isUUID(cell []byte) bool {
	digits := 0
	for _, c := range cell {
		if isDigit(c) || 'a' <= toLower(c) && toLower(c) <= 'f' {
			digits++
		} else if c != '-' && c != '{' && c != '}' {
			return false
		}
	}
	return digits == 32
}

// parseBoolean reads a boolean as people and databases spell it.
func parseBoolean(cell []byte) (value, ok bool) {
	var lower [len("false")]byte
	if len(cell) > len(lower) {
		return false, false
	}
	for i, c := range cell {
		lower[i] = toLower(c)
	}
	switch string(lower[:len(cell)]) {
	case "true", "t", "yes", "y", "1", "on":
		return true, true
	case "false", "f", "no", "n", "0", "off":
		return false, true
	}
	return false, false
}

// toLower is right for ASCII letters and digits.
func toLower(c byte) byte { return c | 0x20 }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// AllDigits reports whether text has nothing but the digits 0 to 9.
func AllDigits(text []byte) bool {
	for _, c := range text {
		if !isDigit(c) {
			return false
		}
	}
	return true
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
