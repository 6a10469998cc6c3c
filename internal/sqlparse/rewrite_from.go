package sqlparse

import "slices"

// fromClause rewrites the tables of a FROM, and returns the conditions that have no place there as markers.
func (r *rewriter) fromClause(ts []token) (tables []token, conditions [][]token) {
	var out []token
	for i := 0; i < len(ts); {
		t, next, prev := ts[i], at(ts, i+1), at(out, len(out)-1)
		startsTable := prev.kind == end || prev.is(",", "join", "lateral")
		switch {
		case startsTable && t.is("table") && next.isParens():
			out = append(out, tableFunction(next.kids)...)
			i += 2
		case startsTable && t.is("values"):
			stop := i + 2
			for at(ts, stop).is(",") && at(ts, stop+1).isParens() {
				stop += 2
			}
			out = append(out, parens(t, ts[i:min(stop, len(ts))]))
			i = stop
		case t.is("match_condition") && next.isParens():
			conditions = append(conditions, Filter.call(t, next.kids))
			i += 2
		case t.is("asof", "directed") && next.is("join"):
			i++
		case !startsTable && t.is("pivot", "unpivot", "match_recognize") && brackets(ts, i) > 0:
			out = slices.Concat(out, keywords(t, "cross join"), transform(t, ts[brackets(ts, i)]))
			i = brackets(ts, i) + 1
		case prev.endsOperand() && pastTableOption(ts, i) > i:
			i = pastTableOption(ts, i)
		default:
			out = append(out, t)
			i++
		}
	}
	items := splitOn(out, ",")
	for i, item := range items {
		items[i] = completeJoins(item)
	}
	return commaList(items...), conditions
}

// tableFunction unwraps TABLE(f(x) OVER (…)). The window's columns are read, so they join the arguments.
func tableFunction(ts []token) []token {
	over := index(ts, "over")
	if over < 2 || !ts[over-1].isParens() {
		return ts
	}
	arguments := ts[over-1]
	window := slices.Concat(List.call(arguments), ts[over:])
	return append(ts[:over-1:over-1], parens(arguments, commaList(arguments.kids, window)))
}

// brackets finds the brackets after PIVOT or UNPIVOT [INCLUDE NULLS], or returns 0.
func brackets(ts []token, i int) int {
	i = past(ts, past(ts, i+1, "include", "nulls"), "exclude", "nulls")
	if at(ts, i).isParens() {
		return i
	}
	return 0
}

// pastTableOption steps over sampling, time travel and index hints, which read no columns.
func pastTableOption(ts []token, i int) int {
	j := i + 1
	switch t := ts[i]; {
	case t.is("sample", "tablesample"):
		if at(ts, j).is("bernoulli", "row", "system", "block") {
			j++
		}
	case t.is("use", "force", "ignore") && at(ts, j).is("index", "key"):
		j++
	case t.is("at", "before", "changes", "end") && index(at(ts, j).kids, "=>") > 0,
		t.is("seed", "repeatable") && at(ts, i-1).isParens() && at(at(ts, j).kids, 0).kind == number:
	case phrase(ts, i, "indexed", "by"):
		return i + 3
	default:
		return i
	}
	if at(ts, j).isParens() {
		return j + 1
	}
	return i
}

var joinWords = set(`inner left right full outer cross natural`)

// completeJoins gives ON TRUE to a join without a condition, and drops the CROSS from a join with one.
func completeJoins(ts []token) []token {
	var starts []int // where each join's keywords begin
	conditions := 0
	for i, t := range ts {
		if t.is("on", "using") {
			conditions++
		}
		if t.is("join") {
			for i > 0 && joinWords[ts[i-1].key] {
				i--
			}
			starts = append(starts, i)
		}
	}
	if len(starts) == 0 {
		return ts
	}
	missing := -conditions
	for _, start := range starts {
		if !ts[start].is("cross", "natural") {
			missing++
		}
	}
	out := slices.Clone(ts[:starts[0]])
	starts = append(starts, len(ts))
	for n := range len(starts) - 1 {
		join := ts[starts[n]:starts[n+1]]
		has := index(join, "on", "using") >= 0
		switch {
		case join[0].is("cross") && has && missing < 0:
			join = join[1:]
			missing++
		case !join[0].is("cross", "natural") && !has && missing > 0:
			join = slices.Concat(join, keywords(join[0], "on true"))
			missing--
		}
		out = append(out, join...)
	}
	return out
}

