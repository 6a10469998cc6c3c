package grid

import (
	"slices"
	"strings"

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
			names = expectedNames(file.Expected.Index().Find, rows[index])
		}
	case !file.Pinned.Header.On():
		index = slices.IndexFunc(rows, func(r csvlayout.Row) bool { return r.Filled() > 0 })
	case file.Expected == nil:
		index = guessHeader(rows)
	default:
		index, names = rowWithMostNames(file.Expected, rows)
		if first := guessHeader(rows); index < 0 && first >= 0 && hasNoNames(file.Expected) && isRecord(rows[first], rows[first+1:]) {
			index = first
		}
	}
	if index < 0 || isOneColumn(rows, index) {
		return index, names * nameScore
	}
	return index, names*nameScore + regularity(rows)
}

// isOneColumn reports whether a separator only turns up in a few values, and so parts nothing.
func isOneColumn(rows []csvlayout.Row, header int) bool {
	whole, parted := 0, 0
	for _, r := range rows[header:] {
		switch {
		case len(r.Cells) > 1:
			parted++
		case r.Filled() > 0:
			whole++
		}
	}
	isAmongValues := parted == 1 && header > 0 && rows[header-1].Filled() == 1 && (whole > 0 || header > 1)
	return len(rows[header].Cells) == 1 || isAmongValues || header > 0 && whole > max(parted, maxTrailerRows)
}

// hasNoNames reports whether nothing is expected, or only columns that were named by their positions.
func hasNoNames(expected *manifests.Table) bool {
	if expected == nil {
		return true
	}
	for i, c := range expected.Columns {
		if c.Name != cells.NameByPosition(i) {
			return false
		}
	}
	return true
}

// IsRule reports whether a row is the line of dashes that some clients draw under a header.
func IsRule(r csvlayout.Row) bool {
	line := strings.Join(r.Cells, " ")
	return strings.Trim(line, "-=+ ") == "" && r.Filled() > 0 && (strings.Contains(line, "--") || strings.Contains(line, "=="))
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

func rowWithMostNames(table *manifests.Table, rows []csvlayout.Row) (index, most int) {
	index = -1
	find := table.Index().Find
	for i := 0; i < len(rows) && most < len(table.Columns); i++ {
		if names := expectedNames(find, rows[i]); names > most {
			index, most = i, names
		}
	}
	return index, most
}

// expectedNames counts the table's columns that a row names.
func expectedNames(find func(name string) int, r csvlayout.Row) int {
	found := map[int]bool{}
	for _, cell := range r.Cells[:min(len(r.Cells), cells.MaxColumns)] {
		if cell != "" {
			found[find(cell)] = true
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
