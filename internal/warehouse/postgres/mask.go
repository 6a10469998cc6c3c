package postgres

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func (e engine) PlanMask(s warehouse.Session, m warehouse.Mask) (warehouse.MaskPlan, error) {
	return warehouse.PlanGrants(s, e, m)
}

func (engine) Grantee(role string) string { return manifests.Postgres.Quote(role) }

// tableIDs gives each table its OID and the transaction that made it. After a restore, the OID alone may be another table's.
const tableIDs = `(SELECT c.oid, c.relnamespace, c.relname, c.oid || '.' || d.xmin AS id FROM pg_class c
  JOIN pg_depend d ON d.classid = 'pg_type'::regclass AND d.objid = c.reltype AND d.deptype = 'i')`

const locateQuery = `
SELECT t.id, n.nspname, t.relname FROM ` + tableIDs + ` t JOIN pg_namespace n ON n.oid = t.relnamespace
WHERE t.id IN (%s)`

func (engine) Locate(s warehouse.Session, ids []string) (map[string]manifests.Name, error) {
	names := map[string]manifests.Name{}
	query := fmt.Sprintf(locateQuery, sqltext.ListOf(ids, literal))
	err := s.Each(query, func(r warehouse.Row) { names[r[0]] = manifests.NameOf(r[1], r[2]) })
	return names, err
}

// layoutQuery gives each of a table's columns, dropped ones included, with the table's ID and whether a role exists.
const layoutQuery = `
SELECT t.id, a.attname, to_regrole(%[2]s) IS NOT NULL FROM ` + tableIDs + ` t JOIN pg_attribute a ON a.attrelid = t.oid
WHERE t.oid = %[1]s::regclass AND a.attnum > 0 ORDER BY a.attnum`

// accessQuery lists every way in which a role may read a table: a column or none, and why the way cannot be suspended.
// Only a plain grant from the owner to the role itself can be taken away and then put back exactly.
const accessQuery = `
WITH t AS (SELECT oid, relowner, relacl FROM pg_class WHERE oid = %s::regclass),
     r AS (SELECT oid, rolsuper FROM pg_roles WHERE oid = %s::regrole)
SELECT e.col, CASE WHEN a.grantee = 0 THEN 'reads it through PUBLIC'
                   WHEN a.grantee <> r.oid THEN 'reads it as a member of ' || a.grantee::regrole
                   WHEN a.is_grantable THEN 'holds its grant WITH GRANT OPTION'
                   WHEN a.grantor <> t.relowner THEN 'has its grant from ' || a.grantor::regrole ELSE '' END
FROM t, r,
     LATERAL (SELECT '', t.relacl
              UNION ALL SELECT attname::text, attacl FROM pg_attribute WHERE attrelid = t.oid AND NOT attisdropped) e (col, acl),
     aclexplode(e.acl) a
WHERE a.privilege_type = 'SELECT' AND CASE WHEN a.grantee = 0 THEN true ELSE pg_has_role(r.oid, a.grantee, 'MEMBER') END
UNION ALL
SELECT '', CASE WHEN r.rolsuper THEN 'is a superuser' ELSE 'reads it as ' || o.rolname END FROM t, r, pg_roles o
WHERE (o.oid = t.relowner OR o.rolname = 'pg_read_all_data') AND pg_has_role(r.oid, o.oid, 'MEMBER')`

func (e engine) Access(s warehouse.Session, table manifests.Name, role string) (a grants.Access, err error) {
	name := literal(s.Dialect.QuoteName(table))
	grantee := literal(e.Grantee(role))
	roleExists := false
	err = s.Each(fmt.Sprintf(layoutQuery, name, grantee), func(r warehouse.Row) {
		a.ID = r[0]
		a.Layout = append(a.Layout, r[1])
		roleExists = r.Bool(2)
	})
	if err != nil || !roleExists {
		return a, cmp.Or(err, warehouse.ErrNoRole)
	}
	err = s.Each(fmt.Sprintf(accessQuery, name, grantee), func(r warehouse.Row) {
		column, otherWay := r[0], r[1]
		switch {
		case column == "" && otherWay == "":
			a.Whole = true
		case column == "":
			a.OtherWay = otherWay
		case otherWay == "":
			a.Columns = append(a.Columns, column)
		case strings.Contains(otherWay, "GRANT OPTION"): // it would be lost with the table's grant
			a.OtherWay = otherWay
		default:
			a.OtherColumns = append(a.OtherColumns, column)
		}
	})
	return a, err
}
