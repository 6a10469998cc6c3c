package lineage

import (
	"cmp"
	"slices"
)

// assumeTheWorst makes a gap protect whatever its text might name. It returns what readers of the
// statement's result inherit, given as much of that result as was resolved.
func (r *resolver) assumeTheWorst(partial *relation) *relation {
	output := relation{open: true}
	if partial != nil {
		output.rows, output.beyond = doubted(partial.rows), doubted(partial.beyond)
		for _, f := range partial.fields {
			unsure := *f
			unsure.from = doubted(f.from)
			output.fields = append(output.fields, &unsure)
		}
	}
	for i := range r.reads {
		r.reads[i].unsure = true
	}
	possible := r.possibleUses()
	for _, u := range possible {
		if _, followed := r.readOf[u.column]; !followed || partial == nil {
			output.rows = append(output.rows, u)
		}
	}
	for _, u := range possible {
		r.record(u, u.role, r.failure.Offset)
	}
	return &output
}

func doubted(uses []use) []use {
	out := slices.Clone(uses)
	for i := range out {
		out[i].unsure = true
	}
	return out
}

func (r *resolver) possibleUses() []use {
	m := r.job.Mentions()
	m.AnyColumn = m.AnyColumn || r.job.script.Unreadable != ""
	roles := Select | Filter
	if m.Joins {
		roles |= Join
	}
	var uses []use
	for _, e := range r.cat.entries {
		named := m.Has(e.key)
		if !named && !m.AnyTable || e == r.job.entry || e.private != nil && e.private != r.job.script {
			continue
		}
		rel, before := r.cat.relation(e), len(uses)
		for _, f := range rel.fields {
			var how How
			if f.mentionedIn(m) {
				how = ByName
			}
			if m.AnyColumn && !f.absent {
				if how |= ByStar; m.Rigid {
					how |= ByShape | ByPosition
				}
			}
			for _, u := range f.from {
				if how != 0 {
					u.role, u.how = u.role|roles, u.how|how
					uses = append(uses, u)
				}
			}
		}
		if named || len(uses) > before {
			for _, u := range slices.Concat(rel.rows, rel.beyond) {
				u.role = cmp.Or(u.role, Select)
				uses = append(uses, u)
			}
		}
	}
	return doubted(distinct(uses))
}
