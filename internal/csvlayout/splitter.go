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
	data      []byte
	separator byte
	pos       int
	line      int
	cells     [][]byte
	scratch   []byte // holds the cells whose doubled quotes had to be undone
}

var (
	errOpenQuote  = errors.New("a quoted cell never closes, so the file is cut off")
	errAfterQuote = errors.New("there is text after a cell's closing quote")
)

// NewSplitter splits data, which starts on the given line of its file.
func NewSplitter(data []byte, separator byte, line int) *Splitter {
	return &Splitter{data: data, separator: separator, line: line}
}

// More reports whether there is another record.
func (s *Splitter) More() bool { return s.pos < len(s.data) }

// Line returns the line that the next record starts on.
func (s *Splitter) Line() int { return s.line }

// Next returns the next record's cells, which are good until the next call.
func (s *Splitter) Next() ([][]byte, error) {
	data, pos, separator := s.data, s.pos, s.separator // in registers, for speed
	cells := s.cells[:0]
	s.scratch = s.scratch[:0]
	for {
		start := pos
		var cell []byte
		if pos < len(data) && data[pos] == '"' {
			var err error
			cell, pos, err = s.quotedCell(pos)
			if err != nil {
				return nil, err
			}
		} else {
			pos = cellEnd(data, pos, separator)
			cell = data[start:pos]
			if pos == len(data) || data[pos] == '\n' {
				cell = bytes.TrimRight(cell, "\r\x1a") // and the end-of-file mark of old DOS tools
			}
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

// quotedCell reads the cell whose opening quote is at pos, and returns where its separator or line end is.
func (s *Splitter) quotedCell(pos int) (cell []byte, end int, err error) {
	closing, doubled := closingQuote(s.data, pos)
	if closing < 0 {
		return nil, 0, errOpenQuote
	}
	cell = s.data[pos+1 : closing]
	for _, c := range cell {
		if c == '\n' {
			s.line++
		}
	}
	if doubled {
		from := len(s.scratch)
		s.scratch = append(s.scratch, bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))...)
		cell = s.scratch[from:]
	}
	for end = closing + 1; end < len(s.data) && s.data[end] != s.separator && s.data[end] != '\n'; end++ {
		if s.data[end] != '\r' && s.data[end] != ' ' {
			return nil, 0, errAfterQuote
		}
	}
	return cell, end, nil
}

// closingQuote finds the quote that closes the one at open, or returns -1.
func closingQuote(data []byte, open int) (closing int, doubled bool) {
	for pos := open + 1; ; doubled = true {
		n := bytes.IndexByte(data[pos:], '"')
		if n < 0 {
			return -1, doubled
		}
		quote := pos + n
		if quote+1 == len(data) || data[quote+1] != '"' {
			return quote, doubled
		}
		pos = quote + 2
	}
}

// WholeRecords returns the length of the complete records at the start of data.
func WholeRecords(data []byte, separator byte) int {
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
		opensCell := pos == 0 || data[pos-1] == separator || data[pos-1] == '\n'
		if opensCell {
			pos, _ = closingQuote(data, pos)
		}
		if pos < 0 {
			return whole
		}
	}
}
