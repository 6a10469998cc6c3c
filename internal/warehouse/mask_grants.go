package warehouse

import (
	"errors"
	"slices"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// ErrNoRole says that a role does not exist.
var ErrNoRole = errors.New("no such role")

// A Granter is an engine that has privileges on columns.
type Granter interface {
	// Access reads how a role may read a table now, or returns [ErrNoRole].
	Access(s Session, table manifests.Name, role string) (grants.Access, error)
	// Grantee writes a role as GRANT takes it.
	Grantee(role string) string
}

// PlanGrants plans a mask by column privileges, for the mask's roles and for those whose grants are still suspended.
func PlanGrants(s Session, e Granter, m Mask) (plan MaskPlan, err error) {
	roles := slices.Clone(m.Roles)
	suspended := map[string]*grants.Suspension{}
	for i, was := range m.Suspended {
		roles = append(roles, was.Role)
		suspended[was.Role] = &m.Suspended[i]
	}
	misspelt := false
	for i, role := range roles {
		if slices.Contains(roles[:i], role) {
			continue
		}
		named := i < len(m.Roles)
		hidden := m.Hidden
		if !named && !misspelt { // the policy no longer names it, and not by a slip
			hidden = nil
		}
		access, err := e.Access(s, m.Table.Name, role)
		if errors.Is(err, ErrNoRole) {
			misspelt = misspelt || named
			plan.addMissingRole(m, role, named, suspended[role])
			continue
		}
		if err != nil {
			return plan, err
		}
		changes := grants.For(role, access, columnNames(m.Table), hidden, suspended[role], m.Settled)
		plan.addChanges(changes, s.Dialect, m.Table.Name, e.Grantee(role))
	}
	return plan, nil
}

// addMissingRole plans for a role that does not exist, which must not hold up the others.
func (p *MaskPlan) addMissingRole(m Mask, role string, named bool, was *grants.Suspension) {
	hides := len(m.Hidden) > 0
	if named && hides {
		p.Obstacles = append(p.Obstacles, "the role "+role+" does not exist")
	}
	if was == nil {
		return
	}
	if hides {
		p.Suspended = append(p.Suspended, *was)
		return
	}
	grant := "GRANT SELECT ON " + m.Table.Dialect.QuoteName(m.Table.Name) + " TO its new name"
	p.Notes = append(p.Notes, "The role "+role+" is gone. If it was renamed, give it back its grant: "+grant+".")
}

func (p *MaskPlan) addChanges(changes grants.Plan, d manifests.Dialect, table manifests.Name, grantee string) {
	to := " ON " + d.QuoteName(table) + " TO " + grantee
	from := " ON " + d.QuoteName(table) + " FROM " + grantee
	if changes.Restore {
		p.Statements = append(p.Statements, "GRANT SELECT"+to)
	}
	if changes.Suspend {
		p.Statements = append(p.Statements, "REVOKE SELECT"+from)
	}
	if changes.Grant != nil {
		p.Statements = append(p.Statements, "GRANT SELECT ("+sqltext.ListOf(changes.Grant, d.Quote)+")"+to)
	}
	if changes.Revoke != nil {
		p.Statements = append(p.Statements, "REVOKE SELECT ("+sqltext.ListOf(changes.Revoke, d.Quote)+")"+from)
	}
	if changes.Suspension != nil {
		p.Suspended = append(p.Suspended, *changes.Suspension)
	}
	if changes.Obstacle != "" {
		p.Obstacles = append(p.Obstacles, changes.Obstacle)
	}
}
