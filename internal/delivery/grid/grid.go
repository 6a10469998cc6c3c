// Package grid reads rows under a header, as CSV files and worksheets have them: with titles above, and totals below.
//
// [FindHeader] picks the header among the top rows, [New] takes the columns from it, and [Grid.Count] counts each row.
package grid

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/words"
)

// A Grid is the shape of the rows under a header.
type Grid struct {
	file    format.File
	counter *cells.Counter

	header       []string // as the file has it
	headerLine   int
	headless     bool
	namedWidth   int  // cells up to the last that has a name
	hasExtraCell bool // every row has one beyond the header
	padded       bool // the file puts spaces around its separators
}

// New gives the counter the header's columns. In a file without a header, they are the expected ones in order.
func New(file format.File, counter *cells.Counter, header csvlayout.Row, below []csvlayout.Row) (*Grid, error) {
	if len(header.Cells) > cells.MaxColumns {
		return nil, file.Errorf(header.Line, "the header has more than %s columns", words.Number(cells.MaxColumns)).
			Try("check the separator")
	}
	g := &Grid{file: file, counter: counter, header: header.Cells, headerLine: header.Line}
	if err := g.nameIfHeadless(header, below); err != nil {
		return nil, err
	}
	names := make([]string, len(g.header))
	paddedNames := 0
	for i, cell := range g.header {
		names[i] = strings.TrimSpace(cell)
		if names[i] != cell {
			paddedNames++
		}
		if names[i] != "" {
			g.namedWidth = i + 1
		}
	}
	g.padded = paddedNames > 0 && paddedNames >= g.namedWidth-1
	lacksExtraCell := func(r csvlayout.Row) bool { return r.Filled() > 0 && len(r.Cells) != len(names)+1 }
	g.hasExtraCell = len(below) > 0 && !slices.ContainsFunc(below, lacksExtraCell)
	return g, counter.AddColumns(names, header.Line)
}

func (g *Grid) nameIfHeadless(first csvlayout.Row, below []csvlayout.Row) (err error) {
	isGuess := g.file.Pinned.Header.On() && g.file.Pinned.HeaderRow == 0
	g.headless = !g.file.Pinned.Header.On() || isGuess && hasNoNames(g.file.Expected) && isRecord(first, below)
	if !g.headless {
		return nil
	}
	if isGuess {
		g.counter.Note("%s %d is like the rows below it, so the file is taken to have no header; if it has, set header_row",
			g.file.Unit, first.Line)
	}
	g.header, err = namesByPosition(g.file, first)
	return err
}

// IsHeadless reports whether the row that was given as the header is the first of the data.
func (g *Grid) IsHeadless() bool { return g.headless }

// HeaderRow is as a [format.Layout] has it.
func (g *Grid) HeaderRow() string {
	if g.headless && g.file.Pinned.Header.On() {
		return format.NoHeader
	}
	return strconv.Itoa(g.headerLine)
}

// Widen makes room for a row that is wider than those at the top, as one of a sheet may be.
func (g *Grid) Widen(b *cells.Batch, width int) {
	for len(g.header) < width {
		g.counter.AddNameless()
		b.AddColumn()
		g.header = append(g.header, "")
	}
}

// Width is how many cells a row has.
func (g *Grid) Width() int { return len(g.header) }

func namesByPosition(file format.File, first csvlayout.Row) ([]string, error) {
	width := len(first.Cells)
	if file.Expected != nil && width != len(file.Expected.Columns) {
		return nil, file.Errorf(first.Line, "the row has %s, and %d are expected", words.Count(width, "cell"), len(file.Expected.Columns)).
			Try("without a header nobody can tell which column came or went; update the manifest")
	}
	names := make([]string, width)
	for i := range names {
		if file.Expected != nil {
			names[i] = file.Expected.Columns[i].Name
		} else {
			names[i] = cells.NameByPosition(i)
		}
	}
	return names, nil
}

// Count checks the shape of a row, and counts it into b unless it is blank.
func (g *Grid) Count(b *cells.Batch, row [][]byte, kinds []cells.Kind, line int) error {
	if g.padded {
		for i, cell := range row {
			row[i] = bytes.TrimSpace(cell)
		}
	}
	mayBeBlank := len(row[0]) == 0 || row[0][0] <= ' '
	if mayBeBlank && allBlank(row) {
		return nil
	}
	width := len(g.header)
	if !g.fitsWidth(row) {
		hint := "look for a separator in a cell without quotes"
		if len(row) < width {
			hint = "the file may be cut off; if this is a trailer, set trailer_rows"
		}
		return g.file.Errorf(line, "the row has %s, and the header has %d", words.Count(len(row), "cell"), width).Try("%s", hint)
	}
	if g.repeatsHeader(row) {
		return g.file.Errorf(line, "the header is repeated").Try("files were joined with their headers; give the parts as a glob instead")
	}
	g.counter.Count(b, row[:min(len(row), width)], kinds, line)
	return nil
}

func (g *Grid) fitsWidth(row [][]byte) bool {
	width := len(g.header)
	if len(row) == width || len(row) == g.namedWidth {
		return true
	}
	return g.hasExtraCell && len(row) == width+1 && allBlank(row[width:])
}

func (g *Grid) repeatsHeader(row [][]byte) bool {
	startsAlike := bytes.HasSuffix(row[0], []byte(g.header[0])) // after a byte-order mark, perhaps
	if !startsAlike || g.namedWidth <= 1 || g.headless {
		return false
	}
	for i := 1; i < g.namedWidth; i++ {
		if string(row[i]) != g.header[i] {
			return false
		}
	}
	return true
}

func allBlank(row [][]byte) bool {
	return !slices.ContainsFunc(row, func(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 })
}
