package cells

import "strings"

// A numberFormat is written as an example, such as "1,234.5". A "1" before the mark says nothing of grouping.
type numberFormat struct{ whole, fraction string }

func parseNumberFormat(s string) numberFormat {
	s = strings.NewReplacer("#", "1", "0", "1", "9", "1").Replace(strings.TrimSpace(s))
	var f numberFormat
	if i := decimalMarkIndex(s); i >= 0 {
		f.fraction = s[i:i+1] + "5"
		s = s[:i]
	}
	if i := strings.IndexAny(s, ".,' "); i >= 0 {
		f.whole = "1" + s[i:i+1] + "234"
	} else if len(s) > 3 {
		f.whole = "1234"
	}
	return f
}

// decimalMarkIndex returns where the last point or comma of a format is, or -1 if that separates thousands.
func decimalMarkIndex(format string) int {
	i := strings.LastIndexAny(format, ".,")
	if i < 0 {
		return -1
	}
	before, sign, after := format[:i], format[i:i+1], format[i+1:]
	followsOtherSign := strings.ContainsAny(before, ".,") && !strings.Contains(before, sign)
	if len(after) == 3 && !followsOtherSign {
		return -1
	}
	return i
}

func (f numberFormat) String() string {
	if f.whole == "" && f.fraction != "" {
		return "1" + f.fraction
	}
	return f.whole + f.fraction
}

func (f numberFormat) mark() (mark decimalMark, ok bool) {
	isComma := f.fraction == ",5" || f.whole == "1.234"
	isPoint := f.fraction == ".5" || f.whole == "1,234"
	return commaIf(isComma), isComma || isPoint
}

// hasSignsNewTo reports a first thousands separator or decimal comma, which a loader may take for text.
func (f numberFormat) hasSignsNewTo(earlier numberFormat) bool {
	isGrouped := len(f.whole) > len("1234")
	_, hadMark := earlier.mark()
	return isGrouped && earlier.whole == "" || f.fraction == ",5" && !hadMark
}

// format returns how the numbers are spelled, filled out from the earlier spelling, and whether they differ.
func (s *readingStats) format(mark decimalMark, earlier numberFormat) (f numberFormat, changed bool) {
	if s.hasMark {
		f.fraction = string(markSigns[mark]) + "5"
	}
	if s.grouping != 0 {
		f.whole = "1" + string(s.grouping) + "234"
	} else if s.ungrouped {
		f.whole = "1234"
	}
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if differ(f.whole, earlier.whole) || differ(f.fraction, earlier.fraction) {
		return f, true
	}
	return numberFormat{max(f.whole, earlier.whole), max(f.fraction, earlier.fraction)}, false
}
