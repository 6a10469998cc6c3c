package manifests

import (
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// A Family is a kind of value.
type Family string

// The families. The zero Family is a type that is not known, which equals every other.
const (
	Integer   Family = "integer"
	Decimal   Family = "decimal"
	Float     Family = "float"
	Text      Family = "text"
	Binary    Family = "binary"
	Boolean   Family = "boolean"
	Date      Family = "date"
	Time      Family = "time"
	Timestamp Family = "timestamp"
	JSON      Family = "json"
	UUID      Family = "uuid"
	Enum      Family = "enum"
	Other     Family = "other" // compared by name
)

// A Type is what a column's type means. Make one with [ParseType].
type Type struct {
	Family Family
	// Size is in bits for Integer and Float, digits for Decimal, characters for Text, bytes for Binary,
	// and digits of a second for Time and Timestamp. For Decimal, Text and Binary, 0 is unbounded.
	Size      int
	Scale     int // digits after a Decimal's point
	Unsigned  bool
	Zoned     bool
	Array     bool // the other fields describe the elements
	Collation string

	dialect  Dialect
	spelling string
	variant  string // tells apart types that agree in all the above, such as json and jsonb
	labels   string // of an enum that is known by its name, if they are known too
}

// String returns the type as it was written, in lower case and with its collation.
func (t Type) String() string {
	if t.Collation == "" {
		return t.spelling
	}
	return t.spelling + " collate " + t.Collation
}

// Dialect returns the dialect that the type was parsed in.
func (t Type) Dialect() Dialect { return t.dialect }

// MarshalText writes the dialect and the spelling, from which the rest follows.
func (t Type) MarshalText() ([]byte, error) {
	if t.Family == "" {
		return nil, nil
	}
	return []byte(string(t.dialect) + ":" + t.String()), nil
}

// UnmarshalText reads what [Type.MarshalText] wrote.
func (t *Type) UnmarshalText(text []byte) error {
	name, spelling, _ := strings.Cut(string(text), ":")
	if err := dialect.Check(name); err != nil {
		return err
	}
	*t = ParseType(spelling, Dialect(name))
	return nil
}

// engine says how types behave in the dialect that t was parsed in.
func (t Type) engine() *dialect.Types { return &dialect.Of(t.dialect).Types }

// meaning is equal for two types of one engine exactly when they are the same type.
func (t Type) meaning() string {
	return fmt.Sprint(t.Family, t.Size, t.Scale, t.Unsigned, t.Zoned, t.Array, t.Collation, t.variant) + t.labels
}
