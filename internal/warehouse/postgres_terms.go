package warehouse

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// postgresLoadRights says what this role may do. Its arguments are the target, the table of loads, and their schema.
const postgresLoadRights = `
SELECT quote_ident(current_user), current_setting('transaction_read_only') = 'on',
       (SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = %[3]s),
       has_table_privilege(%[2]s, 'INSERT') AND has_table_privilege(%[2]s, 'SELECT'),
       (SELECT pg_has_role(relowner, 'USAGE') OR relnatts > 3 FROM pg_class WHERE oid = %[2]s),
       has_any_column_privilege(c.oid, 'INSERT'), pg_relation_is_updatable(c.oid, true) & 8 = 8,
       pg_has_role(c.relowner, 'USAGE'), c.relispartition, row_security_active(c.oid),
       c.relkind IN ('v', 'f') OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '3' AND is_instead),
       (SELECT string_agg(p.prosrc || encode(t.tgargs, 'escape'), E'\n') FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid
        WHERE t.tgtype & 7 = 7 AND t.tgenabled IN ('O', 'A') AND t.tgrelid IN (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid)))
FROM (SELECT) one LEFT JOIN pg_class c ON c.oid = %[1]s`

// The cells of postgresLoadRights. Those about a table that does not exist are empty.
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

func (e postgres) terms(s session, target manifests.Table, log manifests.Name) (t terms, err error) {
	r, err := s.one(fmt.Sprintf(postgresLoadRights, s.regclass(target.Name), s.regclass(log), s.literal(target.Name.Schema)))
	if err != nil {
		return t, err
	}
	t.closed = e.closedBy(r, target.Name, log)
	t.triggers, t.hidesRows, t.diverts = r[atTriggers], isTrue(r[atRowSecurity]), r[atTriggers] != "" || isTrue(r[atReroutes])
	switch {
	case target.View:
		t.frozen = "it is a view"
	case isTrue(r[atIsPartition]):
		t.frozen = "it is a partition"
	case r[atOwns] == "false":
		t.frozen = "this role does not own it"
	}
	if isTrue(r[atReroutes]) {
		t.opaque = "it passes its rows on to another table"
	}
	if target.Columns == nil {
		return t, nil
	}
	err = e.readConstraints(s, target, &t)
	return t, err
}

func (postgres) closedBy(r row, target, log manifests.Name) (closed []Obstacle) {
	q := manifests.Postgres.QuoteName
	schema, role, creates := manifests.Postgres.Quote(target.Schema), r[atRole], r[atMayInsert] == "" || r[atMayRecord] == ""
	for _, c := range [...]struct {
		applies    bool
		cause, fix string
	}{
		{isTrue(r[atReadOnly]), "the connection is read-only", "Point the connection at the primary, as a role that may write."},
		{r[atMayCreate] == "", "the schema " + target.Schema + " does not exist", "Run: CREATE SCHEMA " + schema + ";"},
		{creates && r[atMayCreate] == "false", "this role may not create tables in " + target.Schema, "Run: GRANT CREATE ON SCHEMA " + schema + " TO " + role + ";"},
		{r[atMayRecord] == "false", "this role may not record loads in " + log.String(), "Run: GRANT SELECT, INSERT, DELETE ON " + q(log) + " TO " + role + ";"},
		{r[atMayUpgradeLog] == "false", "only its owner may upgrade " + log.String(), "Append once as its owner, or run: ALTER TABLE " + q(log) + " OWNER TO " + role + ";"},
		{r[atMayInsert] == "false", "this role may not insert into the target", "Run: GRANT INSERT ON " + q(target) + " TO " + role + ";"},
		{r[atTakesRows] == "false", "the target is a view that takes no rows", "Make the table behind it the feed's target."},
	} {
		if c.applies {
			closed = append(closed, Obstacle{Subject: c.cause, Cause: c.cause, Fix: c.fix})
		}
	}
	return closed
}

