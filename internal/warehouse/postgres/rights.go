package postgres

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// tableOID is like [regclass], and needs no grant on the schema.
func tableOID(table manifests.Name) string {
	return fmt.Sprintf("(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE nspname = %s AND relname = %s)",
		literal(table.Schema), literal(table.Table))
}

// A privilegeCheck is a query with a row for each lack: its cause, and the statement that mends it.
// Its arguments are the table, the table of loads beside it, and their schema's name.
type privilegeCheck struct {
	query    string
	optional bool
}

var (
	mayUseSchema = privilegeCheck{query: `
SELECT 'this role may not use the schema ' || nspname, format('GRANT USAGE ON SCHEMA %%I TO %%I', nspname, current_user)
FROM pg_namespace WHERE nspname = %[3]s AND NOT has_schema_privilege(oid, 'USAGE')`}

	maySelect = privilegeCheck{query: `
SELECT 'this role may not read it', format('GRANT SELECT ON %%I.%%I TO %%I', %[3]s, relname, current_user)
FROM pg_class WHERE oid = %[1]s AND NOT has_table_privilege(oid, 'SELECT')`}

	keepsSelect = privilegeCheck{optional: true, query: `
SELECT 'if the loader drops it and creates it again, this role will not be able to read it',
       format('ALTER DEFAULT PRIVILEGES FOR ROLE %%s IN SCHEMA %%I GRANT SELECT ON TABLES TO %%I', relowner::regrole, %[3]s, current_user)
FROM pg_class c WHERE oid = %[1]s AND NOT pg_has_role(relowner, 'USAGE')
  AND NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'pg_read_all_data' AND pg_has_role(oid, 'USAGE'))
  AND NOT EXISTS (SELECT FROM pg_default_acl, aclexplode(defaclacl) a
                  WHERE defaclrole = relowner AND defaclnamespace IN (0, relnamespace) AND defaclobjtype = 'r'
                    AND privilege_type = 'SELECT' AND CASE grantee WHEN 0 THEN true ELSE pg_has_role(grantee, 'USAGE') END)`}

	mayAppend = privilegeCheck{query: `
SELECT 'the schema ' || %[3]s || ' does not exist', format('CREATE SCHEMA %%I', %[3]s)
WHERE NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = %[3]s)
UNION ALL
SELECT 'this role may not create tables in ' || nspname, format('GRANT CREATE ON SCHEMA %%I TO %%I', nspname, current_user)
FROM pg_namespace WHERE nspname = %[3]s AND (%[1]s IS NULL OR %[2]s IS NULL) AND NOT has_schema_privilege(oid, 'CREATE')
UNION ALL
SELECT format('this role may not record loads in %%s.%%s', %[3]s, relname),
       format('GRANT SELECT, INSERT, DELETE ON %%I.%%I TO %%I', %[3]s, relname, current_user)
FROM pg_class WHERE oid = %[2]s AND NOT (has_table_privilege(oid, 'INSERT') AND has_table_privilege(oid, 'SELECT'))
UNION ALL
SELECT format('only its owner may upgrade %%s.%%s', %[3]s, relname), format('ALTER TABLE %%I.%%I OWNER TO %%I', %[3]s, relname,
	current_user)
FROM pg_class WHERE oid = %[2]s AND relnatts <= 3 AND NOT pg_has_role(relowner, 'USAGE')
UNION ALL
SELECT 'this role may not insert into the target', format('GRANT INSERT ON %%I.%%I TO %%I', %[3]s, relname, current_user)
FROM pg_class WHERE oid = %[1]s AND NOT has_any_column_privilege(oid, 'INSERT')`}

	mayUpdate = privilegeCheck{query: `
SELECT 'this role may not update the target', format('GRANT UPDATE ON %%I.%%I TO %%I', %[3]s, relname, current_user)
FROM pg_class WHERE oid = %[1]s AND NOT has_any_column_privilege(oid, 'UPDATE')`}

	mayCreate = privilegeCheck{query: `
SELECT 'this role may not keep deliveries in ' || nspname, format('GRANT CREATE ON SCHEMA %%I TO %%I', nspname, current_user)
FROM pg_namespace WHERE nspname = %[3]s AND NOT has_schema_privilege(oid, 'CREATE')`}

	// ownsFamily is for ALTER TABLE, which goes down to every partition and child.
	ownsFamily = privilegeCheck{optional: true, query: `
WITH RECURSIVE family (oid) AS (SELECT %[1]s UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = family.oid)
SELECT format('this role does not own %%s.%%s, so it cannot add or widen a column', nspname, relname),
       format('ALTER TABLE %%I.%%I OWNER TO %%I', nspname, relname, current_user)
FROM family JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind <> 'v' AND NOT pg_has_role(relowner, 'USAGE') ORDER BY 1`}

	mayMask = privilegeCheck{query: `
SELECT format('this role cannot mask the tables that %%s owns', relowner::regrole), format('GRANT %%s TO %%I', relowner::regrole,
	current_user)
FROM pg_class WHERE oid = %[1]s AND NOT pg_has_role(relowner, 'USAGE')`}

	seesAllQueries = privilegeCheck{query: `
SELECT 'this role may not see the queries of others', format('GRANT pg_read_all_stats TO %%I', current_user)
WHERE NOT pg_has_role('pg_read_all_stats', 'USAGE') AND %[3]s = ''`}
)

var checksFor = map[warehouse.Purpose][]privilegeCheck{
	warehouse.ReadStage:   {mayUseSchema, maySelect, keepsSelect},
	warehouse.ReadTable:   {mayUseSchema, maySelect},
	warehouse.AppendTo:    {mayUseSchema, mayAppend, ownsFamily},
	warehouse.MergeInto:   {mayUpdate},
	warehouse.KeepBeside:  {mayCreate},
	warehouse.MaskTable:   {mayUseSchema, mayMask},
	warehouse.ReadHistory: {seesAllQueries},
}

func (engine) Lacks(s warehouse.Session, _ warehouse.Catalog, n warehouse.Need) ([]warehouse.Lack, error) {
	return lacksOf(s, n.Table, checksFor[n.Purpose]...)
}

func lacksOf(s warehouse.Session, table manifests.Name, checks ...privilegeCheck) (lacks []warehouse.Lack, err error) {
	for _, check := range checks {
		query := fmt.Sprintf(check.query, tableOID(table), tableOID(warehouse.LogBeside(table)), literal(table.Schema)+"::text")
		err := s.Each(query, func(r warehouse.Row) {
			lacks = append(lacks, warehouse.Lack{Cause: r[0], Grants: []string{r[1]}, Optional: check.optional})
		})
		if err != nil {
			return nil, err
		}
	}
	return lacks, nil
}
