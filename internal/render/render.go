// Package render writes results for a terminal, or as JSON. It decides nothing, and equal input gives equal bytes.
package render

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// JSON writes v, indented.
func JSON[T any](w io.Writer, v T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// Error writes an error and its next step.
func Error(w io.Writer, err error) {
	p := newPage(w)
	p.line("feedgate: %s", err)
	if hint := problem.Hint(err); hint != "" {
		p.lines("feedgate: hint: " + hint)
	}
	_ = p.Flush()
}

// A page is text on its way out. Nothing written to it can hold a control character.
type page struct{ *bufio.Writer }

func newPage(w io.Writer) page { return page{bufio.NewWriter(w)} }

func (p page) line(format string, args ...any) {
	_, _ = p.WriteString(strings.TrimRight(words.Plain(fmt.Sprintf(format, args...)), " ") + "\n")
}

func (p page) lines(text string) {
	for line := range strings.Lines(text) {
		p.line("%s", line)
	}
}

func (p page) table(header []string, rows [][]string) {
	t := table.NewWriter()
	cells := func(texts []string) (row table.Row) {
		for _, text := range texts {
			row = append(row, words.Plain(text))
		}
		return row
	}
	t.AppendHeader(cells(header))
	for _, row := range rows {
		t.AppendRow(cells(row))
	}
	t.Style().Options = table.OptionsNoBordersAndSeparators
	t.Style().Box.PaddingLeft, t.Style().Box.PaddingRight = "", "  "
	p.lines(t.Render())
}

// finding writes a finding, and the paths to its readers, as an alert does.
func (p page) finding(f grader.Finding) {
	p.line("• %s: %s [%s]. %s", f.Band, f.Message, f.Rule, f.Note)
	for _, path := range alerts.Paths(f, 10) {
		p.line("    %s", path)
	}
}
