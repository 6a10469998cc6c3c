package csvlayout

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
)

// A Splitter cuts CSV into records. It stands in for encoding/csv, which allocates for every
// record and cannot start in the middle of a file. A quote counts only at the start of a cell.
type Splitter struct {
	data []byte
	Dialect
	pos     int
	line    int
	cells   [][]byte
	scratch []byte // holds the cells whose doubled quotes had to be undone
}

var (
	errOpenQuote  = errors.New("a quoted cell never closes, so the file is cut off")
	errAfterQuote = errors.New("there is text after a cell's closing quote")
)

// NewSplitter splits data, which starts on the given line of its file.
func NewSplitter(data []byte, d Dialect, line int) *Splitter {
	return &Splitter{data: data, Dialect: d, line: line}
}

// More reports whether there is another record.
func (s *Splitter) More() bool { return s.pos < len(s.data) }

// Line returns the line that the next record starts on.
func (s *Splitter) Line() int { return s.line }

// Next returns the next record's cells, which are good until the next call.
func (s *Splitter) Next() ([][]byte, error) {
	data, pos, separator := s.data, s.pos, s.Separator // in registers, for speed
	cells := s.cells[:0]
	s.scratch = s.scratch[:0]
	for {
		var cell []byte
		if pos < len(data) && (data[pos] == '"' || data[pos] == ' ') {
			var err error
			if cell, pos, err = s.maybeQuoted(pos); err != nil {
				return nil, err
			}
		} else {
			start := pos
			pos = cellEnd(data, pos, separator)
			cell = plainCell(data, start, pos)
		}
		cells = append(cells, cell)
		pos++
		if pos > len(data) || data[pos-1] == '\n' {
			s.pos = pos
			s.cells = cells
			s.line++
			return cells, nil
		}
	}
}

func plainCell(data []byte, start, end int) []byte {
	if end == len(data) || data[end] == '\n' {
		return bytes.TrimRight(data[start:end], "\r\x1a") // and the end-of-file mark of old DOS tools
	}
	return data[start:end]
}

// cellEnd finds the next separator or line break. It looks at eight bytes at once, which most cells end within.
func cellEnd(data []byte, pos int, separator byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; pos+8 <= len(data); pos += 8 {
		word := binary.LittleEndian.Uint64(data[pos:])
		a := word ^ (ones * uint64(separator)) // a zero byte at each separator
		b := word ^ (ones * '\n')
		zeros := ((a-ones)&^a | (b-ones)&^b) & highs
		if zeros != 0 {
			return pos + bits.TrailingZeros64(zeros)/8
		}
	}
	for pos < len(data) && data[pos] != separator && data[pos] != '\n' {
		pos++
	}
	return pos
}

// maybeQuoted reads a cell that starts with a quote or a space, and returns where its separator or line end is.
func (s *Splitter) maybeQuoted(start int) (cell []byte, end int, err error) {
	open := start
	for s.Spaced && open+1 < len(s.data) && s.data[open] == ' ' {
		open++
	}
	q := quoted{end: notQuoted}
	if s.data[open] == '"' {
		q = s.scan(s.data, open)
	}
	switch q.end {
	case notQuoted:
		end = cellEnd(s.data, start, s.Separator)
		return plainCell(s.data, start, end), end, nil
	case neverCloses:
		return nil, 0, errOpenQuote
	case runsOn:
		return nil, 0, errAfterQuote
	}
	cell = s.data[open+1 : q.closing]
	for _, c := range cell {
		if c == '\n' {
			s.line++
		}
	}
	if q.undo != nil {
		from := len(s.scratch)
		s.scratch = append(s.scratch, q.undo.Replace(string(cell))...)
		cell = s.scratch[from:]
	}
	return cell, q.end, nil
}

// WholeRecords returns the length of the complete records at the start of data.
func WholeRecords(data []byte, d Dialect) int {
	whole := 0
	for pos := 0; ; pos++ {
		unquoted := bytes.IndexByte(data[pos:], '"')
		if unquoted < 0 {
			unquoted = len(data) - pos
		}
		mayEndLine := unquoted > 1 || unquoted == 1 && data[pos] == '\n' // saves a search between two quoted cells
		if mayEndLine {
			if i := bytes.LastIndexByte(data[pos:pos+unquoted], '\n'); i >= 0 {
				whole = pos + i + 1
			}
		}
		pos += unquoted
		if pos == len(data) {
			return whole
		}
		if !d.startsCell(data, pos) {
			continue
		}
		switch q := d.scan(data, pos); q.end {
		case neverCloses:
			return whole
		case notQuoted:
		default:
			pos = q.closing
		}
	}
}
