package script

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// A Footprint is what a statement leaves behind, as far as its words tell. It errs towards naming too much.
type Footprint struct {
	// Logic is the statement as [Statement.Plain] has it, with code in a string, such as a routine's body, treated alike.
	Logic string
	// Changes lists the tables and views that it, or the code in it, may create, write to, alter or drop.
	Changes [][]string
	// Defines is the routine, type or sequence that it creates, alters or drops, in lower case and with no schema.
	// It is "*" for what a query can use without naming it, such as an operator.
	Defines string
}

// Footprint scans the statement, whether or not it parses.
func (s Statement) Footprint() Footprint {
	ts := s.tokens()
	isCode := s.Class == Routine || ts.At(0).Is("do", "execute")
	f := changeFinder{dialect: s.dialect}
	f.find(ts, isCode, 0)
	return Footprint{Logic: s.logic(ts, isCode), Changes: f.names, Defines: s.defines(ts)}
}

func (s Statement) defines(ts scan.Tokens) string {
	if !ts.At(0).Is("create", "alter", "drop") {
		return ""
	}
	if ts.At(1).Is("operator", "cast", "collation") {
		return "*"
	}
	object := parse.ObjectAt(ts)
	name := targetAfter(ts, object, s.dialect)
	if len(name) == 0 || !ts.At(object).Is("function", "procedure", "aggregate", "type", "domain", "sequence") {
		return ""
	}
	return strings.ToLower(name[len(name)-1])
}

func (s Statement) logic(ts scan.Tokens, isCode bool) string {
	language := ts.Index("language")
	if !isCode || language >= 0 && !slices.Contains([]string{"sql", "plpgsql"}, strings.ToLower(ts.At(language+1).Name(s.dialect))) {
		return ts.Plain()
	}
	folded := slices.Clone(ts)
	for i, t := range ts {
		if isString(t) && ts.At(i-1).Is("as", "do") {
			folded[i].Text = "$$ " + scan.All(t.Unquote(s.dialect), s.dialect).Plain() + "$$"
		}
	}
	return folded.Plain()
}

// A changeFinder gathers the names that follow a verb that changes a table.
type changeFinder struct {
	dialect *dialect.Dialect
	names   [][]string
}

// find looks through some tokens. With isCode set, their strings are SQL in their turn.
func (f *changeFinder) find(ts scan.Tokens, isCode bool, depth int) {
	attaches := ts.At(0).Is("create", "alter", "drop") &&
		(ts.At(parse.ObjectAt(ts)).Is("trigger", "policy", "rule") || ts.Spell(1, "unique", "index"))
	for i, t := range ts {
		switch {
		case isString(t) && isCode && depth < maxDepth:
			f.find(scan.All(t.Unquote(f.dialect), f.dialect), true, depth+1)
		case t.Is("on", "to") && attaches, f.leadsChangedTable(ts, i, isCode):
			f.addList(ts, ts.Past(i+1, "concurrently")-1)
		}
	}
}

func (f *changeFinder) leadsChangedTable(ts scan.Tokens, i int, isCode bool) bool {
	before, next := ts.At(i-1), ts.At(i+1)
	switch ts[i].Key {
	case "into":
		return !isCode || before.Is("insert", "merge", "replace", "ignore", "overwrite", "copy")
	case "update":
		return !before.Is("for", "do", "key", "on") && !next.Is("set", "of")
	case "from", "join":
		return before.Is("delete") || f.dialect.Grammar.UsingRepeatsTargets && ts[0].Is("update", "delete") // which may change several
	case "truncate":
		return !next.Is("table")
	case "copy":
		return i == 0 && !next.Is("into") && ts.Index("to") < 0
	case "table", "view":
		return before.Kind == scan.Word && !before.Is("returns", "as", "lock", "union", "except", "intersect", "all", "on")
	case "to":
		return before.Is("rename") || ts[0].Is("rename")
	case "with":
		return before.Is("swap")
	}
	return false
}

// addList adds the names, with commas between them, that follow a position.
func (f *changeFinder) addList(ts scan.Tokens, i int) {
	for {
		start := nameAfter(ts, i)
		i = ts.PastName(start)
		if i > start+1 || i > start && !dialect.IsReserved(ts[start].Key) {
			f.names = append(f.names, ts.NameAt(start, f.dialect))
		}
		if i == start || !ts.At(i).Is(",") {
			return
		}
	}
}

var leadsColumnLogic = strings.Fields("default generated as collate identity autoincrement auto_increment using expression")

// ColumnLogic returns what a CREATE or ALTER TABLE says of its columns' values, such as a default or a generating
// expression: pairs of a column and that text, in the form of [Statement.Plain].
func (s Statement) ColumnLogic() (pairs [][2]string) {
	ts := s.tokens()
	ts = ts.From(ts.PastName(nameAfter(ts, parse.ObjectAt(ts))))
	if s.Class == CreateTable {
		ts = ts.Inside(0)
	}
	for _, part := range ts.Items() {
		if s.Class == Alter {
			part = part.From(part.Past(part.Past(1, "column"), "if", "not", "exists"))
		}
		rest := part.From(1)
		start := rest.Outermost(leadsColumnLogic...)
		if start == len(rest) || !part[0].IsName() || part[0].Is("constraint", "primary", "unique", "foreign", "exclude", "index", "key") {
			continue
		}
		if rest.At(start - 1).Is("drop") {
			start--
		}
		pairs = append(pairs, [2]string{part[0].Name(s.dialect), strings.TrimSuffix(rest[start:].Plain(), "not null ")})
	}
	return pairs
}
