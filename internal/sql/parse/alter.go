package parse

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/pgquery"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// An alteration is one ALTER TABLE. Each change that it makes to the columns or the name becomes a statement of its own.
type alteration struct {
	*parser
	table      *pg.RangeVar
	ifExists   bool
	statements []*pg.Node
}

func (p *parser) alter() *pg.Node {
	kind, ifExists := p.objectKind()
	if kind != "table" && kind != "view" {
		p.refuse("this kind of statement is not followed")
	}
	a := alteration{parser: p, table: p.tableName(), ifExists: ifExists}
	if kind == "view" && !p.at("rename") {
		return p.createFromQuery(kind, a.table)
	}
	verb := ""
	for more := !p.atEnd(); more; more = p.take(",") {
		switch {
		case p.at("add", "drop", "alter", "modify", "change"):
			verb = p.next().Key
			a.changeColumns(verb)
		case verb != "" && p.grammar.AlterVerbGovernsList:
			a.changeColumns(verb)
		default:
			a.changeTable(verb == "" && a.peek(-1).Is(","))
		}
		p.passUntil(",")
	}
	return pg.MakeListNode(a.statements)
}

// tableVerbs start a change that leaves the columns as they are.
var tableVerbs = dialect.WordsOf(`set unset cluster recluster suspend resume refresh enable disable convert default character charset
	collate comment engine algorithm lock force order partition discard import truncate coalesce reorganize exchange analyze check
	optimize rebuild repair remove upgrade with without auto_increment tablespace secondary_load secondary_unload`)

// changeTable lets any word follow the comma after an option, since that may take a list.
func (a *alteration) changeTable(mayBeInList bool) {
	switch {
	case a.take("swap", "with"):
		other := a.tableName()
		aside := &pg.RangeVar{Catalogname: other.Catalogname, Schemaname: other.Schemaname, Relname: scan.Wild}
		a.statements = append(a.statements, renamed(other, aside, false), renamed(a.table, other, false), renamed(aside, a.table, false))
	case a.take("rename"):
		a.rename()
	case !tableVerbs[a.token.Key] && !a.grammar.TableParts[a.token.Key] && !a.peek(1).Is("=") && !mayBeInList:
		a.fail()
	case a.at("convert"):
		a.setCollation(ConversionOption)
	default:
		a.setCollation(CollationOption)
	}
}

func (a *alteration) setCollation(option string) {
	if options := a.collationOption(option, ","); options != nil {
		a.add(&pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_SetRelOptions, Def: pg.MakeListNode(options)})
	}
}

func (a *alteration) rename() {
	switch {
	case a.at("index", "key", "constraint") && !a.peek(1).Is("to"):
	case a.take("column"), !a.at("to", "as") && a.peek(1).Is("to"):
		a.take("if", "exists")
		old := a.columnOrField()
		a.expect("to")
		a.renameColumn(old, a.columnOrField())
	default:
		a.takeAny("to", "as")
		name := a.tableName()
		a.statements = append(a.statements, renamed(a.table, name, a.ifExists))
		a.table = name
	}
}

// renamed makes a RENAME TO. Its Object has the whole of the new name, which may be in another schema.
func renamed(old, name *pg.RangeVar, ifExists bool) *pg.Node {
	s := &pg.RenameStmt{
		RenameType: pg.ObjectType_OBJECT_TABLE, Relation: old, Newname: name.Relname, Object: tableNode(name), MissingOk: ifExists,
	}
	return &pg.Node{Node: &pg.Node_RenameStmt{RenameStmt: s}}
}

func (a *alteration) renameColumn(old, name string) {
	s := &pg.RenameStmt{RenameType: pg.ObjectType_OBJECT_COLUMN, Relation: a.table, Subname: old, Newname: name, MissingOk: a.ifExists}
	a.statements = append(a.statements, &pg.Node{Node: &pg.Node_RenameStmt{RenameStmt: s}})
}

// renameTables parses MySQL's RENAME TABLE.
func (p *parser) renameTables() *pg.Node {
	_, ifExists := p.objectKind()
	return pg.MakeListNode(p.list(func() *pg.Node {
		old := p.tableName()
		p.expect("to")
		return renamed(old, p.tableName(), ifExists)
	}))
}

func (a *alteration) add(command *pg.AlterTableCmd) {
	commands := []*pg.Node{{Node: &pg.Node_AlterTableCmd{AlterTableCmd: command}}}
	s := &pg.AlterTableStmt{Relation: a.table, Cmds: commands, MissingOk: a.ifExists}
	a.statements = append(a.statements, &pg.Node{Node: &pg.Node_AlterTableStmt{AlterTableStmt: s}})
}

