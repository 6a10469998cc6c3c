package postgres

import (
	"encoding/json"
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// constraintsQuery gives each one's kind, name, condition, keys, scope, other table, and that table's keys or the operators.
//
// A partition's own constraints are for the rows that go to it.
// A default is left out if working it out would change something.
const constraintsQuery = `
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
  AND to_json(pg_constraint) ->> 'conenforced' IS DISTINCT FROM 'false'
UNION ALL
SELECT 'check', conname::text,
       format('(SELECT %%s FROM (SELECT %%I AS value) domain)', pg_get_expr(conbin, 0), attname), NULL, NULL, NULL, NULL
FROM domains JOIN pg_constraint ON contypid = domains.oid WHERE contype = 'c'
UNION ALL
SELECT 'check', format('NOT NULL on %%s', parts.oid::regclass), format('%%I IS NOT NULL', a.attname), NULL, scope, NULL, NULL
FROM parts JOIN pg_attribute a ON a.attrelid = parts.oid
JOIN pg_attribute above ON above.attrelid = %[1]s AND above.attname = a.attname
WHERE a.attnotnull AND NOT above.attnotnull
UNION ALL
SELECT 'partition', 'the partitions',
       coalesce(string_agg(coalesce(pg_get_partition_constraintdef(relid), 'true'), ' OR ' ORDER BY relid::oid DESC)
       FILTER (WHERE isleaf), 'false'), NULL, NULL, NULL, NULL
FROM pg_partition_tree(%[1]s) HAVING count(*) > 0
UNION ALL
SELECT CASE WHEN i.indisexclusion THEN 'exclude'
            WHEN to_json(i) ->> 'indnullsnotdistinct' = 'true' THEN 'unique nulls' ELSE 'unique' END,
       c.relname::text, NULL,
       (SELECT json_agg(pg_get_indexdef(i.indexrelid, n, false) ORDER BY n) FROM generate_series(1, i.indnkeyatts) n),
       nullif(concat_ws(' AND ', scope, pg_get_expr(i.indpred, i.indrelid)), ''),
       CASE WHEN NOT top OR c.relkind = 'i' THEN 'ONLY ' || parts.oid::regclass END,
       (SELECT json_agg(format('OPERATOR(%%s.%%s)', o.oprnamespace::regnamespace, o.oprname) ORDER BY n)
        FROM pg_constraint x, unnest(x.conexclop) WITH ORDINALITY e (op, n) JOIN pg_operator o ON o.oid = e.op
        WHERE x.conindid = i.indexrelid)
FROM parts JOIN pg_index i ON i.indrelid = parts.oid JOIN pg_class c ON c.oid = i.indexrelid
WHERE (i.indisunique OR i.indisexclusion) AND i.indisready AND (top OR NOT c.relispartition)
UNION ALL
SELECT kind, conname::text, format('num_nulls(%%s) IN (0, %%s)', array_to_string(k.own, ', '), cardinality(k.own)),
       to_json(k.own), scope,
       nullif(confrelid, %[1]s)::regclass::text, to_json(k.theirs)
FROM parts JOIN pg_constraint f ON conrelid = parts.oid,
     LATERAL (SELECT array_agg(quote_ident(a.attname) ORDER BY n) AS own, array_agg(quote_ident(b.attname) ORDER BY n) AS theirs
              FROM unnest(conkey, confkey) WITH ORDINALITY pair (mine, yours, n)
              JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = mine
              JOIN pg_attribute b ON b.attrelid = confrelid AND b.attnum = yours) k,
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

func readConstraints(s warehouse.Session, table manifests.Name) (all []warehouse.Constraint, defaults []warehouse.Default, err error) {
	err = s.Each(fmt.Sprintf(constraintsQuery, regclass(table)), func(r warehouse.Row) {
		c := warehouse.Constraint{Name: r[1], Condition: r[2], Keys: jsonStrings(r[3]), Scope: r[4], Table: r[5]}
		switch r[0] {
		case "default":
			defaults = append(defaults, warehouse.Default{Column: r[1], Value: r[2]})
			return
		case "check":
			c.Kind = warehouse.Check
		case "partition":
			c.Kind = warehouse.Partition
		case "unique":
			c.Kind = warehouse.Unique
		case "unique nulls":
			c.Kind = warehouse.Unique
			all = append(all, amongNulls(c))
		case "exclude":
			c.Kind = warehouse.Exclusion
			c.Operators = jsonStrings(r[6])
		case "foreign":
			c.Kind = warehouse.ForeignKey
			c.Condition = ""
			c.ParentKeys = jsonStrings(r[6])
		}
		all = append(all, c)
	})
	return all, defaults, err
}

func jsonStrings(cell string) (all []string) {
	_ = json.Unmarshal([]byte(cell), &all) // NULL is none
	return all
}

// amongNulls is the part of a key with NULLS NOT DISTINCT that equality would miss.
func amongNulls(c warehouse.Constraint) warehouse.Constraint {
	c.Name += ", in which NULLs are equal"
	c.Scope = sqltext.AllOf(c.Scope, "num_nulls("+sqltext.List(c.Keys)+") > 0")
	c.Keys = sqltext.Map(c.Keys, func(key string) string { return "quote_nullable(" + asText(key) + ")" })
	return c
}
