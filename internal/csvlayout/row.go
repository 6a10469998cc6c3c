package csvlayout

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"

	"github.com/feedgate/feedgate/internal/textfile"
)

// maxCells bounds the memory of a Row. It is more than any table may have.
const maxCells = 1 << 14

// A Row is one of a table's first or last rows, among which are its titles, its header and its totals.
type Row struct {
	Cells      []string // a line that is not CSV, as a title may be, is one cell
	Line       int
	Start, End int // offsets in the text

	text      []byte
	separator byte
}

// Filled counts the cells that are not blank.
func (r Row) Filled() int {
	n := 0
	for _, cell := range r.Cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// IsCutShort reports whether the row is the last of some text, and has no line end.
func (r Row) IsCutShort() bool { return r.text != nil && !bytes.HasSuffix(r.text, []byte("\n")) }

// IsPadded reports whether a space follows each of the row's separators.
func (r Row) IsPadded() bool {
	separators := bytes.Count(r.text, []byte{r.separator})
	return separators > 0 && separators == bytes.Count(r.text, []byte{r.separator, ' '})
}

// Names returns the cells as [NewReader] reads them, trimmed. Of a row that it refuses, they are those before the fault.
func (r Row) Names() []string {
	names, _ := NewReader(bytes.NewReader(r.text), r.separator).Read()
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// Rows returns all the rows of data, which starts on the given line of its file.
func Rows(data []byte, d Dialect, line int) []Row {
	return NewSplitter(data, d, line).rows(len(data), false)
}

func (s *Splitter) rows(most int, skipEmpty bool) []Row {
	var rows []Row
	for s.More() && len(rows) < most {
		isEmpty := s.data[s.pos] == '\n'
		row := s.row()
		if !isEmpty || !skipEmpty {
			rows = append(rows, row)
		}
	}
	return rows
}

func (s *Splitter) row() Row {
	row := Row{Line: s.line, Start: s.pos, separator: s.Separator}
	cells, err := s.Next()
	if err != nil {
		line, _, _ := bytes.Cut(s.data[row.Start:], []byte("\n"))
		cells = [][]byte{line}
		s.pos = row.Start + len(line) + 1
		s.line = row.Line + 1
	}
	for _, cell := range cells[:min(len(cells), maxCells)] {
		row.Cells = append(row.Cells, string(textfile.ToUTF8(cell)))
	}
	row.End = min(s.pos, len(s.data))
	row.text = s.data[row.Start:row.End]
	return row
}

// NewReader returns a reader for an export or a hand-written file: rows may differ in length, and cells may be padded.
// It reuses each record's slice.
func NewReader(in io.Reader, separator byte) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma = rune(separator)
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t'
	r.ReuseRecord = true
	return r
}
