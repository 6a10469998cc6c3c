package lineage

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
	"github.com/feedgate/feedgate/internal/sql/script"
)

// unitScope returns the rows and the tables that a statement has from the routine around it, or nil.
func (r *resolver) unitScope() *scope {
	unit := r.job.Unit
	if unit == nil {
		return nil
	}
	sc := &scope{frames: []frame{{}}}
	seen := map[string]bool{}
	for _, t := range r.tree.Tokens {
		if !t.IsName() && t.Kind != scan.Bind {
			continue
		}
		name := t.Name(r.dialect)
		if seen[name] {
			continue
		}
		seen[name] = true
		if row := r.rowNamed(strings.ToLower(name)); row != nil {
			r.reached = append(r.reached, row)
			sc.frames[0].items = append(sc.frames[0].items, &item{alias: name, relation: row})
		}
	}
	for _, trigger := range r.triggers() {
		for _, name := range trigger.Transitions {
			sc.ctes = append(sc.ctes, &cte{name: name, started: true, result: r.triggerRow()})
		}
	}
	return sc
}

// rowNamed returns the table whose row a variable holds, or nil. The name is in lower case.
func (r *resolver) rowNamed(name string) *relation {
	if r.job.Unit == nil {
		return nil
	}
	var tables []*entry
	for _, v := range r.job.Unit.Variables[name] {
		if slices.Equal(v.Type, script.TriggerRow) {
			return r.triggerRow()
		}
		tables = append(tables, r.tablesOfType(v.Type)...)
	}
	switch {
	case len(tables) > 0:
		return r.anyOf(tables)
	case name == "new", name == "old":
		return r.triggerRow()
	}
	return nil
}

// anyOf returns the one table as it is, or else several merged.
func (r *resolver) anyOf(tables []*entry) *relation {
	if len(tables) == 1 {
		return r.cat.relation(tables[0])
	}
	return r.merged(tables)
}

// tablesOfType returns the tables that a type may be named after.
func (r *resolver) tablesOfType(typ []string) []*entry {
	if len(typ) == 0 || len(typ) == 1 && r.dialect.Types.HasUserTypes && r.dialect.Types.IsBuiltIn(typ[0]) {
		return nil
	}
	return r.cat.findOrFit(typ, r.job)
}

func (r *resolver) triggers() []*routine {
	switch rt := r.job.routine; {
	case rt == nil:
		return nil
	case rt.Table != nil:
		return []*routine{rt}
	default:
		return rt.triggers
	}
}

// triggerRow returns what NEW and OLD are in the statement, or nil.
func (r *resolver) triggerRow() *relation {
	var tables []*entry
	for _, trigger := range r.triggers() {
		found := r.cat.findOrFit(trigger.Table, trigger.made)
		if len(found) == 0 {
			r.fail(0, "table %s is not known", shown(trigger.Table))
		}
		tables = append(tables, found...)
	}
	switch {
	case len(r.triggers()) > 0:
		return r.anyOf(tables)
	case r.job.Unit.IsTrigger:
		r.noteDoubt(0, "no trigger is known to run it, so NEW and OLD may be rows of any table")
		return asUnsureRelation(r.merged(r.cat.fitting([]string{scan.Wild}, r.job)))
	}
	return nil
}

// ownVariables are those that a procedural language declares by itself.
var ownVariables = dialect.NameSet{
	Names:    strings.Fields("found sqlstate sqlerrm sqlcode sqlrowcount sqlfound sqlnotfound sqlid activity_count"),
	Prefixes: []string{"tg_"},
}

// isVariable reports whether a name that is no column belongs to the routine around the statement.
func (r *resolver) isVariable(names []string) bool {
	unit := r.job.Unit
	if unit == nil {
		return false
	}
	first := strings.ToLower(names[0])
	if len(names) > 1 && r.job.routine != nil && strings.EqualFold(r.job.routine.name.Table, first) { // which may qualify a parameter
		first = strings.ToLower(names[1])
	}
	return unit.Variables[first] != nil || len(names) == 1 && ownVariables.Has(first)
}
