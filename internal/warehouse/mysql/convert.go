package mysql

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) AsStored(value string, in manifests.Type) string {
	switch in.Family {
	case manifests.Text, manifests.Enum:
		charset, _, _ := strings.Cut(in.Collation, "_")
		if charset != "" {
			return "CONVERT(" + value + " USING " + charset + ") COLLATE " + in.Collation
		}
	case manifests.Integer, manifests.Boolean:
		if in.Unsigned {
			return sqltext.Cast(value, "UNSIGNED")
		}
		return sqltext.Cast(value, "SIGNED")
	case manifests.Decimal:
		return sqltext.Cast(value, fmt.Sprintf("DECIMAL(%d,%d)", in.Size, in.Scale))
	case manifests.Float:
		return sqltext.Cast(value, floatTypes[in.Size])
	case manifests.Date:
		return sqltext.Cast(value, "DATE")
	case manifests.Timestamp:
		return sqltext.Cast(value, fmt.Sprintf("DATETIME(%d)", in.Size))
	case manifests.Time:
		return sqltext.Cast(value, fmt.Sprintf("TIME(%d)", in.Size))
	}
	return value
}

// floatTypes are by their size in bits.
var floatTypes = map[int]string{32: "FLOAT", 64: "DOUBLE"}

// Conversions spells out what each type takes, since MySQL's casts cut and round without complaint.
func (e engine) Conversions(value string, from, to manifests.Type) []warehouse.Conversion {
	sameLetters := to.Family != manifests.Text || to.Collation == from.Collation || isUTF8(to) && isUTF8(from)
	becomesYear := isYear(to) && !isYear(from)
	if typefit.Fits(from, to) && sameLetters && !becomesYear && !reshapes(from, to) {
		return []warehouse.Conversion{{Value: value, LostIf: zeroDate(value, to)}}
	}
	if typefit.ChangesMeaning(from, to) {
		return []warehouse.Conversion{{Value: value, LostIf: sqltext.True}}
	}
	stored := e.AsStored(value, to)
	lost := "NOT coalesce(" + sqltext.AllOf(e.equal(stored, value, from, to), inRange(stored, value, to)) + ", 0)"
	if typefit.HasDate(to) {
		lost += " OR " + zeroDate(value, to)
	}
	return []warehouse.Conversion{{Value: stored, LostIf: lost}}
}

// zeroDate is the condition that a date has a zero which the server's mode refuses, though a loader in another mode has staged it.
func zeroDate(value string, to manifests.Type) string {
	if !typefit.HasDate(to) {
		return ""
	}
	text := sqltext.Cast(value, "CHAR")
	return fmt.Sprintf("@@sql_mode LIKE '%%NO_ZERO_DATE%%' AND %s LIKE '0000-00-00%%' OR "+
		"@@sql_mode LIKE '%%NO_ZERO_IN_DATE%%' AND %[1]s LIKE '%%-00%%' AND %[1]s NOT LIKE '0000-00-00%%'", text)
}

// reshapes reports whether a column would pad or round values, though its type looks wide enough for them.
func reshapes(from, to manifests.Type) bool {
	_, _, rounds := floatDigits(to)
	return from.String() != to.String() && (rounds || strings.HasPrefix(to.String(), "binary"))
}

// floatDigits reads the M and D of a float(M,D), which keeps only so many digits, and so many decimals.
func floatDigits(t manifests.Type) (digits, decimals int, has bool) {
	_, sizes, _ := strings.Cut(t.String(), "(")
	_, err := fmt.Sscanf(sizes, "%d,%d", &digits, &decimals)
	return digits, decimals, err == nil && t.Family == manifests.Float
}

func isYear(t manifests.Type) bool { return strings.HasPrefix(t.String(), "year") }
func isUTF8(t manifests.Type) bool { return strings.HasPrefix(t.Collation, "utf8mb4") }

func isNumber(t manifests.Type) bool {
	return slices.Contains([]manifests.Family{manifests.Integer, manifests.Boolean, manifests.Decimal, manifests.Float}, t.Family)
}

func utf8Bytes(value string) string {
	return sqltext.Cast("CONVERT("+value+" USING utf8mb4)", "BINARY")
}

