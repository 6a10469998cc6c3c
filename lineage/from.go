package lineage

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/scan"
	"github.com/feedgate/feedgate/manifests"
)

// A fromClause builds the frames of one query's scope.
type fromClause struct {
	*resolver
	scope     *scope
	out       *relation // whose rows the tables and joins decide
	pending   []condition
	itemCount int
	nesting   int // above 0 on the right of a join, where another join is in brackets
}

// A condition is an ON. It waits for the select list, whose aliases some dialects let it use.
type condition struct {
	node     *pg.Node
	sides    []frame
	isNested bool
}

func (r *resolver) from(nodes []*pg.Node, sc *scope, out *relation) *fromClause {
	f := &fromClause{resolver: r, scope: sc, out: out}
	for _, n := range nodes {
		sc.frames = append(sc.frames, f.entry(n, sc.frames))
	}
	return f
}

func (f *fromClause) conditions() {
	parent := f.scope
	if f.dialect.OnSeesOnlyItsSides {
		parent = f.scope.parent
	}
	for _, c := range f.pending {
		sc := &scope{parent: parent, frames: c.sides}
		if f.dialect.OnSeesAllOfFrom && !c.isNested {
			sc = f.scope
		}
		f.affectRows(f.out, f.joinCondition(sc, c.node))
	}
}

// entry resolves one table, subquery, function or join. What is lateral may use the frames to its left.
func (f *fromClause) entry(n *pg.Node, left []frame) frame {
	lateral := &scope{parent: f.scope.parent, frames: left}
	switch e := n.GetNode().(type) {
	case *pg.Node_RangeVar:
		if path := f.pathIn(e.RangeVar, lateral); path != nil {
			return f.addItem(f.elements(path, cmp.Or(e.RangeVar.Alias.GetAliasname(), e.RangeVar.Relname), lateral), nil, 0)
		}
		return f.addItem(f.table(e.RangeVar, f.scope.parent), e.RangeVar.Alias, e.RangeVar.Location)
	case *pg.Node_JoinExpr:
		return f.join(e.JoinExpr, left)
	case *pg.Node_RangeSubselect:
		sub := e.RangeSubselect
		sc := f.scope.parent
		if sub.Alias.GetAliasname() == string(parse.Piped) {
			return f.piped(sub.Subquery.GetSelectStmt())
		}
		if sub.Lateral {
			sc = lateral
		}
		return f.addItem(&item{relation: f.query(sub.Subquery, sc)}, sub.Alias, firstLocation(sub.Subquery.GetSelectStmt()))
	case *pg.Node_RangeFunction:
		return f.addItem(f.function(e.RangeFunction, lateral), e.RangeFunction.Alias, 0)
	case *pg.Node_RangeTableSample:
		sampled := f.entry(e.RangeTableSample.Relation, left)
		f.values(&scope{parent: lateral, frames: []frame{sampled}}, Filter, e.RangeTableSample.Args...)
		return sampled
	case *pg.Node_RangeTableFunc: // XMLTABLE
		uses := f.expression(lateral, Select, n)
		return f.addItem(&item{relation: &relation{open: true, unlisted: uses, rows: uses}}, e.RangeTableFunc.Alias, 0)
	}
	f.fail(0, "a FROM item is not understood")
	return frameOf(&item{relation: &relation{open: true}})
}

// piped resolves a step of a pipe. Its columns are found by their bare names, and its tables by theirs.
func (f *fromClause) piped(s *pg.SelectStmt) frame {
	out, inner := f.selectInScope(s, f.scope.parent)
	step := f.addItem(&item{relation: out}, nil, firstLocation(s))
	for _, each := range inner.frames {
		for _, it := range each.items {
			if it.alias != "" {
				step.items = append(step.items, it)
			}
		}
		for i, s := range step.slots { // so that a comparison of two tables' columns is still a join
			if j := slices.IndexFunc(each.slots, func(o slot) bool { return o.field == s.field }); j >= 0 {
				step.slots[i].item = each.slots[j].item
			}
		}
		f.spendWork(len(step.slots) * len(each.slots) / 16)
	}
	return step
}

// addItem gives an item its alias and lets it decide the query's rows.
func (f *fromClause) addItem(it *item, alias *pg.Alias, location int32) frame {
	if alias != nil {
		it.alias = alias.Aliasname
		it.table = manifests.Name{}
		it.relation = f.renamed(it.relation, parse.Names(alias.Colnames), location)
	}
	if f.dialect.SubqueriesNeedDistinctNames && it.base == nil {
		f.affectRows(f.out, f.readRepeated(it.relation, location))
	}
	f.itemCount++
	if f.hasher != nil {
		it.place = logicHash(f.itemCount).and(logicHash(f.scope.depth()))
		it.relation = f.hasher.place(it.relation, it.place)
		f.out.logic = f.out.logic.and(it.logic)
	}
	f.affectRows(f.out, it.rows)
	f.spendWork(len(it.fields))
	return frameOf(it)
}

