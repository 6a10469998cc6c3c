package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// copy parses COPY, in either direction and either spelling.
func (p *parser) copy() *pg.Node {
	p.expect("copy")
	s := &pg.CopyStmt{}
	if p.take("into") {
		p.copyInto(s)
	} else {
		p.copiedTable(s)
		s.IsFrom = p.at("from")
	}
	for !p.atEnd() {
		switch {
		case p.take("where"):
			s.WhereClause = p.expr()
		case p.at("header") && !p.peek(1).Is("false") && !p.peek(2).Is("false"), p.at("(") && p.tokens.Inside(p.pos).Index("header") >= 0:
			s.Options = headerOption()
			p.passOne()
		default:
			p.passOne()
		}
	}
	return &pg.Node{Node: &pg.Node_CopyStmt{CopyStmt: s}}
}

func (p *parser) copyInto(s *pg.CopyStmt) {
	s.IsFrom = p.token.Kind != scan.Stage && p.token.Kind != scan.String
	if s.IsFrom {
		p.copiedTable(s)
	}
	p.passUntil("from")
	switch {
	case !s.IsFrom:
		p.expect("from")
		p.copiedTable(s)
	case p.take("from") && p.atSubquery():
		s.Query = p.subquery()
	}
}

// copiedTable parses a query, or a table with any list of its columns.
func (p *parser) copiedTable(s *pg.CopyStmt) {
	if p.take("(") {
		s.Query = p.dataStatement()
		p.expect(")")
		return
	}
	s.Relation = p.tableName()
	if p.at("(") {
		s.Attlist = p.bracketed(p.nameNode)
	}
}

// export parses BigQuery's EXPORT DATA, whose files name their columns unless the options say otherwise.
func (p *parser) export() *pg.Node {
	s := &pg.CopyStmt{}
	options := p.tokens[p.pos:]
	options = options.Inside(options.Index("("))
	p.passOptions()
	isCSV := slices.ContainsFunc(options, func(t scan.Token) bool {
		return t.Kind == scan.String && strings.EqualFold(t.Name(p.dialect), "csv")
	})
	if !isCSV || options.Spell(options.Index("header"), "header", "=", "true") {
		s.Options = headerOption()
	}
	s.Query = selectNode(p.query())
	return &pg.Node{Node: &pg.Node_CopyStmt{CopyStmt: s}}
}

func headerOption() []*pg.Node {
	return []*pg.Node{{Node: &pg.Node_DefElem{DefElem: &pg.DefElem{Defname: "header"}}}}
}

// load parses MySQL's LOAD DATA, as a COPY FROM that lists all the columns that it fills.
func (p *parser) load() *pg.Node {
	p.passUntil("into", "overwrite")
	p.passAny("overwrite", "into", "temp", "temporary")
	isMySQLs := p.take("table") && !p.grammar.LoadsByName
	s := &pg.CopyStmt{IsFrom: true, Relation: p.tableName()}
	if !isMySQLs { // the others' files say which columns they have
		p.passUntil()
	}
	for !p.atEnd() {
		switch {
		case p.tableOption(), p.pass("character", "set"):
		case p.at("("):
			s.Attlist = slices.DeleteFunc(p.bracketed(p.columnOrVariable), func(n *pg.Node) bool { return n.GetString_() == nil })
		case p.take("set"):
			set := p.assignments()
			s.WhereClause = List.call(s.Relation.Location, takeValues(set)...)
			for _, n := range set {
				s.Attlist = append(s.Attlist, pgquery.Name(n.GetResTarget().Name))
			}
		default:
			p.passOne()
		}
	}
	return &pg.Node{Node: &pg.Node_CopyStmt{CopyStmt: s}}
}

func (p *parser) columnOrVariable() *pg.Node {
	if p.token.Kind == scan.Bind {
		return p.parameter(1)
	}
	return p.nameNode()
}
