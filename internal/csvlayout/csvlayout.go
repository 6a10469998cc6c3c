// Package csvlayout finds the separator and the header of CSV text, and splits it into records.
//
// Start with [Sniff]. It tries each separator on the first rows, and the caller says which of them is the header,
// since only the caller knows what names to expect. It gives the cells no meaning.
package csvlayout

import (
	"cmp"
	"regexp"
	"slices"
)

const usualSeparators = ",;\t|"

// A Search says where to look for a header, and how to tell it.
type Search struct {
	Separators  string // to try, in order of preference; by default comma, semicolon, tab and bar
	ObeySepLine bool   // Excel's first line "sep=;" is no row, and names the default separator
	Rows        int    // how many to look at
	SkipEmpty   bool   // empty lines are not rows

	// Header returns which of the rows is the header, or -1. The separator with the highest score wins.
	Header func(rows []Row) (index, score int)
}

// A Layout is how CSV text is laid out.
type Layout struct {
	Separator byte
	Header    Row
	Below     []Row // the rest of the rows that were looked at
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
	for _, separator := range []byte(cmp.Or(separators, usualSeparators)) {
		splitter := start
		splitter.separator = separator
		rows := splitter.rows(search.Rows, search.SkipEmpty)
		header, score := search.Header(rows)
		if header < 0 || found && score <= bestScore {
			continue
		}
		best = Layout{Separator: separator, Header: rows[header], Below: rows[header+1:]}
		bestScore = score
		found = true
	}
	return best, found
}

// FirstRow returns a [Search.Header] that takes the earliest row whose [Row.Names] pass a test.
func FirstRow(isHeader func(names []string) bool) func([]Row) (index, score int) {
	return func(rows []Row) (index, score int) {
		index = slices.IndexFunc(rows, func(r Row) bool { return isHeader(r.Names()) })
		return index, -index
	}
}
