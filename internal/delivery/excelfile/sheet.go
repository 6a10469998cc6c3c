package excelfile

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/grid"
	"github.com/feedgate/feedgate/internal/words"
)

// A sheet is one worksheet, being read.
type sheet struct {
	io.Closer
	book       *workbook
	name, part string
	decoder    *xml.Decoder
	line       int
	ended      bool
	text       []byte // of the last cell
}

// A row ends at its last cell that has a value.
type row struct {
	csvlayout.Row
	kinds   []cells.Kind
	serials map[int]string // of its dates, in the top rows
}

// rows adds to those given until there are so many, or the sheet ends. One blank row stands for any that the sheet leaves out.
func (s *sheet) rows(rows []row, most int) ([]row, error) {
	for len(rows) < most && !s.ended {
		token, err := s.decoder.RawToken()
		switch t := token.(type) {
		case xml.StartElement:
			if t.Name.Local == "row" {
				rows, err = s.readRow(rows, t)
			}
		case xml.EndElement:
			s.ended = t.Name.Local == "sheetData" || t.Name.Local == "chartsheet" || t.Name.Local == "worksheet"
		}
		if err != nil {
			return nil, s.book.damaged(s.line, err)
		}
	}
	return rows, nil
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (s *sheet) readRow(rows []row, start xml.StartElement) ([]row, error) {
	s.line++
	if line, _ := strconv.Atoi(attribute(start, "r")); line > s.line {
		rows, s.line = append(rows, row{Row: csvlayout.Row{Line: s.line}}), line
	}
	r := row{Row: csvlayout.Row{Line: s.line}}
	for column := 0; ; {
		token, err := s.decoder.RawToken()
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "row" {
			return append(rows, r), nil
		}
		if cell, ok := token.(xml.StartElement); ok && cell.Name.Local == "c" {
			given, _ := parseAddress(attribute(cell, "r"))
			column = cmp.Or(given, column+1)
			err = s.readCell(&r, column, cell)
		}
		if err != nil {
			return nil, err
		}
	}
}

// parseAddress reads one such as B7. Both count from 1.
func parseAddress(address string) (column, line int) {
	letters := strings.TrimRight(address, "0123456789")
	for _, c := range letters[:min(len(letters), 4)] {
		column = column*26 + int(c&0x1f)
	}
	line, _ = strconv.Atoi(address[len(letters):])
	return column, line
}

func (s *sheet) readCell(r *row, column int, start xml.StartElement) (err error) {
	if s.text, err = readText(s.decoder, s.text[:0], "c"); err != nil || len(s.text) == 0 {
		return err
	}
	text, kind, err := s.value(attribute(start, "t"), attribute(start, "s"))
	switch {
	case err != nil || text == "":
		return err
	case column > cells.MaxColumns:
		return s.book.file.Errorf(s.line, "the row has more than %s columns", words.Number(cells.MaxColumns)).Try("remove the stray cell")
	case kind == cells.Date && s.line <= grid.TopRows(s.book.file):
		if r.serials == nil {
			r.serials = map[int]string{}
		}
		r.serials[column-1] = string(s.text)
	}
	for len(r.Cells) < column {
		r.Cells, r.kinds = append(r.Cells, ""), append(r.kinds, cells.Untyped)
	}
	r.Cells[column-1], r.kinds[column-1] = text, kind
	return nil
}

// value reads the last cell by its type. One stored as text is taken as CSV would be, since long ids can be stored no other way.
func (s *sheet) value(cellType, style string) (string, cells.Kind, error) {
	switch cellType {
	case "s":
		n, err := strconv.Atoi(string(bytes.TrimSpace(s.text)))
		text, missing := s.book.strings.at(n)
		return text, cells.Untyped, cmp.Or(err, missing)
	case "b":
		return strconv.FormatBool(s.text[0] != '0' && s.text[0] != 'f'), cells.Boolean, nil
	case "", "n":
		if n, err := strconv.ParseFloat(string(s.text), 64); err == nil {
			text, kind := s.number(n, style)
			return text, kind, nil
		}
	}
	return unescaped(s.text), cells.Untyped, nil
}

func (s *sheet) number(n float64, style string) (string, cells.Kind) {
	i, _ := strconv.ParseUint(cmp.Or(style, "0"), 10, 32)
	switch {
	case i < uint64(len(s.book.dateStyles)) && s.book.dateStyles[i] && 0 <= n && n < lastDay:
		return s.book.date(n), cells.Date
	case cells.AllDigits(s.text):
		return string(s.text), cells.Number
	}
	// Excel keeps 15 digits, and stores the noise of binary fractions beyond them.
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	return strconv.FormatFloat(n, 'f', -1, 64), cells.Number
}
