package sqlparse

import (
	"slices"
	"strings"
)

// In rewritten DDL every name is quoted, to keep its case, and a column's type is one quoted name
// that holds the type as it was written.

func (r *rewriter) exact(ts []token) []token {
	var out []token
	for i, part := range nameParts(ts, r.dialect) {
		if i > 0 {
			out = append(out, keywords(ts[0], ".")...)
		}
		out = append(out, exactName(ts[0], part))
	}
	return out
}

// object returns the name that a CREATE, ALTER or DROP gives, and the tokens after it.
func (r *rewriter) object(ts []token) (name, rest []token) {
	start, stop := nameAt(ts, objectAt(ts))
	return r.exact(from(ts, start)[:stop-start]), from(ts, stop)
}

// firstNames keeps the first name of each item in brackets, as in "(a COMMENT 'x', b(10) DESC)".
func (r *rewriter) firstNames(list token) token {
	var names [][]token
	for _, item := range splitOn(list.kids, ",") {
		if at(item, 0).isName() && !r.isConstraint(item) {
			names = append(names, r.exact(item[:1]))
		}
	}
	return parens(list, commaList(names...))
}

// createAs reduces any view, or table made by a query, to CREATE VIEW or TABLE name (columns) AS query.
func (r *rewriter) createAs(ts []token) []token {
	name, rest := r.object(ts)
	if at(rest, 0).isParens() && !at(rest[0].kids, 0).is("select", "with") {
		name, rest = append(name, r.firstNames(rest[0])), rest[1:]
	}
	start := index(rest, "as", "select")
	if start < 0 {
		return ts
	}
	query := rest[past(rest, start, "as"):]
	if n := len(query); n > 3 && phrase(query, n-2, "check", "option") {
		query = query[:n-3]
		if query[len(query)-1].is("with") {
			query = query[:len(query)-1]
		}
	}
	return slices.Concat(keywords(ts[0], "create "+ts[objectAt(ts)].key), name, keywords(ts[0], "as"), r.query(query))
}

func (r *rewriter) createTable(ts []token) []token {
	name, rest := r.object(ts)
	head := "create table"
	if phrase(ts, objectAt(ts)+1, "if", "not", "exists") {
		head += " if not exists"
	}
	if phrase(rest, 0, "cluster", "by") {
		rest = from(rest, past(rest, 2, "linear")+1)
	}
	var elements [][]token
	switch first := at(rest, 0); {
	case first.is("like", "clone"):
		elements = append(elements, slices.Concat(keywords(first, "like"), r.exact(rest[1:pastName(rest, 1)]), keywords(first, "including all")))
	case first.isParens():
		for _, element := range splitOn(first.kids, ",") {
			elements = append(elements, r.element(element))
		}
	default:
		r.fail(ts[0], "CREATE TABLE has no list of columns")
	}
	return slices.Concat(keywords(ts[0], head), name, []token{parens(ts[0], commaList(elements...))})
}

func (r *rewriter) isConstraint(ts []token) bool {
	t, next := at(ts, 0), at(ts, 1)
	return t.is("constraint", "unique", "check") || t.is("primary", "foreign") && next.is("key") ||
		r.dialect == MySQL && t.is("key", "index", "fulltext", "spatial")
}

// element rewrites a column or a constraint. Of the constraints only the primary key is kept.
func (r *rewriter) element(ts []token) []token {
	if !r.isConstraint(ts) {
		return r.column(ts)
	}
	list := slices.IndexFunc(ts, token.isParens)
	if list < 0 || index(ts[:list], "primary") < 0 {
		return nil
	}
	return append(keywords(ts[0], "primary key"), r.firstNames(ts[list]))
}

var columnOptions = set(`not null default primary unique references check constraint collate comment autoincrement
	auto_increment identity generated as masking tag projection foreign on charset first after invisible visible`)

func typeLength(ts []token) int {
	for i, t := range ts {
		if columnOptions[t.key] || phrase(ts, i, "character", "set") || t.is("with") && !at(ts, i+1).is("time", "local") {
			return i
		}
	}
	return len(ts)
}

func (r *rewriter) column(ts []token) []token {
	if !at(ts, 0).isName() {
		return ts
	}
	near, n := ts[0], 1+typeLength(ts[1:])
	out := append(r.exact(ts[:1]), exactName(near, spell(ts[1:n])))
	for i := n; i < len(ts); i++ {
		switch t, next := ts[i], at(ts, i+1); {
		case t.is("not") && next.is("null"), t.is("primary") && next.is("key"):
			out = append(out, t, next)
		case t.is("default") && !next.is("null"), t.is("autoincrement", "auto_increment", "identity", "as"):
			out = append(out, keywords(t, "default true")...)
		case t.is("collate") && (next.isName() || next.kind == text):
			out = append(out, t, exactName(next, strings.ToLower(next.name(r.dialect))))
		}
	}
	return out
}

