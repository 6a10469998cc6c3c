package grid

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
)

// maxTrailerRows is how many are detected. The policy may pin more.
const maxTrailerRows = 10

var (
	// A signOff is never the start of a value.
	signOff = regexp.MustCompile(`(?i)^[\s(*#-]*(trailer|trl|eof|end of \w+|generated|exported|printed|` +
		`(created|run|report) (on|at|by|date)|page \d+|[\d,]+ (rows?|records?)|completion time|copyright|confidential)\b|^\s*©`)
	// A totalLabel may be, since a company can be called Total.
	totalLabel = regexp.MustCompile(`(?i)^[\s(*#-]*((grand |sub ?)?totals?( (number of )?(rows|records|count|amount|lines))?|` +
		`summe?|gesamt\w*|count|row ?count|records?( count)?|rows?|source|notes?)\b`)
	// An export that dies writes its complaint where a footer would be.
	complaint = regexp.MustCompile(`(?i)^\s*(error|fatal|traceback|exception|msg \d+|sqlstate|(ora|sp2|tns)-\d+|(psql|mysql\w*|pg_dump):)`)
)

// DropTrailer returns a file's last rows without those at the end that are a total or a sign-off, and notes each.
func (g *Grid) DropTrailer(rows []csvlayout.Row) []csvlayout.Row {
	kept, seen := len(rows), 0
	pinned := g.file.Pinned.TrailerRows
	for i, r := range slices.Backward(rows) {
		if r.Filled() == 0 {
			continue
		}
		if seen++; seen > *cmp.Or(pinned, new(maxTrailerRows)) {
			break
		}
		if pinned != nil || g.looksLikeTrailer(r) {
			kept = i
			continue
		}
		if !g.isFootnote(r) {
			break
		}
		if followsGap(rows[:i]) {
			kept = i
		}
	}
	for _, r := range rows[kept:] {
		if r.Filled() == 0 {
			continue
		}
		g.counter.Note("%s %d was left out as a totals or trailer row, so your loader must skip it", g.file.Unit, r.Line)
		if pinned == nil {
			g.counter.CountTrailerRow()
		}
	}
	return rows[:kept]
}

// isFootnote reports whether a row is a line of text. It is left out only below a total or a gap, since it might be a row that is cut off.
func (g *Grid) isFootnote(r csvlayout.Row) bool {
	inFirstCell := r.Filled() == 1 && shapeOf(r.Cells[0]) == word && !complaint.MatchString(r.Cells[0])
	return inFirstCell && (len(r.Cells) < g.namedWidth || g.counter.Columns()[0].IsNumberOrDate() && g.namedWidth > 1)
}

// followsGap reports whether rows end in a blank one, where not every other is blank.
func followsGap(above []csvlayout.Row) bool {
	last := len(above) - 1
	for last >= 0 && above[last].Filled() == 0 {
		last--
	}
	return last > 0 && last < len(above)-1 && above[last-1].Filled() > 0
}

// looksLikeTrailer wants more than a label: the row must also be unlike data.
func (g *Grid) looksLikeTrailer(r csvlayout.Row) bool {
	first := slices.IndexFunc(r.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
	text := strings.TrimSpace(r.Cells[first])
	isSignOff := signOff.MatchString(text)
	label := cmp.Or(signOff.FindString(text), totalLabel.FindString(text))
	if label == "" {
		return false
	}
	rest := strings.TrimSpace(text[len(label):])
	isBareLabel := strings.Trim(rest, " :)") == ""
	isSentence := !r.IsCutShort() && len(strings.Fields(text)) > 3
	columns := g.counter.Columns()
	mayBeValue := first < len(columns) && !columns[first].IsNumberOrDate()
	switch {
	case len(r.Cells) < g.namedWidth || first >= len(columns) || r.Filled() == 1 && g.namedWidth > 2:
		return !mayBeValue || isSignOff || isBareLabel || isSentence || strings.ContainsAny(rest[:1], ":=(0123456789")
	case !mayBeValue:
		return isBareLabel || r.Filled()*2 <= g.namedWidth
	}
	// In a text column, only a bare label with nothing but numbers and gaps beside it.
	return isBareLabel && r.Filled() < g.namedWidth && !slices.ContainsFunc(r.Cells[first+1:], isText)
}

func isText(cell string) bool { return shapeOf(cell) == word || shapeOf(cell) == date }
