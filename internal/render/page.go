package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/words"
)

// A Page is text on its way out, plain or as Markdown. Nothing written to it can hold a control character or markup.
type Page struct {
	out      *bufio.Writer
	markdown bool
}

// Text writes a result for a terminal.
func Text[T any](w io.Writer, result T, write func(Page, T)) error {
	p := Page{out: bufio.NewWriter(w)}
	write(p, result)
	return p.out.Flush()
}

// Markdown writes a result for a pull request.
func Markdown[T any](w io.Writer, result T, write func(Page, T)) error {
	return Text(w, result, func(p Page, result T) { write(Page{p.out, true}, result) })
}

// markup is what means something within a line of GitHub's Markdown. An invisible joiner keeps @name from mentioning anyone.
var markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`, "|", `\|`,
	"~", `\~`, "&", `\&`, "#", `\#`, "$", `\$`, "@", "@\u2060")

func (p Page) text(format string, args ...any) string {
	text := strings.TrimRight(words.Plain(fmt.Sprintf(format, args...)), " ")
	if p.markdown {
		return markup.Replace(strings.TrimLeft(text, " "))
	}
	return text
}

// put writes a line as it is, in one of two forms.
func (p Page) put(plain, markdown string) {
	if p.markdown {
		plain = markdown
	}
	_, _ = p.out.WriteString(plain)
}

func (p Page) line(format string, args ...any) {
	text := p.text(format, args...)
	p.put(text+"\n", strings.TrimSuffix("\n"+text+"\n", "\n\n"))
}

func (p Page) lines(text string) {
	for line := range strings.Lines(text) {
		p.line("%s", line)
	}
}

func (p Page) heading(format string, args ...any) {
	text := p.text(format, args...)
	p.put(text+"\n", "\n**"+text+"**\n\n")
}

func (p Page) item(depth int, format string, args ...any) {
	text := p.text(format, args...) + "\n"
	p.put([]string{"• ", "    "}[depth]+text, []string{"- ", "  - "}[depth]+text)
}

// code writes a line to be copied.
func (p Page) code(text string) {
	text = "    " + words.Plain(text) + "\n"
	p.put(text, "\n"+text)
}

func (p Page) table(header []string, rows [][]string) {
	if p.markdown {
		p.markdownTable(header, rows)
		return
	}
	cells := func(texts []string) (row table.Row) {
		for _, text := range texts {
			row = append(row, p.text("%s", text))
		}
		return row
	}
	t := table.NewWriter()
	t.AppendHeader(cells(header))
	for _, row := range rows {
		t.AppendRow(cells(row))
	}
	t.Style().Options = table.OptionsNoBordersAndSeparators
	t.Style().Box.PaddingLeft = ""
	t.Style().Box.PaddingRight = "  "
	p.lines(t.Render())
}

func (p Page) markdownTable(header []string, rows [][]string) {
	line := func(texts []string) (line string) {
		for _, text := range texts {
			line += "| " + p.text("%s", text) + " "
		}
		return line + "|\n"
	}
	p.put("", "\n"+line(header)+strings.Repeat("|---", len(header))+"|\n")
	for _, row := range rows {
		p.put("", line(row))
	}
}

// finding writes a finding, and the paths to its readers, as an alert does.
func (p Page) finding(f grader.Finding) {
	p.item(0, "%s: %s [%s]. %s", f.Band, f.Message, f.Rule, f.Note)
	for _, path := range alerts.Paths(f, 10) {
		p.item(1, "%s", path)
	}
}
