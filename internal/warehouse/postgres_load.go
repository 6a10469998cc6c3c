package warehouse

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/manifests"
)

func (s session) regclass(table manifests.Name) string {
	return "to_regclass(" + s.literal(s.Dialect.QuoteName(table)) + ")"
}

// checksum hashes the binary form of each row, since the text depends on the time zone and the styles of dates and floats.
func (postgres) checksum(s session, table manifests.Name, columns []manifests.Column) (string, error) {
	var worded []string // enums, whose type gets a new number when it is made again, and types that have no binary form
	if slices.ContainsFunc(columns, func(c manifests.Column) bool { return c.Type.Family == manifests.Other }) {
		err := s.each(`SELECT a.attname FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
			JOIN pg_type part ON part.oid IN (t.oid, t.typelem, t.typbasetype)
			WHERE a.attrelid = `+s.regclass(table)+` AND (part.typtype = 'e' OR part.typsend = 0)`,
			func(r row) { worded = append(worded, r[0]) })
		if err != nil {
			return "", err
		}
	}
	cells := mapped(columns, func(c manifests.Column) string {
		if slices.Contains(worded, c.Name) {
			return s.asText("s." + s.Dialect.Quote(c.Name))
		}
		return "s." + s.Dialect.Quote(c.Name)
	})
	return "sum(hash_array_extended(ARRAY[record_send(ROW(" + list(cells) + "))], 0))", nil
}

func (postgres) stored(value string, in manifests.Type) string {
	collation := in.Collation
	if in.Collation = ""; collation != "" {
		return cast(value, in.String()) + " COLLATE " + manifests.Postgres.Quote(collation)
	}
	return cast(value, in.String())
}

// conversions tries a cast, and then one through text, which every type has.
func (postgres) conversions(value string, from, to manifests.Type) []conversion {
	from.Collation, to.Collation = "", ""
	text := cast(value, "text")
	direct, spelled := cast(value, to.String()), cast(text, to.String())
	switch {
	case holds(to, from):
		return []conversion{{value: value}}
	case changesMeaning(from, to):
		return []conversion{{spelled, always}}
	case spellsFraction(from, to):
		digits := cast(cast(cast(spelled, "text"), "numeric"), "text") // and no exponent
		return []conversion{{spelled, unpadded(digits) + " <> " + unpadded(text) + " AND " + cast(spelled, "text") + " <> " + text}}
	case to.Family == manifests.Text && !to.Array && from.Family != manifests.Float: // whose text a setting can shorten
		return []conversion{{spelled, cast(spelled, "text") + " <> " + text}}
	}
	differs := func(back string) string {
		switch from.Family {
		case manifests.JSON: // whose spacing is no part of its value
			return cast(cast(back, "text"), "jsonb") + " <> " + cast(text, "jsonb")
		case manifests.Other: // which may have no equality
			return cast(back, "text") + " <> " + text
		}
		return back + " IS DISTINCT FROM " + value
	}
	// The way back has no length, or it would cut off what the way there had added.
	back := from.String()
	if from.Family == manifests.Text && !from.Array {
		back, value = "text", text
	}
	return []conversion{{direct, differs(cast(direct, back))}, {spelled, differs(cast(cast(spelled, "text"), back))}}
}

