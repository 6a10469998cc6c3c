package manifests

import (
	"math"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// A Loss is what may happen, with no error, to values that are put into another type.
type Loss int

// The losses.
const (
	LosesNothing Loss = iota
	LosesDetail       // any value may be rounded: it has fewer decimals, or a coarser time
	LosesAtLimit      // a value may be cut or rounded if it is as long as the type allows
)

// LossBetween says what values of one type may lose in another.
func LossBetween(before, after Type) Loss {
	isNumber := func(t Type) bool { return t.Family == Integer || t.Family == Decimal || t.Family == Float }
	hasTime := before.Family == Timestamp || before.Family == Time
	switch {
	case after.holds(before):
	case before.Family == Text && after.Family == Text && after.Size > 0 && !after.engine().StoresAsGiven:
		return LosesAtLimit
	case before.Family == Timestamp && after.Family == Date:
		return LosesDetail
	case hasTime && after.Family == before.Family && after.Size < before.Size && before.dialect == after.dialect:
		return LosesDetail
	case !isNumber(before) || !isNumber(after) || after.engine().StoresAsGiven:
	case after.Family == Float && (before.Family == Integer || before.Family == Decimal && before.Size > 0):
		return LosesAtLimit
	case after.Family == Float, after.decimals() < before.decimals():
		return LosesDetail
	}
	return LosesNothing
}

func (t Type) decimals() int {
	if t.Family == Float || t.Family == Decimal && t.Size == 0 {
		return math.MaxInt
	}
	return t.Scale
}

// IsPadded reports whether it is text of a fixed length.
func (t Type) IsPadded() bool { return t.Family == Text && t.variant == dialect.Padded }
