package render

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/refs"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
)

// RefsJSON writes one column to a line. The list can be large, so the lines are encoded on all cores.
func RefsJSON(w io.Writer, r *refs.Result) error {
	type column struct {
		Table     string          `json:"table"`
		Column    string          `json:"column"`
		Consumers []grader.Reader `json:"consumers"`
		readers   []lineage.Reference
	}
	type idle struct {
		Name    string    `json:"name"`
		LastRun time.Time `json:"last_run"`
	}
	var columns []column
	for _, t := range r.Tables {
		for _, c := range t.Columns {
			columns = append(columns, column{Table: t.Name.String(), Column: c.Name, readers: c.Readers})
		}
	}
	lines, errs := make([][]byte, len(columns)), make([]error, len(columns))
	parallel.For(len(columns), func(i int) {
		c := columns[i]
		c.Consumers = grader.ReadersOf(c.Column, c.readers)
		lines[i], errs[i] = json.Marshal(c)
	})
	rest := struct {
		Gaps    []lineage.Gap  `json:"gaps"`
		Assumed bool           `json:"assumed_read,omitempty"`
		Newest  time.Time      `json:"newest_history,omitzero"`
		Stale   string         `json:"stale,omitempty"`
		LeftOut map[string]int `json:"left_out,omitempty"`
		Idle    []idle         `json:"idle,omitempty"`
		Notes   []string       `json:"notes,omitempty"`
	}{append([]lineage.Gap{}, r.Gaps...), r.Assumed, r.Newest, r.Stale, r.LeftOut, nil, r.Refresh}
	for _, c := range r.Idle {
		rest.Idle = append(rest.Idle, idle{c.Name, c.LastRun})
	}
	tail, err := json.MarshalIndent(rest, "", "  ")
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	p := bufio.NewWriter(w)
	_, _ = p.WriteString("{\n  \"version\": 1,\n  \"columns\": [")
	for i, line := range lines {
		if i > 0 {
			_ = p.WriteByte(',')
		}
		_, _ = p.WriteString("\n    ")
		_, _ = p.Write(line)
	}
	_, _ = p.WriteString("\n  ]," + string(tail[1:]) + "\n")
	return p.Flush()
}

// Refs writes the share of each table that is read or, for one column, who reads it.
func Refs(p Page, r *refs.Result) {
	for _, note := range r.Refresh {
		p.line("%s", note)
	}
	for i, t := range r.Tables {
		if i > 0 {
			p.line("")
		}
		switch {
		case r.Assumed:
			p.line("%s: no SQL is configured under [lineage], so all %s count as read.", t.Name, words.Count(len(t.Columns), "column"))
		case r.Column:
			p.readers(t.Name.String(), t.Columns[0], r.Now)
		default:
			p.share(t)
		}
	}
	p.listHealth(r)
}

func (p Page) share(t lineage.TableUse) {
	var unread, keys, stars []string
	onlyByStar := 0
	for _, c := range t.Columns {
		var roles lineage.Roles
		var how lineage.How
		for _, r := range c.Readers {
			roles |= r.Roles
			how |= r.How
			if r.How&lineage.ByName == 0 && !slices.Contains(stars, r.Consumer.Name) {
				stars = append(stars, r.Consumer.Name)
			}
		}
		switch {
		case len(c.Readers) == 0:
			unread = append(unread, c.Name)
		case how&lineage.ByName == 0:
			onlyByStar++
		}
		if roles&lineage.Join != 0 {
			keys = append(keys, c.Name)
		}
	}
	read := len(t.Columns) - len(unread)
	p.line("%s: %d of %s %s read, by %s.", t.Name, read, words.Count(len(t.Columns), "column"),
		words.Pick(len(t.Columns), "is", "are"), words.Count(len(t.Readers), "query"))
	p.wrapped("Join keys:", keys)
	if read > 0 {
		p.wrapped("Unread:", unread)
	}
	if onlyByStar > 0 {
		slices.Sort(stars)
		p.line("  Only a * reads %d of them, in: %s.", onlyByStar, words.List(stars, 20))
	}
}

func (p Page) wrapped(label string, items []string) {
	line := "  " + label
	for i, item := range items {
		if len(line)+len(item) > 98 {
			p.line("%s", line)
			line = "   "
		}
		line += " " + item
		if i < len(items)-1 {
			line += ","
		} else {
			p.line("%s", line)
		}
	}
}

func (p Page) readers(table string, c lineage.ColumnUse, now time.Time) {
	column, refs := table+"."+c.Name, c.Readers
	if len(refs) == 0 {
		p.line("%s: nothing known reads it.", column)
		return
	}
	p.line("%s is read by %s.", column, words.Count(len(refs), "query"))
	var rows [][]string
	for _, r := range grader.ReadersOf(c.Name, refs) {
		kind, roles := string(r.Kind), strings.Join(r.Roles, ", ")
		if !r.Certain {
			roles = "possibly " + roles
		}
		if r.Paths != nil {
			roles += ": " + strings.Join(r.Paths, ", ")
		}
		if r.Runs > 0 {
			kind += ", " + words.Count(r.Runs, "run")
		}
		if !r.LastRun.IsZero() {
			kind += ", last " + words.Span(now.Sub(r.LastRun)) + " ago"
		}
		rows = append(rows, []string{r.Name, kind, roles, r.At, strings.Join(r.Via, " → ")})
	}
	p.table([]string{"consumer", "kind", "roles", "where", "through"}, rows)
}

func (p Page) listHealth(r *refs.Result) {
	if !r.Newest.IsZero() {
		p.line("")
		p.line("The query history is as of %s.", words.When(r.Newest, r.Now))
	}
	if r.Stale != "" {
		p.line("The list may be incomplete: %s. A change that looks unread is graded usage-unknown.", r.Stale)
	}
	for _, line := range readers.LeftOutLines(r.LeftOut) {
		p.line("%s", line)
	}
	if r.Passers != nil {
		p.line("The * of %s does not count, under pass_through.", words.List(r.Passers, 10))
	}
	if len(r.Idle) > 0 && !r.Column {
		p.line("")
		p.line("Not run for a year:")
		for _, c := range r.Idle {
			p.line("  %s, last on %s", c.Name, c.LastRun.Format(time.DateOnly))
		}
	}
	if len(r.Gaps) > 0 {
		p.line("")
		p.line("%s. Whatever a gap may read counts as read:", words.Count(len(r.Gaps), "gap"))
		for _, gap := range r.Gaps {
			p.line("  %s: %s: %s", gap.At, gap.Consumer, gap.Reason)
		}
	}
}
