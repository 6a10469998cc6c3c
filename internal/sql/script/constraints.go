package script

import (
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// A Constraint is one that DDL states, with its expressions as they are written.
type Constraint struct {
	Name       string
	Check      string   // what may not be false of a row
	Keys       []string // of a unique or a foreign key
	Where      string   // the rows that a partial index covers
	Parent     string   // the table that a foreign key refers to
	ParentKeys []string
}

// Constraints finds the checks, and the keys that list their columns, in one CREATE TABLE or CREATE INDEX.
// It is for the engines that keep them only as text.
func Constraints(ddl string, d *dialect.Dialect) (all []Constraint) {
	ts := scan.All(ddl, d)
	for i, t := range ts {
		if !t.Is("check", "primary", "unique", "foreign") {
			continue
		}
		open := i + max(0, ts[i:].Index("(", ")", ","))
		c, ok := constraintOf(t, ts[open:], ddl)
		if !ok {
			continue
		}
		if ts.At(i - 2).Is("constraint") {
			c.Name = ts[i-1].Name(d)
		} else if t.Is("unique") && open > i+2 {
			c.Name = ts[i+2].Name(d)
		}
		all = append(all, c)
	}
	return all
}

// constraintOf reads a constraint of some kind, from its opening bracket on.
func constraintOf(kind scan.Token, ts scan.Tokens, ddl string) (c Constraint, ok bool) {
	items := itemTexts(ts.Inside(0), ddl)
	rest := ts.From(ts.Closing(0) + 1)
	switch {
	case !ts[0].Is("("), kind.Is("check") && (len(items) != 1 || rest.Spell(0, "not", "enforced")):
		return c, false
	case kind.Is("check"):
		return Constraint{Check: items[0]}, true
	case kind.Is("foreign"):
		open := max(0, rest.Index("("))
		return Constraint{Keys: items, Parent: rest[:open].From(1).Text(ddl), ParentKeys: itemTexts(rest.Inside(open), ddl)}, true
	case rest.At(0).Is("where"):
		return Constraint{Keys: items, Where: rest[1:].Text(ddl)}, true
	}
	return Constraint{Keys: items}, true
}

// itemTexts returns the items of a list as they are written, without any sort order.
func itemTexts(list scan.Tokens, ddl string) (texts []string) {
	for _, item := range list.Items() {
		if last := len(item) - 1; item.At(last).Is("asc", "desc") {
			item = item[:last]
		}
		texts = append(texts, item.Text(ddl))
	}
	return texts
}
