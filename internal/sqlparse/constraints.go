package sqlparse

import "slices"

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
func Constraints(ddl string, d Dialect) []Constraint {
	r := constraintReader{ddl, tokenize(ddl, d)}
	var all []Constraint
	for i, t := range r.tokens {
		var c Constraint
		open := i + max(0, slices.IndexFunc(r.tokens[i:], func(t token) bool { return t.is("(", ")", ",") }))
		if !t.is("check", "primary", "unique", "foreign") || !r.tokens[open].is("(") {
			continue
		}
		items, next := r.list(open)
		switch {
		case t.is("check") && (len(items) != 1 || phrase(r.tokens, next, "not", "enforced")):
			continue
		case t.is("check"):
			c.Check = items[0]
		case t.is("foreign"):
			parentOpen := next + max(0, index(from(r.tokens, next), "("))
			c.Keys, c.Parent = items, r.text(next+1, parentOpen)
			c.ParentKeys, _ = r.list(parentOpen)
		case at(r.tokens, next).is("where"):
			c.Keys, c.Where = items, r.text(next+1, len(r.tokens))
		default:
			c.Keys = items
		}
		if at(r.tokens, i-2).is("constraint") {
			c.Name = r.tokens[i-1].name(d)
		} else if t.is("unique") && open > i+2 {
			c.Name = r.tokens[i+2].name(d)
		}
		all = append(all, c)
	}
	return all
}

type constraintReader struct {
	ddl    string
	tokens []token
}

// text returns the tokens from first up to end, as written.
func (r constraintReader) text(first, end int) string {
	if first >= end {
		return ""
	}
	return r.ddl[r.tokens[first].pos:r.tokens[end-1].end()]
}

// list returns the items in the brackets that open at a token, without any sort order, and the position after them.
func (r constraintReader) list(open int) (items []string, next int) {
	depth, first := 0, open+1
	for i := open; i < len(r.tokens); i++ {
		t := r.tokens[i]
		if depth == 1 && t.is(",", ")") {
			end := i
			if r.tokens[i-1].is("asc", "desc") {
				end--
			}
			items, first = append(items, r.text(first, end)), i+1
		}
		if t.is("(") {
			depth++
		} else if t.is(")") {
			depth--
		}
		if depth == 0 {
			return items, i + 1
		}
	}
	return nil, len(r.tokens)
}

// MentionsIn scans a piece of SQL, such as an expression or a trigger's body.
func MentionsIn(sql string, d Dialect) Mentions { return Statement{Text: sql, dialect: d}.Mentions() }
