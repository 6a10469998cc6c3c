package metabase

import (
	"cmp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

// operands returns what a reference refers to, and its options, which MBQL 5 puts first.
func operands(clause *artefact.Node) (target, options *artefact.Node) {
	if clause.Item(1).IsMap() {
		return clause.Item(2), clause.Item(1)
	}
	return clause.Item(1), clause.Item(2)
}

// origins returns the columns that a clause, or a list of clauses, is worked out from.
func (t *tracer) origins(n *artefact.Node, s scope) (from []artefact.Origin) {
	n.Walk("", func(_ string, clause *artefact.Node) bool {
		target, options := operands(clause)
		switch clause.Item(0).Text() {
		case "field", "field-id", "field-literal":
			from = append(from, t.field(target, options, s)...)
		case "expression":
			from = append(from, s.computed.Column(target.Text())...)
		case "segment":
			from = append(from, t.defined(t.find(segment, target.Text()), s)...)
		case "measure":
			from = append(from, t.defined(t.find(measure, target.Text()), s)...)
		case "metric":
			out, _ := t.card(t.find(card, target.Text()))
			from = append(from, out.All()...)
		default:
			return true
		}
		return false
	})
	return from
}

// defined returns the origins of a segment or a measure.
func (t *tracer) defined(e entity, s scope) []artefact.Origin {
	if e.Node == nil {
		t.reads.Doubt("a segment or a measure that it needs is not there", s.source.Relations...)
	}
	if !t.step() {
		return nil
	}
	return t.origins(e.Get("definition"), s)
}

func (t *tracer) field(target, options *artefact.Node, s scope) []artefact.Origin {
	if via := options.Get("source-field"); via != nil {
		t.implicitJoin(via, target)
	}
	if target.IsList() || target.IsNumber() {
		return t.column(target)
	}
	if joined, has := s.joins[options.Text("join-alias")]; has {
		return joined.Column(target.Text())
	}
	if alias, name, _ := strings.Cut(target.Text(), "__"); slices.Contains(t.aliases, alias) && name != "" { // of an earlier stage's join
		return s.source.Column(name)
	}
	return s.source.Column(target.Text())
}

// implicitJoin reads both keys, where the foreign key's target is known.
func (t *tracer) implicitJoin(via, target *artefact.Node) {
	t.reads.Add(lineage.Join, t.column(via)...)
	if key := t.find(field, idOf(via)).Get("fk_target_field_id"); key != nil {
		t.reads.Add(lineage.Join, t.column(key)...)
		return
	}
	for _, o := range t.column(target) {
		t.reads.Doubt("it follows a foreign key whose target is not known", o.Relation)
	}
}

// idOf is a field's number or, in a serialisation, its path.
func idOf(ref *artefact.Node) string { return strings.Join(ref.Texts(), "\x00") }

// table takes a number, or a list of database, schema and table.
func (t *tracer) table(ref *artefact.Node) artefact.Relation {
	if ref.IsList() {
		return artefact.TableIn(t.connection, ref.Item(1).Text(), ref.Item(2).Text(), t.dialect)
	}
	found := t.find(table, ref.Text())
	if found.Node == nil {
		t.reads.Lack(t.connection, "the table number "+ref.Text()+" is not known")
		return artefact.Relation{Connection: t.connection, From: "(SELECT 1)"}
	}
	return artefact.TableIn(t.connection, found.Text("schema"), found.Text("name"), t.dialect)
}

// column takes a number, or a table's list with the column and any keys within it.
func (t *tracer) column(ref *artefact.Node) []artefact.Origin {
	home, path := ref, ref.Texts()
	if path = path[min(3, len(path)):]; !ref.IsList() {
		found := t.find(field, ref.Text())
		home, path = found.Get("table_id"), found.Texts("nfc_path")
		if path == nil {
			path = found.Texts("name")
		}
	}
	if len(path) == 0 {
		t.reads.Lack(t.connection, "the field number "+ref.Text()+" is not known")
		return nil
	}
	return []artefact.Origin{{Relation: t.table(home), Column: path[0], Path: strings.Join(path[1:], ".")}}
}

// nameOf returns the name of the column that a clause makes.
func (t *tracer) nameOf(clause *artefact.Node) string {
	target, options := operands(clause)
	switch operator := clause.Item(0).Text(); {
	case options.Text("name") != "":
		return options.Text("name")
	case operator == "aggregation-options":
		return t.nameOf(target)
	case slices.Contains([]string{"distinct", "cum-count"}, operator):
		return "count"
	case operator != "field" && operator != "expression":
		return strings.TrimPrefix(operator, "cum-")
	case target.IsNumber():
		return t.find(field, target.Text()).Text("name")
	}
	return cmp.Or(target.Item(3).Text(), target.Text())
}