// transform rewrites "PIVOT (x FOR y IN (list))" and UNPIVOT. MATCH_RECOGNIZE comes with its arguments made.
func transform(keyword, body token) []token {
	if keyword.is("match_recognize") {
		return []token{Match.token(keyword), body}
	}
	ts := body.kids
	forAt, inAt := index(ts, "for"), index(ts, "in")
	if forAt < 0 || inAt < forAt {
		return []token{keyword, body}
	}
	args := [][]token{withoutAlias(ts[:forAt]), ts[forAt+1 : inAt]}
	switch list := at(ts, inAt+1); {
	case at(list.kids, 0).is("select", "with"):
		args = append(args, []token{list})
	case !at(list.kids, 0).is("any"):
		for _, value := range splitOn(list.kids, ",") {
			args = append(args, withoutAlias(value))
		}
	}
	if keyword.is("pivot") {
		return Pivot.call(keyword, args...)
	}
	return Unpivot.call(keyword, args...)
}

func withoutAlias(ts []token) []token {
	if i := index(ts, "as"); i >= 0 {
		return ts[:i]
	}
	if n := len(ts); n > 1 && ts[n-1].isName() && ts[n-2].endsOperand() {
		return ts[:n-1]
	}
	return ts
}

// matchRecognize turns the body of MATCH_RECOGNIZE into the arguments of [Match].
func (r *rewriter) matchRecognize(body token) token {
	sections := map[string][]token{}
	current := ""
	for i, t := range body.kids {
		next := at(body.kids, i+1)
		switch {
		case t.is("partition", "order") && next.is("by"), t.is("measures", "define"), t.is("pattern") && next.isParens(),
			t.is("one", "all") && next.is("row", "rows"), t.is("after") && next.is("match"):
			current = t.key
		case t.is("by", "asc", "desc", "nulls"), t.is("running", "final") && next.kind == word, at(body.kids, i-1).is("nulls"):
		default:
			sections[current] = append(sections[current], t)
		}
	}
	variables := patternVariables(sections["pattern"], map[string]bool{})
	expression := func(ts []token) []token { return r.query(withoutQualifiers(ts, variables)) }
	var conditions [][]token
	for _, definition := range splitOn(sections["define"], ",") {
		conditions = append(conditions, expression(from(definition, 2)))
	}
	allRows := "false"
	if sections["all"] != nil {
		allRows = "true"
	}
	args := [][]token{List.call(body, expression(sections["partition"])), List.call(body, expression(sections["order"])),
		List.call(body, conditions...), keywords(body, allRows)}
	for _, measure := range splitOn(sections["measures"], ",") {
		alias := at(measure, len(measure)-1)
		if !alias.isName() {
			r.fail(body, "a measure of MATCH_RECOGNIZE has no name")
			break
		}
		args = append(args, expression(withoutAlias(measure)), []token{exactName(alias, alias.name(r.dialect))})
	}
	return parens(body, commaList(args...))
}

func patternVariables(ts []token, found map[string]bool) map[string]bool {
	for _, t := range ts {
		if t.kind == word {
			found[t.key] = true
		}
		patternVariables(t.kids, found)
	}
	return found
}

// withoutQualifiers turns "variable.column" into "column".
func withoutQualifiers(ts []token, variables map[string]bool) []token {
	var out []token
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		if variables[t.key] && at(ts, i+1).is(".") {
			i++
			continue
		}
		if t.kind == group {
			t.kids = withoutQualifiers(t.kids, variables)
		}
		out = append(out, t)
	}
	return out
}
