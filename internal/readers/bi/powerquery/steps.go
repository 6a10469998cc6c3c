package powerquery

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

// A step is a function on a table, as it is called.
type step struct {
	*Tracer
	name      string
	in        table
	arguments value // the table is the first
	isLenient bool  // a MissingField option excuses a column that is not there
}

// steps has the functions that are understood. It is filled in init, since they call back into the evaluator.
var steps map[string]func(s step) table

func init() {
	steps = map[string]func(s step) table{
		"Table.SelectColumns":        step.selectColumns,
		"Table.RemoveColumns":        func(s step) table { return s.out(s.in.Without(s.named(s.at(1), lineage.Select)...)) },
		"Table.RenameColumns":        step.rename,
		"Table.ReorderColumns":       func(s step) table { return s.naming(s.at(1), lineage.Select) },
		"Table.TransformColumnTypes": func(s step) table { return s.naming(firsts(s.at(1)), lineage.Select) },
		"Table.TransformColumns":     func(s step) table { return s.naming(firsts(s.at(1)), lineage.Select) },
		"Table.ReplaceErrorValues":   func(s step) table { return s.naming(firsts(s.at(1)), lineage.Select) },
		"Table.ReplaceValue":         step.replaceValue,
		"Table.FillDown":             func(s step) table { return s.naming(s.at(1), lineage.Select) },
		"Table.FillUp":               func(s step) table { return s.naming(s.at(1), lineage.Select) },
		"Table.AddKey":               func(s step) table { return s.naming(s.at(1), lineage.Select) },
		"Table.ExpandListColumn":     func(s step) table { return s.naming(s.at(1), lineage.Select) },
		"Table.Sort":                 func(s step) table { return s.naming(firsts(s.at(1)), lineage.Order) },
		"Table.Distinct":             step.distinct,
		"Table.SelectRows":           step.filter,
		"Table.FirstN":               step.filter,
		"Table.LastN":                step.filter,
		"Table.Skip":                 step.filter,
		"Table.RemoveFirstN":         step.filter,
		"Table.RemoveLastN":          step.filter,
		"Table.Range":                step.filter,
		"Table.Buffer":               func(s step) table { return s.in },
		"Table.StopFolding":          func(s step) table { return s.in },
		"Table.ReverseRows":          func(s step) table { return s.in },
		"Table.RemoveRowsWithErrors": step.distinct,
		"Table.RowCount":             func(step) table { return table{} },
		"Table.IsEmpty":              func(step) table { return table{} },
		"Table.AddColumn":            step.addColumn,
		"Table.AddIndexColumn":       func(s step) table { return s.adding(s.at(1), nil) },
		"Table.DuplicateColumn":      func(s step) table { return s.adding(s.at(2), s.origins(s.at(1), lineage.Select)) },
		"Table.SplitColumn":          func(s step) table { return s.replacing(s.at(1), s.at(3)) },
		"Table.CombineColumns":       func(s step) table { return s.replacing(s.at(1), s.at(3)) },
		"Table.Unpivot":              func(s step) table { return s.replacing(s.at(1), listOf(s.at(2), s.at(3))) },
		"Table.UnpivotOtherColumns":  step.unpivotOthers,
		"Table.Pivot":                step.pivot,
		"Table.Group":                step.group,
		"Table.Join":                 func(s step) table { return s.out(s.in.Beside(s.joined().Table)) },
		"Table.NestedJoin":           func(s step) table { return s.in.nesting(s.at(4).text, s.joined()) },
		"Table.AddJoinColumn":        func(s step) table { return s.in.nesting(s.at(4).text, s.joined()) },
		"Table.ExpandTableColumn":    step.expand,
		"Table.ExpandRecordColumn":   step.expand,
		"Table.AggregateTableColumn": step.aggregate,
	}
}

func (t *Tracer) step(name string, arguments value) value {
	isOption := func(v value) bool { return v.text == "MissingField.Ignore" || v.text == "MissingField.UseNull" }
	last := arguments.at(len(arguments.items) - 1)
	isLenient := isOption(last) || slices.ContainsFunc(last.items, isOption)
	out := steps[name](step{t, name, t.table(arguments.at(0)), arguments, isLenient})
	if name == "Table.RowCount" || name == "Table.IsEmpty" {
		return value{}
	}
	return out.value()
}

func (s step) at(i int) value { return s.arguments.at(i) }

func (s step) out(t artefact.Table) table { return table{t, s.in.nested} }

func listOf(items ...value) value { return value{kind: list, items: items} }

// firsts returns the first of each pair, as in {{"total", type number}, {"day", type date}}.
func firsts(pairs value) value {
	if pairs.at(0).kind == text && pairs.at(1).kind != text {
		return pairs.at(0)
	}
	var all []value
	for _, pair := range pairs.each() {
		all = append(all, listOf(pair.each()...).at(0))
	}
	return listOf(all...)
}

// names returns the names in a list. If one is worked out, any column may be meant.
func (s step) names(columns value) (names []string) {
	for _, v := range columns.each() {
		if v.kind != text || strings.Contains(v.text, "{{ ") || strings.Contains(v.text, "{% ") {
			s.reads.Doubt("the columns of "+s.name+" are worked out as it runs", s.in.Relations...)
			continue
		}
		names = append(names, v.text)
	}
	return names
}

// named returns the names in a list, and reads those columns.
func (s step) named(columns value, role lineage.Roles) []string {
	names := s.names(columns)
	for _, name := range names {
		if !s.isLenient {
			s.reads.Add(role, s.in.Column(name)...)
		}
	}
	return names
}

