package grid

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
)

// maxTrailerRows is how many are detected. The policy may pin more.
const maxTrailerRows = 5

var trailerLabel = regexp.MustCompile(`(?i)^[\s(*#-]*` +
	`((grand |sub ?)?totals?|summe?|gesamt\w*|trailer|trl|eof|end of \w+|count|row ?count|` +
	`records?( count)?|rows?|generated|exported|printed|source|notes?|[\d,]+ (rows?|records?))\b`)

// DropTrailer returns a file's last rows without those at the end that are a total or a sign-off, and notes each.
func (g *Grid) DropTrailer(rows []csvlayout.Row) []csvlayout.Row {
	kept := len(rows)
	dropped := 0
	for i, r := range slices.Backward(rows) {
		if r.Filled() == 0 {
			continue
		}
		if !g.isTrailer(r, dropped) {
			break
		}
		kept = i
		dropped++
		g.counter.Note("%s %d was left out as a totals or trailer row", g.file.Unit, r.Line)
	}
	return rows[:kept]
}

// isTrailer is given a row that is not blank, and how many below it were trailers.
func (g *Grid) isTrailer(r csvlayout.Row, below int) bool {
	if pinned := g.file.Pinned.TrailerRows; pinned != nil {
		return below < *pinned
	}
	return below < maxTrailerRows && g.looksLikeTrailer(r)
}

// looksLikeTrailer wants more than a label, since a company may be called Total: the row must also be unlike data.
func (g *Grid) looksLikeTrailer(r csvlayout.Row) bool {
	first := slices.IndexFunc(r.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
	text := strings.TrimSpace(r.Cells[first])
	label := trailerLabel.FindString(text)
	if label == "" {
		return false
	}
	isBareLabel := strings.Trim(text[len(label):], " :)") == ""
	columns := g.counter.Columns()
	switch {
	case len(r.Cells) < g.namedWidth || first >= len(columns):
		return true
	case r.Filled() == 1 && g.namedWidth > 2:
		return true
	case columns[first].IsNumberOrDate():
		return isBareLabel || r.Filled()*2 <= g.namedWidth
	}
	// In a text column, only a bare label with nothing but numbers and gaps beside it.
	return isBareLabel && r.Filled() < g.namedWidth && !slices.ContainsFunc(r.Cells[first+1:], isText)
}

func isText(cell string) bool {
	cell = strings.TrimSpace(cell)
	return cell != "" && !cells.IsNumber(cell)
}
