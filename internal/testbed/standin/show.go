package standin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const mostShown = 10_000

func (s *session) show(q tokens) (result, error) {
	if q.take("GRANTS ON") {
		return s.showGrants(q)
	}
	what := q.until("IN", "LIMIT").String()
	var container name
	if q.take("IN") && !q.take("ACCOUNT") {
		o, err := s.find(s.nameOf(q.takeOne(database, schema), &q), "")
		if err != nil {
			return result{}, err
		}
		container = o.name
	}
	if what == "PRIMARY KEYS" {
		return s.showKeys(container), nil
	}
	kind := strings.TrimSuffix(what, "S")
	if kind == materializedView && s.mood.StandardEdition {
		return result{}, unsupported(kind)
	}
	shown, err := page(slices.DeleteFunc(s.visible(container), func(o *object) bool { return o.kind != kind }), q)
	r := result{names: strings.Fields("name database_name schema_name owner kind text")}
	if kind == task {
		r.names[len(r.names)-1] = "definition"
	}
	for _, o := range shown {
		r.add(o.shortName(), o.database, o.schema, o.owner, map[bool]string{true: "IMPORTED DATABASE"}[o.shared], s.shownText(o))
	}
	return r, err
}

func (o *object) shortName() string { return cmp.Or(o.object, o.schema, o.database) }

// page applies LIMIT and FROM. The latter looks at the bare name, so it can page only within one container.
func page(all []*object, q tokens) ([]*object, error) {
	limit := len(all)
	if q.take("LIMIT") {
		limit, _ = strconv.Atoi(q.next())
	}
	if limit > mostShown {
		return nil, &refusal{"090153", "22000", "The result set size exceeded the max number of rows(10000) supported for SHOW statements."}
	}
	if q.take("FROM") {
		after := q.next()
		all = slices.DeleteFunc(all, func(o *object) bool { return o.shortName() <= after })
	}
	return all[:min(limit, len(all))], nil
}

func (s *session) shownText(o *object) string {
	if o.secure && !s.owns(o) || o.kind == dynamicTable && !s.may("MONITOR", o) {
		return ""
	}
	return o.text
}

func (s *session) showKeys(container name) result {
	r := result{names: strings.Fields("database_name schema_name table_name column_name key_sequence")}
	for _, o := range s.visible(container) {
		for i, column := range o.key {
			r.add(o.database, o.schema, o.object, column, strconv.Itoa(i+1))
		}
	}
	return r
}

func (s *session) showGrants(q tokens) (result, error) {
	var n name
	if !q.take("ACCOUNT") {
		n = s.nameOf(q.takeOne(kinds...), &q)
	}
	o := s.objects[n]
	if !s.sees(o) {
		return result{}, notFound(n)
	}
	r := result{names: strings.Fields("privilege granted_to grantee_name")}
	r.add(ownership, "ROLE", o.owner)
	if n == (name{}) {
		r.add(applyMasks, "ROLE", Administrator)
	}
	for _, g := range o.grants {
		if g.future == "" {
			r.add(g.privilege, "ROLE", g.role)
		}
	}
	return r, nil
}

func (s *session) describe(q tokens) (result, error) {
	kind := q.takeOne(kinds...)
	n := s.nameOf(kind, &q)
	o := s.objects[n]
	mayApplyAny := kind == maskingPolicy && o != nil && s.may(applyMasks, s.objects[name{}])
	if !mayApplyAny && !s.sees(o) {
		return result{}, notFound(n)
	}
	if kind == maskingPolicy {
		r := result{names: []string{"name", "return_type", "body"}}
		r.add(o.object, o.returns, o.text)
		return r, nil
	}
	r := result{names: []string{"name", "type", "kind", "expression", "policy name"}}
	for _, c := range o.columns {
		typ, kind, policy := c.typ, "COLUMN", ""
		if c.collation != "" {
			typ += " COLLATE " + literal(c.collation)
		}
		if c.expression != "" {
			kind = "VIRTUAL"
		}
		if c.policy != nil {
			policy = c.policy.String()
		}
		r.add(c.name, typ, kind, c.expression, policy)
	}
	return r, nil
}
