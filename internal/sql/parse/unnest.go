package parse

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// These are the entries of a FROM that make rows of what is within a value.

// unnested makes a source of a path to an array. With no alias, the element has the name of the path's end.
func (p *parser) unnested(path *pg.Node, name string) source {
	return p.functionSource(Unnest.call(p.location(), path, pgquery.Name(name)))
}

func (p *parser) atPosition() bool {
	return p.dialect.UnnestsValues && (p.sees("with", "offset") || p.at("at") && p.peek(1).IsName())
}

// position parses the name that is given to an element's position. What has one can only be an array, and no table.
func (p *parser) position(s source) source {
	if v := s.node.GetRangeVar(); v != nil {
		s = p.unnested(pgquery.Column(nameNodes(Relation(v)...), v.Location), v.Relname)
		*s.alias = v.Alias
	}
	function := s.node.GetRangeFunction()
	if function == nil {
		p.fail()
	}
	if !p.take("at") {
		p.expect("with", "offset")
	}
	name := cmp.Or(p.alias(), "offset")
	if p.at("(") { // then that was the table's name, and these are for the element and its position
		function.Ordinality, *s.alias = true, &pg.Alias{Aliasname: name, Colnames: p.bracketed(p.nameNode)}
		return s
	}
	function.Coldeflist = []*pg.Node{columnDefNode(&pg.ColumnDef{Colname: name})}
	return s
}

// attributes parses "UNPIVOT object AS value AT key", as a function of the whole object.
func (p *parser) attributes() source {
	call := &pg.FuncCall{Location: p.location(), Funcname: nameNodes(p.next().Key)}
	call.Args = []*pg.Node{p.postfixed(p.reference())}
	s := p.functionSource(callNode(call))
	p.take("as")
	alias := &pg.Alias{Colnames: []*pg.Node{p.nameNode()}}
	if p.take("at") {
		alias.Colnames = append(alias.Colnames, p.nameNode())
	}
	*s.alias = alias
	return s
}

// lateralView parses what follows LATERAL VIEW, as a function with an alias.
func (p *parser) lateralView() *pg.Node {
	p.pass("outer")
	s := p.functionSource(p.reference())
	alias := &pg.Alias{}
	if p.atBareAlias() {
		alias.Aliasname = p.name()
	}
	if p.take("as") || p.atBareAlias() {
		alias.Colnames = p.oneOrBracketed(p.nameNode)
		for p.at(",") && !p.peek(2).Is(".", "(") {
			p.next()
			alias.Colnames = append(alias.Colnames, p.nameNode())
		}
	}
	*s.alias = alias
	return s.node
}

// documentTable parses JSON_TABLE or XMLTABLE, as a function with a list of columns.
func (p *parser) documentTable() source {
	call := &pg.FuncCall{Location: p.location(), Funcname: nameNodes(p.next().Key)}
	p.expect("(")
	for more := true; more; more = p.argumentSeparator(call) {
		call.Args = append(call.Args, p.expr())
	}
	columns := p.documentColumns(call)
	p.passUntil()
	p.expect(")")
	s := p.functionSource(callNode(call))
	s.node.GetRangeFunction().Coldeflist = columns
	return s
}

// documentColumns parses COLUMNS. The paths and defaults in it become arguments of the call.
func (p *parser) documentColumns(call *pg.FuncCall) (columns []*pg.Node) {
	p.expect("columns")
	hasBrackets := p.take("(")
	for more := true; more; more = p.take(",") {
		if p.at("nested") && (p.peek(1).Is("path") || p.peek(1).Kind == scan.String) {
			p.passUntil("columns")
			columns = append(columns, p.documentColumns(call)...)
			continue
		}
		columns = append(columns, columnDefNode(&pg.ColumnDef{Colname: p.name()}))
		for p.passUntil(",", "path", "default"); p.pass("path") || p.pass("default"); p.passUntil(",", "path", "default") {
			call.Args = append(call.Args, p.exprAbove(matching))
		}
	}
	if hasBrackets {
		p.expect(")")
	}
	return columns
}