func (s step) origins(columns value, role lineage.Roles) (from []artefact.Origin) {
	for _, name := range s.named(columns, role) {
		from = append(from, s.in.Column(name)...)
	}
	return from
}

func (s step) naming(columns value, role lineage.Roles) table {
	s.named(columns, role)
	return s.in
}

func (s step) adding(columns value, from []artefact.Origin) table {
	out := s.in.Table
	for _, name := range s.names(columns) {
		out = out.With(name, from)
	}
	return s.out(out)
}

func (s step) replacing(old, with value) table {
	from := s.origins(old, lineage.Select)
	s.in.Table = s.in.Without(s.names(old)...)
	return s.adding(with, from)
}

// onRows reads what a function takes from each row.
func (s step) onRows(f value, role lineage.Roles) value {
	if f.kind != function {
		return value{}
	}
	result := s.apply(f, value{kind: row, table: s.in})
	if result.kind == row {
		result.from = s.in.All()
	}
	s.reads.Add(role, result.from...)
	return result
}

func (s step) filter() table {
	s.onRows(s.at(1), lineage.Filter)
	return s.in
}

func (s step) selectColumns() table {
	out := s.in.Bare()
	for _, name := range s.named(s.at(1), lineage.Select) {
		out = out.With(name, s.in.Column(name))
	}
	return s.out(out)
}

func (s step) rename() table {
	out := s.out(s.in.Without(s.names(firsts(listOf(s.at(1).pairs()...)))...))
	for _, pair := range s.at(1).pairs() {
		out.Table = out.With(pair.at(1).text, s.origins(pair.at(0), lineage.Select))
		if inner, isNested := s.in.nested[pair.at(0).text]; isNested {
			out = out.nesting(pair.at(1).text, inner)
		}
	}
	return out
}

func (s step) replaceValue() table {
	s.onRows(s.at(1), lineage.Select)
	s.onRows(s.at(2), lineage.Select)
	return s.naming(s.at(4), lineage.Select)
}

// distinct goes by all columns, unless it is given some.
func (s step) distinct() table {
	if len(s.arguments.items) > 1 {
		return s.naming(firsts(s.at(1)), lineage.Select)
	}
	s.reads.Add(lineage.Select, s.in.All()...)
	return s.in
}

func (s step) addColumn() table {
	result := s.onRows(s.at(2), lineage.Select)
	if result.kind == rows || result.kind == database {
		return s.in.nesting(s.at(1).text, s.table(result))
	}
	return s.adding(s.at(1), result.from)
}

func (s step) unpivotOthers() table {
	all := s.in.All()
	s.reads.Add(lineage.Select, all...)
	s.in = s.selectColumns()
	return s.adding(listOf(s.at(2), s.at(3)), all)
}

// pivot groups by every other column, and makes columns whose names are data.
func (s step) pivot() table {
	s.reads.Add(lineage.Select, s.in.All()...)
	s.named(listOf(s.at(2), s.at(3)), lineage.Select)
	return s.out(s.in.Bare())
}

func (s step) group() table {
	s.named(s.at(1), lineage.Group)
	out := s.selectColumns()
	for _, pair := range s.at(2).pairs() {
		result := s.apply(pair.at(1), s.in.value())
		if out.Table = out.With(pair.at(0).text, result.from); result.kind == rows {
			out = out.nesting(pair.at(0).text, result.table)
		}
	}
	return out
}

// joined reads both sides' keys, and returns the right side.
func (s step) joined() table {
	right := s
	right.in = s.table(s.at(2))
	s.named(s.at(1), lineage.Join)
	right.named(s.at(3), lineage.Join)
	return right.in
}

func (s step) expand() table {
	column, newNames := s.at(1).text, s.at(3)
	if newNames.kind != list {
		newNames = s.at(2)
	}
	inner, isNested := s.in.nested[column]
	whole := s.in.Column(column)
	if !isNested && s.isRelationship(column) {
		inner, isNested = s.related(whole[0].Connection, column), true
	}
	within, out := s, s.in.Beside(inner.Bare()).Without(column)
	within.in = inner
	for i, name := range s.at(2).each() {
		if isNested {
			out = out.With(newNames.at(i).text, within.origins(name, lineage.Select))
		} else { // a field of the column's own value, as of parsed JSON
			out = out.With(newNames.at(i).text, s.origins(s.at(1), lineage.Select))
		}
	}
	return s.out(out)
}

// isRelationship reports whether a column may be one that a connector adds for a foreign key: one that no step has read.
func (s step) isRelationship(column string) bool {
	from := s.in.Column(column)
	return len(from) == 1 && from[0].Column == column && !s.reads.Has(from[0])
}

func (s step) related(c artefact.Connection, column string) table {
	name, _, _ := strings.Cut(column, "(")
	schema, tableName, isQualified := strings.Cut(name, ".")
	if !isQualified {
		schema, tableName = c.Schema, name
	}
	other := s.open(artefact.TableIn(c, schema, tableName, s.dialect))
	s.reads.Doubt("it follows a foreign key that only the database knows", slices.Concat(s.in.Relations, other.Relations)...)
	return other
}

func (s step) aggregate() table {
	within, out := s, s.in.Without(s.at(1).text)
	inner, isNested := s.in.nested[s.at(1).text]
	if !isNested && s.isRelationship(s.at(1).text) {
		inner = s.related(s.in.Relations[0].Connection, s.at(1).text)
	}
	within.in = inner
	for _, each := range s.at(2).pairs() {
		out = out.With(each.at(2).text, within.origins(each.at(0), lineage.Select))
	}
	return s.out(out)
}
