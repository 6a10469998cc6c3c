package warehouse

import (
	"cmp"
	"context"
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

// postgresIDs gives each table its OID and the transaction that made it. After a restore, the OID alone may be another table's.
const postgresIDs = `(SELECT c.oid, c.relnamespace, c.relname, c.oid || '.' || d.xmin AS id FROM pg_class c
  JOIN pg_depend d ON d.classid = 'pg_type'::regclass AND d.objid = c.reltype AND d.deptype = 'i')`

// Locate returns the present names of the tables that have these [grants.Identity] IDs. Those that were dropped are left out.
func (d *DB) Locate(ctx context.Context, ids []string) (map[string]manifests.Name, error) {
	if d.Dialect != manifests.Postgres || len(ids) == 0 {
		return nil, nil
	}
	return within(ctx, d, d.timeout, func(s session) (map[string]manifests.Name, error) {
		places := map[string]manifests.Name{}
		return places, s.each(`SELECT t.id, n.nspname, t.relname FROM `+postgresIDs+` t JOIN pg_namespace n ON n.oid = t.relnamespace
			WHERE t.id IN (`+list(mapped(ids, d.engine.syntax().literal))+`)`, func(r row) { places[r[0]] = manifests.NameOf(r[1], r[2]) })
	})
}

func (e postgres) access(s session, table manifests.Name, role string) (a grants.Access, err error) {
	literal := e.syntax().literal
	name, grantee, exists := literal(manifests.Postgres.QuoteName(table)), literal(e.grantee(role)), false
	err = s.each(`SELECT t.id, a.attname, to_regrole(`+grantee+`) IS NOT NULL FROM `+postgresIDs+` t JOIN pg_attribute a ON a.attrelid = t.oid
		WHERE t.oid = `+name+`::regclass AND a.attnum > 0 ORDER BY a.attnum`, func(r row) {
		a.ID, a.Layout, exists = r[0], append(a.Layout, r[1]), isTrue(r[2])
	})
	if err != nil || !exists {
		return a, cmp.Or(err, errNoRole)
	}
	err = s.each(fmt.Sprintf(postgresAccess, name, grantee), func(r row) {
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

// postgresRoutes follows hidden columns to the tables that share their rows, and from those through views of views.
// All of a view that uses a column counts as showing it, which is attnum 0 here. A view that checks its reader's
// own privileges is no way round, until a materialized view copies it.
//
// A use of the whole row leaves no trace of its own in pg_depend, so it is read from the view's tree: a variable
// for column 0, of the table's type or a join's, and column 0 (stored as 7) among those that need a privilege.
const postgresRoutes = `
WITH RECURSIVE below (rel) AS (
    SELECT to_regclass(%[1]s)::oid UNION SELECT inhrelid FROM below JOIN pg_inherits ON inhparent = rel
), kin (rel) AS (
    SELECT unnest(ARRAY(TABLE below)) UNION SELECT inhparent FROM kin JOIN pg_inherits ON inhrelid = rel
), shown (rel, attnum, col, parent, open) AS (
    SELECT attrelid, attnum::int, attname, CASE WHEN attrelid NOT IN (TABLE below) THEN attrelid END, true
    FROM pg_attribute WHERE attrelid = ANY (ARRAY(TABLE kin)) AND attname IN (%[2]s)
  UNION
    SELECT v.oid, 0, s.col, s.parent, v.relkind = 'm' OR s.open AND NOT EXISTS (
        SELECT FROM pg_options_to_table(v.reloptions) WHERE CASE WHEN option_name = 'security_invoker' THEN option_value::boolean END)
    FROM shown s
    JOIN pg_class c ON c.oid = s.rel
    JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = s.rel AND d.classid = 'pg_rewrite'::regclass
    JOIN pg_rewrite w ON w.oid = d.objid AND w.ev_type = '1' AND w.ev_class <> s.rel
    JOIN pg_class v ON v.oid = w.ev_class
    WHERE s.attnum IN (0, d.refobjsubid)
       OR w.ev_action::text ~ (':varattno 0 :vartype (2249|' || c.reltype || ') ') AND w.ev_action::text ~ ':selectedCols [(]b( [1-6])* 7[ )]'
), selves AS MATERIALIZED (SELECT oid FROM pg_roles WHERE pg_has_role(to_regrole(%[3]s), oid, 'MEMBER'))
SELECT s.col, n.nspname, c.relname, pn.nspname, p.relname
FROM shown s JOIN pg_class c ON c.oid = s.rel JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_class p ON p.oid = s.parent LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
WHERE s.open AND s.rel <> to_regclass(%[1]s) AND EXISTS (
    SELECT FROM selves r WHERE has_schema_privilege(r.oid, n.oid, 'USAGE') AND CASE s.attnum
        WHEN 0 THEN has_any_column_privilege(r.oid, s.rel, 'SELECT') ELSE has_column_privilege(r.oid, s.rel, s.attnum::smallint, 'SELECT') END)
ORDER BY 2, 3, 1`

func (e postgres) routes(s session, m Mask, role string) (routes []Route, err error) {
	literal := e.syntax().literal
	query := fmt.Sprintf(postgresRoutes, literal(manifests.Postgres.QuoteName(m.Table.Name)), list(mapped(m.Hidden, literal)), literal(e.grantee(role)))
	err = s.each(query, func(r row) {
		routes = append(routes, Route{role, r[0], manifests.Name{Schema: r[1], Table: r[2]}, manifests.Name{Schema: r[3], Table: r[4]}})
	})
	return routes, err
}

func (postgres) grantee(role string) string { return manifests.Postgres.Quote(role) }
