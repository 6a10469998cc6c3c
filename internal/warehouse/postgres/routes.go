package postgres

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// routesQuery follows hidden columns to the tables that share their rows, and from those through views of views.
// All of a view that uses a column counts as showing it, which is attnum 0 here. A view that checks its reader's
// own privileges is no way round, until a materialized view copies it.
//
// A use of the whole row leaves no trace of its own in pg_depend, so it is read from the view's tree: a variable
// for column 0, of the table's type or a join's, and column 0 (stored as 7) among those that need a privilege.
const routesQuery = `
WITH RECURSIVE below (rel) AS (
    SELECT to_regclass(%[1]s)::oid UNION SELECT inhrelid FROM below JOIN pg_inherits ON inhparent = rel
), family (rel) AS (
    SELECT unnest(ARRAY(TABLE below)) UNION SELECT inhparent FROM family JOIN pg_inherits ON inhrelid = rel
), shown (rel, attnum, col, parent, open) AS (
    SELECT attrelid, attnum::int, attname, CASE WHEN attrelid NOT IN (TABLE below) THEN attrelid END, true
    FROM pg_attribute WHERE attrelid = ANY (ARRAY(TABLE family)) AND attname IN (%[2]s)
  UNION
    SELECT v.oid, 0, s.col, s.parent, v.relkind = 'm' OR s.open AND NOT EXISTS (
        SELECT FROM pg_options_to_table(v.reloptions)
        WHERE CASE WHEN option_name = 'security_invoker' THEN option_value::boolean END)
    FROM shown s
    JOIN pg_class c ON c.oid = s.rel
    JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = s.rel AND d.classid = 'pg_rewrite'::regclass
    JOIN pg_rewrite w ON w.oid = d.objid AND w.ev_type = '1' AND w.ev_class <> s.rel
    JOIN pg_class v ON v.oid = w.ev_class
    WHERE s.attnum IN (0, d.refobjsubid)
       OR w.ev_action::text ~ (':varattno 0 :vartype (2249|' || c.reltype || ') ')
      AND w.ev_action::text ~ ':selectedCols [(]b( [1-6])* 7[ )]'
), memberships AS MATERIALIZED (SELECT oid FROM pg_roles WHERE pg_has_role(to_regrole(%[3]s), oid, 'MEMBER'))
SELECT s.col, n.nspname, c.relname, pn.nspname, p.relname
FROM shown s JOIN pg_class c ON c.oid = s.rel JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_class p ON p.oid = s.parent LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
WHERE s.open AND s.rel <> to_regclass(%[1]s) AND EXISTS (
    SELECT FROM memberships r WHERE has_schema_privilege(r.oid, n.oid, 'USAGE') AND CASE s.attnum
        WHEN 0 THEN has_any_column_privilege(r.oid, s.rel, 'SELECT')
        ELSE has_column_privilege(r.oid, s.rel, s.attnum::smallint, 'SELECT') END)
ORDER BY 2, 3, 1`

func (e engine) Routes(s warehouse.Session, m warehouse.Mask, role string) (routes []warehouse.Route, err error) {
	table := literal(s.Dialect.QuoteName(m.Table.Name))
	query := fmt.Sprintf(routesQuery, table, sqltext.ListOf(m.Hidden, literal), literal(e.Grantee(role)))
	err = s.Each(query, func(r warehouse.Row) {
		routes = append(routes, warehouse.Route{
			Role:    role,
			Column:  r[0],
			Through: manifests.Name{Schema: r[1], Table: r[2]},
			Parent:  manifests.Name{Schema: r[3], Table: r[4]},
		})
	})
	return routes, err
}