// postgresInTheWay lists what keeps a column from being retyped. Its arguments are the table, the column,
// and whether the type changes family. The views on top of a view are in the way too, as they must be dropped with it.
const postgresInTheWay = `
WITH RECURSIVE kin AS (
    SELECT %[1]s::oid AS oid UNION SELECT inhrelid FROM pg_inherits JOIN kin ON inhparent = kin.oid
), col AS (
    SELECT a.* FROM pg_attribute a JOIN kin ON a.attrelid = kin.oid WHERE a.attname = %[2]s
), users AS (
    SELECT d.* FROM pg_depend d JOIN col ON d.refclassid = 'pg_class'::regclass AND d.refobjid = col.attrelid AND d.refobjsubid = col.attnum
), views AS (
    SELECT r.ev_class AS oid FROM users u JOIN pg_rewrite r ON u.classid = 'pg_rewrite'::regclass AND r.oid = u.objid AND r.ev_type = '1'
  UNION
    SELECT r.ev_class FROM views v
    JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = v.oid AND d.classid = 'pg_rewrite'::regclass
    JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_type = '1'
)
SELECT pg_describe_object('pg_class'::regclass, oid, 0) FROM views
UNION
SELECT pg_describe_object(classid, objid, objsubid) FROM users u
WHERE classid IN ('pg_trigger'::regclass, 'pg_policy'::regclass, 'pg_proc'::regclass, 'pg_publication_rel'::regclass)
   OR classid = 'pg_rewrite'::regclass AND (SELECT ev_type FROM pg_rewrite WHERE oid = u.objid) <> '1'
   OR classid = 'pg_attrdef'::regclass AND (SELECT adnum FROM pg_attrdef WHERE oid = u.objid) <> u.refobjsubid
   OR classid = 'pg_class'::regclass AND objsubid > 0
   OR %[3]t AND classid = 'pg_constraint'::regclass AND (SELECT contype FROM pg_constraint WHERE oid = u.objid) IN ('c', 'f', 'x')
   OR %[3]t AND classid = 'pg_class'::regclass AND (SELECT indexprs IS NOT NULL OR indpred IS NOT NULL FROM pg_index WHERE indexrelid = u.objid)
UNION
SELECT 'the partition key of ' || d.objid::regclass FROM pg_depend d
JOIN col ON d.classid = 'pg_class'::regclass AND d.objid = col.attrelid AND d.objsubid = col.attnum AND d.refobjid = d.objid AND d.deptype = 'i'
UNION
SELECT pg_describe_object('pg_class'::regclass, a.attrelid, a.attnum) FROM pg_attribute a
JOIN pg_type t ON a.atttypid IN (t.oid, t.typarray) JOIN kin ON t.typrelid = kin.oid JOIN pg_class c ON c.oid = a.attrelid AND c.relkind <> 'v'
UNION
SELECT CASE WHEN attinhcount > 0 THEN 'the table that it is inherited from' WHEN t.typtype = 'd' THEN 'domain ' || t.typname ELSE 'its identity' END
FROM col JOIN pg_type t ON t.oid = atttypid WHERE attrelid = %[1]s AND (attinhcount > 0 OR t.typtype = 'd' OR %[3]t AND attidentity <> '')
ORDER BY 1`

func (postgres) retyping(s session, table manifests.Name, column manifests.Column, to manifests.Type) (r retyping, err error) {
	name := s.Dialect.Quote(column.Name)
	statement := "ALTER TABLE " + s.Dialect.QuoteName(table) + " ALTER COLUMN " + name + " TYPE " + s.declare(to)
	if r.inPlace = compareValues(column.Type, to) == manifests.Widened; !r.inPlace {
		to.Collation = ""
		statement += " USING " + name + "::" + to.String()
	}
	r.statements = []string{statement}
	query := fmt.Sprintf(postgresInTheWay, s.regclass(table), s.literal(column.Name), column.Type.Family != to.Family)
	err = s.each(query, func(found row) { r.inTheWay = append(r.inTheWay, found[0]) })
	return r, err
}

func (postgres) limitWaits(session) error { return nil } // behind a pooler, a setting may only last for a transaction

// takeTurn also has the server watch the connection, so that a killed append does not keep its locks to the end of the insert.
func (postgres) takeTurn(s session, table manifests.Name) error {
	if _, err := s.exec("SELECT pg_advisory_xact_lock(hashtext('feedgate_appends'), hashtext(" + s.literal(table.String()) + "))"); err != nil {
		return err
	}
	_, err := s.exec(fmt.Sprintf(`SELECT set_config(name, CASE name WHEN 'lock_timeout' THEN '%d' ELSE '1000' END, true) FROM pg_settings
		WHERE name = 'lock_timeout' OR name = 'client_connection_check_interval' AND version() LIKE '%%linux%%'`, max(1, s.lockTimeout.Milliseconds())))
	return err
}

func (postgres) endTurn(session) error { return nil }

func (postgres) upgradeLog(s session, log appendLog) ([]string, error) {
	r, err := s.one("SELECT min(conname) FROM pg_constraint WHERE contype = 'p' AND conrelid = " + s.regclass(log.table.Name))
	if err != nil {
		return nil, err
	}
	return []string{log.alterInPlace("DROP CONSTRAINT " + s.Dialect.Quote(r[0]))}, nil
}
