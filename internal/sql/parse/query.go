package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/scan"
)

// isQueryAt reports whether a query starts at a position, and lasts until the brackets around it close.
func (p *parser) isQueryAt(i int) bool {
	for ; p.tokens.At(i).Key == "("; i++ {
		after := p.tokens.At(int(p.closers[i]) + 1)
		mayFollowQuery := after.Is(")", "union", "intersect", "except", "minus", "order", "limit", "offset", "fetch", "for", "|>")
		if after.Kind != scan.End && !mayFollowQuery {
			return false
		}
	}
	switch p.tokens.At(i).Key {
	case "select":
		return true
	case "with":
		return !p.tokens.At(i + 1).Is("(")
	case "from":
		return p.grammar.Pipes
	case "values":
		return !p.inUpsert && (p.grammar.Reserved["values"] || p.startsRows(p.tokens.At(i+1)))
	case "table":
		return !p.tokens.At(i+1).Is("(") && (p.grammar.Reserved["table"] || p.tokens.At(i+1).IsName())
	}
	return false
}

// startsRows tells VALUES from a column of that name, by the token after it.
func (p *parser) startsRows(next scan.Token) bool {
	return next.Is("(", "row", "-", "null", "array", "map", "struct", "named_struct") ||
		next.Kind == scan.Number || next.Kind == scan.String
}

func (p *parser) atSubquery() bool { return p.token.Key == "(" && p.isQueryAt(p.pos+1) }

func (p *parser) subquery() *pg.Node {
	p.expect("(")
	query := p.query()
	p.expect(")")
	return selectNode(query)
}

func (p *parser) query() *pg.SelectStmt { return p.queryWith(p.with()) }

// queryWith parses a query whose WITH, if it has one, has been parsed.
func (p *parser) queryWith(with *pg.WithClause) *pg.SelectStmt {
	s := p.intersection()
	for {
		for p.atUnion() {
			s = p.setOperation(s, p.intersection)
		}
		s = p.tail(s)
		if !p.atUnion() {
			break
		}
	}
	return withCTEs(p.pipe(s), with)
}

func withCTEs(s *pg.SelectStmt, with *pg.WithClause) *pg.SelectStmt {
	if with != nil {
		if s.WithClause != nil {
			s = selectFrom(s)
		}
		s.WithClause = with
	}
	return s
}

// atUnion is true of EXCEPT too. Words before either say which side's columns a match by name keeps.
func (p *parser) atUnion() bool {
	n := 0
	for p.peek(n).Is("full", "left", "inner", "outer") {
		n++
	}
	return p.peek(n).Is("union", "except", "minus") || n > 0 && p.peek(n).Is("intersect")
}

// selectFrom makes SELECT * FROM (s), to take a clause that s has already.
func selectFrom(s *pg.SelectStmt) *pg.SelectStmt {
	return selectStar(0, &pg.Node{Node: &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: selectNode(s)}}})
}

func (p *parser) intersection() *pg.SelectStmt {
	s := p.arm()
	for p.at("intersect") {
		s = p.setOperation(s, p.arm)
	}
	return s
}

func (p *parser) setOperation(left *pg.SelectStmt, right func() *pg.SelectStmt) *pg.SelectStmt {
	s := &pg.SelectStmt{Op: pg.SetOperation_SETOP_EXCEPT, Larg: left}
	p.passAny("full", "left", "inner", "outer")
	switch p.next().Key {
	case "union":
		s.Op = pg.SetOperation_SETOP_UNION
	case "intersect":
		s.Op = pg.SetOperation_SETOP_INTERSECT
	}
	s.All = p.take("all")
	p.take("distinct")
	if p.pass("by", "name") || p.pass("strict", "corresponding") || p.pass("corresponding") {
		s.TargetList = selectOf(0, ByName.call(0)).TargetList
		if p.pass("on") || p.pass("by") { // all that the sides have is read, and so are these
			p.passOne()
		}
	}
	s.Rarg = right()
	return s
}

// arm parses a query that has no set operation outside brackets.
func (p *parser) arm() *pg.SelectStmt {
	switch {
	case p.at("("):
		return p.subquery().GetSelectStmt()
	case p.take("values"):
		return p.values()
	case p.take("table"):
		return selectAll(p.tableName())
	case p.at("with"):
		return p.query()
	case p.grammar.Pipes && p.take("from"):
		return p.fromFirst(p.sources())
	}
	p.expect("select")
	s := &pg.SelectStmt{FromClause: p.sharedFrom}
	p.sharedFrom = nil
	p.selectList(s)
	for p.clause(s) {
	}
	return s
}

// values parses the rows after VALUES.
func (p *parser) values() *pg.SelectStmt {
	s := &pg.SelectStmt{}
	for {
		p.take("row")
		if p.at("(") {
			s.ValuesLists = append(s.ValuesLists, pg.MakeListNode(p.bracketed(p.expr)))
		} else { // a row of one value, or a parameter that is the rows
			s.ValuesLists = append(s.ValuesLists, pg.MakeListNode([]*pg.Node{p.exprAbove(matching)}))
		}
		anotherRow := p.at(",") && p.startsRows(p.peek(1)) && !p.peek(2).Is("select", "with", "values")
		if !anotherRow {
			return s
		}
		p.next()
	}
}

