package mysql

import (
	"errors"
	"slices"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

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
	holders := []string{e.Grantee(role), "PUBLIC"}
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
		if isRoleItself && isNoSuchGrant(err) {
			return a, warehouse.ErrNoRole
		}
		if err != nil && holders[i] != "PUBLIC" { // which only MariaDB has
			return a, err
		}
	}
	return a, nil
}

func isNoSuchGrant(err error) bool {
	refusal, ok := errors.AsType[*mysqldriver.MySQLError](err)
	return ok && refusal.Number == 1141
}
