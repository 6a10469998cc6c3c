package excelfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/grid"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// findHeader returns the shape of the data, and those of the top rows that are data.
func (s *sheet) findHeader(top []row, counter *cells.Counter) (*grid.Grid, []row, error) {
	file, width := s.book.file, 0
	for _, r := range top {
		width = max(width, len(r.Cells))
	}
	if width == 0 {
		return nil, nil, s.suggestOthers(file.Errorf(1, "the sheet %q is empty", s.name).Try(cells.AskAgain))
	}
	merges, err := s.mergesDown(top, width)
	if err != nil {
		return nil, nil, s.book.damaged(0, err)
	}
	rows := padded(top, width)
	nameDates(rows, top, file.Expected)
	fillDown(rows, merges)
	index, _ := grid.FindHeader(file, rows)
	if index < 0 {
		return nil, nil, s.suggestOthers(grid.NoHeaderError(file))
	}
	for file.Pinned.Header.On() && file.Pinned.HeaderRow == 0 && index+1 < len(rows) && joins(merges, rows[index], rows[index+1]) {
		index++
		for i, cell := range rows[index].Cells { // a name that is not merged may stand in the upper row alone
			rows[index].Cells[i] = cmp.Or(cell, rows[index-1].Cells[i])
		}
	}
	shape, err := grid.New(file, counter, rows[index], rows[index+1:])
	if err == nil && !shape.IsHeadless() {
		index++
	}
	return shape, top[index:], err
}

func (s *sheet) suggestOthers(err error) error {
	others := s.book.otherSheets(s.name)
	if others == nil {
		return err
	}
	return problem.New("%w", err).Try("only the sheet %q was read; if the rows are on %s, set sheet = %s; or else %s",
		s.name, words.List(others, 3), others[0], problem.Hint(err))
}

// nameDates spells a date as a header would have it. A table that knows one by its serial number goes on doing so.
func nameDates(rows []csvlayout.Row, top []row, expected *manifests.Table) {
	find := expected.Index().Find
	for i, r := range top {
		for column, serial := range r.serials {
			rows[i].Cells[column] = strings.TrimSuffix(r.Cells[column], " 00:00:00")
			if find(serial) >= 0 {
				rows[i].Cells[column] = serial
			}
		}
	}
}

// A merge is a cell that spans several rows.
type merge struct{ column, first, last int }

var mergedRange = regexp.MustCompile(`mergeCell\s[^>]*?ref=["']([A-Z]+\d+):([A-Z]+\d+)`)

// mergesDown finds those that start in the top rows. They are listed after all the cells, so the sheet is unpacked once more,
// unless no cell there has a gap below it.
func (s *sheet) mergesDown(top []row, width int) (merges []merge, err error) {
	if !slices.ContainsFunc(top[1:], func(r row) bool { return r.Filled() < width }) {
		return nil, nil
	}
	part, err := s.book.open(s.part)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	for tags := bufio.NewReaderSize(part, 1<<16); ; {
		tag, err := tags.ReadSlice('<')
		if bytes.Contains(tag, []byte("mergeCell")) {
			merges = withMerge(merges, mergedRange.FindSubmatch(tag), top[len(top)-1].Line)
		}
		if errors.Is(err, io.EOF) {
			return merges, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
}

func withMerge(merges []merge, match [][]byte, lastTopLine int) []merge {
	if match == nil {
		return merges
	}
	column, first := parseAddress(string(match[1]))
	if _, last := parseAddress(string(match[2])); last > first && first < lastTopLine {
		merges = append(merges, merge{column - 1, first, last})
	}
	return merges
}

// fillDown gives each row of a merged cell its text.
func fillDown(rows []csvlayout.Row, merges []merge) {
	for _, m := range merges {
		for i := 1; i < len(rows); i++ {
			if m.first < rows[i].Line && rows[i].Line <= m.last && m.column < len(rows[i].Cells) {
				rows[i].Cells[m.column] = rows[i-1].Cells[m.column]
			}
		}
	}
}

// joins reports whether a cell of one row runs on into the next.
func joins(merges []merge, upper, lower csvlayout.Row) bool {
	return slices.ContainsFunc(merges, func(m merge) bool { return m.first <= upper.Line && lower.Line <= m.last })
}
