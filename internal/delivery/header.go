package delivery

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// A Layout is how a text file is laid out. What is empty is not known.
type Layout struct {
	Format    string `json:"format,omitempty"`
	Separator string `json:"separator,omitempty"`
	Encoding  string `json:"encoding,omitempty"` // plain ASCII tells nothing
	HeaderRow string `json:"header_row,omitempty"`
}

// Since describes how l differs from an earlier layout, and returns l with its blanks filled from that.
func (l Layout) Since(earlier Layout) (changes string, merged Layout) {
	var found []string
	for _, f := range [...]struct {
		what string
		was  string
		now  *string
	}{
		{"format", earlier.Format, &l.Format}, {"separator", earlier.Separator, &l.Separator},
		{"encoding", earlier.Encoding, &l.Encoding}, {"header row", earlier.HeaderRow, &l.HeaderRow},
	} {
		if *f.now == "" {
			*f.now = f.was
		} else if f.was != "" && !strings.EqualFold(f.was, *f.now) {
			found = append(found, fmt.Sprintf("%s changed from %s to %s", f.what, f.was, *f.now))
		}
	}
	return strings.Join(found, ", "), l
}

// A sample is one of a sheet's first or last rows.
type sample struct {
	cells []string
	line  int
	end   int // the offset after it, in a text file
}

func (s sample) filled() int {
	n := 0
	for _, cell := range s.cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// sampled is how many rows the header is looked for in.
const sampled = 60

// findHeader returns which of the rows is the header, and a score for comparing separators.
// With a known table it is the row with the most known names; otherwise, the first that is about as wide as any.
func (p *part) findHeader(rows []sample) (header, score int) {
	widths, widest := map[int]int{}, 0
	for _, r := range rows {
		if widest = max(widest, r.filled()); len(r.cells) > 1 {
			widths[len(r.cells)]++
			score = max(score, widths[len(r.cells)]*100+min(len(r.cells), 99))
		}
	}
	if p.HeaderRow > 0 {
		header = slices.IndexFunc(rows, func(r sample) bool { return r.line == p.HeaderRow })
		if header >= 0 {
			score += p.knownNames(rows[header]) << 20
		}
		return header, score
	}
	if p.Table == nil || !p.Header.On() {
		return slices.IndexFunc(rows, func(r sample) bool {
			return r.filled() > 0 && !p.Header.On() || r.filled() >= widest-1 && r.filled()*2 > widest
		}), score
	}
	header, most := -1, 0
	for i, r := range rows {
		if n := p.knownNames(r); n > most {
			if header, most = i, n; n == len(p.Table.Columns) {
				break
			}
		}
	}
	return header, most<<20 + score
}

func (p *part) knownNames(r sample) int {
	found := map[int]bool{}
	for _, cell := range r.cells[:min(len(r.cells), maxColumns)] {
		if p.Table != nil && cell != "" {
			found[p.Table.Find(cell)] = true
		}
	}
	delete(found, -1)
	return len(found)
}

func (p *part) noHeader() error {
	if p.HeaderRow > 0 || p.Table == nil {
		return p.fail(max(p.HeaderRow, 1), "check header_row in the policy", "there is no header here")
	}
	return p.fail(1, "check that this is the right file; if it has no header set header = false, and if every name has changed set header_row",
		"no row at the top names any expected column, such as %q", p.Table.Columns[0].Name)
}

// A grid is the shape of the rows under a header.
type grid struct {
	names  []string // as the header has them
	named  int      // cells up to the last that has a name
	extra  int      // empty cells that every row has beyond the header
	padded bool     // the file puts spaces around its separators
}

// useHeader plans the columns. Without a header, they are the expected ones in order.
func (p *part) useHeader(header sample, below []sample) (grid, error) {
	g := grid{names: header.cells}
	if len(header.cells) > maxColumns {
		return g, p.fail(header.line, "check the separator", "the header has more than %s columns", words.Number(maxColumns))
	}
	if !p.Header.On() {
		g.names = make([]string, len(header.cells))
		for i := range g.names {
			if g.names[i] = "column_" + strconv.Itoa(i+1); p.Table != nil && i < len(p.Table.Columns) {
				g.names[i] = p.Table.Columns[i].Name
			}
		}
		if p.Table != nil && len(g.names) != len(p.Table.Columns) {
			return g, p.fail(header.line, "without a header nobody can tell which column came or went; update the manifest",
				"the row has %s, and %d are expected", words.Count(len(g.names), "cell"), len(p.Table.Columns))
		}
	}
	p.layout.HeaderRow = strconv.Itoa(header.line)
	var file manifests.Table
	spaced := 0
	for i, cell := range g.names {
		name := strings.TrimSpace(cell)
		if name != cell {
			spaced++
		}
		if name != "" {
			g.named = i + 1
		}
		file.Columns = append(file.Columns, manifests.Column{Name: name})
	}
	g.padded = spaced > 0 && spaced >= g.named-1
	if len(below) > 0 && !slices.ContainsFunc(below, func(r sample) bool { return r.filled() > 0 && len(r.cells) != len(g.names)+1 }) {
		g.extra = 1
	}
	return g, p.planAll(file, header.line)
}

var trailerLabel = regexp.MustCompile(`(?i)^[\s(*#-]*((grand |sub ?)?totals?|summe?|gesamt\w*|trailer|trl|eof|end of \w+|count|row ?count|` +
	`records?( count)?|rows?|generated|exported|printed|source|notes?|[\d,]+ (rows?|records?))\b`)

// trailerRows counts the rows at the end that are a total or a sign-off, and says that they are left out.
// A label is not enough, since a company may be called Total: the row must also be unlike data.
func (p *part) trailerRows(last []sample, g grid) int {
	n, filled := 0, 0
	for i, r := range slices.Backward(last) {
		first := slices.IndexFunc(r.cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
		if first < 0 {
			continue
		}
		if p.TrailerRows != nil && filled >= *p.TrailerRows || p.TrailerRows == nil && (filled >= 5 || !p.isTrailer(r, first, g)) {
			break
		}
		n, filled = len(last)-i, filled+1
		p.note("%s %d was left out as a totals or trailer row", p.unit, r.line)
	}
	return n
}

func (p *part) isTrailer(r sample, first int, g grid) bool {
	label := strings.TrimSpace(r.cells[first])
	found := trailerLabel.FindString(label)
	if found == "" {
		return false
	}
	bare := strings.Trim(label[len(found):], " :)") == ""
	switch {
	case len(r.cells) < g.named || first >= len(p.columns):
		return true
	case r.filled() == 1 && g.named > 2:
		return true
	case p.columns[first].test == asNumber || p.columns[first].test == asDate:
		return bare || r.filled()*2 <= g.named
	}
	// In a text column, only a bare label with nothing but numbers and gaps beside it.
	return bare && r.filled() < g.named && !slices.ContainsFunc(r.cells[first+1:], func(cell string) bool {
		_, isNumber := parseNumber([]byte(strings.TrimSpace(cell)))
		return !isNumber && strings.TrimSpace(cell) != ""
	})
}
