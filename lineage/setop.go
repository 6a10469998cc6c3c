package lineage

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// setOperation combines left, which is resolved already, with the right side of s.
func (r *resolver) setOperation(s *pg.SelectStmt, left *relation, outer *scope) *relation {
	byName := len(s.TargetList) > 0 // which can only be the marker
	how := ByShape | ByPosition
	if byName {
		how = ByShape
	}
	take := r.consume
	if s.All && s.Op == pg.SetOperation_SETOP_UNION && !left.open {
		take = r.handOn
	}
	out := take(left, how, firstLocation(s.Larg))
	right := take(r.selectStmt(s.Rarg, outer), how, firstLocation(s.Rarg))
	unsure := out.open || right.open // then no position can be trusted
	out.unlisted = union(out.unlisted, right.unlisted)
	out.logic = out.logic.and(right.logic)
	if unsure {
		out.logic = out.logic.and(out.fieldLogic()).and(right.fieldLogic())
	}
	for position, f := range right.fields {
		switch {
		case byName:
			position = slices.IndexFunc(out.fields, func(o *field) bool { return r.answersTo(o, f.name) })
			if position < 0 {
				out.fields = append(out.fields, f)
				continue
			}
		case unsure:
			r.affectRows(out, f.from)
			out.unlisted = union(out.unlisted, sealed(f.from))
		}
		if position < len(out.fields) {
			merged := out.fields[position]
			merged.from = union(merged.from, f.from)
			merged.logic = merged.logic.and(f.logic)
		}
	}
	r.affectRows(out, right.rows)
	if !s.All || s.Op != pg.SetOperation_SETOP_UNION {
		r.affectRowsByAll(out)
	}
	return out
}
