package lineage

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/parse"
)

func isStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

// starTarget expands an entry of a select list that stands for many columns, or returns nil.
func (r *resolver) starTarget(sc *scope, n *pg.Node) *relation {
	if ref := n.GetColumnRef(); isStar(ref) {
		return r.star(sc, ref)
	}
	if marker, args := parse.MarkerOf(n); marker == parse.Star {
		return r.modifiedStar(sc, args)
	}
	e := n.GetAIndirection()
	if e != nil && e.Indirection[len(e.Indirection)-1].GetAStar() != nil { // (composite).*
		value := e.Arg
		if steps := e.Indirection[:len(e.Indirection)-1]; len(steps) > 0 {
			value = &pg.Node{Node: &pg.Node_AIndirection{AIndirection: &pg.A_Indirection{Arg: value, Indirection: steps}}}
		}
		return r.valueStar(sc, value)
	}
	return nil
}

// star returns the fields of * or t.*, without reading them.
func (r *resolver) star(sc *scope, ref *pg.ColumnRef) *relation {
	r.hasher.bind(ref, 0)
	if len(ref.Fields) == 1 {
		for _, f := range sc.frames {
			r.noteStar(ref, f.items...)
		}
		all := flatten(sc.frames...)
		return &relation{fields: visible(all.fields), open: all.open, unlisted: all.unlisted}
	}
	r.noteResolved(ref.Location)
	qualifier := parse.Names(ref.Fields)
	it := r.item(sc, qualifier)
	if (it == nil || it.value != nil) && r.dialect.DotsLeadIntoValues {
		value := pg.MakeColumnRefNode(ref.Fields[:len(qualifier)], ref.Location)
		defer func() { r.hasher.bind(ref, r.hasher.of(value)) }()
		return r.valueStar(sc, value)
	}
	if it == nil {
		r.fail(ref.Location, "%q is not in the FROM clause", strings.Join(qualifier, "."))
		return &relation{open: true}
	}
	r.noteStar(ref, it)
	r.hasher.bind(ref, it.place)
	return &relation{fields: visible(it.fields), open: it.open, unlisted: it.unlisted}
}

func visible(fields []*field) []*field {
	isInvisible := func(f *field) bool { return f.invisible }
	if !slices.ContainsFunc(fields, isInvisible) {
		return fields
	}
	return slices.DeleteFunc(slices.Clone(fields), isInvisible)
}

// noteStar marks the tables that a * stands on. Even one that reads few columns needs the privilege to read them all.
func (r *resolver) noteStar(ref *pg.ColumnRef, items ...*item) {
	for _, it := range items {
		if it.base != nil {
			r.record(use{column: it.base.id, how: ByStar}, Select, int(ref.Location))
		}
	}
}

// modifiedStar applies ILIKE, EXCLUDE, REPLACE and RENAME.
// A column that one of them names is read, since the query fails without it.
func (r *resolver) modifiedStar(sc *scope, args []*pg.Node) *relation {
	out := r.starTarget(sc, args[0])
	out.fields = slices.Clone(out.fields)
	for _, modifier := range args[1:] {
		marker, operands := parse.MarkerOf(modifier)
		switch {
		case marker == parse.ILike && len(operands) == 1:
			like, isKnown := constant(operands[0])
			if !isKnown || strings.Contains(like, "{") {
				r.fail(args[0].GetColumnRef().GetLocation(), "the pattern after ILIKE is not known")
			}
			pattern := likePattern(like)
			out.fields = slices.DeleteFunc(out.fields, func(f *field) bool { return !pattern.MatchString(f.name) })
		case marker == parse.Exclude:
			for _, operand := range operands {
				r.exclude(sc, out, operand)
			}
		case marker == parse.Rename && len(operands) == 2:
			r.noteResolved(operands[1].GetColumnRef().GetLocation())
			r.editField(out, operands[0], func(f field) *field {
				return &field{name: r.impliedName(operands[1]), from: f.from, logic: f.logic}
			})
		case marker == parse.Replace && len(operands) == 2:
			from := r.expression(sc, Select, operands[0])
			if out.open { // the column that it replaces may be one that is not known
				out.unlisted = union(out.unlisted, sealed(from))
			}
			r.editField(out, operands[1], func(f field) *field {
				return &field{name: f.name, from: from, logic: r.hasher.of(operands[0])}
			})
		default:
			r.fail(modifier.GetFuncCall().GetLocation(), "a modifier of * is not understood")
		}
	}
	return out
}

// exclude takes a column out of a star. To take a field out of a column is to read that field, and to keep the column.
func (r *resolver) exclude(sc *scope, rel *relation, ref *pg.Node) {
	if _, path := r.splitPath(sc, parse.Names(ref.GetColumnRef().GetFields())); len(path) > 0 {
		r.expression(sc, Select, ref)
	} else {
		r.editField(rel, ref, func(field) *field { return nil })
	}
}

// editField reads the fields of rel that ref names, and replaces each with what edit returns, if anything.
func (r *resolver) editField(rel *relation, ref *pg.Node, edit func(field) *field) {
	name := r.impliedName(ref)
	location := ref.GetColumnRef().GetLocation()
	found := rel.open
	r.noteResolved(location)
	for i, f := range rel.fields {
		if r.answersTo(f, name) {
			from := r.commit(hit{field: f, role: Select, how: ByName, location: location})
			rel.fields[i] = edit(field{name: f.name, logic: f.logic, from: from})
			found = true
		}
	}
	rel.fields = slices.DeleteFunc(rel.fields, func(f *field) bool { return f == nil })
	if !found {
		r.fail(location, "column %q is not in any known table", name)
	}
}

func likePattern(like string) *regexp.Regexp {
	pattern := strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(like, "_")))
	return regexp.MustCompile("(?is)^" + pattern + "$")
}