// clause parses one clause of a SELECT, and reports whether there was one.
// The branches of a template may repeat a clause, so each adds to what is there.
func (p *parser) clause(s *pg.SelectStmt) bool {
	location := p.location()
	mark := func(m Marker, condition *pg.Node) {
		s.TargetList = append(s.TargetList, targetNode(&pg.ResTarget{Val: m.call(location, condition), Location: location}))
	}
	switch {
	case p.take("from"):
		s.FromClause = append(s.FromClause, p.sources()...)
	case p.take("where"):
		s.WhereClause = and(s.WhereClause, p.expr())
	case p.take("group", "by"):
		p.groupBy(s)
	case p.token.Kind == scan.Template && strings.Contains(p.token.Text, "dbt_utils.group_by("): // by the first so many outputs
		p.passOne()
		s.GroupClause = append(s.GroupClause, All.call(location))
	case p.take("having"):
		s.HavingClause = and(s.HavingClause, p.expr())
	case p.take("window"):
		s.WindowClause = append(s.WindowClause, p.list(p.namedWindow)...)
	case p.take("qualify"), p.pass("start", "with"):
		mark(Filter, p.expr())
	case p.take("connect", "by"):
		mark(Connect, List.call(location, p.list(p.expr)...))
	default:
		return p.into()
	}
	return true
}

// into parses INTO, which names variables, a file or a new table, and reports whether it was there.
func (p *parser) into() bool {
	if !p.pass("into") {
		return false
	}
	p.passUntil("from", "where", "group", "order", "limit", "for", "lock", "union")
	return true
}

func (p *parser) groupBy(s *pg.SelectStmt) {
	location := p.location()
	s.GroupDistinct = p.take("distinct")
	if p.take("all") && (!p.startsOperand(p.token) || clauseWords[p.token.Key] || p.atKeywords()) {
		s.GroupClause = append(s.GroupClause, All.call(location))
		return
	}
	s.GroupClause = append(s.GroupClause, p.list(p.groupKey)...)
	if p.sees("grouping", "sets") {
		s.GroupClause = append(s.GroupClause, p.groupKey())
	}
	_ = p.pass("with", "rollup") || p.pass("with", "cube")
}

func (p *parser) groupKey() *pg.Node {
	set := &pg.GroupingSet{Location: p.location()}
	switch {
	case p.take("grouping", "sets"):
		set.Kind = pg.GroupingSetKind_GROUPING_SET_SETS
	case p.peek(1).Is("(") && p.take("rollup"):
		set.Kind = pg.GroupingSetKind_GROUPING_SET_ROLLUP
	case p.peek(1).Is("(") && p.take("cube"):
		set.Kind = pg.GroupingSetKind_GROUPING_SET_CUBE
	default:
		key := p.expr()
		p.passAny("asc", "desc")
		return key
	}
	set.Content = p.bracketed(p.groupKey)
	return &pg.Node{Node: &pg.Node_GroupingSet{GroupingSet: set}}
}

func (p *parser) namedWindow() *pg.Node {
	name := p.windowName()
	p.expect("as")
	var w *pg.WindowDef
	if p.at("(") {
		w = p.window()
	} else {
		w = &pg.WindowDef{Refname: p.windowName()}
	}
	w.Name = name
	return &pg.Node{Node: &pg.Node_WindowDef{WindowDef: w}}
}

// tail parses the clauses that apply to a whole query.
func (p *parser) tail(s *pg.SelectStmt) *pg.SelectStmt {
	isLimited := s.LimitCount != nil || s.LimitOffset != nil
	if isLimited && p.peek(-1).Is(")") && p.at("limit", "offset", "fetch") {
		s = selectFrom(s)
	}
	for {
		switch {
		case p.take("order", "by"), p.pass("sort", "by"), p.pass("cluster", "by"), p.pass("distribute", "by"):
			s.SortClause = append(s.SortClause, p.list(p.orderKey)...)
			p.pass("with", "rollup")
		case p.take("window"):
			s.WindowClause = append(s.WindowClause, p.list(p.namedWindow)...)
		case p.take("limit"):
			p.limit(s)
		case p.take("offset"):
			s.LimitOffset = and(s.LimitOffset, p.expr())
			p.takeAny("row", "rows")
		case p.take("fetch"):
			p.fetch(s)
		case p.at("for") && p.peek(1).Is("update", "share", "no", "key", "read"), p.sees("lock", "in", "share", "mode"):
			p.passUntil("limit", "offset", "fetch", "into", "union", "on")
		case !p.into():
			return s
		}
	}
}

func (p *parser) orderKey() *pg.Node {
	if location := p.location(); p.take("all") {
		return p.sorted(All.call(location))
	}
	return p.sortKey()
}

func (p *parser) limit(s *pg.SelectStmt) {
	if p.take("all") {
		return
	}
	count := p.expr()
	if p.take(",") {
		s.LimitOffset = and(s.LimitOffset, count)
		count = p.expr()
	}
	s.LimitCount = and(s.LimitCount, count)
}

func (p *parser) fetch(s *pg.SelectStmt) {
	p.takeAny("first", "next")
	count := pg.MakeAConstIntNode(1, p.location())
	if !p.at("row", "rows") {
		count = p.expr()
	}
	s.LimitCount = and(s.LimitCount, count)
	p.takeAny("row", "rows")
	if !p.take("only") {
		p.pass("with", "ties")
	}
}
