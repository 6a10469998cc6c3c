package powerquery

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

type scope struct {
	parent   *scope
	bindings map[string]*binding
}

// A binding is worked out when it is first needed, as in M. A step that nothing uses reads nothing.
type binding struct {
	expr  *expr // nil once that has begun
	value value
}

func (t *Tracer) force(b *binding, s *scope) value {
	if e := b.expr; e != nil {
		b.expr = nil
		b.value = t.evaluate(e, s)
	}
	return b.value
}

func (t *Tracer) lookUp(name string, s *scope) value {
	for ; s != nil; s = s.parent {
		if b := s.bindings[name]; b != nil {
			return t.force(b, s)
		}
	}
	t.used[name] = true
	return t.member(name)
}

// The limits on one query, which a function that calls itself would pass.
const (
	mostSteps   = 200_000
	deepestCall = 2_000
	longestText = 1 << 20
)

func (t *Tracer) evaluate(e *expr, s *scope) value {
	t.steps, t.depth = t.steps+1, t.depth+1
	defer func() { t.depth-- }()
	if t.steps > mostSteps || t.depth > deepestCall {
		t.steps = mostSteps
		t.reads.Lack(artefact.Connection{}, "its Power Query is too intricate to be followed")
		return value{kind: outside}
	}
	switch e.form {
	case opaque:
		return value{}
	case textLiteral:
		return value{kind: text, text: e.text}
	case identifier:
		return t.lookUp(e.text, s)
	case lambda:
		return value{kind: function, function: e, scope: s}
	case let, recordLiteral:
		return t.bind(e, s)
	}
	parts := make([]value, len(e.parts))
	for i, part := range e.parts {
		parts[i] = t.evaluate(part, s)
	}
	switch e.form {
	case listLiteral:
		return value{kind: list, items: parts, from: originsOf(parts)}
	case invocation:
		return t.call(parts[0], parts[1:])
	case fieldAccess:
		return t.field(parts[0], e.text)
	case projection:
		return t.project(parts[0], e.names)
	case itemAccess:
		return t.item(parts[0], parts[1])
	case branches:
		return t.either(parts[0], parts[1:])
	}
	return t.operate(e.text, parts)
}

func (t *Tracer) bind(e *expr, outer *scope) value {
	s := &scope{outer, map[string]*binding{}}
	for i, name := range e.names {
		s.bindings[name] = &binding{expr: e.parts[i]}
	}
	if e.form == let {
		return t.evaluate(e.parts[len(e.parts)-1], s)
	}
	v := value{kind: record, names: e.names}
	for _, part := range e.parts { // a field is not in its own scope, as in [Schema = Schema]
		if part.form == identifier {
			v.items = append(v.items, t.evaluate(part, outer))
		} else {
			v.items = append(v.items, t.evaluate(part, s))
		}
	}
	v.from = originsOf(v.items)
	return v
}

func originsOf(values []value) (from []artefact.Origin) {
	for _, v := range values {
		from = append(from, v.from...)
	}
	return artefact.Distinct(from)
}

func (t *Tracer) apply(f value, arguments ...value) value {
	if f.kind != function {
		return t.call(f, arguments)
	}
	s := &scope{f.scope, map[string]*binding{}}
	for i, name := range f.function.names {
		s.bindings[name] = &binding{value: value{items: arguments}.at(i)}
	}
	return t.evaluate(f.function.parts[0], s)
}

func (t *Tracer) field(of value, name string) value {
	switch of.kind {
	case record:
		return of.field(name)
	case database, outside: // as in [Data]
		return of
	case rows, row:
		if inner, isNested := of.table.nested[name]; isNested {
			return inner.value()
		}
		if of.kind == rows {
			t.reads.Add(lineage.Select, of.table.Column(name)...)
		}
		return value{from: of.table.Column(name)}
	}
	return value{from: of.from, text: of.text}
}

func (t *Tracer) project(of value, names []string) value {
	v := value{kind: list}
	for _, name := range names {
		v.items = append(v.items, value{kind: text, text: name})
	}
	if of.kind == row {
		v.kind, v.names = record, names
		for i, name := range names {
			v.items[i] = t.field(of, name)
		}
		v.from = originsOf(v.items)
		return v
	}
	return t.call(value{text: "Table.SelectColumns"}, []value{of, v})
}

func (t *Tracer) item(of, key value) value {
	switch {
	case of.kind == outside:
		return of
	case key.kind == record && (of.kind == database || of.kind == unknown && of.from == nil):
		return of.navigate(key)
	case of.kind == rows || of.kind == database:
		whole := t.table(of)
		for _, name := range key.names {
			t.reads.Add(lineage.Filter, whole.Column(name)...)
		}
		return value{kind: rows, table: whole} // whose fields count as soon as they are named
	}
	return value{from: of.from}
}

// either is any of an if's branches.
func (t *Tracer) either(condition value, options []value) value {
	from := originsOf(append(slices.Clip(options), condition))
	tables := slices.DeleteFunc(slices.Clone(options), func(v value) bool { return v.kind != rows && v.kind != database })
	switch {
	case len(tables) == 1:
		return tables[0]
	case len(tables) > 1:
		return t.combine(tables).value()
	case options[0].kind == outside:
		return options[0]
	case len(options) == 2 && options[0].kind == text && options[1].kind == text && from == nil: // which the resolver reads both of
		return value{kind: text, text: "{% if a %}" + options[0].text + "{% else %}" + options[1].text + "{% endif %}"}
	}
	return value{from: from}
}

func (t *Tracer) operate(operator string, operands []value) value {
	result := value{from: originsOf(operands)}
	has := func(k kind) bool { return slices.ContainsFunc(operands, func(v value) bool { return v.kind == k }) }
	switch {
	case operator != "&":
	case has(rows) || has(database):
		return t.combine(operands).value()
	case has(list):
		result.kind = list
		for _, v := range operands {
			result.items = append(result.items, v.each()...)
		}
	case has(text) && result.from == nil:
		var joined strings.Builder
		for _, v := range operands {
			joined.WriteString(v.asSQL())
		}
		result.kind, result.text = text, joined.String()
	}
	if len(result.text)+len(result.items)*64 > longestText {
		return value{from: result.from}
	}
	return result
}

func (t *Tracer) combine(values []value) (all table) {
	for _, v := range values {
		all.Table = all.Beside(t.table(v).Table)
	}
	return all
}