// postgresConstraints gives each as its kind, name, condition, keys, scope, other table, and the keys or operators that go with that.
// A partition's own constraints are for the rows that go to it. A default is left out if working it out would change something.
const postgresConstraints = `
WITH RECURSIVE parts AS (
    SELECT %[1]s::oid AS oid, NULL AS scope, true AS top
  UNION ALL
    SELECT relid, pg_get_partition_constraintdef(relid), false FROM pg_partition_tree(%[1]s) WHERE level > 0
), domains AS (
    SELECT attname, atttypid AS oid FROM pg_attribute WHERE attrelid = %[1]s AND attnum > 0 AND NOT attisdropped
  UNION ALL
    SELECT attname, typbasetype FROM domains JOIN pg_type USING (oid) WHERE typtype = 'd'
)
SELECT 'check', conname::text, pg_get_expr(conbin, conrelid), NULL::json, scope, NULL, NULL::json
FROM parts JOIN pg_constraint ON conrelid = parts.oid WHERE contype = 'c' AND (top OR coninhcount = 0)
UNION ALL
SELECT 'check', conname::text, format('(SELECT %%s FROM (SELECT %%I AS value) domain)', pg_get_expr(conbin, 0), attname), NULL, NULL, NULL, NULL
FROM domains JOIN pg_constraint ON contypid = domains.oid WHERE contype = 'c'
UNION ALL
SELECT 'check', format('NOT NULL on %%s', parts.oid::regclass), format('%%I IS NOT NULL', a.attname), NULL, scope, NULL, NULL
FROM parts JOIN pg_attribute a ON a.attrelid = parts.oid JOIN pg_attribute above ON above.attrelid = %[1]s AND above.attname = a.attname
WHERE a.attnotnull AND NOT above.attnotnull
UNION ALL
SELECT 'partition', 'the partitions', coalesce(string_agg(coalesce(pg_get_partition_constraintdef(relid), 'true'), ' OR ' ORDER BY relid::oid DESC)
       FILTER (WHERE isleaf), 'false'), NULL, NULL, NULL, NULL
FROM pg_partition_tree(%[1]s) HAVING count(*) > 0
UNION ALL
SELECT CASE WHEN i.indisexclusion THEN 'exclude' WHEN to_json(i) ->> 'indnullsnotdistinct' = 'true' THEN 'unique nulls' ELSE 'unique' END,
       c.relname::text, NULL, (SELECT json_agg(pg_get_indexdef(i.indexrelid, n, false) ORDER BY n) FROM generate_series(1, i.indnkeyatts) n),
       nullif(concat_ws(' AND ', scope, pg_get_expr(i.indpred, i.indrelid)), ''),
       CASE WHEN NOT top OR c.relkind = 'i' THEN 'ONLY ' || parts.oid::regclass END,
       (SELECT json_agg(format('OPERATOR(%%s.%%s)', o.oprnamespace::regnamespace, o.oprname) ORDER BY n)
        FROM pg_constraint x, unnest(x.conexclop) WITH ORDINALITY e (op, n) JOIN pg_operator o ON o.oid = e.op WHERE x.conindid = i.indexrelid)
FROM parts JOIN pg_index i ON i.indrelid = parts.oid JOIN pg_class c ON c.oid = i.indexrelid
WHERE (i.indisunique OR i.indisexclusion) AND i.indisready AND (top OR NOT c.relispartition)
UNION ALL
SELECT kind, conname::text, format('num_nulls(%%s) IN (0, %%s)', array_to_string(k.own, ', '), cardinality(k.own)), to_json(k.own), scope,
       nullif(confrelid, %[1]s)::regclass::text, to_json(k.theirs)
FROM parts JOIN pg_constraint f ON conrelid = parts.oid,
     LATERAL (SELECT array_agg(quote_ident(a.attname) ORDER BY n) AS own, array_agg(quote_ident(b.attname) ORDER BY n) AS theirs
              FROM unnest(conkey, confkey) WITH ORDINALITY pair (mine, yours, n)
              JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = mine JOIN pg_attribute b ON b.attrelid = confrelid AND b.attnum = yours) k,
     unnest(ARRAY['foreign', 'check']) kind
WHERE contype = 'f' AND (conparentid = 0 OR top AND (SELECT conrelid FROM pg_constraint WHERE oid = f.conparentid) <> conrelid)
  AND to_json(f) ->> 'conenforced' IS DISTINCT FROM 'false' AND to_json(f) ->> 'conperiod' IS DISTINCT FROM 'true'
  AND CASE kind WHEN 'check' THEN confmatchtype = 'f' ELSE NOT row_security_active(confrelid) END
UNION ALL
SELECT 'default', attname::text, pg_get_expr(adbin, adrelid), NULL, NULL, NULL, NULL
FROM pg_attrdef d JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
WHERE adrelid = %[1]s AND attgenerated = '' AND pg_get_expr(adbin, adrelid) NOT LIKE '%%nextval(%%' AND NOT EXISTS (
    SELECT FROM pg_depend JOIN pg_proc p ON refclassid = 'pg_proc'::regclass AND p.oid = refobjid
    WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND p.provolatile = 'v')
ORDER BY 1, 2`

var postgresKinds = map[string]constraintKind{
	"check": checked, "partition": partitioned, "unique": unique, "unique nulls": unique, "exclude": exclusive, "foreign": foreign,
}

// amongNulls is the part of a key with NULLS NOT DISTINCT that equality would miss.
func amongNulls(c constraint) constraint {
	c.name, c.scope = c.name+", in which NULLs are equal", allOf(c.scope, "num_nulls("+list(c.keys)+") > 0")
	c.keys = mapped(c.keys, func(key string) string { return "quote_nullable(" + cast(key, "text") + ")" })
	return c
}

func (postgres) readConstraints(s session, target manifests.Table, t *terms) error {
	items := func(cell string) (all []string) {
		_ = json.NewDecoder(strings.NewReader(cell)).Decode(&all) // NULL is none
		return all
	}
	return s.each(fmt.Sprintf(postgresConstraints, s.regclass(target.Name)), func(r row) {
		c := constraint{kind: postgresKinds[r[0]], name: r[1], condition: r[2], keys: items(r[3]), scope: r[4], table: r[5]}
		switch {
		case r[0] == "default":
			t.defaults = append(t.defaults, fill{Column: manifests.Column{Name: r[1]}, conversion: conversion{value: r[2]}})
			return
		case r[0] == "unique nulls":
			t.constraints = append(t.constraints, amongNulls(c))
		case c.kind == foreign:
			c.condition, c.parentKeys = "", items(r[6])
		case c.kind == exclusive:
			c.operators = items(r[6])
		}
		t.constraints = append(t.constraints, c)
	})
}
