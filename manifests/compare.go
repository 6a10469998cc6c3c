package manifests

import (
	"cmp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// Compare says how a column's type has changed: [Widened] if every old value fits the new type,
// [Narrowed] for the reverse, [Retyped] for anything else, and "" if the two mean the same.
func Compare(before, after Type) Kind {
	if before.Family == "" || after.Family == "" {
		return ""
	}
	wider := after.holds(before)
	narrower := before.holds(after)
	switch {
	case wider && narrower:
		return ""
	case wider:
		return Widened
	case narrower:
		return Narrowed
	}
	return Retyped
}

// holds reports whether every value of o is a value of t, with the same meaning.
func (t Type) holds(o Type) bool {
	oneEngine := t.dialect == o.dialect
	if o.Array && !oneEngine && t.Family == JSON && !t.Array {
		return !strings.HasPrefix(t.variant, "object")
	}
	if t.Array != o.Array || oneEngine && t.Family == Text && o.Family == Text && !t.holdsCollation(o) {
		return false
	}
	switch t.Family {
	case Integer, Decimal, Float:
		return t.holdsNumber(o)
	case Text, Binary:
		return t.holdsString(o)
	case Time, Timestamp:
		if o.Family == Date {
			return t.Family == Timestamp && !t.Zoned
		}
		// Engines differ in the fractions of a second that they keep by default, which is no drift.
		return t.Family == o.Family && t.Zoned == o.Zoned && (!oneEngine || t.Size >= o.Size && t.variant == o.variant)
	case JSON:
		isItsStructuredForm := t.variant != "" && strings.HasPrefix(o.variant, t.variant+"(")
		holdsAny := !oneEngine || t.engine().JSONHoldsAllVariants && t.variant == ""
		return o.Family == JSON && (t.variant == o.variant || isItsStructuredForm || holdsAny)
	case Enum:
		return o.Family == Enum && !slices.ContainsFunc(o.enumLabels(), func(l string) bool { return !slices.Contains(t.enumLabels(), l) })
	}
	return t.Family == o.Family && t.variant == o.variant && t.holdsLabels(o)
}

func (t Type) holdsLabels(o Type) bool {
	ours := strings.Split(t.labels, "\x00")
	isLacking := func(label string) bool { return !slices.Contains(ours, label) }
	return t.labels == "" || o.labels == "" || !slices.ContainsFunc(strings.Split(o.labels, "\x00"), isLacking)
}

// holdsCollation takes a missing collation for the table's, where DDL need not show that.
func (t Type) holdsCollation(o Type) bool {
	if strings.EqualFold(t.Collation, o.Collation) || !t.engine().CollationIsInherited {
		return strings.EqualFold(t.Collation, o.Collation)
	}
	letters, order := splitCollation(t.Collation)
	otherLetters, otherOrder := splitCollation(o.Collation)
	holdsLetters := letters == otherLetters || letters == "utf8mb4" && otherLetters == "utf8mb3"
	// A character set alone stands for its default, which differs between releases, but ignores case in all.
	mayBeDefault := (order == "" || otherOrder == "") && strings.HasSuffix(cmp.Or(order+otherOrder, "ci"), "ci")
	return t.Collation == "" || o.Collation == "" || holdsLetters && (order == otherOrder || mayBeDefault)
}

// splitCollation parts one of MySQL's into its character set and the rest.
func splitCollation(name string) (letters, order string) {
	letters, order, _ = strings.Cut(strings.ToLower(name), "_")
	if letters == "utf8" {
		letters = "utf8mb3"
	}
	return letters, order
}

func (t Type) enumLabels() []string {
	_, list, _ := strings.Cut(t.variant, ":")
	return strings.Split(list, "\x00")
}

func (t Type) holdsNumber(o Type) bool {
	switch {
	case o.Family == Boolean:
		return o.engine().BooleanIsTinyint && t.Family != Float
	case t.Unsigned && !o.Unsigned:
		return false
	case t.Family == Integer && o.Family == Integer:
		return t.magnitude() >= o.magnitude()
	case t.Family == Integer && o.Family == Decimal:
		return o.Size > 0 && o.Scale <= 0 && o.wholeDigits() < t.wholeDigits()
	case t.Family == Decimal && (o.Family == Integer || o.Family == Decimal):
		return t.Size == 0 || o.Size > 0 && t.wholeDigits() >= o.wholeDigits() && t.Scale >= o.Scale
	case t.Family == Float && o.Family == Integer:
		return o.magnitude() <= map[int]int{32: 24, 64: 53}[t.Size]
	}
	return t.Family == Float && o.Family == Float && t.Size >= o.Size
}

// magnitude is the number of bits in an integer's largest value.
func (t Type) magnitude() int {
	if t.Unsigned {
		return t.Size
	}
	return t.Size - 1
}

// wholeDigits is the number of digits before the point in the largest value.
func (t Type) wholeDigits() int {
	if t.Family == Integer {
		return t.magnitude()*30103/100000 + 1 // log10(2)
	}
	return t.Size - t.Scale
}

func (t Type) holdsString(o Type) bool {
	fits := func(size int) bool { return t.Size == 0 || size > 0 && size <= t.Size }
	switch {
	case t.Family == o.Family:
		return fits(o.Size) && (t.variant == o.variant || t.variant == "" && o.variant == dialect.Padded)
	case t.Family != Text:
		return false
	case o.Family == Enum:
		return !slices.ContainsFunc(o.enumLabels(), func(l string) bool { return !fits(max(1, len([]rune(l)))) })
	case t.dialect == o.dialect:
		return false
	}
	// Where an engine lacks a type, loaders keep its values as text.
	return o.Family == UUID && fits(36) || o.Family == JSON && t.Size == 0 && t.engine().JSONLoadsAsText
}

// Rounds reports whether storing a value of the type from in t could drop digits after the point.
func (t Type) Rounds(from Type) bool {
	exact := t.Family == Integer || t.Family == Decimal && t.Size > 0
	if !exact || t.engine().StoresAsGiven {
		return false
	}
	return from.Family == Float || from.Family == Decimal && (from.Size == 0 || from.Scale > t.Scale)
}
