package excelfile

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/problem"
)

// A sheet is one worksheet, being read.
type sheet struct {
	book       *excelize.File
	name       string
	rows       []csvlayout.Row
	width      int
	from1904   bool
	dateStyles map[int]bool // whether each style seen so far shows a date
}

func readSheet(file format.File, book *excelize.File) (*sheet, error) {
	name, err := chooseSheet(file, book)
	if err != nil {
		return nil, err
	}
	table, err := book.GetRows(name)
	if err != nil {
		return nil, file.ReadError(0, err)
	}
	s := &sheet{book: book, name: name, rows: make([]csvlayout.Row, len(table)), dateStyles: map[int]bool{}}
	for i, row := range table {
		s.rows[i] = csvlayout.Row{Cells: row, Line: i + 1}
		s.width = max(s.width, len(row))
	}
	if s.width == 0 {
		return nil, file.Errorf(1, "the sheet %q is empty", name).Try("name another with sheet in the policy")
	}
	properties, err := book.GetWorkbookProps()
	s.from1904 = err == nil && properties.Date1904 != nil && *properties.Date1904
	return s, nil
}

func chooseSheet(file format.File, book *excelize.File) (string, error) {
	pinned := file.Pinned.Sheet
	names := book.GetSheetList()
	i := slices.IndexFunc(names, func(name string) bool {
		visible, _ := book.GetSheetVisible(name)
		return pinned == "" && visible || strings.EqualFold(name, pinned)
	})
	if i < 0 {
		return "", file.Errorf(0, "the workbook has no sheet %q", pinned).Try("%s", problem.Suggest(pinned, names))
	}
	return names[i], nil
}

// padded puts back the last empty cells of a row, which a sheet leaves out.
func (s *sheet) padded(r csvlayout.Row) csvlayout.Row {
	r.Cells = append(r.Cells, make([]string, s.width-len(r.Cells))...)
	return r
}

// cell reads a cell by its type. One stored as text is taken as CSV would be, since long ids can be stored no other way.
func (s *sheet) cell(raw string, column, row int) (string, cells.Kind) {
	n, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		return raw, cells.Untyped
	}
	address, _ := excelize.CoordinatesToCellName(column, row)
	cellType, _ := s.book.GetCellType(s.name, address)
	if cellType == excelize.CellTypeBool {
		return strconv.FormatBool(n != 0), cells.Boolean
	}
	if cellType != excelize.CellTypeUnset && cellType != excelize.CellTypeNumber {
		return raw, cells.Untyped
	}
	style, _ := s.book.GetCellStyle(s.name, address)
	if s.showsDate(style) {
		if text, ok := s.date(n); ok {
			return text, cells.Date
		}
	}
	if cells.AllDigits([]byte(raw)) {
		return raw, cells.Number
	}
	// Excel keeps 15 digits, and stores the noise of binary fractions beyond them.
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	return strconv.FormatFloat(n, 'f', -1, 64), cells.Number
}

// date spells a count of days. Less than one is a time of day.
func (s *sheet) date(days float64) (text string, ok bool) {
	if 0 <= days && days < 1 {
		seconds := int64(math.Round(days * 86400))
		return time.Unix(seconds, 0).UTC().Format(time.TimeOnly), true
	}
	t, err := excelize.ExcelDateToTime(days, s.from1904)
	return t.Round(time.Second).Format(time.DateTime), err == nil
}

func (s *sheet) showsDate(styleID int) bool {
	isDate, seen := s.dateStyles[styleID]
	if !seen {
		style, err := s.book.GetStyle(styleID)
		isDate = err == nil && isDateStyle(style)
		s.dateStyles[styleID] = isDate
	}
	return isDate
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|\\.`)

func isDateStyle(style *excelize.Style) bool {
	if style.CustomNumFmt != nil {
		codes := formatLiterals.ReplaceAllString(*style.CustomNumFmt, "")
		return strings.ContainsAny(strings.ToLower(codes), "ydhs")
	}
	n := style.NumFmt // one of the built-in formats
	return 14 <= n && n <= 22 || 27 <= n && n <= 36 || 45 <= n && n <= 47 || 50 <= n && n <= 58
}
