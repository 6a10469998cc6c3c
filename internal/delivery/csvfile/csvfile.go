// Package csvfile reads deliveries in CSV and TSV, on all cores. Start with [Format].
package csvfile

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/grid"
)

var separatorNames = map[byte]string{',': "comma", ';': "semicolon", '\t': "tab", '|': "bar", 0x01: "Ctrl-A", 0x1f: "unit separator"}

// Format is CSV, with any separator.
type Format struct{}

// Recognizes reports false, since nothing marks text as CSV.
func (Format) Recognizes([]byte) bool { return false }

// Read finds the separator and the header, and counts the rows under it.
func (Format) Read(ctx context.Context, file format.File, counter *cells.Counter) (format.Layout, error) {
	top, err := sniff(file)
	if err != nil {
		return format.Layout{}, err
	}
	shape, err := grid.New(file, counter, top.Header, top.Below)
	if err != nil {
		return format.Layout{}, err
	}
	layout := format.Layout{Format: "CSV", HeaderRow: shape.HeaderRow()}
	if len(counter.Columns()) > 1 {
		layout.Separator = cmp.Or(separatorNames[top.Separator], string(top.Separator))
	}

	dataStart := top.Header.End
	switch {
	case shape.IsHeadless():
		dataStart = top.Header.Start
	case len(top.Below) > 0 && grid.IsRule(top.Below[0]):
		dataStart = top.Below[0].End
	}
	firstLine := 1 + countLines(file.Text.Head[:dataStart])
	_, _ = file.Text.Discard(dataStart) // which is in the buffer
	r := reader{file: file, counter: counter, grid: shape, dialect: top.Dialect}
	layout.Encoding, err = r.readRows(ctx, firstLine)
	return layout, err
}

func sniff(file format.File) (csvlayout.Layout, error) {
	top, found := csvlayout.Sniff(file.Text.Head, csvlayout.Search{
		Separators:  strings.Replace(file.Pinned.Separator, "tab", "\t", 1),
		Quotes:      csvlayout.Quotes(file.Pinned.Quotes),
		ObeySepLine: true,
		Rows:        grid.TopRows(file),
		Header:      func(rows []csvlayout.Row) (index, score int) { return grid.FindHeader(file, rows) },
	})
	if !found {
		return top, grid.NoHeaderError(file)
	}
	limit := file.Text.Size()
	runsPastHead := top.Header.End == limit && file.Text.Head[limit-1] != '\n'
	if runsPastHead {
		return top, file.Errorf(top.Header.Line, "the header is longer than %d KiB", limit>>10).Try("check the line ends")
	}
	return top, nil
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
