package sqlparse

import "slices"

// clauses divides one SELECT at its keywords. Each clause keeps its own.
func clauses(ts []token) [][]token {
	var all [][]token
	start := 0
	for i := 1; i < len(ts); i++ {
		t := ts[i]
		if t.is("where", "having", "qualify", "limit", "offset", "fetch", "window", "into") ||
			t.is("from") && !phrase(ts, i-2, "is", "distinct") && !phrase(ts, i-2, "not", "distinct") ||
			t.is("group", "order", "connect") && at(ts, i+1).is("by") || phrase(ts, i, "start", "with") {
			all, start = append(all, ts[start:i]), i
		}
	}
	return append(all, ts[start:])
}

// selectCore rewrites one SELECT without set operations.
// Clauses that PostgreSQL lacks move to the end of the select list, as markers.
func (r *rewriter) selectCore(ts []token) []token {
	all := clauses(ts)
	head, items := r.selectList(all[0])
	var rest []token
	for _, c := range all[1:] {
		switch first := c[0]; {
		case first.is("from"):
			tables, conditions := r.fromClause(c[1:])
			rest = append(append(rest, first), tables...)
			items = append(items, conditions...)
		case first.is("qualify"):
			items = append(items, Filter.call(first, c[1:]))
		case first.is("start"):
			items = append(items, Filter.call(first, from(c, 2)))
		case first.is("connect"):
			items = append(items, Connect.call(first, from(c, 2)))
		case first.is("into"): // a variable or a file
		case first.is("group", "order") && at(c, 2).is("all"):
			rest = slices.Concat(rest, c[:2], All.call(first), c[3:])
		case first.is("limit") && len(c) == 4 && c[2].is(","):
			rest = slices.Concat(rest, []token{first, c[3]}, keywords(first, "offset"), c[1:2])
		default:
			rest = append(rest, c...)
		}
	}
	return slices.Concat(head, commaList(items...), rest)
}

func (r *rewriter) selectList(ts []token) (head []token, items [][]token) {
	i := past(ts, past(ts, 1, "distinct"), "all")
	head = ts[:i]
	var top []token
	if count := at(ts, i+1); at(ts, i).is("top") && (count.kind == number || count.kind == verbatim) {
		top = Top.call(count, []token{count})
		i += 2
	}
	for _, item := range splitOn(ts[i:], ",") {
		items = append(items, r.withAs(r.star(item)))
	}
	return head, append(items, top)
}

// withAs spells out the AS before an alias, since PostgreSQL needs it before words such as "year".
func (r *rewriter) withAs(item []token) []token {
	n := len(item)
	alias, before := at(item, n-1), at(item, n-2)
	named := alias.kind == word && !alias.is("end", "null", "true", "false", "isnull", "notnull") && before.endsOperand() &&
		(!at(item, n-3).is("interval") || !intervalUnits[alias.key])
	switch {
	case alias.kind == text && before.is("as"):
		return append(item[:n-1:n-1], exactName(alias, alias.unquote()))
	case named:
		return slices.Concat(item[:n-1], keywords(alias, "as"), []token{exactName(alias, alias.name(r.dialect))})
	}
	return item
}

// star rewrites a * that has modifiers, or stands where PostgreSQL allows none. Other items stay as they are.
func (r *rewriter) star(item []token) []token {
	i := pastName(item, 0)
	if !at(item, i).is("*") || i > 0 && (!item[i-1].is(".") || i == len(item)-1) {
		return item
	}
	near := item[i]
	args := [][]token{item[:i+1]}
	if i == 0 {
		args[0] = slices.Concat([]token{All.token(near)}, keywords(near, ". *"))
	}
	for i++; i < len(item); {
		modifier, operand := item[i], from(item, i+1)
		length := 1
		switch {
		case at(operand, 0).isParens():
			operand = operand[0].kids
		case modifier.is("rename"):
			length = 3
			fallthrough
		default:
			operand = operand[:min(length, len(operand))]
		}
		switch modifier.key {
		case "exclude":
			args = append(args, Exclude.call(modifier, operand))
		case "ilike":
			args = append(args, ILike.call(modifier, operand))
		case "rename":
			args = append(args, pairs(Rename, modifier, operand)...)
		case "replace":
			args = append(args, pairs(Replace, modifier, operand)...)
		default:
			return item
		}
		i += 1 + length
	}
	return Star.call(near, args...)
}

// pairs turns "a AS b, c AS d" into one call for each pair.
func pairs(m Marker, near token, list []token) [][]token {
	var calls [][]token
	for _, pair := range splitOn(list, ",") {
		calls = append(calls, m.call(near, splitOn(pair, "as")...))
	}
	return calls
}
