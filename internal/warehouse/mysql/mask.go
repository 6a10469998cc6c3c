package mysql

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func (e engine) PlanMask(s warehouse.Session, m warehouse.Mask) (warehouse.MaskPlan, error) {
	return warehouse.PlanGrants(s, e, m)
}

// Grantee takes a role, a user of any host, or user@host.
func (engine) Grantee(role string) string {
	return strings.Join(sqltext.Map(strings.SplitN(role, "@", 2), manifests.MySQL.Quote), "@")
}

// Access reads SHOW GRANTS, since information_schema leaves out what comes through roles.
func (e engine) Access(s warehouse.Session, table manifests.Name, role string) (a grants.Access, err error) {
	user, _, _ := strings.Cut(role, "@")
	everyones, err := e.rolesOfEveryone(s)
	if err != nil {
		return a, err
	}
	holders := append([]string{e.Grantee(role)}, everyones...)
	for i := 0; i < len(holders); i++ {
		isRoleItself := i == 0
		err := s.Each("SHOW GRANTS FOR "+holders[i], func(r warehouse.Row) {
			g := parseGrant(r[0])
			for _, granted := range g.roles {
				if !slices.Contains(holders, granted) {
					holders = append(holders, granted)
				}
			}
			g.addTo(&a, table, isRoleItself && g.to == user)
		})
		if isRoleItself && numberOf(err) == noSuchGrant {
			return a, warehouse.ErrNoRole
		}
		if err != nil && numberOf(err) != noSuchGrant { // a role of everyone's need not exist
			return a, err
		}
	}
	return a, nil
}

// rolesOfEveryone are those that no user's own grants show: MySQL's mandatory roles, or MariaDB's PUBLIC.
func (e engine) rolesOfEveryone(s warehouse.Session) (roles []string, err error) {
	mandatory, err := s.One("SELECT @@mandatory_roles")
	if numberOf(err) == noSuchVariable {
		return []string{"PUBLIC"}, nil
	}
	if err != nil {
		return nil, err
	}
	unquoted := strings.NewReplacer("`", "", "'", "", `"`, "").Replace(mandatory[0])
	for role := range strings.SplitSeq(unquoted, ",") {
		if role = strings.TrimSpace(role); role != "" {
			roles = append(roles, e.Grantee(role))
		}
	}
	return roles, nil
}
