package delivery

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/feedgate/feedgate/internal/problem"
)

// A sheet is one worksheet, being read.
type sheet struct {
	*excelize.File
	name     string
	from1904 bool
	isDate   map[int]bool // by style
}

func (p *part) readExcel(file *os.File) (d *Delivery, err error) {
	defer p.recoverFrom("workbook", &err)
	info, err := file.Stat()
	if err != nil {
		return nil, p.readError(0, err)
	}
	limit := min(max(freeExpanded, maxExpansion*info.Size()), 2<<30)
	book, err := excelize.OpenReader(file, excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, p.fail(0, askAgain+"; of archives, only gzip is read", "this is a zip file, and cannot be read as an Excel workbook: %w", err)
	}
	defer book.Close()
	s, err := p.chooseSheet(book)
	if err != nil {
		return nil, err
	}
	table, err := book.GetRows(s.name)
	if err != nil {
		return nil, p.readError(0, err)
	}
	all, width := make([]sample, len(table)), 0
	for i, cells := range table {
		all[i], width = sample{cells: cells, line: i + 1}, max(width, len(cells))
	}
	if width == 0 {
		return nil, p.fail(1, "name another with sheet in the policy", "the sheet %q is empty", s.name)
	}
	header, _ := p.findHeader(all[:min(len(all), sampled+p.HeaderRow)])
	if header < 0 {
		return nil, p.noHeader()
	}
	padded := func(r sample) sample { // a sheet leaves out a row's last empty cells
		return sample{cells: append(r.cells, make([]string, width-len(r.cells))...), line: r.line}
	}
	g, err := p.useHeader(padded(all[header]), nil)
	if err != nil {
		return nil, err
	}
	p.layout.Format, all = "Excel", all[header+btoi(p.Header.On()):]
	for i := max(0, len(all)-sampled); i < len(all); i++ {
		all[i] = padded(all[i])
	}
	b, cells, kinds := p.newBatch(), make([][]byte, width), make([]kind, width)
	for _, r := range all[:len(all)-p.trailerRows(all, g)] {
		for i, text := range padded(r).cells {
			text, kinds[i] = s.cell(text, i+1, r.line)
			cells[i] = append(cells[i][:0], text...)
		}
		if err := p.gridRow(&b, g, cells, kinds, r.line); err != nil {
			return nil, err
		}
	}
	p.takeIn(&b)
	return p.conclude()
}

// recoverFrom turns a library's panic on a damaged file into an error.
func (p *part) recoverFrom(what string, err *error) {
	if fault := recover(); fault != nil {
		*err = p.fail(0, askAgain, "the %s is damaged: %v", what, fault)
	}
}

func (p *part) chooseSheet(book *excelize.File) (sheet, error) {
	names := book.GetSheetList()
	i := slices.IndexFunc(names, func(name string) bool {
		visible, _ := book.GetSheetVisible(name)
		return p.Sheet == "" && visible || strings.EqualFold(name, p.Sheet)
	})
	if i < 0 {
		return sheet{}, p.fail(0, problem.Suggest(p.Sheet, names), "the workbook has no sheet %q", p.Sheet)
	}
	properties, err := book.GetWorkbookProps()
	return sheet{book, names[i], err == nil && properties.Date1904 != nil && *properties.Date1904, map[int]bool{}}, nil
}

// cell reads a cell by its type. One stored as text is taken as CSV would be, since long ids can be stored no other way.
func (s sheet) cell(raw string, column, row int) (string, kind) {
	n, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		return raw, untyped
	}
	name, _ := excelize.CoordinatesToCellName(column, row)
	switch t, _ := s.GetCellType(s.name, name); t {
	case excelize.CellTypeBool:
		return strconv.FormatBool(n != 0), boolean
	case excelize.CellTypeUnset, excelize.CellTypeNumber:
	default:
		return raw, untyped
	}
	if style, _ := s.GetCellStyle(s.name, name); s.showsDate(style) {
		if 0 <= n && n < 1 {
			return time.Unix(int64(math.Round(n*86400)), 0).UTC().Format(time.TimeOnly), dated
		}
		if t, err := excelize.ExcelDateToTime(n, s.from1904); err == nil {
			return t.Round(time.Second).Format(time.DateTime), dated
		}
	}
	if allDigits([]byte(raw)) {
		return raw, numeric
	}
	// Excel keeps 15 digits, and stores the noise of binary fractions beyond them.
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	return strconv.FormatFloat(n, 'f', -1, 64), numeric
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|\\.`)

func (s sheet) showsDate(id int) bool {
	is, known := s.isDate[id]
	if !known {
		if style, err := s.GetStyle(id); err == nil && style.CustomNumFmt != nil {
			is = strings.ContainsAny(strings.ToLower(formatLiterals.ReplaceAllString(*style.CustomNumFmt, "")), "ydhs")
		} else if err == nil { // the built-in formats
			n := style.NumFmt
			is = 14 <= n && n <= 22 || 27 <= n && n <= 36 || 45 <= n && n <= 47 || 50 <= n && n <= 58
		}
		s.isDate[id] = is
	}
	return is
}
