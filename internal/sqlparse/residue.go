package sqlparse

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A Residue is the tokens of a statement that its tree does not have: what the rewriter dropped since it reads
// no column, such as a path into JSON or SAMPLE (10), and placeholders. They still matter to what it returns.
type Residue struct {
	tree    *Tree
	tokens  []token
	dropped []bool
	claimed []bool
}

// Residue compares the statement with the text that the tree was parsed from.
func (s Statement) Residue(t *Tree) *Residue {
	r := &Residue{tree: t}
	if len(t.marks) == 0 {
		return r
	}
	r.tokens = tokenize(s.Text, s.dialect)
	r.dropped, r.claimed = make([]bool, len(r.tokens)), make([]bool, len(r.tokens))
	written := map[int][]int{} // by original offset
	for _, m := range t.marks {
		written[m.original] = append(written[m.original], m.rewritten)
	}
	for i, each := range r.tokens {
		if s.dialect == Postgres {
			r.dropped[i] = slices.ContainsFunc(t.replaced, func(span [2]int) bool { return span[0] <= each.pos && each.pos < span[1] })
			continue
		}
		r.dropped[i] = bracketStep(each) == 0 && !each.is(",") && !slices.ContainsFunc(written[each.pos], func(at int) bool {
			l := lexer{src: t.sql, dialect: Postgres, pos: at}
			now := l.next()
			return strings.EqualFold(now.text, each.text) || now.kind == quoted && each.isName() && strings.EqualFold(now.unquote(), each.name(s.dialect))
		})
		// A path's keys are the one place where the case of a bare word counts.
		if i > 0 && r.dropped[i] && (r.tokens[i-1].is(":") || r.tokens[i-1].is(".") && r.dropped[i-1]) {
			r.tokens[i].key = ""
		}
	}
	return r
}

// Claim returns the residue within the entry of a select list that stands at a location in the tree.
func (r *Residue) Claim(location int32) string {
	if len(r.tokens) == 0 {
		return ""
	}
	offset := r.tree.Offset(location)
	within := min(sort.Search(len(r.tokens), func(i int) bool { return r.tokens[i].pos >= offset }), len(r.tokens)-1)
	edge := func(i, direction int) int {
		for depth := 0; 0 <= i && i < len(r.tokens); i += direction {
			t := r.tokens[i]
			if depth += direction * bracketStep(t); depth < 0 || depth == 0 && t.is(",", "select", "top", "from", "where", "union", "except", "minus", "intersect") {
				break
			}
		}
		return i
	}
	var b strings.Builder
	for i, stop := edge(within-1, -1)+1, edge(within, 1); i < stop; i++ {
		if r.claimed[i] = true; r.dropped[i] {
			b.WriteString(r.tokens[i].folded() + " ")
		}
	}
	return b.String()
}

// Unclaimed returns the rest.
func (r *Residue) Unclaimed() string {
	var b strings.Builder
	for i, t := range r.tokens {
		if r.dropped[i] && !r.claimed[i] {
			b.WriteString(t.folded() + " ")
		}
	}
	return b.String()
}

func (t token) folded() string { return cmp.Or(t.key, t.text) }

// Plain returns the statement without its comments, its spacing and the case of its words.
func (s Statement) Plain() string {
	var b strings.Builder
	for _, t := range tokenize(s.Text, s.dialect) {
		if s.dialect == Snowflake && strings.HasSuffix(b.String(), ": ") {
			t.key = ""
		}
		b.WriteString(t.folded() + " ")
	}
	return b.String()
}
