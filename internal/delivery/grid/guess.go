package grid

import (
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
)

// A shape is what a cell looks like, to one who does not know its column.
type shape int

const (
	blank shape = iota
	word
	number
	date
)

func shapeOf(cell string) shape {
	switch cell = strings.TrimSpace(cell); {
	case cell == "":
		return blank
	case cells.IsNumber(cell):
		return number
	case cells.IsDate(cell):
		return date
	}
	return word
}

// A pattern has, for each column, the shape of most of its values.
type pattern []shape

func patternOf(rows []csvlayout.Row, width int) pattern {
	votes := make([][date + 1]int, width)
	for _, r := range rows {
		for i, cell := range r.Cells[:min(len(r.Cells), width)] {
			votes[i][shapeOf(cell)]++
		}
	}
	p := make(pattern, width)
	for i, v := range votes {
		for _, s := range []shape{number, date} {
			if v[s] > 0 && 2*v[s] > v[word]+v[number]+v[date] {
				p[i] = s
			}
		}
	}
	return p
}

// compare counts the cells of a row that are like their columns' numbers or dates, and those that are not.
func (p pattern) compare(r csvlayout.Row) (like, unlike int) {
	for i, cell := range r.Cells[:min(len(r.Cells), len(p))] {
		switch s := shapeOf(cell); {
		case p[i] == blank || s == blank:
		case s == p[i]:
			like++
		default:
			unlike++
		}
	}
	return like, unlike
}

// isRecord reports whether a row is like those below it. Years and other numbers that count up may be a header's.
func isRecord(r csvlayout.Row, below []csvlayout.Row) bool {
	like, unlike := patternOf(below, len(r.Cells)).compare(r)
	return like > 0 && unlike == 0 && !namesByNumbers(r)
}

func namesByNumbers(r csvlayout.Row) bool {
	var numbers []int
	for _, cell := range r.Cells {
		n, err := strconv.Atoi(strings.TrimSpace(cell))
		switch s := shapeOf(cell); {
		case err == nil:
			numbers = append(numbers, n)
		case s == number || s == date:
			return false
		}
	}
	areYears := !slices.ContainsFunc(numbers, func(n int) bool { return n < 1900 || n > 2100 })
	countUp := len(numbers) >= 3 && slices.IsSorted(numbers) && len(slices.Compact(numbers)) == len(numbers)
	return areYears || countUp
}

// guessHeader finds the header of a file of which nothing is expected, or returns -1.
func guessHeader(rows []csvlayout.Row) int {
	first := firstWideRow(rows)
	switch {
	case first < 0:
		return first
	case !isRecord(rows[first], rows[first+1:]):
		return pastTitles(rows, first)
	case first > 0 && isSparseHeader(rows[first-1], rows[first]):
		return first - 1
	}
	return first
}

func firstWideRow(rows []csvlayout.Row) int {
	widest := 0
	for _, r := range rows {
		widest = max(widest, r.Filled())
	}
	return slices.IndexFunc(rows, func(r csvlayout.Row) bool { return r.Filled() >= widest-1 && r.Filled()*2 > widest })
}

// isSparseHeader tells a header with blank cells, as one over an index has, from a title, which fills only its first.
func isSparseHeader(r, record csvlayout.Row) bool {
	isTitle := r.Filled() == 1 && shapeOf(r.Cells[0]) != blank
	return len(r.Cells) == len(record.Cells) && r.Filled() > 0 && !isTitle
}

// mostTitles is how many rows as wide as the header may stand above it.
const mostTitles = 15

// pastTitles looks below a wide row for a better header: one of words alone, over numbers or after a gap, with no record above it.
func pastTitles(rows []csvlayout.Row, first int) int {
	for i := first + 1; i < min(len(rows)-1, first+mostTitles); i++ {
		r, afterGap := rows[i], rows[i-1].Filled() == 0
		isFuller := r.Filled() > rows[first].Filled()
		mayBeHeader := isFuller || afterGap && i > first+2 && r.Filled() == rows[first].Filled()
		if !mayBeHeader || slices.ContainsFunc(r.Cells, func(cell string) bool { return shapeOf(cell) > word }) {
			continue
		}
		p := patternOf(rows[i+1:], len(r.Cells))
		fits := func(above csvlayout.Row) bool {
			like, unlike := p.compare(above)
			return like > 0 && unlike == 0
		}
		if _, unlike := p.compare(r); (unlike > 0 || isFuller && afterGap) && !slices.ContainsFunc(rows[first:i], fits) {
			return i
		}
	}
	return first
}
