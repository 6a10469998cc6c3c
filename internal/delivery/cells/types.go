package cells

import (
	"cmp"
	"fmt"

	"github.com/feedgate/feedgate/manifests"
)

// A columnType is the type that a column's values need, and how they are spelled.
type columnType struct {
	name           string         // of the narrowest type that holds them all
	typ            manifests.Type // the expected type if it holds them, and else the named one
	misfits        tally
	format         string
	previousFormat string // if the spelling has changed
}

func (c *Counter) resolveType(column int, separator string) (columnType, error) {
	p := c.plans[column]
	stats := &c.total.columns[column]
	found, err := c.narrowestType(column, separator)
	if stats.wrongFamily.count > 0 {
		found.name = "text"
		if p.Type.Array {
			found.name = "text[]"
		}
		found.misfits = stats.wrongFamily
	}
	if stats.notArrays.count > 0 {
		found.name, found.misfits = "text", stats.notArrays
	}
	if p.test == asGuess {
		found.misfits = tally{} // there was no type to fit
	} else if found.misfits.count == 0 {
		found.typ = p.Type
		return found, err
	}
	found.typ = manifests.ParseType(found.name, c.dialectOf(p))
	if found.typ.Family == manifests.Text {
		found.typ.Collation = p.Type.Collation
	}
	return found, err
}

func (c *Counter) dialectOf(p *Plan) manifests.Dialect {
	return cmp.Or(p.Type.Dialect(), c.options.Dialect)
}

func (c *Counter) narrowestType(column int, separator string) (columnType, error) {
	p := c.plans[column]
	stats := &c.total.columns[column]
	guessing := p.test == asGuess && !c.AllNull(column)
	switch {
	case p.test == asText:
		return columnType{name: fmt.Sprintf("varchar(%d)", stats.longest), misfits: stats.tooLong}, nil
	case p.test == asNumber, guessing && stats.mayBe(guessNumber):
		return c.numberType(p, &stats.numbers, separator)
	case p.test == asDate, guessing && stats.mayBe(guessDate):
		return c.dateType(p, &stats.dates), nil
	case guessing && stats.mayBe(guessBoolean):
		return columnType{name: "boolean"}, nil
	case guessing && stats.mayBe(guessJSON):
		return columnType{name: "json"}, nil
	case guessing:
		return columnType{name: "text"}, nil
	}
	return columnType{}, nil
}

func (c *Counter) quoteSample(t tally) string {
	if !c.options.Request.Samples {
		return "a value"
	}
	return fmt.Sprintf("%q", t.samples[0])
}

// holdingBoth returns the wider of two types, or a third that holds them both.
func holdingBoth(a, b manifests.Type) manifests.Type {
	isExact := func(t manifests.Type) bool { return t.Family == manifests.Integer || t.Family == manifests.Decimal }
	change := manifests.Compare(a, b)
	switch {
	case a.Family == "", change == manifests.Widened:
		return b
	case change != manifests.Retyped, a.Family == manifests.Text && a.Size == 0:
		return a
	case isExact(a) && isExact(b):
		return manifests.ParseType("numeric", manifests.Postgres)
	}
	return manifests.ParseType("text", a.Dialect())
}
