package typefit

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

const (
	anyDay = `[1-9][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)`
	// A century is a leap year only if 400 divides it.
	leapDay = `([1-9][0-9](0[48]|[2468][048]|[13579][26])|([2468][048]|[13579][26])00)-02-29`
	day     = "(" + anyDay + "|" + leapDay + ")"
	clock   = `([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,9})?`
)

// Pattern is a regular expression for the text of the values that can be cast to a type with no error.
// It is empty where none is known, or needed. It has no backslash, so that every engine reads it alike.
func Pattern(from, to manifests.Type) string {
	isNumber := from.Family == manifests.Integer || from.Family == manifests.Decimal || from.Family == manifests.Float
	switch {
	case from.Array || to.Array:
		return ""
	case to.Family == manifests.Text && to.Size > 0 && to.Dialect() == manifests.Snowflake: // whose cast refuses to cut
		return fmt.Sprintf("(.|\n){0,%d}", to.Size)
	case isNumber && to.Family == manifests.Integer:
		return "(" + integers(to) + ")([.]0+)?"
	case isNumber && to.Family == manifests.Decimal:
		return decimals(to)
	case from.Family != manifests.Text:
		return ""
	}
	return ofText(to)
}

func ofText(to manifests.Type) string {
	switch to.Family {
	case manifests.Integer:
		return integers(to)
	case manifests.Decimal:
		return decimals(to)
	case manifests.Float:
		return `-?[0-9]{1,20}([.][0-9]{1,20})?(e[+-]?[01]?[0-7])?`
	case manifests.Boolean:
		return "true|false|0|1"
	case manifests.Date:
		return day
	case manifests.Time:
		return clock
	case manifests.Timestamp:
		if to.Zoned && to.Dialect() != manifests.MySQL {
			return day + " " + clock + "( ?[+-](0[0-9]|1[0-4])(:?[0-5][0-9])?| Z)?"
		}
		return day + " " + clock
	case manifests.UUID:
		return "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
	}
	return ""
}

func integers(t manifests.Type) string {
	limit := new(big.Int).Lsh(big.NewInt(1), uint(max(t.Size, 8)))
	if t.Unsigned {
		return upTo(limit.Sub(limit, big.NewInt(1)).String())
	}
	least := limit.Rsh(limit, 1).String()
	return "-?(" + upTo(limit.Sub(limit, big.NewInt(1)).String()) + ")|-" + least
}

// upTo matches the whole numbers from 0 to a limit: those that are shorter, and those that first differ from it by a lesser digit.
func upTo(limit string) string {
	ways := []string{fmt.Sprintf("[0-9]{1,%d}", len(limit)-1), limit}
	for i, digit := range limit {
		if digit > '0' {
			ways = append(ways, fmt.Sprintf("%s[0-%c][0-9]{%d}", limit[:i], digit-1, len(limit)-i-1))
		}
	}
	return strings.Join(ways, "|")
}

func decimals(t manifests.Type) string {
	const mostRepeats = 255 // that PostgreSQL allows
	if t.Size == 0 {
		return "-?[0-9]+([.][0-9]+)?"
	}
	whole := "0"
	if t.Size > t.Scale {
		whole = fmt.Sprintf("[0-9]{1,%d}", min(t.Size-t.Scale, mostRepeats))
	}
	return fmt.Sprintf("-?%s([.][0-9]{0,%d}0*)?", whole, min(max(t.Scale, 0), mostRepeats))
}

// ReadersPattern matches what the engines' casts from text take, give or take rare spellings. It is empty if that is not tested.
// Unlike [Pattern], it takes what a cast would round or cut.
func ReadersPattern(to manifests.Type) string {
	switch to.Family {
	case manifests.Integer:
		return " *[+]?(" + integers(to) + ") *"
	case manifests.Decimal, manifests.Float:
		return ` *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *`
	case manifests.Boolean:
		return `[tTfFyYnN01]|true|false|True|False|TRUE|FALSE|yes|no|on|off`
	case manifests.Date, manifests.Timestamp:
		return day + `([ T]([01]?[0-9]|2[0-4]):[0-5][0-9].*)?`
	case manifests.UUID:
		return `[-{}0-9a-fA-F]{32,38}`
	}
	return ""
}
