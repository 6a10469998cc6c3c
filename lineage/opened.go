package lineage

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/jsonpath"
	"github.com/feedgate/feedgate/manifests"
)

// An opening is a function in a FROM that makes rows or columns of what is within a value.
type opening struct {
	*resolver
	hits []hit // of that value
}

// opened returns the item of such a function, or nil for any other.
func (f *fromClause) opened(name string, e *pg.RangeFunction, lateral *scope) *item {
	call := firstCall(e).GetFuncCall()
	if f.cat.project != nil || len(e.Functions) > 1 || call == nil || f.cat.routines[name] != nil {
		return nil
	}
	value, path := openedBy(name, call.Args)
	isRecord := strings.Contains(name, "_to_record") && len(e.Coldeflist) > 0
	if value == nil || !isRecord && name != "flatten" && !takesElements[name] && !takesMembers[name] && !generators[name] {
		return nil
	}
	o := opening{f.resolver, f.hitsOf(lateral, value)}
	if !strings.HasSuffix(name, "_to_record") {
		path = append(path, manifests.Element)
	}
	it := &item{alias: f.builtIn(name), relation: &relation{rows: o.at(part{steps: stepsOf(path...), shallow: true}, true)}}
	switch {
	case isRecord:
		it.fields = o.recordFields(path, e.Coldeflist)
	case generators[name]:
		o.addGenerated(it, name, len(e.Alias.GetColnames()))
	default:
		o.addValues(it, name, path, e.Alias)
	}
	return it
}

// generators are Spark's functions that give a row for each element.
var generators = dialect.WordsOf("explode explode_outer posexplode posexplode_outer inline inline_outer")

// addGenerated gives the item a generator's columns. With one name more than an array needs, its value is a map.
func (o opening) addGenerated(it *item, name string, names int) {
	element := &field{name: "col", from: o.at(part{steps: stepsOf(manifests.Element)}, false)}
	if strings.HasPrefix(name, "pos") {
		it.fields = []*field{{name: "pos", from: it.rows}}
	}
	members, _ := o.members(element)
	switch isInline := strings.HasPrefix(name, "inline"); {
	case isInline && members != nil:
		it.fields = members
	case isInline, names > len(it.fields)+1:
		it.open, it.unlisted = true, o.at(part{}, true)
	case names > 0:
		it.fields = append(it.fields, element)
	default:
		it.fields = append(it.fields, element)
		it.open, it.unlisted = true, o.at(part{}, true) // key and value
	}
}

var takesMembers = dialect.WordsOf("json_each jsonb_each json_each_text jsonb_each_text")

// openedBy returns a function's value and any path into it. The value is nil if the other arguments are not understood.
func openedBy(name string, args []*pg.Node) (value *pg.Node, path manifests.Path) {
	for i, arg := range args {
		label := []string{"input", "path", "outer", "other"}[min(i, 3)]
		if named := arg.GetNamedArgExpr(); named != nil {
			label, arg = strings.ToLower(named.Name), named.Arg
		}
		text, isText := constant(arg)
		exact := true
		switch {
		case label == "input":
			value = arg
		case label == "path" && isText && name == "flatten":
			path, exact = jsonpath.ParseBare(text)
		case label == "path" && isText && name == "json_each":
			path, exact = jsonpath.Parse(text)
		default:
			exact = (label == "outer" || label == "mode") && name == "flatten" && arg.GetAConst() != nil
		}
		if !exact {
			return nil, nil
		}
	}
	return value, path
}

// at returns the uses of a part of the value. Only whether it is there is read, until something takes it.
func (o opening) at(p part, seal bool) []use {
	hits := slices.Clone(o.hits)
	for i, h := range hits {
		if !h.sealed {
			anyCase := h.part.anyCase || o.dialect.DotsLeadIntoValues
			hits[i].part = part{steps: h.part.steps + p.steps, cast: p.cast, shallow: p.shallow, anyCase: anyCase}
		}
		hits[i].passing = p.cast == ""
	}
	if seal {
		return sealed(o.commit(hits...))
	}
	return o.commit(hits...)
}

func (o opening) recordFields(path manifests.Path, columns []*pg.Node) (fields []*field) {
	for _, n := range columns {
		def := n.GetColumnDef()
		m := castTo(def.GetTypeName())
		from := o.at(part{steps: stepsOf(path...) + stepsOf(def.GetColname()), cast: m.cast}, !m.yields)
		fields = append(fields, &field{name: def.GetColname(), from: from})
	}
	return fields
}

// addValues gives the item the column that has each element or member. Any other column may tell of all that is there.
func (o opening) addValues(it *item, name string, path manifests.Path, alias *pg.Alias) {
	values, all := o.at(part{steps: stepsOf(path...)}, false), o.at(part{steps: stepsOf(path[:len(path)-1]...)}, true)
	add := func(column string, from []use) { it.fields = append(it.fields, &field{name: column, from: from}) }
	switch {
	case name == "flatten":
		from := map[string][]use{"seq": it.rows, "index": it.rows, "key": all, "path": all, "this": all, "value": values}
		for _, column := range tableFunctions[name] {
			add(o.builtIn(column), from[column])
		}
	case takesMembers[name]:
		it.open, it.unlisted = true, all
		add("key", all)
		add("value", values)
	case name == "unnest": // whose elements may be rows, with columns of their own
		it.open, it.unlisted = true, all
		if len(alias.GetColnames()) == 0 {
			add(cmp.Or(alias.GetAliasname(), name), values)
		}
	default:
		it.open, it.unlisted = true, it.rows
		add("value", values)
		if len(alias.GetColnames()) == 0 && alias.GetAliasname() != "value" {
			it.fields = append(it.fields, &field{name: cmp.Or(alias.GetAliasname(), name), from: values, invisible: true})
		}
	}
}
