package postgres

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// rightsQuery says what this role may do. Its arguments are the target, the table of loads, and their schema.
const rightsQuery = `
SELECT quote_ident(current_user), current_setting('transaction_read_only') = 'on',
       (SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = %[3]s),
       has_table_privilege(%[2]s, 'INSERT') AND has_table_privilege(%[2]s, 'SELECT'),
       (SELECT pg_has_role(relowner, 'USAGE') OR relnatts > 3 FROM pg_class WHERE oid = %[2]s),
       has_any_column_privilege(c.oid, 'INSERT'), pg_relation_is_updatable(c.oid, true) & 8 = 8,
       pg_has_role(c.relowner, 'USAGE'), c.relispartition, row_security_active(c.oid),
       c.relkind IN ('v', 'f') OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '3' AND is_instead),
       (SELECT string_agg(p.prosrc || encode(t.tgargs, 'escape'), E'\n') FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid
        WHERE t.tgtype & 7 = 7 AND t.tgenabled IN ('O', 'A')
          AND t.tgrelid IN (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid)))
FROM (SELECT) one LEFT JOIN pg_class c ON c.oid = %[1]s`

// The cells of rightsQuery. Those about a table that does not exist are empty.
const (
	atRole = iota
	atReadOnly
	atMayCreate
	atMayRecord
	atMayUpgradeLog
	atMayInsert
	atTakesRows
	atOwns
	atIsPartition
	atRowSecurity
	atReroutes
	atTriggers
)

func (engine) TargetRules(s warehouse.Session, target manifests.Table, log manifests.Name) (warehouse.TargetRules, error) {
	r, err := s.One(fmt.Sprintf(rightsQuery, regclass(target.Name), regclass(log), literal(target.Name.Schema)))
	if err != nil {
		return warehouse.TargetRules{}, err
	}
	rules := warehouse.TargetRules{
		Obstacles:   missingRights(r, target.Name, log),
		TriggerText: r[atTriggers],
		HidesRows:   r.Bool(atRowSecurity),
		DivertsRows: r[atTriggers] != "" || r.Bool(atReroutes),
	}
	switch {
	case target.View:
		rules.WhyColumnsFixed = "it is a view"
	case r.Bool(atIsPartition):
		rules.WhyColumnsFixed = "it is a partition"
	case r[atOwns] == "false":
		rules.WhyColumnsFixed = "this role does not own it"
	}
	if r.Bool(atReroutes) {
		rules.WhyConstraintsUnknown = "it passes its rows on to another table"
	}
	if target.Columns != nil {
		rules.Constraints, rules.Defaults, err = readConstraints(s, target.Name)
	}
	return rules, err
}

func missingRights(r warehouse.Row, target, log manifests.Name) (obstacles []warehouse.Obstacle) {
	add := func(cause, fix string) { obstacles = append(obstacles, warehouse.TableObstacle(cause, fix)) }
	d := manifests.Postgres
	schema := d.Quote(target.Schema)
	toRole := " TO " + r[atRole] + ";"
	if r.Bool(atReadOnly) {
		add("the connection is read-only", "Point the connection at the primary, as a role that may write.")
	}
	if r[atMayCreate] == "" {
		add("the schema "+target.Schema+" does not exist", "Run: CREATE SCHEMA "+schema+";")
	}
	mustCreate := r[atMayInsert] == "" || r[atMayRecord] == ""
	if mustCreate && r[atMayCreate] == "false" {
		add("this role may not create tables in "+target.Schema, "Run: GRANT CREATE ON SCHEMA "+schema+toRole)
	}
	if r[atMayRecord] == "false" {
		add("this role may not record loads in "+log.String(), "Run: GRANT SELECT, INSERT, DELETE ON "+d.QuoteName(log)+toRole)
	}
	if r[atMayUpgradeLog] == "false" {
		add("only its owner may upgrade "+log.String(), "Append once as its owner, or run: ALTER TABLE "+d.QuoteName(log)+" OWNER"+toRole)
	}
	if r[atMayInsert] == "false" {
		add("this role may not insert into the target", "Run: GRANT INSERT ON "+d.QuoteName(target)+toRole)
	}
	if r[atTakesRows] == "false" {
		add("the target is a view that takes no rows", "Make the table behind it the feed's target.")
	}
	return obstacles
}
