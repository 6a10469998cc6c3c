// Package typefit says whether the values of one column type fit into another, on any engine. It is pure.
package typefit

import "github.com/feedgate/feedgate/manifests"

// compare is [manifests.Compare] without the collation, which loses no value.
func compare(before, after manifests.Type) manifests.Kind {
	return manifests.Compare(Uncollated(before), Uncollated(after))
}

// Uncollated returns the type without its collation.
func Uncollated(t manifests.Type) manifests.Type {
	t.Collation = ""
	return t
}

// Widens reports whether a column that went from one type to the other would take more values, and keep all that it has.
func Widens(from, to manifests.Type) bool { return compare(from, to) == manifests.Widened }

// Fits reports whether every value of one type goes into a column of the other without a conversion.
// A decimal may be NaN and an enum is stored as a number, so a change of family is not taken on trust.
func Fits(from, to manifests.Type) bool {
	change := compare(to, from)
	trusted := to.Family == from.Family || from.Family == manifests.Integer
	return change == "" || change == manifests.Narrowed && trusted
}

// ChangesMeaning reports whether a value would be another one in the new type, even if it could be turned back:
// a time would be read in the session's zone, and bytes would be spelled out.
func ChangesMeaning(from, to manifests.Type) bool {
	timed := func(t manifests.Type) bool { return HasDate(t) || t.Family == manifests.Time }
	changesZone := timed(from) && timed(to) && from.Zoned != to.Zoned
	changesEncoding := (from.Family == manifests.Binary) != (to.Family == manifests.Binary)
	return changesZone || changesEncoding
}

// IsTextToFraction reports whether text goes into a type with decimals, where 1.5 and 1.50 are the same value.
func IsTextToFraction(from, to manifests.Type) bool {
	hasFraction := to.Family == manifests.Decimal || to.Family == manifests.Float
	return from.Family == manifests.Text && hasFraction && !from.Array && !to.Array
}

// HasDate reports whether the type is a date or a timestamp.
func HasDate(t manifests.Type) bool {
	return t.Family == manifests.Date || t.Family == manifests.Timestamp
}
