package replay

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/manifests"
)

// A row is one line of a history file.
type row struct {
	At, Feed, Column, Change, From, To, Incident, Rows cell
	line                                               int
}

// A cell is text. In JSON it may also be a number, a boolean or null.
type cell string

func (c *cell) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(c)) != nil {
		*c = cell(data)
	}
	*c = cell(strings.TrimSpace(string(*c)))
	return nil
}

func fromFile(p *config.Policy, path string) (history []grader.Past, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	read := readCSV
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		read = readJSONLines
	}
	rows, err := read(path, text)
	dialect := locate.ForFeeds(p, nil).Dialect()
	for _, r := range rows {
		c, err := r.past(p, dialect)
		if err != nil {
			return nil, problem.At(problem.Line(path, r.line), "%w", err)
		}
		history = append(history, c)
	}
	return history, err
}

const fields = "its fields are at, feed, column, change, from, to, rows and incident"

func readJSONLines(path, text string) (rows []row, err error) {
	for i, line := range strings.Split(text, "\n") {
		r := row{line: i + 1}
		if strings.TrimSpace(line) == "" {
			continue
		}
		if json.Unmarshal([]byte(line), &r) != nil {
			return nil, problem.At(problem.Line(path, r.line), "the line is not one JSON object").Try(fields)
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// topRows is how many rows the header is looked for in.
const topRows = 20

// readCSV passes over any titles above the header.
func readCSV(path, text string) (rows []row, err error) {
	layout, found := csvlayout.Sniff([]byte(text), csvlayout.Search{Rows: topRows, SkipEmpty: true, Header: csvlayout.FirstRow(isHeader)})
	if !found {
		return nil, problem.At(path, "it is not a history: no header names at and change").Try("write CSV or JSON Lines; " + fields)
	}
	header := layout.Header.Names()
	linesAbove := strings.Count(text[:layout.Header.End], "\n")
	in := csvlayout.NewReader(strings.NewReader(text[layout.Header.End:]), layout.Separator)
	for {
		cells, err := in.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			place := problem.Line(path, linesAbove+syntax.StartLine)
			return nil, problem.At(place, "%w", syntax.Err).Try(`within quotes, a quote is written ""`)
		}
		line, _ := in.FieldPos(0)
		line += linesAbove
		width := min(len(cells), len(header))
		if strings.TrimSpace(strings.Join(cells[width:], "")) != "" {
			return nil, problem.At(problem.Line(path, line), "the row has more cells than the header").
				Try(`put a type such as "numeric(9,2)" in quotes`)
		}
		if r := rowOf(header, cells[:width]); r != (row{}) {
			r.line = line
			rows = append(rows, r)
		}
	}
}

func isHeader(names []string) bool {
	has := func(want string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.ToLower(name) == want })
	}
	return has("at") && has("change")
}

func rowOf(header, cells []string) row {
	var r row
	byName := map[string]*cell{
		"at": &r.At, "feed": &r.Feed, "column": &r.Column, "change": &r.Change,
		"from": &r.From, "to": &r.To, "incident": &r.Incident, "rows": &r.Rows,
	}
	for i, text := range cells {
		field := byName[strings.ToLower(header[i])]
		text = strings.TrimSpace(text)
		if field != nil && text != "" {
			*field = cell(text)
		}
	}
	return r
}

func (r row) past(p *config.Policy, d manifests.Dialect) (c grader.Past, err error) {
	c.Feed = string(r.Feed)
	c.Column = string(r.Column)
	c.Kind = manifests.Kind(strings.ToLower(string(r.Change)))
	var isTime bool
	c.At, isTime = config.ParseTime(string(r.At), p.Timezone.Location())
	if !isTime {
		return c, problem.New("at is %q, which is not a time", r.At).Try("write the year first, as in 2027-03-09 or 2027-03-09T02:40:00Z")
	}
	if _, ok := p.Feeds[c.Feed]; !ok {
		return c, problem.New("the policy has no feed %q", c.Feed).Try("%s", problem.Suggest(c.Feed, p.FeedNames()))
	}
	c.Outcome, c.Followed = outcome(string(r.Incident))
	if c.Kind == grader.NewValue || c.Kind == grader.DuplicateKey {
		c.Rows, err = strconv.ParseInt(cmp.Or(string(r.Rows), "1"), 10, 64)
		if err != nil {
			return c, problem.New("rows is %q, which is not a count", r.Rows).Try("write a whole number, or leave it out")
		}
		if r.To != "" {
			c.Samples = []string{string(r.To)}
		}
	} else {
		c.From, c.To = manifests.ParseType(string(r.From), d), manifests.ParseType(string(r.To), d)
	}
	kinds := []string{"added", "dropped", "retyped", "widened", "narrowed", "new_value", "duplicate_key"}
	switch {
	case !slices.Contains(kinds, string(c.Kind)):
		return c, problem.New("unknown change %q", r.Change).Try("%s", problem.Suggest(string(c.Kind), kinds))
	case c.Column == "" && c.Kind != grader.DuplicateKey:
		return c, problem.New("the change names no column").Try(fields)
	case c.Kind.ChangesType() && r.From != "" && r.To != "":
		c.Kind = manifests.Compare(c.From, c.To)
		if c.Kind == "" {
			c.Kind = respelled
			c.Detail = "respelled from " + c.From.String() + " to " + c.To.String()
		}
	}
	return c, nil
}

// respelled is a change of type that was only one of spelling. No rule matches it.
const respelled manifests.Kind = "respelled"

// outcome reads the incident field: empty is unknown, a no is harmless, and anything else describes an incident.
func outcome(text string) (grader.Outcome, string) {
	switch strings.ToLower(text) {
	case "", "unknown", "?", "null", "n/a", `\n`:
		return grader.Unknown, ""
	case "false", "no", "n", "f", "0", "none", "harmless":
		return grader.Harmless, ""
	case "true", "yes", "y", "t", "1":
		return grader.Incident, ""
	}
	return grader.Incident, text
}
