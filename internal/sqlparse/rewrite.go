package sqlparse

import "slices"

// A rewriter turns nested tokens of another dialect into PostgreSQL with the same reads.
// What it does not recognise it leaves for the parser to accept or refuse.
type rewriter struct {
	dialect Dialect
	err     *Error
}

func (r *rewriter) fail(t token, reason string) {
	if r.err == nil {
		r.err = &Error{t.pos, reason}
	}
}

func (r *rewriter) statement(ts []token, class Class) []token {
	switch verb := at(ts, 0); {
	case verb.is("create") && (class == View || class == Build):
		return r.createAs(ts)
	case class == CreateTable:
		return r.createTable(ts)
	case class == Alter:
		return r.alter(ts)
	case class == Export:
		return r.export(ts)
	case verb.is("set") && index(ts, "=", ":=") > 0:
		return slices.Concat(keywords(verb, "select"), r.query(ts[index(ts, "=", ":=")+1:]))
	case verb.is("create") && index(ts, "as", "do") > 0: // a task or an event
		return r.query(ts[index(ts, "as", "do")+1:])
	case verb.is("insert", "replace") && index(ts, "into") > 0 && index(ts[:index(ts, "into")], "all", "first") < 0:
		return slices.Concat(keywords(verb, "insert"), r.query(ts[index(ts, "into"):]))
	case verb.is("return"):
		return slices.Concat(keywords(verb, "select"), r.query(ts[1:]))
	}
	return r.pipeline(ts)
}

// pipeline rewrites Snowflake's "a ->> b", in which b reads the result of a as $1.
func (r *rewriter) pipeline(ts []token) []token {
	if r.dialect != Snowflake || index(ts, "->>") <= 0 {
		return r.query(ts)
	}
	steps := splitOn(ts, "->>")
	if len(steps) > 20 {
		r.fail(ts[0], "a pipeline of more than 20 steps")
		return nil
	}
	out := r.query(steps[0])
	for _, step := range steps[1:] {
		near := at(step, 0)
		out = slices.Concat(keywords(near, "with"), []token{exactName(near, "$1")}, keywords(near, "as"),
			[]token{parens(near, out)}, keywords(near, "select * from"), []token{parens(near, r.query(step))})
	}
	return out
}

// export rewrites COPY INTO @stage FROM source, which reads all of source.
func (r *rewriter) export(ts []token) []token {
	i := index(ts, "from")
	if i < 0 {
		return ts
	}
	source := ts[i+1 : pastName(ts, i+1)]
	if at(ts, i+1).isParens() {
		source = ts[i+1 : i+2]
	}
	return slices.Concat(keywords(ts[0], "copy"), r.query(source), keywords(ts[0], "to stdout"))
}

// query rewrites a statement, or whatever one pair of brackets holds.
func (r *rewriter) query(ts []token) []token {
	ts = r.expressions(ts)
	if index(ts, "select") < 0 {
		if index(ts, "join") > 0 { // a join in brackets
			ts, _ = r.fromClause(ts)
		}
		return ts
	}
	var out []token
	for len(ts) > 0 {
		start := index(ts, "select")
		if start < 0 {
			return append(out, setOperators(ts)...)
		}
		stop := len(ts)
		if n := index(ts[start:], "union", "intersect", "except", "minus"); n >= 0 {
			stop = start + n
		}
		out = append(append(out, setOperators(ts[:start])...), r.selectCore(ts[start:stop])...)
		ts = ts[stop:]
	}
	return out
}

func setOperators(ts []token) []token {
	var out []token
	for i := 0; i < len(ts); i++ {
		switch t := ts[i]; {
		case phrase(ts, i, "by", "name") && at(ts, i-1).is("union", "all", "distinct"):
			operator := "union"
			if ts[i-1].is("all") {
				operator = "union all"
			}
			out = append(out, slices.Concat(keywords(t, "select"), ByName.call(t), keywords(t, operator))...)
			i++
		default:
			out = append(out, t)
		}
	}
	return out
}