// renamed gives the first fields new names, which ties the query to their positions.
func (r *resolver) renamed(rel *relation, names []string, location int32) *relation {
	if len(names) == 0 {
		return rel
	}
	out := *rel
	out.fields = rel.present()
	known := min(len(names), len(out.fields))
	copy(out.fields, r.handOn(&relation{fields: out.fields[:known]}, ByShape|ByPosition, location).fields)
	out.rows = union(out.rows, byPosition(out.fields[:known])) // whichever column comes to stand there loses its own name
	for i, name := range names {
		if i >= known {
			out.fields = append(out.fields, &field{name: name, from: rel.unlisted, logic: logicHash(i + 1)})
		} else {
			f := out.fields[i]
			out.fields[i] = &field{name: name, from: union(f.from, rel.unlisted), typ: f.typ, logic: cmp.Or(f.logic, hashOf(f.name))}
		}
	}
	return &out
}

// table resolves a name in a FROM, and reads whatever decides its rows.
func (r *resolver) table(v *pg.RangeVar, sc *scope) *item {
	parts := parse.Relation(v)
	it := &item{alias: parts[len(parts)-1], table: manifests.NameOf(parts...)}
	r.noteResolved(v.Location)
	if len(parts) == 1 {
		it.relation = r.findCTE(sc, parts[0])
		if it.relation != nil {
			return it
		}
	}
	switch prefix, isWildcard := strings.CutSuffix(v.Relname, "*"); {
	case isWildcard && r.dialect.HasWildcardTables:
		it.relation = r.wildcardTable(append(parts[:len(parts)-1], prefix+scan.Wild), v.Location)
	case slices.ContainsFunc(parts, scan.IsWild):
		it.relation = r.templatedTable(parts, v.Location)
	default:
		r.findTable(it, parts, v.Location)
	}
	r.reached = append(r.reached, it.relation)
	r.commit(hit{field: &field{from: it.rows}, role: Select, location: v.Location})
	return it
}

func (r *resolver) findTable(it *item, parts []string, location int32) {
	found := r.cat.find(parts, r.job)
	if r.cat.project != nil {
		found = r.cat.project.find(found, parts, r.job)
	}
	switch {
	case len(found) == 0:
		it.relation = &relation{open: true}
		if !r.dialect.IsSystemTable(it.table.Database, it.table.Schema, it.table.Table) {
			r.fail(location, "table %s is not known", it.table)
		}
		return
	case len(found) > 1:
		r.fail(location, "table %s could be %s or %s; set the search path", it.table, found[0].name, found[1].name)
	}
	it.table = found[0].name
	it.relation = r.cat.relation(found[0])
	if found[0].base != nil {
		it.base = found[0]
	}
}

func (f *fromClause) function(e *pg.RangeFunction, lateral *scope) *item {
	name := lastName(firstCall(e).GetFuncCall().GetFuncname())
	if it := f.unnested(strings.ToLower(name), e, lateral); it != nil {
		return it
	}
	if it := f.opened(strings.ToLower(name), e, lateral); it != nil {
		return it
	}
	read := f.expression
	if strings.HasPrefix(name, "generat") { // a series, whose bounds are seldom columns
		read = f.values
	}
	uses := sealed(read(lateral, Select, e.Functions...))
	it := &item{alias: f.builtIn(name), relation: &relation{rows: uses}}
	columns, known := tableFunctions[strings.ToLower(name)]
	for _, column := range columns {
		it.fields = append(it.fields, &field{name: f.builtIn(column), from: uses})
	}
	for _, def := range e.Coldeflist {
		it.fields = append(it.fields, &field{name: def.GetColumnDef().GetColname(), from: uses})
		known = true
	}
	if !known {
		it.open = true
		it.unlisted = uses
		if len(e.Alias.GetColnames()) == 0 && (name == "unnest" || name == "generate_series") { // the alias names its one column
			it.fields = []*field{{name: cmp.Or(e.Alias.GetAliasname(), name), from: uses}}
		}
	}
	return it
}

func firstCall(e *pg.RangeFunction) *pg.Node { return e.Functions[0].GetList().GetItems()[0] }
