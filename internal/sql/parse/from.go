package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// A source is one entry of a FROM, with the place where its alias goes.
type source struct {
	node  *pg.Node
	alias **pg.Alias
}

// source parses a table, a subquery or a function, with all that may follow it short of a join.
func (p *parser) source() *pg.Node {
	isLateral := p.take("lateral")
	s := p.plainSource()
	if sub := s.node.GetRangeSubselect(); sub != nil {
		sub.Lateral = isLateral
	}
	return p.suffixes(s)
}

func (p *parser) suffixes(s source) *pg.Node {
	for {
		switch {
		case *s.alias == nil && (p.at("as") || p.atBareAlias()):
			p.tableAlias(s)
		case p.token.Kind != scan.Word:
			return s.node
		case p.at("pivot", "unpivot", "match_recognize"):
			s = p.transform(s.node)
		case p.at("sample", "tablesample"), p.at("at", "before", "changes", "end") && p.peek(1).Is("("):
			s.node = p.sample(s.node)
		case p.atVersion():
			s.node = p.version(s.node)
		case p.atPosition():
			s = p.position(s)
		case !p.tableOption():
			return s.node
		}
	}
}

func (p *parser) atVersion() bool {
	i := p.tokens.Past(p.pos, "for")
	return p.tokens.At(i).Is("version", "timestamp", "system_version", "system_time") && p.tokens.Spell(i+1, "as", "of")
}

// version parses the likes of VERSION AS OF 3, whose value may come from a query.
func (p *parser) version(table *pg.Node) *pg.Node {
	sample := &pg.RangeTableSample{Relation: table, Location: p.location()}
	p.passUntil("of")
	p.expect("of")
	p.pass("transaction")
	sample.Args = []*pg.Node{p.exprAbove(matching)}
	return &pg.Node{Node: &pg.Node_RangeTableSample{RangeTableSample: sample}}
}

func (p *parser) tableAlias(s source) {
	function := s.node.GetRangeFunction()
	if function != nil && p.sees("as", "(") {
		p.next()
		function.Coldeflist = p.bracketed(p.columnOfFunction)
		return
	}
	alias := &pg.Alias{Aliasname: p.alias()}
	*s.alias = alias
	switch {
	case !p.at("("):
	case p.peek(2).Is("=>"): // the options of a stage
		p.passOne()
	case function != nil && !p.peek(2).Is(",", ")"):
		function.Coldeflist = p.bracketed(p.columnOfFunction)
	default:
		alias.Colnames = p.bracketed(p.nameNode)
	}
}

func (p *parser) columnOfFunction() *pg.Node {
	column := &pg.ColumnDef{Colname: p.name()}
	p.passUntil(",")
	return columnDefNode(column)
}

// tableOption passes a hint or the like, which names no column, and reports whether there was one.
func (p *parser) tableOption() bool {
	switch {
	case p.at("use", "force", "ignore") && p.peek(1).Is("index", "key"), p.sees("partition", "("):
		p.passUntil("(")
		p.passOne()
		if p.at(",") && p.peek(2).Is("index", "key") {
			p.next()
		}
	case p.pass("indexed", "by"), p.sees("with", "(") && p.peek(3).Is("=") && p.pass("with"):
		p.passOne()
	case p.pass("for", "system_time"), p.pass("before", "system_time"):
		p.period()
	case p.pass("for", "portion", "of"):
		p.passOne()
		p.period()
	default:
		return p.pass("not", "indexed")
	}
	return true
}

// period passes the times that pick rows of one of MariaDB's temporal tables.
func (p *parser) period() {
	p.passAny("as", "of", "between", "from", "all", "transaction")
	for more := !p.peek(-1).Is("all"); more; more = p.pass("and") || p.pass("to") {
		first := p.pos
		p.exprAbove(matching)
		p.residue = append(p.residue, p.tokens[first:p.pos].Plain())
	}
}

// sample parses sampling or time travel, which picks a table's rows by values that may come from a query.
func (p *parser) sample(table *pg.Node) *pg.Node {
	sample := &pg.RangeTableSample{Relation: table, Location: p.location()}
	for sample.Args == nil || p.at("seed", "repeatable") && p.peek(1).Is("(") {
		for p.token.Kind == scan.Word {
			p.passOne()
		}
		sample.Args = append(sample.Args, List.call(sample.Location, p.bracketed(p.sampleArgument)...))
	}
	return &pg.Node{Node: &pg.Node_RangeTableSample{RangeTableSample: sample}}
}

func (p *parser) sampleArgument() *pg.Node {
	if p.at("bucket") && p.peek(2).Is("out") {
		p.passUntil("on")
		if !p.pass("on") {
			return nil
		}
	}
	value := p.argument("", 0)
	p.passAny("rows", "percent")
	return value
}

