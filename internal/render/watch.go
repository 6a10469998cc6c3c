package render

import (
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/watch"
	"github.com/feedgate/feedgate/internal/words"
)

// Watch writes each inspection's findings in the words of their alerts, and then its masks.
func Watch(p Page, r *watch.Result) {
	for _, w := range r.Watches {
		for _, c := range w.Changed {
			p.lines(c.Words.Text())
			p.line("")
		}
		p.masks(w.Masks)
		for _, note := range w.Notes {
			p.line("%s", note)
		}
		tables := words.Count(w.Tables, "table")
		switch {
		case w.Err != nil:
			p.line("CANNOT CHECK watch %s.", w.Watch)
		case w.First:
			p.line("Watch %s: first inspection, %s registered.", w.Watch, tables)
		default:
			p.line("Watch %s: %s, %d with findings, %d awaiting approval.", w.Watch, tables, len(w.Changed), w.Waiting)
		}
	}
}

func (p Page) masks(masks []watch.Masking) {
	for _, m := range masks {
		columns := words.List(m.Columns, 8)
		switch {
		case m.Problem != "" && columns == "":
			p.line("STILL MASKED %s: %s.", m.Feed, m.Problem)
		case m.Problem != "":
			p.line("NOT MASKED %s: %s could not be masked: %s.", m.Feed, words.List(m.Unmasked, 8), m.Problem)
		case m.Masked:
			p.line("Masked in %s: %s.", m.Feed, columns)
		case !m.Staged:
			p.line("Lifted the mask on %s.", m.Feed)
		}
		if m.Staged {
			p.line("NOT APPLIED to %s, as mask.apply is false:", m.Feed)
			for _, statement := range m.SQL {
				p.code(statement + ";")
			}
		}
		if m.Breaks != nil {
			p.line("Until it is approved, the * in %s fails for the masked roles.", words.List(m.Breaks, 10))
		}
	}
}

// Approval writes what approve did.
func Approval(p Page, a *watch.Approval) {
	if len(a.Approved) == 0 {
		p.line("Nothing was awaiting approval.")
	} else {
		p.line("Approved %s, as %s.", words.List(a.Approved, 20), a.By)
	}
	p.masks(a.Masks)
	for _, note := range a.Notes {
		p.line("%s", note)
	}
}

func (p Page) awaiting(all []oncall.Awaiting) {
	if len(all) > 0 {
		p.line("")
		p.line("Awaiting approval (feedgate approve TABLE[.COLUMN] --by NAME):")
	}
	for _, a := range all {
		what := words.Pick(len(a.Columns), "new column ", "new columns ") + words.List(a.Columns, 8)
		if a.NewTable {
			what = "new table"
		}
		switch {
		case a.Masked:
			what += ", masked"
		case a.Problem != "":
			what += ", NOT MASKED: " + a.Problem
		default:
			what += ", not masked"
		}
		p.item(0, "%s: %s", a.Table, what)
	}
}

func (p Page) dictionary(t *ledger.Table, zone *time.Location) {
	tag := func(isNew bool, by *ledger.Signature) string {
		switch {
		case isNew:
			return "New"
		case by != nil:
			return "approved by " + by.By + ", " + by.At.In(zone).Format("2006-01-02 15:04 MST")
		}
		return ""
	}
	state := tag(t.New, t.Approval)
	if t.Disabled {
		state = "disabled, as it was deleted"
	}
	p.line("")
	day := t.Registered.In(zone).Format(time.DateOnly)
	p.line("%s, registered by watch %s on %s%s", t.Shape().Name, t.Watch, day, strings.TrimSuffix(": "+state, ": "))
	var rows [][]string
	for _, c := range t.Columns {
		if c.NotNull {
			c.Type += " not null"
		}
		rows = append(rows, []string{c.Name, c.Type, tag(c.New, c.Approval)})
		if t.Mask != nil && slices.Contains(t.Mask.Masked, c.Name) {
			rows[len(rows)-1][2] += ", masked"
		}
	}
	p.table([]string{"column", "type", "tag"}, rows)
}
