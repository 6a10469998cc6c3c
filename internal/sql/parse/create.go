package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// objectKinds are the last words of the kinds of thing that DDL makes.
var objectKinds = dialect.WordsOf(`table tables view function procedure trigger task event alert index schema database sequence type
	domain extension role user policy rule aggregate stage stream pipe warehouse publication`)

// ObjectAt returns the position of the kind of object in CREATE, ALTER or DROP, past words such as OR REPLACE, or -1.
func ObjectAt(ts scan.Tokens) int {
	for i := 1; i < len(ts) && !ts[i].Is("as", "(", "on", "from"); i++ {
		if ts[i].Is("definer") && ts.At(i+1).Is("=") {
			i = ts.Past(i+3, "(", ")") - 1
		} else if objectKinds[ts[i].Key] && !ts.At(i+1).Is("=") && !ts.Spell(i, "event", "table") && !ts.At(i+1).Is("function") {
			return i
		}
	}
	return -1
}

// objectKind parses the words of a CREATE, ALTER or DROP up to the name, and returns the kind of object.
func (p *parser) objectKind() (kind string, isGuarded bool) {
	at := ObjectAt(p.tokens.From(p.pos))
	if at < 0 {
		p.refuse("this kind of statement is not followed")
	}
	at += p.pos
	p.next()
	p.take("or", "replace")
	for p.pos < at {
		p.passOne()
	}
	kind = p.next().Key
	return kind, p.pass("if", "not", "exists") || p.pass("if", "exists")
}

func (p *parser) create() *pg.Node {
	if ObjectAt(p.tokens.From(p.pos)) < 0 && p.hasQuery() { // such as a search service, which nothing can select from
		p.passOptions()
		if !p.peek(-1).Is("from") {
			return p.dataStatement()
		}
		examples := p.subquery() // that a model learns from, with its options after them
		p.passUntil()
		return examples
	}
	kind, ifNotExists := p.objectKind()
	if kind != "table" && kind != "view" && kind != "stream" {
		p.refuse("this kind of statement is not followed")
	}
	s := &pg.CreateStmt{Relation: p.tableName(), IfNotExists: ifNotExists}
	p.pass("if", "not", "exists")
	if p.pass("cluster", "by") {
		p.pass("linear")
		p.passOne()
	}
	switch {
	case p.hasQuery():
		return p.createFromQuery(kind, s.Relation)
	case kind == "view": // on files, whose columns nobody knows
		p.passUntil("using")
		rows := selectStar(p.location(), p.files().node)
		p.passUntil()
		return &pg.Node{Node: &pg.Node_ViewStmt{ViewStmt: &pg.ViewStmt{View: s.Relation, Query: selectNode(rows)}}}
	}
	s.TableElts = p.tableElements(kind)
	for !p.atEnd() {
		s.Options = append(s.Options, p.collationOption(CollationOption, "partitioned", "columns")...)
		s.TableElts = append(s.TableElts, p.partitionColumns()...)
	}
	return &pg.Node{Node: &pg.Node_CreateStmt{CreateStmt: s}}
}

// partitionColumns parses a list of partitions' keys. One that has a type is a further column of the table.
func (p *parser) partitionColumns() (columns []*pg.Node) {
	p.passAny("partitioned", "by", "columns")
	if !p.at("(") {
		return nil
	}
	p.bracketed(func() *pg.Node {
		if p.peek(1).Kind == scan.Word {
			columns = append(columns, columnDefNode(p.columnDefinition()))
		}
		p.passUntil(",")
		return nil
	})
	return columns
}

// The names of the options that give a table's collation, or its character set: for new columns, and for all.
const (
	CollationOption  = "collation"
	ConversionOption = "conversion"
)

// collationOption passes a table's options up to any of some symbols, and keeps only its collation.
func (p *parser) collationOption(name string, until ...string) []*pg.Node {
	collation := ""
	for !p.atEnd() && !p.at(until...) {
		if !p.takeCollation(&collation) {
			p.passOne()
		}
	}
	if collation == "" {
		return nil
	}
	return []*pg.Node{{Node: &pg.Node_DefElem{DefElem: &pg.DefElem{Defname: name, Arg: pgquery.Name(collation)}}}}
}

// takeCollation parses a collation or a character set, if one is next. The first says more, and so replaces the second.
func (p *parser) takeCollation(collation *string) bool {
	isCollation := p.take("collate")
	if !isCollation && !p.pass("character", "set") && !p.pass("charset") {
		return false
	}
	p.take("=")
	if isCollation || *collation == "" {
		*collation = strings.ToLower(p.token.Name(p.dialect))
	}
	p.passOne()
	return true
}

