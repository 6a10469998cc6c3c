package lineage

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/scan"
	"github.com/feedgate/feedgate/manifests"
)

// Where dots lead into values, a name is a column and then a path, and a struct or an array's element can serve as a table.

// splitPath divides a dotted name into what finds a column, and the path into that. The nearest query that has either wins.
func (r *resolver) splitPath(sc *scope, names []string) (column []string, path manifests.Path) {
	if !r.dialect.DotsLeadIntoValues || len(names) == 1 {
		return names, nil
	}
	for s := sc; s != nil; s = s.parent {
		level := &scope{frames: s.frames}
		isAlias := func(f *field) bool { return r.same(f.name, names[0]) }
		isColumn := r.known(s.frames, names[0], false) != nil || slices.ContainsFunc(s.aliases, isAlias)
		for n := min(len(names)-1, 3); n > 0; n-- {
			it := r.item(level, names[:n])
			if it != nil && (!isColumn || it.open || r.dialect.AliasesAreRows || r.columnOf([]frame{frameOf(it)}, names[n], 0) != nil) {
				return names[:n+1], names[n+1:]
			}
		}
		if isColumn {
			break
		}
	}
	if slices.ContainsFunc(names, scan.IsWild) {
		return names, nil
	}
	return names[:1], names[1:]
}

// intoPath takes the hits since start along the path that their name went on with.
func (w *walker) intoPath(start int, path manifests.Path) {
	switch {
	case len(path) == 0:
	case w.cat.project != nil || slices.ContainsFunc(path, scan.IsWild):
		for i := start; i < len(w.hits); i++ {
			within := *w.hits[i].field
			within.logic, within.typ = within.logic.and(hashOf(path.String())), ""
			w.hits[i].field, w.hits[i].sealed = &within, true
		}
	default:
		w.move(start, along(path, true))
	}
}

// member returns a field of the value that each of an item's rows is.
func (r *resolver) member(value *field, name string) *field {
	step := hit{part: part{steps: stepsOf(name), anyCase: true}}
	f := &field{name: name, from: slices.Clone(value.from), logic: value.logic.and(hashOf(strings.ToLower(name)))}
	for i, u := range f.from {
		f.from[i] = u.into(step)
	}
	return f
}

// members returns the fields of a value, if the catalogue says what it is. A value that is no struct has none.
func (r *resolver) members(value *field) (fields []*field, areKnown bool) {
	var names []string
	for _, u := range value.from {
		if u.sealed || u.indirect || u.role != 0 {
			return nil, false
		}
		var steps []string
		if u.part != (unique.Handle[part]{}) {
			steps = strings.Split(u.part.Value().steps, stepMark)[1:]
		}
		more, isKnown := r.cat.namesWithin(u.column, steps)
		if !isKnown {
			return nil, false
		}
		for _, name := range more {
			if !slices.Contains(names, name) {
				names, fields = append(names, name), append(fields, r.member(value, name))
			}
		}
	}
	return fields, len(value.from) > 0 && r.spendWork(len(names)*len(value.from))
}

// namesWithin returns the names that a column's type declares directly below a path.
func (c *catalog) namesWithin(id columnID, path manifests.Path) (names []string, isKnown bool) {
	column, isDeclared := c.nested[id]
	if !isDeclared || !strings.Contains(column.Type.String(), "struct<") { // fields that were only seen may not be all
		return nil, column.Type.Array && len(path) == 1 && column.Type.Family != manifests.JSON
	}
	for _, f := range column.Fields {
		if len(f.Path) < len(path) || !slices.EqualFunc(f.Path[:len(path)], path, strings.EqualFold) {
			continue
		}
		if len(f.Path) == len(path) {
			isKnown = f.Type.Family != manifests.JSON || strings.Contains(f.Type.String(), "struct<")
		}
		if len(f.Path) == len(path)+1 && f.Path[len(path)] != manifests.Element {
			names = append(names, f.Path[len(path)])
		}
	}
	return names, isKnown
}

// hitsOf reads an expression whose value is only handed on.
func (r *resolver) hitsOf(sc *scope, n *pg.Node) []hit {
	w := walker{resolver: r, scope: sc}
	w.term(mode{role: Select}, n)
	return w.hits
}

