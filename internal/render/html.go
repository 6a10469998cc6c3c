package render

import (
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/report"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
)

var (
	//go:embed page/report.html
	pageHTML string
	//go:embed page/report.css
	pageCSS string
	//go:embed page/report.js
	pageJS string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"count":    words.Count[int],
		"followed": Followed,
		"readers":  readerNames,
		"day":      func(t time.Time) string { return t.Format("2 Jan 2006") },
	}).Parse(pageHTML))
})

type htmlPage struct {
	*report.Report
	Feeds  []htmlFeed
	Chart  chart
	Data   pageData
	Style  template.CSS
	Script template.JS
	Policy string // allows that script and nothing else, so the page can fetch nothing
}

type htmlFeed struct {
	report.Feed
	Columns  []htmlColumn
	Read     int
	Timeline timeline
}

type htmlColumn struct {
	Name, Use string // key, read or unread
	Readers   int
	Index     int // in the page's data
}

// pageData is the referenced list for the script, with numbers in place of repeated text.
type pageData struct {
	Texts   []string   `json:"texts"`
	Columns [][][4]int `json:"columns"` // each reader's name, its details, its place and its path
	index   map[string]int
}

func (d *pageData) text(s string) int {
	i, ok := d.index[s]
	if !ok {
		i = len(d.Texts)
		d.index[s] = i
		d.Texts = append(d.Texts, s)
	}
	return i
}

func (d *pageData) add(c lineage.ColumnUse) int {
	readers := [][4]int{}
	for _, r := range grader.ReadersOf(c.Name, c.Readers) {
		roles := strings.Join(r.Roles, ", ")
		if !r.Certain {
			roles = "possibly " + roles
		}
		details := string(r.Kind) + " · " + roles
		if r.Paths != nil {
			details += " · " + strings.Join(r.Paths, ", ")
		}
		readers = append(readers, [4]int{d.text(r.Name), d.text(details), d.text(r.At), d.text(strings.Join(r.Via, "\x00"))})
	}
	d.Columns = append(d.Columns, readers)
	return len(d.Columns) - 1
}

// HTML writes the report as one file that needs no other.
func HTML(w io.Writer, r *report.Report) error {
	sum := sha256.Sum256([]byte(pageJS))
	script := base64.StdEncoding.EncodeToString(sum[:])
	p := htmlPage{
		Report: r,
		Chart:  chartOf(r.Replay.Changes),
		Style:  template.CSS(pageCSS),
		Script: template.JS(pageJS),
		Data:   pageData{Texts: []string{}, Columns: [][][4]int{}, index: map[string]int{}},
		Policy: "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + script + "'",
	}
	for _, f := range r.Feeds {
		feed := htmlFeed{Feed: f, Timeline: timelineOf(f, r.Now)}
		for _, c := range f.Use.Columns {
			column := htmlColumn{c.Name, "read", len(c.Readers), p.Data.add(c)}
			switch {
			case slices.ContainsFunc(c.Readers, func(r lineage.Reference) bool { return r.Roles&lineage.Join != 0 }),
				slices.ContainsFunc(f.JoinKeys, func(key string) bool { return strings.EqualFold(key, c.Name) }):
				column.Use = "key"
			case len(c.Readers) == 0 && !r.References.Assumed:
				column.Use = "unread"
			}
			feed.Columns = append(feed.Columns, column)
			if column.Use != "unread" {
				feed.Read++
			}
		}
		p.Feeds = append(p.Feeds, feed)
	}
	return pageTemplate().Execute(w, p)
}

// When writes a time as the alerts do.
func (p htmlPage) When(t time.Time) string { return whenOrNever(t, p.Now) }

// readerNames lists the reports or, as an alert does, the views if nothing is built on them.
func readerNames(readers []grader.Reader, most int) string {
	var reports, views []string
	for _, r := range readers {
		if r.IsBetween() {
			views = append(views, r.Name)
		} else {
			reports = append(reports, r.Name)
		}
	}
	if reports == nil {
		return words.List(views, most)
	}
	return words.List(reports, most)
}
