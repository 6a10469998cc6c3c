package lineage

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

type cte struct {
	name      string
	node      *pg.CommonTableExpr
	scope     *scope // that its body sees
	recursive bool

	result  *relation // while it is being resolved, its rows so far
	started bool
	looped  bool // its body has named it
}

// with brings the CTEs into scope. All are resolved, used or not, since naming a lost column fails either way.
func (r *resolver) with(clause *pg.WithClause, outer *scope) *scope {
	if clause == nil {
		return outer
	}
	sc := &scope{parent: outer, ctes: make([]*cte, len(clause.Ctes))}
	for i, n := range clause.Ctes {
		node := n.GetCommonTableExpr()
		c := &cte{name: node.Ctename, node: node, scope: sc}
		c.recursive = clause.Recursive || r.dialect.RecursesImplicitly
		if !clause.Recursive {
			c.scope = &scope{parent: outer, ctes: sc.ctes[:i]}
		}
		sc.ctes[i] = c
	}
	for _, c := range sc.ctes {
		r.resolveCTE(c)
	}
	return sc
}

func (r *resolver) findCTE(sc *scope, name string) *relation {
	for s := sc; s != nil; s = s.parent {
		for _, c := range slices.Backward(s.ctes) {
			if r.same(c.name, name) && (!c.started || c.result != nil) {
				c.looped = true
				return r.resolveCTE(c)
			}
		}
	}
	return nil
}

func (r *resolver) resolveCTE(c *cte) *relation {
	if c.started {
		return c.result
	}
	c.started = true
	s := c.node.Ctequery.GetSelectStmt()
	if !c.recursive || s.GetOp() != pg.SetOperation_SETOP_UNION {
		c.result = r.shapeCTE(c, r.query(c.node.Ctequery, c.scope))
		return c.result
	}
	anchorScope := r.with(s.WithClause, c.scope)
	anchor := r.selectStmt(s.Larg, anchorScope)
	c.result = r.shapeCTE(c, anchor)
	inner := &scope{parent: anchorScope, ctes: []*cte{c}}
	// Each round can move a column's origins one field along, so go round until nothing new arrives.
	for size := -1; size != sizeOf(c.result) && r.spendWork(1); {
		size = sizeOf(c.result)
		c.looped = false
		c.result = r.shapeCTE(c, r.setOperation(s, anchor, inner))
		if !c.looped {
			break
		}
	}
	ordered := &scope{parent: inner, frames: []frame{frameOf(&item{relation: anchor})}}
	r.expression(ordered, Order, s.SortClause...)
	r.values(ordered, Filter, s.LimitCount, s.LimitOffset)
	r.hasher.rows(s, c.result)
	if c.looped && r.hasher != nil { // any column may feed any other
		r.affectRowsByAll(c.result)
	}
	return c.result
}

func sizeOf(rel *relation) int {
	size := len(rel.rows)
	for _, f := range rel.fields {
		size += len(f.from)
	}
	return size
}

// shapeCTE applies the CTE's list of names, and adds the columns of SEARCH and CYCLE.
func (r *resolver) shapeCTE(c *cte, rel *relation) *relation {
	out := *r.renamed(rel, parse.Names(c.node.Aliascolnames), c.node.Location)
	search, cycle := c.node.SearchClause, c.node.CycleClause
	r.noteListed(parse.Names(slices.Concat(search.GetSearchColList(), cycle.GetCycleColList()))...)
	out.logic += r.hasher.of(search) + r.hasher.of(cycle)
	for _, name := range [...]string{search.GetSearchSeqColumn(), cycle.GetCycleMarkColumn(), cycle.GetCyclePathColumn()} {
		if name != "" {
			out.fields = append(slices.Clip(out.fields), &field{name: name})
		}
	}
	return &out
}