// valueStar expands value.*. Where its fields are not known, all of it is read.
func (r *resolver) valueStar(sc *scope, n *pg.Node) *relation {
	o := opening{r, r.hitsOf(sc, n)}
	value := &field{from: o.at(part{}, false), logic: r.hasher.of(n)}
	if fields, _ := r.members(value); fields != nil {
		return &relation{fields: fields}
	}
	return &relation{open: true, unlisted: sealed(r.commit(o.hits...))}
}

// unnested returns the item of UNNEST, where each of its rows is an element. It returns nil for any other function.
func (f *fromClause) unnested(name string, e *pg.RangeFunction, lateral *scope) *item {
	call := firstCall(e)
	marker, args := parse.MarkerOf(call)
	alias := e.Alias.GetAliasname()
	switch {
	case marker == parse.Unnest:
		alias = cmp.Or(alias, args[1].GetString_().GetSval())
	case name == "unnest" && f.dialect.UnnestsValues && len(call.GetFuncCall().GetArgs()) == 1 && len(e.Alias.GetColnames()) == 0:
		args = call.GetFuncCall().Args
	default:
		return nil
	}
	it := f.elements(args[0], alias, lateral)
	for _, def := range e.Coldeflist {
		it.fields = append(it.fields, &field{name: def.GetColumnDef().GetColname(), from: it.rows})
	}
	return it
}

// elements makes a table of an array. Its alias is the element, and a name that nothing else has may be a field of that.
func (f *fromClause) elements(array *pg.Node, alias string, lateral *scope) *item {
	o := opening{f.resolver, f.hitsOf(lateral, array)}
	element := part{steps: stepsOf(manifests.Element)}
	value := &field{name: alias, from: o.at(element, f.cat.project != nil), logic: f.hasher.of(array)}
	element.shallow = true
	it := &item{alias: alias, value: value, relation: &relation{rows: o.at(element, true), open: true, logic: value.logic}}
	if it.fields, it.isTyped = f.members(value); it.fields == nil {
		it.fields = []*field{value}
	}
	if !it.isTyped {
		it.unlisted = sealed(value.from)
	}
	return it
}

// pathIn returns a name in a FROM as a path, if it leads from something to its left and to no table.
func (f *fromClause) pathIn(v *pg.RangeVar, lateral *scope) *pg.Node {
	parts := parse.Relation(v)
	if !f.dialect.UnnestsValues || len(parts) == 1 || slices.ContainsFunc(parts, scan.IsWild) {
		return nil
	}
	it := f.item(lateral, parts[:1])
	isColumn := it != nil && f.known([]frame{frameOf(it)}, parts[1], false) != nil
	isTable := func() bool {
		return slices.ContainsFunc(f.cat.byKey[strings.ToLower(v.Relname)], func(e *entry) bool {
			return e.name.Schema != "" && e.name.Matches(manifests.NameOf(parts...))
		})
	}
	if !isColumn && (it == nil && !f.hasColumn(lateral, parts[0]) || isTable()) {
		return nil
	}
	fields := make([]*pg.Node, len(parts))
	for i, part := range parts {
		fields[i] = pg.MakeStrNode(part)
	}
	return pg.MakeColumnRefNode(fields, v.Location)
}

func (r *resolver) hasColumn(sc *scope, name string) bool {
	return sc != nil && (r.known(sc.frames, name, false) != nil || r.hasColumn(sc.parent, name))
}

// rowNamedBy returns the element or the row that a bare name stands for, if it is an alias in these frames.
func (r *resolver) rowNamedBy(frames []frame, name string, location int32) []slot {
	it := r.item(&scope{frames: frames}, []string{name})
	switch {
	case it != nil && it.value != nil:
		return []slot{{&field{name: name, from: it.value.from, logic: it.value.logic.and(it.place)}, it}}
	case it != nil && r.dialect.AliasesAreRows && r.known(frames, name, false) == nil && !it.open:
		return []slot{{r.wholeRow(it.relation, location), it}}
	}
	return nil
}

// possibleMembers returns a name as a field of each element whose type is not known, since it may be that and not what it seems.
func (r *resolver) possibleMembers(from, to *scope, name string) (found []slot) {
	for s := from; r.dialect.UnnestsValues && s != to.parent; s = s.parent {
		for _, f := range s.frames {
			for _, it := range f.items {
				if it.value != nil && !it.isTyped {
					found = append(found, slot{r.member(it.value, name), it})
				}
			}
		}
	}
	return found
}