// alter rewrites the statements of class [Alter].
func (r *rewriter) alter(ts []token) []token {
	name, rest := r.object(ts)
	object := ts[objectAt(ts)]
	switch {
	case ts[0].is("drop"):
		names := [][]token{name}
		for at(rest, 0).is(",") {
			stop := pastName(rest, 1)
			names, rest = append(names, r.exact(rest[1:stop])), rest[stop:]
		}
		return slices.Concat(keywords(object, "drop "+object.key+" if exists"), commaList(names...))
	case ts[0].is("rename"):
		rest = slices.Concat(ts[:1], rest)
	}
	head := slices.Concat(keywords(object, "alter table"), name)
	if at(rest, 0).is("rename") {
		return append(head, r.rename(rest[1:])...)
	}
	var commands [][]token
	var verb token
	for _, command := range splitOn(rest, ",") {
		if at(command, 0).is("add", "drop", "alter", "modify", "change") {
			verb, command = command[0], command[1:]
		} else if r.dialect != Snowflake { // where one verb governs a list
			verb = token{}
		}
		if at(command, 0).isParens() {
			for _, inner := range splitOn(command[0].kids, ",") {
				commands = append(commands, r.alterCommand(verb, inner))
			}
		} else {
			commands = append(commands, r.alterCommand(verb, command))
		}
	}
	if at(rest, 0).is("swap") {
		r.fail(rest[0], "SWAP WITH is not followed")
	}
	return slices.Concat(head, commaList(append(commands, keywords(object, "set logged"))...)) // never an empty list
}

func (r *rewriter) rename(ts []token) []token {
	near := at(ts, 0)
	if near.is("to", "as") {
		return slices.Concat(keywords(near, "rename to"), r.exact(from(ts, max(pastName(ts, 1)-1, 1))))
	}
	ts = from(ts, past(ts, 0, "column"))
	if len(ts) != 3 || !ts[0].isName() || !ts[2].isName() {
		return keywords(near, "set logged") // a constraint or an index
	}
	return slices.Concat(keywords(near, "rename column"), r.exact(ts[:1]), ts[1:2], r.exact(ts[2:]))
}

// PositionOption is the column option that carries MySQL's FIRST (an empty value) and AFTER;
// RenameOption carries the new name in its CHANGE. Both come in ALTER COLUMN … SET (option = 'value').
const (
	PositionOption = "after"
	RenameOption   = "rename"
)

func (r *rewriter) alterCommand(verb token, ts []token) []token {
	if r.isConstraint(ts) {
		if key := r.element(ts); verb.is("add") && key != nil {
			return append([]token{verb}, key...)
		}
		return nil
	}
	if phrase(ts, 0, "row", "access") || phrase(ts, 0, "search", "optimization") || phrase(ts, 0, "clustering", "key") {
		return nil
	}
	start := past(ts, 0, "column")
	stop := past(ts, past(ts, start, "if", "not", "exists"), "if", "exists")
	guard, ts := ts[start:stop], ts[stop:]
	if !at(ts, 0).isName() {
		return nil
	}
	name := r.exact(ts[:1])
	switch {
	case verb.is("add"):
		return commaList(slices.Concat(keywords(verb, "add column"), guard, r.column(ts)), r.position(ts))
	case verb.is("drop"):
		return slices.Concat(keywords(verb, "drop column"), guard, name)
	case verb.is("change") && at(ts, 1).isName():
		return commaList(columnOption(name, RenameOption, ts[1].name(r.dialect)), r.redefine(verb, ts[1:]))
	case verb.is("modify") && r.dialect == MySQL:
		return r.redefine(verb, ts)
	case verb.is("alter", "modify"):
		return r.alterColumn(verb, name, ts[1:])
	}
	return nil
}

func (r *rewriter) alterColumn(verb token, name, ts []token) []token {
	head := append(keywords(verb, "alter column"), name...)
	typ := past(ts, past(ts, 0, "set", "data", "type"), "type")
	switch action := past(ts, past(ts, 0, "set"), "drop"); {
	case phrase(ts, action, "not", "null") && at(ts, 0).is("drop"):
		return append(head, keywords(verb, "drop not null")...)
	case phrase(ts, action, "not", "null"):
		return append(head, keywords(verb, "set not null")...)
	case typ > 0 || len(ts) > 0 && !ts[0].is("set", "drop", "unset", "comment"):
		return slices.Concat(head, keywords(verb, "type"), []token{exactName(verb, spell(ts[typ:typ+typeLength(ts[typ:])]))})
	}
	return nil
}

// redefine rewrites MySQL's MODIFY, which states the whole column again.
func (r *rewriter) redefine(verb token, ts []token) []token {
	column := r.column(ts)
	head := append(keywords(verb, "alter column"), column[0])
	nullability := "drop not null"
	if index(column, "not", "primary") > 0 {
		nullability = "set not null"
	}
	retype := slices.Concat(head, keywords(verb, "type"), column[1:2])
	if i := index(column, "collate"); i > 0 {
		retype = append(retype, column[i:i+2]...)
	}
	return commaList(retype, slices.Concat(head, keywords(verb, nullability)), r.position(ts))
}

func (r *rewriter) position(ts []token) []token {
	switch n := len(ts); {
	case n > 2 && ts[n-1].is("first"):
		return columnOption(r.exact(ts[:1]), PositionOption, "")
	case n > 3 && ts[n-2].is("after") && ts[n-1].isName():
		return columnOption(r.exact(ts[:1]), PositionOption, ts[n-1].name(r.dialect))
	}
	return nil
}

func columnOption(name []token, option, value string) []token {
	near := name[0]
	setting := append(keywords(near, option+" ="), literal(near, value))
	return slices.Concat(keywords(near, "alter column"), name, keywords(near, "set"), []token{parens(near, setting)})
}
