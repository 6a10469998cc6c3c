package cells

import (
	"cmp"
	"fmt"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/manifests"
)

func (c *Counter) numberType(p *Plan, s *numberStats, separator string) (columnType, error) {
	mark, err := c.decimalMark(p, s, separator)
	if err != nil {
		return columnType{}, err
	}
	read := &s.under[mark]
	spelled, cameBefore := c.options.Formats[p.Name]
	earlier := parseNumberFormat(spelled)
	format, changed := read.format(mark, earlier)
	found := columnType{format: format.String()}
	if changed || cameBefore && p.Format == "" && format.hasSignsNewTo(earlier) {
		found.previousFormat = cmp.Or(earlier.String(), "123")
	}
	found.misfits.merge(read.invalid)
	found.misfits.merge(s.floats)
	found.misfits.merge(read.misfits)
	switch {
	case read.invalid.count > 0:
		found.name = "text"
	case s.floats.count > 0:
		found.name = "double precision"
	case p.test == asGuess:
		found.name = c.guessedNumberType(read)
	default:
		found.name = widenedNumberType(p, read)
	}
	return found, nil
}

func (c *Counter) guessedNumberType(read *readingStats) string {
	isWhole := read.scale == 0 && !read.hasMark
	switch {
	case isWhole && read.bits <= 64:
		return "bigint"
	case isWhole: // a longer one is an id
		return "text"
	}
	return dialect.Of(c.options.Dialect).Types.AnyDecimal
}

// widenedNumberType names the narrowest type that holds the expected one and its misfits.
func widenedNumberType(p *Plan, read *readingStats) string {
	isInteger := p.Type.Family == manifests.Integer
	if isInteger && read.scale == 0 {
		bits := max(read.bits, p.signedBits())
		switch {
		case bits <= 16:
			return "smallint"
		case bits <= 32:
			return "integer"
		case bits <= 64:
			return "bigint"
		}
	}
	expectedDigits := p.wholeDigits + oneIf(isInteger) + oneIf(p.Type.Unsigned)
	wholeDigits := max(read.wholeDigits, expectedDigits)
	scale := max(read.scale, p.scale)
	return fmt.Sprintf("numeric(%d,%d)", wholeDigits+scale, scale)
}

// decimalMark goes by the values, the manifest, the last file, the other columns, and then the separator.
func (c *Counter) decimalMark(p *Plan, s *numberStats, separator string) (decimalMark, error) {
	mark, isEvident := s.evidentMark()
	if isEvident || s.ambiguous.count == 0 {
		return mark, nil
	}
	for _, format := range [...]string{p.Format, c.options.Formats[p.Name]} {
		if mark, ok := parseNumberFormat(format).mark(); ok {
			return mark, nil
		}
	}
	if mark, ok := c.markOfOtherColumns(); ok {
		return mark, nil
	}
	if mark, ok := markBySeparator(p, s, separator); ok {
		return mark, nil
	}
	const ambiguous = "column %s is ambiguous: %s may have a decimal mark or a thousands separator, and only one reading fits %s"
	return point, c.origin.Errorf(s.ambiguous.line, ambiguous, p.Name, c.quoteSample(s.ambiguous), p.Type).
		Try(`give the column format = "1,234.5" or format = "1.234,5" in the manifest`)
}

func (c *Counter) markOfOtherColumns() (mark decimalMark, ok bool) {
	for i, p := range c.plans {
		stats := &c.total.columns[i]
		mark, isEvident := stats.numbers.evidentMark()
		holdsNumbers := p.test == asNumber || stats.mayBe(guessNumber)
		if isEvident && holdsNumbers {
			return mark, true
		}
	}
	return point, false
}

// markBySeparator takes a semicolon as a sign of decimal commas, unless the guess alone would decide whether values fit.
func markBySeparator(p *Plan, s *numberStats, separator string) (mark decimalMark, ok bool) {
	pointFits, commaFits := s.under[point].misfits.count == 0, s.under[comma].misfits.count == 0
	hasSemicolons := separator == "semicolon"
	switch {
	case separator == "comma", p.test == asGuess:
		return point, true
	case pointFits && (commaFits || !hasSemicolons):
		return point, true
	case commaFits && hasSemicolons && p.scale == 0:
		return comma, true
	case !pointFits && !commaFits:
		return commaIf(hasSemicolons), true
	}
	return point, false
}
