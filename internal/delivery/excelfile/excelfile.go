// Package excelfile reads deliveries that are Excel workbooks. Start with [Format]. It reads one sheet, and holds it in memory.
package excelfile

import (
	"bytes"
	"context"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/grid"
)

const (
	zipMagic = "PK\x03\x04"
	oleMagic = "\xD0\xCF\x11\xE0" // of .xls, and of a workbook with a password

	maxUnzipped = 2 << 30
	bottomRows  = 60 // among which a trailer may be
)

// Format is .xlsx.
type Format struct{}

// Recognizes also takes the workbooks that cannot be read, so that Read can say why.
func (Format) Recognizes(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipMagic)) || bytes.HasPrefix(head, []byte(oleMagic))
}

// Read counts the rows of the pinned sheet, or else of the first that is visible.
func (Format) Read(_ context.Context, file format.File, counter *cells.Counter) (layout format.Layout, err error) {
	defer file.RecoverDamaged("workbook", &err)
	book, err := openWorkbook(file)
	if err != nil {
		return layout, err
	}
	defer book.Close()
	s, err := readSheet(file, book)
	if err != nil {
		return layout, err
	}
	index, _ := grid.FindHeader(file, s.rows[:min(len(s.rows), grid.TopRows(file))])
	if index < 0 {
		return layout, grid.NoHeaderError(file)
	}
	header := s.padded(s.rows[index])
	shape, err := grid.New(file, counter, header, nil)
	if err != nil {
		return layout, err
	}
	data := s.rows[index:]
	if file.Pinned.Header.On() {
		data = data[1:]
	}
	return format.Layout{Format: "Excel", HeaderRow: strconv.Itoa(header.Line)}, countRows(s, data, shape, counter)
}

func openWorkbook(file format.File) (*excelize.File, error) {
	magic, _ := io.ReadAll(io.NewSectionReader(file.Bytes, 0, int64(len(oleMagic))))
	if string(magic) == oleMagic {
		return nil, file.Errorf(0, "this is an old or encrypted Excel workbook").Try("save it as .xlsx or CSV, without a password")
	}
	limit := min(format.MaxUnpacked(file.Bytes.Size()), maxUnzipped)
	book, err := excelize.OpenReader(file.Bytes, excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, file.Errorf(0, "this is a zip file, and cannot be read as an Excel workbook: %w", err).
			Try(cells.AskAgain + "; of archives, only gzip is read")
	}
	return book, nil
}

func countRows(s *sheet, data []csvlayout.Row, shape *grid.Grid, counter *cells.Counter) error {
	for i := max(0, len(data)-bottomRows); i < len(data); i++ {
		data[i] = s.padded(data[i])
	}
	batch := counter.NewBatch()
	row := make([][]byte, s.width)
	kinds := make([]cells.Kind, s.width)
	for _, r := range shape.DropTrailer(data) {
		for i, raw := range s.padded(r).Cells {
			text, kind := s.cell(raw, i+1, r.Line)
			row[i] = append(row[i][:0], text...)
			kinds[i] = kind
		}
		if err := shape.Count(batch, row, kinds, r.Line); err != nil {
			return err
		}
	}
	counter.Merge(batch)
	return nil
}
