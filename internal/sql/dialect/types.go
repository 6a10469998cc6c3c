package dialect

import (
	"slices"
	"strings"
)

// Types says how a dialect spells types, and which of them it does not tell apart.
type Types struct {
	// Names holds the names that are the dialect's own, or that mean something else in it than they commonly do.
	// One may have its brackets, as varchar(max) does.
	Names map[string]Type
	// UsualNames gives the usual spelling of each type that the engine's parser reports under an internal name.
	UsualNames map[string]string
	// HasUserTypes says that users can define types, such as enums, and name them as a column's type.
	HasUserTypes bool
	// OtherBuiltIn lists the engine's own types that are of no [Family], and so would pass for a user's.
	OtherBuiltIn []string

	// AnyDecimal is the type to declare for decimals whose size is not known.
	AnyDecimal string
	// ZonelessTimestamp is the type to declare for a date and time without a zone.
	ZonelessTimestamp string

	// IntegerDigits, if set, says that every integer type is a decimal of so many digits.
	IntegerDigits int
	// FloatsAreDoubles says that every floating-point type has 64 bits.
	FloatsAreDoubles bool
	// NumbersAreSigned64 says that every integer and floating-point type is signed and has 64 bits.
	NumbersAreSigned64 bool
	// StoresAsGiven says that a value is stored as it is given, whatever its column's type.
	StoresAsGiven bool
	// IntegersTakeNoPoint says that a load refuses 1.0 for an integer.
	IntegersTakeNoPoint bool
	// DecimalsHoldNaN says that a decimal can be NaN and, if it has no size, infinite.
	DecimalsHoldNaN bool
	// FloatsAreFinite says that a floating-point number can be neither.
	FloatsAreFinite bool
	// BooleanIsTinyint says that BOOLEAN is another name for TINYINT(1).
	BooleanIsTinyint bool
	// NeverPads says that CHAR(n) is the same as VARCHAR(n).
	NeverPads bool
	// UnboundedText and UnboundedBinary, if set, are the sizes from which a declared size is as good as none.
	UnboundedText, UnboundedBinary int
	// CollationIsInherited says that a column that shows no collation has its table's, which may be any.
	CollationIsInherited bool
	// JSONHoldsAllVariants says that the plain JSON type holds the values of the more specific ones.
	JSONHoldsAllVariants bool
	// JSONLoadsAsText says that loaders keep another engine's JSON in a text column.
	JSONLoadsAsText bool

	DividesIntegers       bool // 1 / 2 is 0
	SumsBigintsAsDecimals bool // though the sum of smaller integers is an integer
	ShowsPadding          bool // text of a fixed length is read with its spaces

	// NeverBare are the types that the catalogue always gives with their parameters, and once gave without.
	NeverBare []string
}

// IsIncomplete reports whether a stored type is a catalogue's type without its parameters.
func (t *Types) IsIncomplete(stored, now string) bool {
	return slices.Contains(t.NeverBare, stored) && strings.HasPrefix(now, stored+"(")
}

// A Type is what a type's name means, before any size in brackets. Its fields mean what those of manifests.Type do.
type Type struct {
	Family   Family
	Size     int
	Scale    int
	Unsigned bool
	Zoned    bool
	Variant  string // tells apart types that agree in all the above, such as json and jsonb
}

// Padded is the variant of CHAR(n) and BINARY(n).
const Padded = "padded"

// A Family is a kind of value. Each has the value of its namesake in manifests.
type Family string

const (
	integer   Family = "integer"
	decimal   Family = "decimal"
	float     Family = "float"
	text      Family = "text"
	binary    Family = "binary"
	boolean   Family = "boolean"
	date      Family = "date"
	timeOfDay Family = "time"
	timestamp Family = "timestamp"
	json      Family = "json"
	uuid      Family = "uuid"
)

// Lookup returns what a name means. The name is in lower case, and has no brackets.
func (t *Types) Lookup(name string) (Type, bool) {
	if own, ok := t.Names[name]; ok {
		return own, true
	}
	common, ok := commonTypes[name]
	return common, ok
}

// IsUserDefined guesses whether a name that [Types.Lookup] does not know is that of a user's type.
func (t *Types) IsUserDefined(name string) bool {
	builtIn := strings.HasSuffix(name, "range") || slices.Contains(t.OtherBuiltIn, name)
	return t.HasUserTypes && !builtIn
}

// IsBuiltIn reports whether a name in lower case is that of one of the engine's own types.
func (t *Types) IsBuiltIn(name string) bool {
	_, isKnown := t.Lookup(name)
	return isKnown || !t.IsUserDefined(name)
}

// synonyms gives each name in a comma-separated list the type that follows it.
func synonyms(lists map[string]Type) map[string]Type {
	all := map[string]Type{}
	for list, t := range lists {
		for name := range strings.SplitSeq(list, ",") {
			all[strings.TrimSpace(name)] = t
		}
	}
	return all
}

var commonTypes = synonyms(map[string]Type{
	"tinyint, int1, byteint":                          {Family: integer, Size: 8},
	"smallint, int2, smallserial, serial2":            {Family: integer, Size: 16},
	"mediumint, int3":                                 {Family: integer, Size: 24},
	"integer, int, int4, serial, serial4":             {Family: integer, Size: 32},
	"bigint, int8, bigserial, serial8, big int":       {Family: integer, Size: 64},
	"numeric, decimal, dec, number, fixed":            {Family: decimal},
	"real, float4":                                    {Family: float, Size: 32},
	"double precision, double, float, float8":         {Family: float, Size: 64},
	"text, string, clob, longtext, varchar, varchar2": {Family: text},
	"character varying, char varying, nchar varying":  {Family: text},
	"nvarchar, nvarchar2, national character varying": {Family: text},
	"char, character, nchar, national character":      {Family: text, Size: 1, Variant: Padded},
	"bpchar": {Family: text, Variant: Padded},
	"bytea, blob, longblob, binary, varbinary": {Family: binary},
	"boolean, bool":                {Family: boolean},
	"date":                         {Family: date},
	"time, time without time zone": {Family: timeOfDay, Size: 6},
	"timetz, time with time zone":  {Family: timeOfDay, Size: 6, Zoned: true},
	"timestamp, timestamp without time zone, datetime, timestamp_ntz":    {Family: timestamp, Size: 6},
	"timestamptz, timestamp with time zone, timestamp_tz, timestamp_ltz": {Family: timestamp, Size: 6, Zoned: true},
	"json":           {Family: json, Variant: "json"},
	"jsonb, variant": {Family: json},
	"uuid":           {Family: uuid},
})
