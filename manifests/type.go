package manifests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	dialect, spelling, _ := strings.Cut(string(text), ":")
	*t = ParseType(spelling, Dialect(dialect))
	return nil
}

// meaning is equal for two types of one engine exactly when they are the same type.
func (t Type) meaning() string {
	return fmt.Sprint(t.Family, t.Size, t.Scale, t.Unsigned, t.Zoned, t.Array, t.Collation, t.variant)
}

// ParseType reads a type as the dialect spells it; no dialect means PostgreSQL.
// A name that it does not know is of the family [Other], and an empty one is unknown.
func ParseType(s string, d Dialect) Type {
	if d == "" {
		d = Postgres
	}
	s = strings.TrimSpace(s)
	if s == "" {
		return Type{}
	}
	t := Type{dialect: d}
	if i := strings.LastIndex(strings.ToLower(s), " collate "); i >= 0 && i+9 <= len(s) && !strings.Contains(s[i:], ")") {
		s, t.Collation = s[:i], strings.Trim(s[i+9:], `"' `)
	}
	name, modifiers := cutModifiers(s)
	if name == "enum" || name == "set" {
		t.Family, t.variant = Enum, name+":"+strings.Join(labels(modifiers), "\x00")
		t.spelling = name + "(" + modifiers + ")"
		return t
	}
	if t.spelling = strings.Join(strings.Fields(s), " "); !strings.Contains(s, `"`) {
		t.spelling = strings.ToLower(t.spelling)
	}
	name, _, t.Array = strings.Cut(name, "[")
	if element, ok := strings.CutSuffix(name, " array"); ok {
		name, t.Array = element, true
	}
	words := strings.Fields(strings.TrimPrefix(name, "pg_catalog."))
	t.Unsigned = slices.Contains(words, "unsigned") || slices.Contains(words, "zerofill")
	words = slices.DeleteFunc(words, func(w string) bool { return w == "unsigned" || w == "signed" || w == "zerofill" })
	t.classify(strings.Join(words, " "), modifiers)
	return t
}

// cutModifiers splits "timestamp(3) with time zone" into "timestamp with time zone" and "3".
func cutModifiers(s string) (name, modifiers string) {
	open, shut := strings.IndexByte(s, '('), strings.LastIndexByte(s, ')')
	if open >= 0 && shut > open {
		s, modifiers = s[:open]+" "+s[shut+1:], s[open+1:shut]
	}
	return strings.ToLower(strings.Join(strings.Fields(s), " ")), modifiers
}

// labels splits the list of an enum, in which a label may hold commas and doubled quotes.
func labels(list string) []string {
	var all []string
	pieces := strings.Split(strings.ReplaceAll(list, "''", "\x01"), "'")
	for i := 1; i < len(pieces); i += 2 {
		all = append(all, strings.ReplaceAll(pieces[i], "\x01", "'"))
	}
	return all
}

func (t *Type) classify(name, modifiers string) {
	known, ok := dialectTypes[t.dialect][name]
	if !ok {
		known, ok = commonTypes[name]
	}
	first, second, _ := strings.Cut(modifiers, ",")
	size, err := strconv.Atoi(strings.TrimSpace(first))
	sized := err == nil
	if !ok {
		t.Family = Other
		t.variant = strings.TrimPrefix(strings.ReplaceAll(name, `"`, ""), "public.") + strings.ToLower(strings.ReplaceAll(modifiers, " ", ""))
		return
	}
	t.Family, t.Size, t.Zoned, t.variant = known.Family, known.Size, known.Zoned, known.variant
	t.Unsigned = t.Unsigned || known.Unsigned
	switch t.Family {
	case Integer:
		if t.dialect == MySQL && name == "tinyint" && size == 1 && !t.Unsigned {
			t.Family, t.Size = Boolean, 0 // which is how MySQL stores BOOLEAN
		}
	case Float:
		if sized && name == "float" && second == "" {
			t.Size = map[bool]int{true: 32, false: 64}[size <= 24]
		}
	case Decimal, Text, Binary, Time, Timestamp:
		if sized {
			t.Size = size
			t.Scale, _ = strconv.Atoi(strings.TrimSpace(second))
		}
	}
	t.applyEngine()
}

// applyEngine merges the types that the engine itself does not tell apart.
func (t *Type) applyEngine() {
	switch t.dialect {
	case Snowflake:
		switch t.Family {
		case Integer:
			t.Family, t.Size = Decimal, 38
		case Float:
			t.Size = 64
		case Text, Binary:
			t.variant = ""
			if t.Size >= 16777216 || t.Family == Binary && t.Size >= 8388608 {
				t.Size = 0 // the default size, under either of Snowflake's maxima
			}
		}
	case SQLite:
		switch t.Family {
		case Integer, Float:
			t.Size, t.Unsigned = 64, false
		case Text:
			t.variant = ""
		}
	}
}
