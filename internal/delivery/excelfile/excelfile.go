// Package excelfile reads deliveries that are Excel workbooks. Start with [Format].
//
// It streams one sheet, and holds only the workbook's shared strings. The libraries give a cell's type and style only from a sheet
// that is in memory, at many times the file's size.
package excelfile

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/grid"
	"github.com/feedgate/feedgate/internal/words"
)

const (
	zipMagic = "PK\x03\x04"
	oleMagic = "\xD0\xCF\x11\xE0" // of .xls, and of a workbook with a password

	bottomRows = 60 // among which a trailer may be
)

// Format is .xlsx.
type Format struct{}

// Recognizes also takes the workbooks that cannot be read, so that Read can say why.
func (Format) Recognizes(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipMagic)) || bytes.HasPrefix(head, []byte(oleMagic))
}

// Read counts the rows of the pinned sheet, or else of the first that is visible.
func (Format) Read(ctx context.Context, file format.File, counter *cells.Counter) (layout format.Layout, err error) {
	book, err := openWorkbook(file)
	if err != nil {
		return layout, err
	}
	s, err := book.openSheet()
	if err != nil {
		return layout, err
	}
	defer s.Close()
	top, err := s.rows(nil, grid.TopRows(file))
	if err != nil {
		return layout, err
	}
	shape, data, err := s.findHeader(top, counter)
	if err != nil {
		return layout, err
	}
	if others := book.otherSheets(s.name); others != nil && file.Expected == nil && file.Pinned.Sheet == "" {
		counter.Note("the sheet %q was read, and not %s; sheet in the policy names another", s.name, words.List(others, 3))
	}
	return format.Layout{Format: "Excel", HeaderRow: shape.HeaderRow()}, s.countRows(ctx, data, shape, counter)
}

// countRows keeps the last rows back, until it is known whether they are the sheet's last.
func (s *sheet) countRows(ctx context.Context, waiting []row, shape *grid.Grid, counter *cells.Counter) (err error) {
	keptBack := bottomRows + *cmp.Or(s.book.file.Pinned.TrailerRows, new(0))
	for ended := false; !ended; {
		const step = 500
		if waiting, err = s.rows(waiting, keptBack+step); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		ready := len(waiting) - keptBack
		if ended = len(waiting) < keptBack+step; ended {
			ready = len(shape.DropTrailer(padded(waiting, shape.Width())))
		}
		if err := count(waiting[:ready], shape, counter); err != nil {
			return err
		}
		waiting = slices.Delete(waiting, 0, ready)
	}
	return nil
}

func count(rows []row, shape *grid.Grid, counter *cells.Counter) error {
	batch := counter.NewBatch()
	var texts [][]byte
	var kinds []cells.Kind
	for _, r := range rows {
		shape.Widen(batch, len(r.Cells))
		for len(texts) < shape.Width() {
			texts, kinds = append(texts, nil), append(kinds, cells.Untyped)
		}
		for i := range texts {
			texts[i], kinds[i] = texts[i][:0], cells.Untyped
			if i < len(r.Cells) {
				texts[i], kinds[i] = append(texts[i], r.Cells[i]...), r.kinds[i]
			}
		}
		if err := shape.Count(batch, texts, kinds, r.Line); err != nil {
			return err
		}
	}
	counter.Merge(batch)
	return nil
}

// padded puts back the last empty cells of each row, which a sheet leaves out.
func padded(rows []row, width int) []csvlayout.Row {
	whole := make([]csvlayout.Row, len(rows))
	for i, r := range rows {
		whole[i] = r.Row
		whole[i].Cells = slices.Concat(r.Cells, make([]string, max(width-len(r.Cells), 0)))
	}
	return whole
}
