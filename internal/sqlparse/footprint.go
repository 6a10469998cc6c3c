package sqlparse

import (
	"slices"
	"strings"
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
	var f Footprint
	ts := tokenize(s.Text, s.dialect)
	if at(ts, 0).is("create", "alter", "drop") {
		if i := objectAt(ts); at(ts, 1).is("operator", "cast", "collation") {
			f.Defines = "*"
		} else if name := targetAfter(ts, i, s.dialect); len(name) > 0 && at(ts, i).is("function", "procedure", "aggregate", "type", "domain", "sequence") {
			f.Defines = strings.ToLower(name[len(name)-1])
		}
	}
	code := s.Class == Routine || at(ts, 0).is("do", "execute")
	language := index(ts, "language")
	folds := code && (language < 0 || slices.Contains([]string{"sql", "plpgsql"}, strings.ToLower(at(ts, language+1).name(s.dialect))))
	var logic strings.Builder
	for i, t := range ts {
		switch prev := at(ts, i-1); {
		case folds && t.kind == text && (t.text[0] == '$' || t.text[0] == '\'') && prev.is("as", "do"):
			logic.WriteString("$$ " + Statement{Text: t.unquote(), dialect: s.dialect}.Plain() + "$$ ")
		case s.dialect == Snowflake && prev.is(":"):
			logic.WriteString(t.text + " ")
		default:
			logic.WriteString(t.folded() + " ")
		}
	}
	f.Logic, f.Changes = logic.String(), changes(ts, s.dialect, code, 0)
	return f
}

// changes finds the names that follow a verb that changes a table. With code set, strings are SQL in their turn.
func changes(ts []token, d Dialect, code bool, depth int) (names [][]string) {
	attaches := at(ts, 0).is("create", "alter", "drop") && (at(ts, objectAt(ts)).is("trigger", "policy", "rule") || phrase(ts, 1, "unique", "index"))
	for i, t := range ts {
		prev, next := at(ts, i-1), at(ts, i+1)
		switch {
		case t.kind == text && code && depth < 3:
			names = append(names, changes(tokenize(t.unquote(), d), d, true, depth+1)...)
		case t.is("into") && (!code || prev.is("insert", "merge", "replace", "ignore", "overwrite", "copy")),
			t.is("update") && !prev.is("for", "do", "key", "on") && !next.is("set", "of"),
			t.is("from") && prev.is("delete"),
			t.is("from", "join") && d == MySQL && ts[0].is("update", "delete"), // which may change several tables
			t.is("truncate") && !next.is("table"),
			t.is("copy") && i == 0 && !next.is("into") && index(ts, "to") < 0,
			t.is("table", "view") && i > 0 && prev.kind == word && !prev.is("returns", "as", "lock", "union", "except", "intersect", "all", "on"),
			t.is("to") && (prev.is("rename") || at(ts, 0).is("rename")),
			t.is("with") && prev.is("swap"),
			t.is("on", "to") && attaches:
			for j := past(ts, i+1, "concurrently") - 1; ; {
				start, stop := nameAt(ts, j)
				if stop > start && (stop > start+1 || !IsReserved(ts[start].text)) {
					names = append(names, nameParts(ts[start:stop], d))
				}
				if j = stop; stop == start || !at(ts, j).is(",") {
					break
				}
			}
		}
	}
	return names
}

// ColumnLogic returns what a CREATE or ALTER TABLE says of its columns' values, such as a default or a generating
// expression: pairs of a column and that text, in the form of [Statement.Plain].
func (s Statement) ColumnLogic() (pairs [][2]string) {
	ts, err := nest(tokenize(s.Text, s.dialect))
	if err != nil {
		return nil
	}
	_, i := nameAt(ts, objectAt(ts))
	if ts = from(ts, i); s.Class == CreateTable {
		ts = at(ts, 0).kids
	}
	for _, part := range splitOn(ts, ",") {
		if s.Class == Alter {
			part = from(part, past(part, past(part, 1, "column"), "if", "not", "exists"))
		}
		start := index(from(part, 1), "default", "generated", "as", "collate", "identity", "autoincrement", "auto_increment", "using", "expression")
		if start < 0 || !part[0].isName() || part[0].is("constraint", "primary", "unique", "foreign", "exclude", "index", "key") {
			continue
		}
		if part[start].is("drop") {
			start--
		}
		pairs = append(pairs, [2]string{part[0].name(s.dialect), strings.TrimSuffix(flat(part[start+1:]), "not null ")})
	}
	return pairs
}

func flat(ts []token) string {
	var b strings.Builder
	for _, t := range ts {
		if b.WriteString(t.folded() + " "); t.kind == group {
			b.WriteString(flat(t.kids) + ") ")
		}
	}
	return b.String()
}
