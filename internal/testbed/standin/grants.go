package standin

import (
	"fmt"
	"slices"
	"strings"
)

// Administrator is the role that may do anything. A session that names no role has its user's name as one.
const Administrator = "LOADER"

type grant struct {
	role, privilege string
	future          string // the kind of object that will get it, if it is not for the container itself
}

const ownership = "OWNERSHIP"

func (a *account) inherits(role, other string) bool {
	leadsThere := func(granted string) bool { return a.inherits(granted, other) }
	return role == other || other == "PUBLIC" || slices.ContainsFunc(a.members[role], leadsThere)
}

func (s *session) owns(o *object) bool { return s.role == Administrator || s.inherits(s.role, o.owner) }

// may reports whether the role has a privilege on an object or, for "", any.
func (s *session) may(privilege string, o *object) bool {
	return s.owns(o) || slices.ContainsFunc(o.grants, func(g grant) bool {
		return g.future == "" && s.inherits(s.role, g.role) && (privilege == "" || g.privilege == privilege)
	})
}

func (s *session) sees(o *object) bool {
	return o != nil && (o.name == name{} || s.may("", o) && s.sees(s.objects[o.parent()]))
}

func (s *session) visible(container name) []*object {
	return slices.DeleteFunc(s.within(container), func(o *object) bool { return !s.sees(o) })
}

// find returns an object on which the role has a privilege. One that it cannot see at all passes for absent.
func (s *session) find(n name, privilege string) (*object, error) {
	o := s.objects[n]
	switch {
	case !s.sees(o):
		return nil, notFound(n)
	case !s.may(privilege, o):
		const message = "SQL access control error: Insufficient privileges to operate on %s '%s'"
		return nil, &refusal{"003001", "42501", fmt.Sprintf(message, strings.ToLower(o.kind), n)}
	}
	return o, nil
}

// changeGrants runs the rest of a GRANT or a REVOKE.
func (s *session) changeGrants(q tokens, granting bool) error {
	to := q.after(map[bool]string{true: "TO ROLE", false: "FROM ROLE"}[granting])
	role := to.next()
	if q.takeOne("ROLE", "DATABASE ROLE") != "" {
		other := strings.Join(q.path(), ".")
		s.members[role] = slices.DeleteFunc(s.members[role], func(r string) bool { return r == other })
		if granting {
			s.members[role] = append(s.members[role], other)
		}
		return nil
	}
	privileges := strings.Split(q.until("ON").String(), " , ")
	q.take("ON")
	objects, future, err := s.grantedOn(q)
	for _, o := range objects {
		for _, privilege := range privileges {
			o.changeGrant(grant{role, privilege, future}, granting)
		}
	}
	return err
}

func (s *session) grantedOn(q tokens) (objects []*object, future string, err error) {
	if q.take("ACCOUNT") {
		return []*object{s.objects[name{}]}, "", nil
	}
	if q.take("WAREHOUSE") { // there is one, and every role may use it
		return nil, "", nil
	}
	scope, kind := q.takeOne("ALL", "FUTURE"), ""
	if scope != "" {
		kind = strings.TrimSuffix(q.until("IN").String(), "S")
		q.take("IN")
	}
	named, err := s.find(s.nameOf(q.takeOne(kinds...), &q), ownership)
	switch {
	case err != nil:
		return nil, "", err
	case scope == "ALL":
		return slices.DeleteFunc(s.within(named.name), func(o *object) bool { return o.kind != kind }), "", nil
	}
	return []*object{named}, kind, nil
}

func (o *object) changeGrant(g grant, granting bool) {
	o.grants = slices.DeleteFunc(o.grants, func(have grant) bool { return have == g || g.privilege == "ALL" && have.role == g.role })
	switch {
	case granting && g.privilege == ownership:
		o.owner = g.role
	case granting:
		o.grants = append(o.grants, g)
	}
}

// futureGrants are those that a new object gets from its schema and its database.
func (a *account) futureGrants(o *object) (grants []grant) {
	for n := o.parent(); n != (name{}); n = n.parent() {
		for _, g := range a.objects[n].grants {
			if g.future == o.kind {
				grants = append(grants, grant{role: g.role, privilege: g.privilege})
			}
		}
	}
	return grants
}
