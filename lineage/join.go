package lineage

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

func (f *fromClause) join(j *pg.JoinExpr, before []frame) frame {
	left := f.entry(j.Larg, before)
	if transformed, ok := f.transform(left, j.Rarg.GetRangeFunction()); ok {
		return transformed
	}
	f.nesting++
	right := f.entry(j.Rarg, append(slices.Clip(before), left))
	f.nesting--
	if j.Quals != nil {
		f.pending = append(f.pending, condition{j.Quals, []frame{left, right}, f.nesting > 0})
	}
	joined := frame{items: slices.Concat(left.items, right.items), slots: slices.Concat(left.slots, right.slots)}
	f.spendWork(len(joined.slots))
	location := j.Rarg.GetRangeVar().GetLocation()

	shared := parse.Names(j.UsingClause)
	f.noteListed(shared...)
	how := ByName
	if j.IsNatural {
		shared = f.commonNames(left, right, location)
		how = ByShape
	}
	merged := &item{alias: j.JoinUsingAlias.GetAliasname(), relation: &relation{}}
	for _, name := range shared {
		key := &field{name: name}
		for _, side := range [...]frame{left, right} {
			found := f.columnOf([]frame{side}, name, location)
			if len(found) == 0 {
				f.fail(location, "column %q in USING is not in any known table", name)
			}
			for _, s := range found {
				f.affectRows(f.out, f.commit(hit{field: s.field, role: Join, how: how, location: location}))
				key.logic = key.logic.and(s.field.logic)
				f.out.logic = f.out.logic.and(s.field.logic)
				key.from = union(key.from, asNamed(s.field.from, how))
				key.loose = key.loose || s.field.loose
				joined.slots = slices.DeleteFunc(joined.slots, func(o slot) bool { return o.field == s.field })
			}
		}
		merged.fields = append(merged.fields, key)
	}
	if len(shared) > 0 {
		joined.slots = append(frameOf(merged).slots, joined.slots...)
		joined.items = append(joined.items, merged)
	}
	if j.Jointype == pg.JoinType_JOIN_SEMI || j.Jointype == pg.JoinType_JOIN_ANTI { // whose right side only decides the rows
		return left
	}
	if j.Alias != nil {
		return f.addItem(&item{relation: flatten(joined)}, j.Alias, location)
	}
	return joined
}

// asNamed marks the uses behind a merged join column, which no longer depends on its table's order.
func asNamed(uses []use, how How) []use {
	out := slices.Clone(uses)
	for i := range out {
		out[i].how |= how
	}
	return out
}

// commonNames lists the columns that NATURAL joins on.
func (f *fromClause) commonNames(left, right frame, location int32) []string {
	if flatten(left, right).open {
		f.fail(location, "NATURAL JOIN has a side whose columns are not known")
	}
	var names []string
	for _, l := range left.slots {
		same := func(r slot) bool {
			return !r.field.absent && (f.answersTo(r.field, l.field.name) || f.answersTo(l.field, r.field.name))
		}
		if !l.field.absent && slices.ContainsFunc(right.slots, same) {
			names = append(names, l.field.name)
		}
	}
	return names
}
