package warehouse

import (
	"context"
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

// PlanMask compares the mask with the warehouse, and changes nothing.
func (d *DB) PlanMask(ctx context.Context, m Mask) (MaskPlan, error) {
	masker, ok := d.engine.(Masker)
	if !ok {
		return CannotMask(m, "the gate cannot mask columns on this engine"), nil
	}
	return within(ctx, d, d.timeout, func(s Session) (MaskPlan, error) { return masker.PlanMask(s, m) })
}

// CannotMask is the plan where no column can be hidden, for the reason given.
func CannotMask(m Mask, reason string) MaskPlan {
	if len(m.Hidden) == 0 {
		return MaskPlan{}
	}
	return MaskPlan{Obstacles: []string{reason}}
}

// ApplyMask runs a plan's statements, in one transaction where the engine allows.
func (d *DB) ApplyMask(ctx context.Context, p MaskPlan) error {
	statements := p.Statements
	if !d.syntax.DDLCommits {
		statements = slices.Concat([]string{d.syntax.Begin}, statements, []string{"COMMIT"})
	}
	_, err := within(ctx, d, d.timeout, func(s Session) (struct{}, error) {
		for _, statement := range statements {
			if _, err := s.Exec(statement); err != nil {
				_, _ = s.Exec("ROLLBACK")
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	})
	return err
}

// Routes finds the ways round a mask that is in force. There are none unless the engine is a [RouteFinder].
func (d *DB) Routes(ctx context.Context, m Mask) ([]Route, error) {
	finder, ok := d.engine.(RouteFinder)
	if !ok {
		return nil, nil
	}
	return within(ctx, d, d.timeout, func(s Session) (all []Route, err error) {
		for _, role := range m.Roles {
			routes, err := finder.Routes(s, m, role)
			if err != nil {
				return nil, err
			}
			all = append(all, routes...)
		}
		return all, nil
	})
}

// Locate returns the present names of the tables that have these [grants.Identity] IDs. Those that were dropped are left out.
// No table has an ID unless the engine is a [TableLocator].
func (d *DB) Locate(ctx context.Context, ids []string) (map[string]manifests.Name, error) {
	locator, ok := d.engine.(TableLocator)
	if !ok || len(ids) == 0 {
		return nil, nil
	}
	return within(ctx, d, d.timeout, func(s Session) (map[string]manifests.Name, error) { return locator.Locate(s, ids) })
}
