package grid

import (
	"slices"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/manifests"
)

// TopRows returns how many rows the header is looked for in.
func TopRows(file format.File) int { return 60 + file.Pinned.HeaderRow }

// nameScore makes one expected name count for more than any regularity of the rows.
const nameScore = 1 << 20

// FindHeader returns which of the top rows is the header, or -1, and a score for comparing separators.
// With a known table it is the row with the most expected names; otherwise, the first that is about as wide as any.
// In a file without a header, it is the first row of data.
func FindHeader(file format.File, rows []csvlayout.Row) (index, score int) {
	names := 0
	switch {
	case file.Pinned.HeaderRow > 0:
		index = slices.IndexFunc(rows, func(r csvlayout.Row) bool { return r.Line == file.Pinned.HeaderRow })
		if index >= 0 && file.Expected != nil {
			names = expectedNames(file.Expected, rows[index])
		}
	case !file.Pinned.Header.On():
		index = slices.IndexFunc(rows, func(r csvlayout.Row) bool { return r.Filled() > 0 })
	case file.Expected == nil:
		index = firstWideRow(rows)
	default:
		index, names = rowWithMostNames(file.Expected, rows)
	}
	return index, names*nameScore + regularity(rows)
}

// regularity is higher the more rows have one width, and then the greater that width is.
func regularity(rows []csvlayout.Row) (score int) {
	rowsOfWidth := map[int]int{}
	for _, r := range rows {
		if width := len(r.Cells); width > 1 {
			rowsOfWidth[width]++
			score = max(score, rowsOfWidth[width]*100+min(width, 99))
		}
	}
	return score
}

func firstWideRow(rows []csvlayout.Row) int {
	widest := 0
	for _, r := range rows {
		widest = max(widest, r.Filled())
	}
	return slices.IndexFunc(rows, func(r csvlayout.Row) bool { return r.Filled() >= widest-1 && r.Filled()*2 > widest })
}

func rowWithMostNames(table *manifests.Table, rows []csvlayout.Row) (index, most int) {
	index = -1
	for i := 0; i < len(rows) && most < len(table.Columns); i++ {
		if names := expectedNames(table, rows[i]); names > most {
			index, most = i, names
		}
	}
	return index, most
}

// expectedNames counts the table's columns that a row names.
func expectedNames(table *manifests.Table, r csvlayout.Row) int {
	found := map[int]bool{}
	for _, cell := range r.Cells[:min(len(r.Cells), cells.MaxColumns)] {
		if cell != "" {
			found[table.Find(cell)] = true
		}
	}
	delete(found, -1)
	return len(found)
}

// NoHeaderError is for a file in which [FindHeader] found none.
func NoHeaderError(file format.File) error {
	if file.Pinned.HeaderRow > 0 || file.Expected == nil {
		return file.Errorf(max(file.Pinned.HeaderRow, 1), "there is no header here").Try("check header_row in the policy")
	}
	return file.Errorf(1, "no row at the top names any expected column, such as %q", file.Expected.Columns[0].Name).
		Try("check that this is the right file; if it has no header set header = false, and if every name has changed set header_row")
}
