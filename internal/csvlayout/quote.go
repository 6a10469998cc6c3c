package csvlayout

import (
	"bytes"
	"strings"
)

// A Dialect is how cells are parted and quoted.
type Dialect struct {
	Separator byte
	Quotes    Quotes
	Spaced    bool // spaces may stand between a separator and a quoted cell
}

// Quotes is how a quote is written within a quoted cell. The values are those of a policy.
type Quotes string

// The ways. With none given, a quote is doubled; a cell that cannot be read so is tried in the other ways.
const (
	Doubled     Quotes = "doubled"
	Backslashed Quotes = "backslash"
	NoQuotes    Quotes = "none" // a quote is a letter like any other
)

// A quoted is the extent of a cell that starts with a quote.
type quoted struct {
	closing int
	end     int               // of the cell, or one of the faults below
	undo    *strings.Replacer // nil if it has no escape
}

const (
	notQuoted   = -1
	neverCloses = -2
	runsOn      = -3 // past its closing quote
)

var (
	undoDoubling    = strings.NewReplacer(`""`, `"`)
	undoBackslashes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `""`, `"`)
)

func (d Dialect) startsCell(data []byte, quote int) bool {
	for d.Spaced && quote > 0 && data[quote-1] == ' ' {
		quote--
	}
	return quote == 0 || data[quote-1] == d.Separator || data[quote-1] == '\n'
}

// scan finds the end of the cell whose first quote is at open.
func (d Dialect) scan(data []byte, open int) quoted {
	var q quoted
	if d.Quotes == "" || d.Quotes == Doubled {
		if q = d.scanDoubled(data, open); q.end != runsOn || d.Quotes == Doubled {
			return q
		}
	}
	switch {
	case d.Quotes == Backslashed, d.Quotes == "" && data[q.closing-1] == '\\':
		return d.scanBackslashed(data, open)
	case d.Quotes == NoQuotes, d.Separator < ' ': // what is parted by tabs is seldom quoted at all
		return quoted{end: notQuoted}
	}
	return q
}

func (d Dialect) scanDoubled(data []byte, open int) (q quoted) {
	for pos := open + 1; ; q.undo = undoDoubling {
		n := bytes.IndexByte(data[pos:], '"')
		if n < 0 {
			return quoted{end: neverCloses}
		}
		q.closing = pos + n
		if q.closing+1 == len(data) || data[q.closing+1] != '"' {
			q.end = d.endAfter(data, q.closing)
			return q
		}
		pos = q.closing + 2
	}
}

func (d Dialect) scanBackslashed(data []byte, open int) (q quoted) {
	for pos := open + 1; pos < len(data); pos++ {
		switch {
		case data[pos] == '\\', data[pos] == '"' && pos+1 < len(data) && data[pos+1] == '"':
			q.undo = undoBackslashes
			pos++
		case data[pos] == '"':
			q.closing, q.end = pos, d.endAfter(data, pos)
			return q
		}
	}
	return quoted{end: neverCloses}
}

func (d Dialect) endAfter(data []byte, closing int) int {
	end := closing + 1
	for ; end < len(data) && data[end] != d.Separator && data[end] != '\n'; end++ {
		if data[end] != '\r' && data[end] != ' ' {
			return runsOn
		}
	}
	return end
}
