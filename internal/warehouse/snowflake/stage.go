package snowflake

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// StageObstacles finds the columns that may be masked for this role, since an insert would copy what the mask shows.
func (e engine) StageObstacles(s warehouse.Session, stage manifests.Table) (all []warehouse.Obstacle, err error) {
	covers, err := coversOf(s, stage)
	if err != nil {
		return nil, err
	}
	for _, c := range stage.Columns {
		inForce := covers[c.Name]
		if len(inForce) > 0 && inForce[0].tag == "" { // which outranks the others
			inForce = inForce[:1]
		}
		i := slices.IndexFunc(inForce, func(c cover) bool { return !e.seesThrough(c) })
		if i < 0 {
			continue
		}
		o, hides := underOthersMask(c.Name, inForce[i]), true
		if inForce[i].isOurs() {
			o = underOurMask(c.Name)
			hides, err = hidesFromSession(s, inForce[i].policy)
		}
		if err != nil {
			return nil, err
		}
		if hides {
			all = append(all, o)
		}
	}
	return all, nil
}

// seesThrough reports whether the connection's settings vouch for the policy, or for the tag.
func (e engine) seesThrough(c cover) bool {
	return slices.ContainsFunc(e.vouchedFor, func(written string) bool {
		vouched, _ := manifests.ParseName(written, manifests.Snowflake)
		return slices.ContainsFunc([]string{c.policy, c.tag}, func(text string) bool {
			name, err := manifests.ParseName(text, manifests.Snowflake)
			return text == written || err == nil && name.Matches(vouched)
		})
	})
}

func underOthersMask(column string, c cover) warehouse.Obstacle {
	o := warehouse.Obstacle{
		Column: column, Subject: "mask", Harmful: true,
		Cause: fmt.Sprintf("in the stage, %s %s, so masked values could be copied", column, c),
		Fix:   fmt.Sprintf("If this role sees the true values, add %q to the connection's sees_through. Otherwise exempt it.", c.policy),
	}
	if c.policy == "" {
		o.Fix = fmt.Sprintf("If the tag hides nothing from this role, add %q to the connection's sees_through. "+
			"Or let the gate look, with GRANT %s ON ACCOUNT.", c.tag, applyMasks)
	}
	return o
}

func underOurMask(column string) warehouse.Obstacle {
	return warehouse.Obstacle{
		Column: column, Subject: "mask", Harmful: true,
		Cause: "in the stage, " + column + " is masked from the gate's own role, so NULLs would be copied",
		Fix:   "Approve it, with the command that feedgate status gives, and exclude the stage from the watch.",
	}
}

// hidesFromSession tries one of the gate's own policies on a value. They give either the value or NULL.
func hidesFromSession(s warehouse.Session, policy string) (bool, error) {
	name, err := manifests.ParseName(policy, s.Dialect)
	if err != nil {
		return true, nil //nolint:nilerr // what cannot be looked at may hide
	}
	p, err := describePolicy(s, name)
	if isClosed(err) {
		return true, nil
	}
	if err != nil {
		return true, err
	}
	r, err := s.One("SELECT " + p.body + " FROM (SELECT 1 AS V)")
	return err != nil || !r.Bool(0), err
}