// otherParts are what a table has besides its columns and constraints.
var otherParts = [][]string{
	{"row", "access"}, {"all", "row", "access"}, {"search", "optimization"}, {"clustering", "key"}, {"data", "metric"},
	{"aggregation", "policy"}, {"storage", "lifecycle"}, {"system", "versioning"}, {"partition"}, {"files", "("},
	{"if", "exists", "partition"}, {"if", "not", "exists", "partition"}, {"row", "filter"},
}

func (a *alteration) changeColumns(verb string) {
	isUsedAsColumn := a.peek(1).Kind == scan.End || a.peek(1).Is("type", ",", "cascade", "restrict")
	isOwnPart := a.grammar.TableParts[a.token.Key] && verb != "add" && !isUsedAsColumn
	if isOwnPart || slices.ContainsFunc(otherParts, func(part []string) bool { return a.sees(part...) }) {
		a.passUntil()
		return
	}
	if !a.take("column") && (a.peek(1).Is("(", "if") || a.grammar.AltersColumns) {
		a.take("columns")
	}
	areGuarded := a.peek(2).Is("(") && a.take("if", "exists")
	a.oneOrBracketed(func() *pg.Node {
		a.changeColumn(verb, areGuarded)
		a.passUntil(",")
		return nil
	})
}

func (a *alteration) changeColumn(verb string, isGuarded bool) {
	isColumn := a.peek(-1).Is("column") || a.take("column")
	if !isColumn && a.atConstraint() {
		a.changeConstraint(verb)
		return
	}
	isGuarded = isGuarded || a.take("if", "not", "exists") || a.take("if", "exists")
	switch {
	case verb == "add":
		column := a.columnDefinition()
		a.add(&pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_AddColumn, Def: columnDefNode(column), MissingOk: isGuarded})
		a.place(column.Colname)
	case verb == "drop":
		drop := &pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_DropColumn, Name: a.columnOrField(), MissingOk: isGuarded}
		if a.at("cascade") {
			drop.Behavior = pg.DropBehavior_DROP_CASCADE
		}
		a.add(drop)
	case verb == "change" && !a.peek(1).Is(".", "type", "comment", "first", "after", "set", "drop"):
		old := a.name()
		a.renameColumn(old, a.token.Name(a.dialect))
		a.restate()
	case verb == "modify" && a.grammar.ModifyRestatesColumn:
		a.restate()
	default:
		a.alterColumn(a.columnOrField())
	}
}

func (a *alteration) changeConstraint(verb string) {
	if verb != "add" {
		return
	}
	if key := a.constraint(); key != nil {
		a.add(&pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_AddConstraint, Def: key})
	}
}

// restate parses a column that is defined again in full.
func (a *alteration) restate() {
	column := a.columnDefinition()
	a.add(&pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_AlterColumnType, Name: column.Colname, Def: columnDefNode(column)})
	nullability := pg.AlterTableType_AT_DropNotNull
	for _, n := range column.Constraints {
		if kind := n.GetConstraint().Contype; kind == pg.ConstrType_CONSTR_NOTNULL || kind == pg.ConstrType_CONSTR_PRIMARY {
			nullability = pg.AlterTableType_AT_SetNotNull
		}
	}
	a.add(&pg.AlterTableCmd{Subtype: nullability, Name: column.Colname})
	a.place(column.Colname)
}

// place parses FIRST or AFTER, if it is there.
func (a *alteration) place(column string) {
	after := ""
	if a.take("after") {
		after = a.name()
	} else if !a.take("first") {
		return
	}
	option := &pg.Node{Node: &pg.Node_DefElem{DefElem: &pg.DefElem{Defname: PositionOption, Arg: pgquery.Name(after)}}}
	a.add(&pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_SetOptions, Name: column, Def: pg.MakeListNode([]*pg.Node{option})})
}

func (a *alteration) alterColumn(name string) {
	switch {
	case a.take("drop", "not", "null"):
		a.add(&pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_DropNotNull, Name: name})
	case a.take("set", "not", "null"), a.take("not", "null"):
		a.add(&pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_SetNotNull, Name: name})
	case a.at("first", "after"):
		a.place(name)
	case a.take("set", "data", "type"), a.take("type"),
		a.token.Kind == scan.Word && !a.at("set", "drop", "unset", "comment") && !a.grammar.ColumnOptions[a.token.Key]:
		column := &pg.ColumnDef{TypeName: a.columnType()}
		a.add(&pg.AlterTableCmd{Subtype: pg.AlterTableType_AT_AlterColumnType, Name: name, Def: columnDefNode(column)})
	}
}
