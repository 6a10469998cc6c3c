package parse

import (
	pg "github.com/pganalyze/pg_query_go/v5"
)

// applyChanges parses a pipeline's AUTO CDC or APPLY CHANGES, as an INSERT by name whose keys and conditions are a filter.
func (p *parser) applyChanges() *pg.Node {
	location := p.location()
	p.passAny("auto", "cdc", "apply", "changes", "once")
	p.expect("into")
	s := &pg.InsertStmt{Relation: p.tableName(), Cols: selectOf(location, ByName.call(location)).TargetList}
	p.expect("from")
	from := p.plainSource()
	if !p.at("keys") {
		p.tableAlias(from)
	}
	rows := selectStar(location, from.node)
	var conditions []*pg.Node
	for !p.atEnd() {
		switch {
		case p.pass("keys"), p.pass("when"), p.pass("where"), p.pass("sequence", "by"):
			conditions = append(conditions, p.expr())
		case p.pass("history", "on"):
			conditions = append(conditions, p.list(p.expr)...)
		case p.take("columns"):
			rows.TargetList = selectOf(p.location(), p.bracketedOrListed(p.expr)...).TargetList
		default:
			p.passOne()
		}
	}
	rows.WhereClause = List.call(location, conditions...)
	s.SelectStmt = selectNode(rows)
	return &pg.Node{Node: &pg.Node_InsertStmt{InsertStmt: s}}
}