// equal is the condition that the stored value can be turned back into the one that arrived.
func (e engine) equal(stored, value string, from, to manifests.Type) string {
	bothDates := typefit.HasDate(from) && typefit.HasDate(to)
	bothTimes := from.Family == manifests.Time && to.Family == manifests.Time
	switch {
	case isNumber(from) && (isNumber(to) || to.Family == manifests.Text):
		return sqltext.AllOf(e.AsStored(stored, from)+" = "+value, "sign("+stored+") = sign("+value+")")
	case typefit.IsTextToFraction(from, to):
		const trimmed = "IF(%s LIKE '%%.%%', TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM %[1]s)), %[1]s)"
		return fmt.Sprintf(trimmed, utf8Bytes(stored)) + " = " + fmt.Sprintf(trimmed, utf8Bytes(value))
	case bothDates, bothTimes, from.Family == manifests.Binary:
		return stored + " = " + value
	}
	return utf8Bytes(stored) + " = " + utf8Bytes(value)
}

// inRange is the condition that the column takes the stored value whole.
func inRange(stored, value string, to manifests.Type) string {
	spelling := to.String()
	switch to.Family {
	case manifests.Integer, manifests.Boolean:
		if isYear(to) {
			return stored + " BETWEEN 1901 AND 2155"
		}
		limit := new(big.Int).Lsh(big.NewInt(1), uint(cmp.Or(to.Size, 8)))
		if to.Unsigned {
			return fmt.Sprintf("%s < %d", stored, limit)
		}
		return fmt.Sprintf("%s >= -%d AND %[1]s < %[2]d", stored, limit.Rsh(limit, 1))
	case manifests.Decimal, manifests.Float:
		return fitsDigits(stored, to)
	case manifests.Text, manifests.Binary:
		return fitsLength(stored, to)
	case manifests.Enum:
		return utf8Bytes(value) + " IN " + spelling[strings.Index(spelling, "("):strings.LastIndex(spelling, ")")+1]
	case manifests.Timestamp:
		if to.Zoned {
			return fmt.Sprintf("UNIX_TIMESTAMP(%s) BETWEEN 1 AND %d", stored, math.MaxInt32)
		}
	case manifests.JSON:
		return staysWholeAsJSON(value)
	case manifests.UUID, manifests.Other:
		return "1 = 0"
	}
	return ""
}

func fitsDigits(stored string, to manifests.Type) string {
	var conditions []string
	if to.Unsigned {
		conditions = append(conditions, stored+" >= 0")
	}
	if digits, decimals, rounds := floatDigits(to); rounds {
		rounded := sqltext.Cast(fmt.Sprintf("round(%s, %d)", stored, decimals), floatTypes[to.Size])
		conditions = append(conditions, fmt.Sprintf("%s = %s AND abs(%[2]s) < 1e%d", rounded, stored, digits-decimals))
	}
	return sqltext.AllOf(conditions...)
}

// staysWholeAsJSON goes by length, since the server respaces a document and sorts its keys, but also drops a key that repeats.
func staysWholeAsJSON(value string) string {
	unspaced := func(text string) string { return "char_length(regexp_replace(" + text + ", '[[:space:]]', ''))" }
	text := "CONVERT(" + value + " USING utf8mb4)"
	return fmt.Sprintf("IF(json_valid(%s), %s = %s, 0)", value, unspaced("CONVERT(CAST("+text+" AS JSON) USING utf8mb4)"), unspaced(text))
}

func fitsLength(stored string, to manifests.Type) string {
	spelling := to.String()
	switch {
	case to.Size == 0:
		return ""
	case strings.HasPrefix(spelling, "binary"): // which would be padded
		return fmt.Sprintf("length(%s) = %d", stored, to.Size)
	case strings.HasPrefix(spelling, "char"): // which would be trimmed
		return fmt.Sprintf("char_length(%s) <= %d AND char_length(%[1]s) = char_length(rtrim(%[1]s))", stored, to.Size)
	case strings.HasPrefix(spelling, "varchar"):
		return fmt.Sprintf("char_length(%s) <= %d", stored, to.Size)
	}
	return fmt.Sprintf("length(%s) <= %d", stored, to.Size)
}
