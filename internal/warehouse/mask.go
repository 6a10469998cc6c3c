package warehouse

import (
	"context"
	"errors"
	"slices"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/manifests"
)

// A Mask says which of a table's columns some roles may not see. With none hidden, it is a return to what was there before.
type Mask struct {
	Table         manifests.Table
	Hidden, Roles []string
	Suspended     []grants.Suspension // from the last plan
	Settled       bool                // that plan was carried out in full
}

// A MaskPlan is what remains to be done. The mask is in force if it has neither statements nor obstacles.
type MaskPlan struct {
	Statements []string
	Obstacles  []string
	Suspended  []grants.Suspension // to be stored before the statements run
	Notes      []string
}

// A Route is another table or a view by which a role may read a hidden column.
type Route struct {
	Role, Column string
	Through      manifests.Name
	Parent       manifests.Name // the table above the masked one that the route starts from, if it does
}

var errNoRole = errors.New("no such role")

// A granter is an engine that masks by column privileges.
type granter interface {
	access(s session, table manifests.Name, role string) (grants.Access, error)
	grantee(role string) string
	routes(s session, m Mask, role string) ([]Route, error)
}

// Routes finds the ways round a mask that is in force. A Snowflake policy has none, as it goes with the column into views.
func (d *DB) Routes(ctx context.Context, m Mask) ([]Route, error) {
	e, ok := d.engine.(granter)
	if !ok {
		return nil, nil
	}
	return within(ctx, d, d.timeout, func(s session) (all []Route, err error) {
		for _, role := range m.Roles {
			routes, err := e.routes(s, m, role)
			if err != nil {
				return nil, err
			}
			all = append(all, routes...)
		}
		return all, nil
	})
}

// PlanMask compares the mask with the warehouse, and changes nothing.
func (d *DB) PlanMask(ctx context.Context, m Mask) (MaskPlan, error) {
	return within(ctx, d, d.timeout, func(s session) (p MaskPlan, err error) {
		switch e := d.engine.(type) {
		case granter:
			return planGrants(s, e, m)
		case snowflake:
			return e.planMask(s, m)
		}
		if len(m.Hidden) > 0 {
			p.Obstacles = []string{string(d.Dialect) + " has no roles or privileges"}
		}
		return p, nil
	})
}

func planGrants(s session, e granter, m Mask) (plan MaskPlan, err error) {
	var columns []string
	for _, c := range m.Table.Columns {
		columns = append(columns, c.Name)
	}
	roles, suspended := slices.Clone(m.Roles), map[string]*grants.Suspension{}
	for i, was := range m.Suspended {
		roles, suspended[was.Role] = append(roles, was.Role), &m.Suspended[i]
	}
	misspelt := false
	for i, role := range roles {
		if slices.Contains(roles[:i], role) {
			continue
		}
		hidden, named := m.Hidden, i < len(m.Roles)
		if !named && !misspelt { // the policy no longer names it, and not by a slip
			hidden = nil
		}
		access, err := e.access(s, m.Table.Name, role)
		if errors.Is(err, errNoRole) {
			misspelt = misspelt || named
			plan.withoutRole(m, role, named, suspended[role])
			continue
		} else if err != nil {
			return plan, err
		}
		p := grants.For(role, access, columns, hidden, suspended[role], m.Settled)
		plan.Statements = append(plan.Statements, grantStatements(s.Dialect, p, m.Table.Name, e.grantee(role))...)
		if p.Suspension != nil {
			plan.Suspended = append(plan.Suspended, *p.Suspension)
		}
		if p.Obstacle != "" {
			plan.Obstacles = append(plan.Obstacles, p.Obstacle)
		}
	}
	return plan, nil
}

// withoutRole plans for a role that does not exist, which must not hold up the others.
func (p *MaskPlan) withoutRole(m Mask, role string, named bool, was *grants.Suspension) {
	if named && len(m.Hidden) > 0 {
		p.Obstacles = append(p.Obstacles, "the role "+role+" does not exist")
	}
	if was != nil && len(m.Hidden) > 0 {
		p.Suspended = append(p.Suspended, *was)
	} else if was != nil {
		d := m.Table.Dialect
		p.Notes = append(p.Notes, "The role "+role+" is gone. If it was renamed, give it back its grant: GRANT SELECT ON "+d.QuoteName(m.Table.Name)+" TO its new name.")
	}
}

func grantStatements(d manifests.Dialect, p grants.Plan, table manifests.Name, grantee string) (statements []string) {
	for _, step := range [...]struct {
		needed   bool
		verb, to string
		columns  []string
	}{
		{p.Restore, "GRANT", "TO", nil}, {p.Suspend, "REVOKE", "FROM", nil}, {p.Grant != nil, "GRANT", "TO", p.Grant}, {p.Revoke != nil, "REVOKE", "FROM", p.Revoke},
	} {
		if what := "SELECT"; step.needed {
			if step.columns != nil {
				what += " (" + list(mapped(step.columns, d.Quote)) + ")"
			}
			statements = append(statements, step.verb+" "+what+" ON "+d.QuoteName(table)+" "+step.to+" "+grantee)
		}
	}
	return statements
}

// ApplyMask runs a plan's statements, in one transaction where the engine allows.
func (d *DB) ApplyMask(ctx context.Context, p MaskPlan) error {
	_, err := within(ctx, d, d.timeout, func(s session) (_ struct{}, err error) {
		if !d.ddlCommits {
			p.Statements = slices.Concat([]string{d.begin}, p.Statements, []string{"COMMIT"})
		}
		for i := 0; i < len(p.Statements) && err == nil; i++ {
			_, err = s.exec(p.Statements[i])
		}
		if err != nil {
			_, _ = s.exec("ROLLBACK")
		}
		return struct{}{}, err
	})
	return err
}
