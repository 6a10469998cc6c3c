package warehouse

import (
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/manifests"
)

// postgresAccess lists every way in which a role may read a table: a column or none, and why the way cannot be suspended.
// Only a plain grant from the owner to the role itself can be taken away and then put back exactly.
const postgresAccess = `
WITH t AS (SELECT oid, relowner, relacl FROM pg_class WHERE oid = %s::regclass), r AS (SELECT oid, rolsuper FROM pg_roles WHERE oid = %s::regrole)
SELECT e.col, CASE WHEN a.grantee = 0 THEN 'reads it through PUBLIC' WHEN a.grantee <> r.oid THEN 'reads it as a member of ' || a.grantee::regrole
                   WHEN a.is_grantable THEN 'holds its grant WITH GRANT OPTION' WHEN a.grantor <> t.relowner THEN 'has its grant from ' || a.grantor::regrole ELSE '' END
FROM t, r, LATERAL (SELECT '', t.relacl UNION ALL SELECT attname::text, attacl FROM pg_attribute WHERE attrelid = t.oid AND NOT attisdropped) e (col, acl), aclexplode(e.acl) a
WHERE a.privilege_type = 'SELECT' AND CASE WHEN a.grantee = 0 THEN true ELSE pg_has_role(r.oid, a.grantee, 'MEMBER') END
UNION ALL
SELECT '', CASE WHEN r.rolsuper THEN 'is a superuser' ELSE 'reads it as ' || o.rolname END FROM t, r, pg_roles o
WHERE (o.oid = t.relowner OR o.rolname = 'pg_read_all_data') AND pg_has_role(r.oid, o.oid, 'MEMBER')`

func (e postgres) access(s session, table manifests.Name, role string) (a grants.Access, err error) {
	literal := e.syntax().literal
	err = s.each(fmt.Sprintf(postgresAccess, literal(manifests.Postgres.QuoteName(table)), literal(e.grantee(role))), func(r row) {
		switch column, otherWay := r[0], r[1]; {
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

func (postgres) grantee(role string) string { return manifests.Postgres.Quote(role) }
