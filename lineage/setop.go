package lineage

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sqlparse"
)

// setOperation combines left, which is resolved already, with the right side of s.
func (r *resolver) setOperation(s *pg.SelectStmt, left *relation, outer *scope) *relation {
	if isByName(s.Rarg) {
		return left
	}
	byName, how := isByName(s.Larg.GetRarg()), ByShape|ByPosition
	if byName {
		how = ByShape
	}
	out := r.consume(left, how, firstLocation(s.Larg))
	right := r.consume(r.selectStmt(s.Rarg, outer), how, firstLocation(s.Rarg))
	unsure := out.open || right.open // then no position can be trusted
	out.beyond, out.meaning = union(out.beyond, right.beyond), out.meaning.and(right.meaning)
	if unsure {
		out.meaning = out.meaning.and(out.fieldMeanings()).and(right.fieldMeanings())
	}
	for position, f := range right.fields {
		switch {
		case byName:
			if position = slices.IndexFunc(out.fields, func(o *field) bool { return r.answersTo(o, f.name) }); position < 0 {
				out.fields = append(out.fields, f)
				continue
			}
		case unsure:
			r.decide(out, f.from)
			out.beyond = union(out.beyond, f.from)
		}
		if position < len(out.fields) {
			merged := out.fields[position]
			merged.from, merged.meaning = union(merged.from, f.from), merged.meaning.and(f.meaning)
		}
	}
	r.decide(out, right.rows)
	if !s.All || s.Op != pg.SetOperation_SETOP_UNION {
		r.decideByAll(out)
	}
	return out
}

func isByName(s *pg.SelectStmt) bool {
	if len(s.GetTargetList()) != 1 {
		return false
	}
	marker, _ := sqlparse.MarkerOf(s.TargetList[0].GetResTarget().GetVal())
	return marker == sqlparse.ByName
}
