package manifests

import (
	"cmp"
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/script"
)

var orReplace = regexp.MustCompile(`(?i)^create\s+or\s+replace\s`)

// replaceByQuery gives a table that CREATE OR REPLACE TABLE … AS makes again the columns of the query.
func (b *schemaBuilder) replaceByQuery(s script.Statement) error {
	if s.Verb != "create" || s.Temporary || len(s.Target) == 0 || !orReplace.MatchString(s.Normalized()) {
		return nil
	}
	i := b.find(s.Target)
	if i < 0 || len(s.Target) > len(b.Tables[i].Name.Parts()) && b.Tables[i].Name != b.qualify(s.Target) {
		return nil
	}
	tree, syntax := s.Parse()
	if syntax != nil {
		return syntax
	}
	b.tree = tree
	t, made := &b.Tables[i], tree.Root.GetCreateTableAsStmt()
	r := replacement{schemaBuilder: b, old: *t, ctes: map[string][]Column{}}
	t.Columns = named(r.output(made.GetQuery().GetSelectStmt()), made.GetInto().GetColNames())
	t.Columns = slices.DeleteFunc(t.Columns, func(c Column) bool { return c.Name == "" })
	if slices.ContainsFunc(t.PrimaryKey, func(name string) bool { return t.position(name) < 0 }) {
		t.PrimaryKey = nil
	}
	if r.isUnclear {
		return problem.New("the columns of table %s cannot be told from its query", t.Name).
			Try("name them in the query, or %s", compareDumps)
	}
	return nil
}

// A replacement works out the names of a query's columns. A column that is passed on or cast has its type, and any other has none.
type replacement struct {
	*schemaBuilder
	old       Table
	ctes      map[string][]Column
	isUnclear bool
}

// An input is an entry of a FROM.
type input struct {
	name    string
	columns []Column
}

func (r *replacement) output(q *pg.SelectStmt) (columns []Column) {
	for _, n := range q.GetWithClause().GetCtes() {
		cte := n.GetCommonTableExpr()
		r.ctes[cte.GetCtename()] = named(r.output(cte.GetCtequery().GetSelectStmt()), cte.GetAliascolnames())
	}
	if q.GetLarg() != nil {
		return r.output(q.Larg)
	}
	from := r.inputs(q.GetFromClause()...)
	for _, target := range q.GetTargetList() {
		columns = append(columns, r.selected(target.GetResTarget(), from)...)
	}
	var distinct Table // as a join's USING gives a column once
	distinct.Dialect = r.old.Dialect
	for _, c := range columns {
		if c.Name == "" || distinct.position(c.Name) < 0 {
			distinct.Columns = append(distinct.Columns, c)
		}
	}
	return distinct.Columns
}

// named gives the first columns the names in a list.
func named(columns []Column, names []*pg.Node) []Column {
	for i, name := range parse.Names(names) {
		if i >= len(columns) {
			columns = append(columns, Column{})
		}
		columns[i].Name = name
	}
	return columns
}

// inputs takes a relation that the DDL has not described, such as a view, to have the table's old columns.
func (r *replacement) inputs(from ...*pg.Node) (all []input) {
	for _, n := range from {
		if join := n.GetJoinExpr(); join != nil {
			all = append(all, r.inputs(join.Larg, join.Rarg)...)
		}
		if sub := n.GetRangeSubselect(); sub != nil {
			all = append(all, input{sub.Alias.GetAliasname(), named(r.output(sub.Subquery.GetSelectStmt()), sub.Alias.GetColnames())})
		}
		if v := n.GetRangeVar(); v != nil {
			columns, isCTE := r.ctes[v.Relname]
			if i := r.find(parse.Relation(v)); !isCTE && i >= 0 {
				columns = r.Tables[i].Columns
			} else if !isCTE {
				columns = r.old.Columns
			}
			all = append(all, input{cmp.Or(v.Alias.GetAliasname(), v.Relname), columns})
		}
	}
	return all
}

func (r *replacement) selected(target *pg.ResTarget, from []input) []Column {
	value := target.GetVal()
	switch marker, args := parse.MarkerOf(value); marker {
	case parse.Filter, parse.Connect:
		return nil
	case parse.Star:
		return r.modified(r.selected(&pg.ResTarget{Val: args[0]}, from), args[1:], from)
	}
	fields := value.GetColumnRef().GetFields()
	if len(fields) > 0 && fields[len(fields)-1].GetAStar() != nil {
		return r.under(fields, from).Columns
	}
	c := r.valueOf(value, from)
	c.Name = cmp.Or(target.GetName(), c.Name)
	return []Column{c}
}

// under returns the columns among which a name or a star is looked up.
func (r *replacement) under(fields []*pg.Node, from []input) Table {
	t := Table{Dialect: r.old.Dialect}
	for _, in := range from {
		if len(fields) == 1 || r.sameTable(in.name, fields[len(fields)-2].GetString_().GetSval()) {
			t.Columns = append(t.Columns, in.columns...)
		}
	}
	return t
}

func (r *replacement) valueOf(value *pg.Node, from []input) Column {
	if cast := value.GetTypeCast(); cast != nil {
		c, _ := r.column(&pg.ColumnDef{Colname: r.valueOf(cast.Arg, from).Name, TypeName: cast.TypeName})
		return c
	}
	name := lastName(value)
	if name == "" {
		return Column{}
	}
	t := r.under(value.GetColumnRef().Fields, from)
	if i := t.position(name); i >= 0 {
		return t.Columns[i]
	}
	return Column{Name: name}
}

func lastName(reference *pg.Node) string {
	fields := reference.GetColumnRef().GetFields()
	if len(fields) == 0 {
		return ""
	}
	return fields[len(fields)-1].GetString_().GetSval()
}

// modified applies EXCLUDE, RENAME and REPLACE.
func (r *replacement) modified(columns []Column, modifiers []*pg.Node, from []input) []Column {
	t := Table{Dialect: r.old.Dialect, Columns: columns}
	edit := func(reference *pg.Node, change func(i int)) {
		if i := t.position(lastName(reference)); i >= 0 {
			change(i)
		}
	}
	for _, modifier := range modifiers {
		switch marker, operands := parse.MarkerOf(modifier); {
		case marker == parse.Exclude:
			for _, excluded := range operands {
				edit(excluded, func(i int) { t.Columns = slices.Delete(t.Columns, i, i+1) })
			}
		case marker == parse.Rename && len(operands) == 2:
			edit(operands[0], func(i int) { t.Columns[i].Name = lastName(operands[1]) })
		case marker == parse.Replace && len(operands) == 2:
			edit(operands[1], func(i int) { t.Columns[i].Type = r.valueOf(operands[0], from).Type })
		default:
			r.isUnclear = true
		}
	}
	return t.Columns
}