// hasQuery reports whether a query follows, past any columns and options.
func (p *parser) hasQuery() bool {
	for i := p.pos; i < len(p.tokens) && !p.tokens[i].Is("->>"); i = max(i, int(p.closers[i])) + 1 {
		if t := p.tokens[i]; t.Is("as") && !TakesAs(p.tokens[i-1]) || t.Is("select") || t.Is("(") && p.isQueryAt(i+1) {
			return true
		}
	}
	return false
}

// TakesAs reports whether an AS after the token is part of an option, as in STORED AS, and leads to no query.
func TakesAs(t scan.Token) bool {
	return t.Is("stored", "defined", "version", "timestamp", "system_time", "execute")
}

// createFromQuery parses what follows the name of a view, or of a table that a query fills.
func (p *parser) createFromQuery(kind string, name *pg.RangeVar) *pg.Node {
	var columns []*pg.Node
	p.pass("copy", "grants")
	if p.at("(") && !p.atSubquery() {
		columns = p.columnNames()
	}
	p.passOptions()
	query := selectNode(p.query())
	if p.at("with") { // CHECK OPTION, NO DATA
		p.passUntil()
	}
	if kind == "view" {
		return &pg.Node{Node: &pg.Node_ViewStmt{ViewStmt: &pg.ViewStmt{View: name, Aliases: columns, Query: query}}}
	}
	into := &pg.IntoClause{Rel: name, ColNames: columns}
	if p.grammar.CreateAsMatchesByName {
		into.ColNames = nil
	}
	return &pg.Node{Node: &pg.Node_CreateTableAsStmt{CreateTableAsStmt: &pg.CreateTableAsStmt{Into: into, Query: query}}}
}

// passOptions passes what a CREATE has before its query.
func (p *parser) passOptions() {
	for !p.take("as") && !p.at("select") && !p.atSubquery() && (!p.at("with") || !p.atCTE()) {
		isOption := TakesAs(p.token)
		p.passOne()
		if isOption {
			p.pass("as")
		}
	}
}

// columnNames parses a list of columns, and keeps only their names.
func (p *parser) columnNames() (names []*pg.Node) {
	p.bracketed(func() *pg.Node {
		if !p.atConstraint() && !p.at(")") {
			names = append(names, p.nameNode())
		}
		p.passUntil(",")
		return nil
	})
	return names
}

func (p *parser) tableElements(kind string) []*pg.Node {
	if kind == "stream" {
		p.passUntil("on", "clone")
		p.passOne()
		p.passAny("external", "dynamic", "event", "iceberg")
		if p.at("table", "view", "stage") {
			p.passOne()
		}
		return []*pg.Node{p.like()}
	}
	switch {
	case p.take("like"), p.take("clone"), p.take("shallow", "clone"), p.take("deep", "clone"), !p.sees("copy", "grants") && p.take("copy"):
		return []*pg.Node{p.like()}
	case p.pass("using") && p.peek(1).Is("("): // a module of SQLite's
		p.passOne()
	case p.pass("copy", "grants"):
		return p.tableElements(kind)
	case !p.at("("):
		p.refuse("CREATE TABLE has no list of columns")
	}
	return slices.DeleteFunc(p.bracketed(p.tableElement), func(n *pg.Node) bool { return n == nil })
}

func (p *parser) like() *pg.Node {
	return &pg.Node{Node: &pg.Node_TableLikeClause{TableLikeClause: &pg.TableLikeClause{Relation: p.tableName()}}}
}

// tableElement parses a column or a constraint. Of the constraints only the primary key has a node.
func (p *parser) tableElement() *pg.Node {
	switch {
	case p.at(")"): // after a last comma
		return nil
	case p.take("like"):
		like := p.like()
		p.passUntil(",")
		return like
	case p.atConstraint(), p.peek(1).Is("="):
		return p.constraint()
	}
	column := p.columnDefinition()
	p.passUntil(",")
	return columnDefNode(column)
}

func (p *parser) drop() *pg.Node {
	kind, _ := p.objectKind()
	s := &pg.DropStmt{RemoveType: pg.ObjectType_OBJECT_VIEW} // any definition is known by its name alone
	s.Objects = p.list(func() *pg.Node { return pg.MakeListNode(nameNodes(p.dottedName(nil)...)) })
	switch kind {
	case "table", "tables":
		s.RemoveType = pg.ObjectType_OBJECT_TABLE
	case "schema", "database":
		s.RemoveType = pg.ObjectType_OBJECT_SCHEMA
		if kind == "database" && !p.dialect.DatabaseIsSchema && !p.dialect.UseNamesSchema {
			s.RemoveType = pg.ObjectType_OBJECT_DATABASE
		}
		for i, name := range s.Objects {
			s.Objects[i] = name.GetList().Items[len(name.GetList().Items)-1]
		}
	}
	p.passUntil()
	return &pg.Node{Node: &pg.Node_DropStmt{DropStmt: s}}
}
