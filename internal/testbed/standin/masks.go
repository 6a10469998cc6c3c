package standin

import (
	"slices"
	"strings"
)

const applyMasks = "APPLY MASKING POLICY"

// govern sets or unsets a tag or a masking policy: on a column or, if that is nil, on the object.
func (s *session) govern(o *object, c *column, q tokens) error {
	action := q.takeOne("SET TAG", "UNSET TAG", "SET MASKING POLICY", "UNSET MASKING POLICY")
	switch action {
	case "":
		return invalid("syntax error at '%s'", q[0])
	case "UNSET MASKING POLICY":
		c.policy = nil
		return nil
	}
	named, err := s.find(s.nameOf(tag, &q), "APPLY")
	if err != nil {
		return err
	}
	tags := &o.tags
	if c != nil {
		tags = &c.tags
	}
	switch {
	case action != "SET MASKING POLICY":
		*tags = slices.DeleteFunc(*tags, func(t *object) bool { return t == named })
		if action == "SET TAG" {
			*tags = append(*tags, named)
		}
	case c == nil:
		o.policies = append(o.policies, named)
	case !named.fits(c):
		return invalid("Column '%s' does not match the masking policy's type.", c.name)
	case c.policy != nil && !q.take("FORCE"):
		return invalid("Specified column already attached to another masking policy.")
	default:
		c.policy = named
	}
	return nil
}

func (policy *object) fits(c *column) bool {
	return factsOf(policy.returns).name == factsOf(c.typ).name
}

// tagsOn has those that the column inherits from its table, schema and database too.
func (a *account) tagsOn(o *object, c *column) []*object {
	tags := slices.Clone(c.tags)
	for n := o.name; n != (name{}); n = n.parent() {
		tags = append(tags, a.objects[n].tags...)
	}
	return tags
}

// policyOn returns the policy in force, and the tag that it comes through. The column's own outranks any such.
func (a *account) policyOn(o *object, c *column) (policy, through *object) {
	if c.policy != nil {
		return c.policy, nil
	}
	for _, t := range a.tagsOn(o, c) {
		if i := slices.IndexFunc(t.policies, func(p *object) bool { return p.fits(c) }); i >= 0 {
			return t.policies[i], t
		}
	}
	return nil, nil
}

// masked is what stands for a table wherever it is read. A policy's argument must be called V.
func (a *account) masked(o *object) tokens {
	var cells tokens
	anyMasked := false
	for _, c := range o.columns {
		cells = append(cells, ",")
		if policy, _ := a.policyOn(o, c); policy != nil {
			anyMasked = true
			cells = slices.Concat(cells, tokens{"( SELECT"}, tokenize(policy.text), tokens{"FROM ( SELECT", backquote(c.name),
				"AS V ) ) AS"})
		}
		cells = append(cells, backquote(c.name))
	}
	if !anyMasked {
		return tokens{o.inSQLite()}
	}
	return slices.Concat(tokens{"( SELECT"}, cells[1:], tokens{"FROM", o.inSQLite(), ")"})
}

// policyReferences shows others' policies only to a role with the global privilege.
func (s *session) policyReferences(o *object) result {
	r := result{names: strings.Fields("POLICY_DB POLICY_SCHEMA POLICY_NAME POLICY_KIND REF_COLUMN_NAME TAG_NAME")}
	seesAll := s.may(applyMasks, s.objects[name{}])
	add := func(policy *object, column, tag string) {
		if seesAll || s.owns(o) && s.may("APPLY", policy) {
			r.add(policy.database, policy.schema, policy.object, "MASKING_POLICY", column, tag)
		}
	}
	for _, policy := range o.policies {
		add(policy, "", o.object)
	}
	for _, c := range o.columns {
		switch policy, through := s.policyOn(o, c); {
		case through != nil:
			add(policy, c.name, through.object)
		case policy != nil:
			add(policy, c.name, "")
		}
	}
	return r
}

func (s *session) tagReferences(o *object) result {
	r := result{names: strings.Fields("TAG_DATABASE TAG_SCHEMA TAG_NAME COLUMN_NAME")}
	for _, c := range o.columns {
		for _, t := range s.tagsOn(o, c) {
			r.add(t.database, t.schema, t.object, c.name)
		}
	}
	return r
}