func (p *parser) plainSource() source {
	switch t := p.token; {
	case p.atSubquery():
		return subquerySource(p.subquery())
	case p.at("("):
		return p.bracketedSources()
	case p.take("{", "oj"): // ODBC's outer join
		joined := p.joins(p.source())
		p.expect("}")
		return source{joined, new(*pg.Alias)}
	case p.at("values") && p.isQueryAt(p.pos) && p.take("values"):
		return subquerySource(selectNode(p.values()))
	case p.sees("table", "("):
		p.next()
		return p.tableOf()
	case p.at("stream") && p.grammar.KeywordPairs[[2]string{"from", "stream"}] && p.startsOperand(p.peek(1)) && !clauseWords[p.peek(1).Key]:
		p.passOne()
		return p.plainSource()
	case p.at("unpivot") && p.dialect.UnnestsValues && p.peek(1).IsName() && p.peek(2).Is(".", "as"):
		return p.attributes()
	case p.sees("table_changes", "(") && p.peek(2).Kind == scan.String:
		return p.changesOfTable()
	case p.take("rows", "from"):
		return p.functionSource(p.bracketed(p.primary)...)
	case t.Kind == scan.Stage, t.Kind == scan.String && !p.grammar.StringAliases, t.Kind == scan.Word && t.Text[0] == '$', t.IsOwnTable():
		return p.files()
	}
	return p.namedSource()
}

func subquerySource(query *pg.Node) source {
	sub := &pg.RangeSubselect{Subquery: query}
	return source{&pg.Node{Node: &pg.Node_RangeSubselect{RangeSubselect: sub}}, &sub.Alias}
}

func (p *parser) bracketedSources() source {
	p.expect("(")
	all := p.sources()
	p.expect(")")
	joined := all[0]
	for _, next := range all[1:] {
		joined = joinNode(&pg.JoinExpr{Jointype: pg.JoinType_JOIN_INNER, Larg: joined, Rarg: next})
	}
	switch n := joined.Node.(type) {
	case *pg.Node_JoinExpr:
		return source{joined, &n.JoinExpr.Alias}
	case *pg.Node_RangeVar:
		return source{joined, &n.RangeVar.Alias}
	case *pg.Node_RangeSubselect:
		return source{joined, &n.RangeSubselect.Alias}
	case *pg.Node_RangeFunction:
		return source{joined, &n.RangeFunction.Alias}
	}
	return source{joined, new(*pg.Alias)}
}

// tableOf parses the brackets of TABLE(…), which hold a function, a query, a table or a variable that names one.
func (p *parser) tableOf() source {
	location := p.location()
	if first := p.peek(1); first.IsName() || first.Is("(") || first.Kind == scan.Template {
		return p.plainSource()
	}
	v := p.rangeVar(p.computedName(), location)
	return source{tableNode(v), &v.Alias}
}

// files parses a stage, or a result that is no table of the catalogue. Nobody knows its columns.
func (p *parser) files() source {
	call := &pg.FuncCall{Funcname: nameNodes("files"), Location: p.location()}
	p.passOne()
	if p.at("(") {
		p.passOne()
	}
	return p.functionSource(callNode(call))
}

func (p *parser) namedSource() source {
	if p.sees("json_table", "(") || p.sees("xmltable", "(") {
		return p.documentTable()
	}
	isOnly := p.grammar.Reserved["only"] && p.take("only")
	first := p.pos
	if p.token.Kind == scan.Bind { // which the client must have put in as text
		p.passOne()
		v := p.rangeVar([]string{scan.Wild}, int32(p.tokens[first].Pos))
		return source{tableNode(v), &v.Alias}
	}
	location, parts := p.location(), p.tablePath()
	switch {
	case p.at("(") || p.at("!") && p.peek(2).Is("("):
		return p.functionSource(p.call(parts, first))
	case p.dialect.UnnestsValues && (len(parts) > 3 || p.at("[")):
		return p.unnested(p.postfixed(pgquery.Column(nameNodes(parts...), location)), parts[len(parts)-1])
	case len(parts) == 2 && fileFormats[strings.ToLower(parts[0])] && strings.Contains(parts[1], "/"): // as in parquet.`/in/stock`
		p.moveTo(p.pos - 1)
		return p.files()
	}
	v := p.rangeVar(parts, location)
	v.Inh = !isOnly
	p.take("*")
	if p.at("@") && p.peek(-1).Touches(p.token) { // a version
		p.passOne()
		p.passOne()
	}
	return source{tableNode(v), &v.Alias}
}

var fileFormats = dialect.WordsOf("avro binaryfile csv delta json orc parquet text xml")

// changesOfTable parses table_changes('name', …), which has the columns of that table.
func (p *parser) changesOfTable() source {
	location := p.location()
	p.passOne()
	parts, isName := scan.ParseName(p.peek(1).Unquote(p.dialect), p.dialect)
	if !isName {
		parts = []string{scan.Wild}
	}
	v := p.rangeVar(parts, location)
	sample := &pg.RangeTableSample{Relation: tableNode(v), Args: p.bracketed(p.expr), Location: location}
	return source{&pg.Node{Node: &pg.Node_RangeTableSample{RangeTableSample: sample}}, &v.Alias}
}

func (p *parser) functionSource(calls ...*pg.Node) source {
	if len(calls) == 0 {
		p.fail()
	}
	f := &pg.RangeFunction{Ordinality: p.take("with", "ordinality")}
	for _, call := range calls {
		f.Functions = append(f.Functions, pg.MakeListNode([]*pg.Node{call}))
	}
	return source{&pg.Node{Node: &pg.Node_RangeFunction{RangeFunction: f}}, &f.Alias}
}
