// Package csvlayout finds the separator and the header of CSV text, and splits it into records.
//
// Start with [Sniff]. It tries each separator on the first rows, and the caller says which of them is the header,
// since only the caller knows what names to expect. It gives the cells no meaning.
package csvlayout

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
)

// HiveSeparator is Ctrl-A, which Hive and Athena write.
const HiveSeparator = 0x01

const usualSeparators = ",;\t|\x01\x1f"

// A Search says where to look for a header, and how to tell it.
type Search struct {
	Separators  string // to try, in order of preference; by default comma, semicolon, tab, bar, Ctrl-A and the unit separator
	Quotes      Quotes // if that is known
	ObeySepLine bool   // Excel's first line "sep=;" is no row, and names the default separator
	Rows        int    // how many to look at
	SkipEmpty   bool   // empty lines are not rows

	// Header returns which of the rows is the header, or -1. The separator with the highest score wins.
	Header func(rows []Row) (index, score int)
}

// A Layout is how CSV text is laid out.
type Layout struct {
	Dialect
	Header Row
	Below  []Row // the rest of the rows that were looked at
}

var sepLine = regexp.MustCompile(`^"?(?i:sep)=(.)"?[,;\t]*\r?\n`)

// Sniff finds the layout of the text that starts with head. It reports false if no separator gives a header.
func Sniff(head []byte, search Search) (best Layout, found bool) {
	start := Splitter{data: head, line: 1}
	separators := search.Separators
	m := sepLine.FindSubmatch(head)
	if m != nil && search.ObeySepLine {
		separators = cmp.Or(separators, string(m[1][:1]))
		start.pos = len(m[0])
		start.line++
	}
	bestScore := 0
	for _, d := range dialectsToTry(head, cmp.Or(separators, usualSeparators), search.Quotes) {
		splitter := start
		splitter.Dialect = d
		rows := splitter.rows(search.Rows, search.SkipEmpty)
		header, score := search.Header(rows)
		if header < 0 || found && score <= bestScore {
			continue
		}
		if !d.Spaced && rows[header].IsPadded() {
			splitter = start
			d.Spaced = true
			splitter.Dialect = d
			if spaced := splitter.rows(search.Rows, search.SkipEmpty); header < len(spaced) {
				rows = spaced
			}
		}
		best = Layout{Dialect: d, Header: rows[header], Below: rows[header+1:]}
		bestScore = score
		found = true
	}
	return best, found
}

// dialectsToTry has the usual way first, and each other only if the text shows a sign of it.
func dialectsToTry(head []byte, separators string, quotes Quotes) (all []Dialect) {
	for i, separator := range []byte(separators) {
		if i > 0 && bytes.IndexByte(head, separator) < 0 {
			continue
		}
		all = append(all, Dialect{Separator: separator, Quotes: quotes})
		if bytes.Contains(head, []byte{separator, ' ', '"'}) {
			all = append(all, Dialect{Separator: separator, Quotes: quotes, Spaced: true})
		}
		if quotes == "" && bytes.Contains(head, []byte(`\"`)) {
			all = append(all, Dialect{Separator: separator, Quotes: Backslashed})
		}
		if quotes == "" && separator < ' ' && bytes.IndexByte(head, '"') >= 0 {
			all = append(all, Dialect{Separator: separator, Quotes: NoQuotes})
		}
	}
	return all
}

// FirstRow returns a [Search.Header] that takes the earliest row whose [Row.Names] pass a test.
func FirstRow(isHeader func(names []string) bool) func([]Row) (index, score int) {
	return func(rows []Row) (index, score int) {
		index = slices.IndexFunc(rows, func(r Row) bool { return isHeader(r.Names()) })
		return index, -index
	}
}
