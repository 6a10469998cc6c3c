package manifests

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/script"
)

// A boundView is a view that the engine ties to the relations and functions that it names. It is parsed only when that matters.
type boundView struct {
	statement script.Statement
	path      [][]string
	isParsed  bool

	relations, functions []Name // with each schema that one could be in
}

func (b *schemaBuilder) bind(s script.Statement) *boundView {
	if s.Class != script.View || !dialect.Of(b.dialect).DropsCascadeToViews {
		return nil
	}
	return &boundView{statement: s, path: b.path}
}

// ties returns nothing for a definition that is no bound view.
func (d definition) ties() (relations, functions []Name) {
	if d.view == nil {
		return nil, nil
	}
	if !d.view.isParsed {
		d.view.parse()
	}
	return d.view.relations, d.view.functions
}

func (v *boundView) parse() {
	v.isParsed = true
	tree, _ := v.statement.Parse() // a view that does not parse is a gap, and stays one
	if m := v.statement.Mentions(); tree == nil || m.Has("no") && m.Has("schema") && m.Has("binding") {
		return
	}
	var relations [][]string
	var ctes []string
	for node := range tree.Nodes() {
		switch node := node.(type) {
		case *pg.RangeVar:
			relations = append(relations, parse.Relation(node))
		case *pg.CommonTableExpr:
			ctes = append(ctes, node.Ctename)
		case *pg.FuncCall:
			v.functions = append(v.functions, alongPath(v.path, parse.Names(node.Funcname))...)
		}
	}
	for _, parts := range relations {
		if len(parts) > 1 || !slices.Contains(ctes, parts[0]) {
			v.relations = append(v.relations, alongPath(v.path, parts)...)
		}
	}
}

// cascade drops the views on the relations, or the functions, that have gone, and the views on those.
func (b *schemaBuilder) cascade(isGone func(Name) bool, areFunctions bool) {
	for _, d := range slices.Clone(b.definitions) {
		tied, functions := d.ties()
		if areFunctions {
			tied = functions
		}
		isStillThere := func(other definition) bool { return other.view == d.view }
		if slices.ContainsFunc(tied, isGone) && slices.ContainsFunc(b.definitions, isStillThere) {
			b.undefineName(d.Name)
			b.cascade(d.Name.Matches, false)
		}
	}
}

// cascadeFromColumn drops the views on a table that name one of its columns or have a *, and the views on those.
func (b *schemaBuilder) cascadeFromColumn(table Name, column string) {
	for _, d := range slices.Clone(b.definitions) {
		if relations, _ := d.ties(); !slices.ContainsFunc(relations, table.Matches) {
			continue
		}
		if named := d.view.statement.Mentions(); named.Has(column) || named.AnyColumn {
			b.undefineName(d.Name)
			b.cascade(d.Name.Matches, false)
		}
	}
}

// move gives a table a new name, and the views on it stay on it.
func (b *schemaBuilder) move(t *Table, to Name) {
	from := t.Name
	t.Name = to
	for _, d := range b.definitions {
		relations, _ := d.ties()
		for i, name := range relations {
			if name.Matches(from) {
				relations[i] = to
			}
		}
	}
}
