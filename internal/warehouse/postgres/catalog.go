package postgres

import (
	"encoding/json"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

const userSchemas = `n.nspname NOT IN ('pg_catalog', 'information_schema') AND n.nspname !~ '^pg_(toast|temp)'`

// catalogQuery reads pg_attribute, since information_schema hides ungranted columns and materialized views.
// A domain counts as its base type, and a composite type, whose number is a user's, has its attributes.
// The first row is the search path.
const catalogQuery = `
WITH RECURSIVE domains AS (
    SELECT oid, typbasetype AS base, typtypmod AS modifier, typnotnull AS required, typdefault IS NOT NULL AS filled
    FROM pg_type WHERE typtype = 'd'
  UNION ALL
    SELECT d.oid, t.typbasetype, greatest(d.modifier, t.typtypmod), d.required OR t.typnotnull, d.filled OR t.typdefault IS NOT NULL
    FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype = 'd'
)
SELECT '', n.nspname, c.relname, c.relkind IN ('v', 'm'), a.attname,
       format_type(coalesce(d.base, a.atttypid), coalesce(d.modifier, a.atttypmod))
         || coalesce(' collate ' || nullif(o.collname, 'default'), ''),
       a.attnotnull OR coalesce(d.required, false),
       a.atthasdef OR a.attidentity <> '' OR coalesce(d.filled, false),
       array_position(k.conkey, a.attnum),
       CASE WHEN a.attgenerated <> ''
            THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum) END,
       a.attnum,
       (SELECT json_agg(json_build_array(f.attname, format_type(f.atttypid, f.atttypmod)) ORDER BY f.attnum)
        FROM pg_type t JOIN pg_attribute f ON f.attrelid = t.typrelid AND f.attnum > 0 AND NOT f.attisdropped
        WHERE a.atttypid >= 16384 AND t.oid = a.atttypid)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN domains d ON d.oid = a.atttypid AND d.base NOT IN (SELECT oid FROM pg_type WHERE typtype = 'd')
LEFT JOIN pg_collation o ON o.oid = a.attcollation
LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND ` + userSchemas + `
UNION ALL
SELECT '', '', '', false, s, '', false, false, 0, '', i, NULL FROM unnest(current_schemas(false)) WITH ORDINALITY p (s, i)
ORDER BY 2, 3, 11`

func (engine) Catalog(s warehouse.Session, _ []manifests.Name) (warehouse.Catalog, error) {
	b := warehouse.NewCatalogBuilder(s.Dialect)
	err := s.Each(catalogQuery, func(r warehouse.Row) {
		c, rest := warehouse.ReadCatalogColumn(r)
		c.Fields = attributes(rest[1])
		if c.Table.Table == "" {
			b.SearchPath = append(b.SearchPath, manifests.NameOf(c.Name).Quoted(s.Dialect))
		} else {
			b.Add(c)
		}
	})
	return b.Finish(), err
}

func attributes(list string) (fields []manifests.Field) {
	var pairs [][2]string
	if list == "" || json.Unmarshal([]byte(list), &pairs) != nil {
		return nil
	}
	fields = []manifests.Field{{}}
	for _, pair := range pairs {
		fields = append(fields, manifests.Field{Path: manifests.Path{pair[0]}, Type: manifests.ParseType(pair[1], manifests.Postgres)})
	}
	return fields
}

// definitionsQuery leaves out what belongs to extensions, and the trigger functions that no trigger runs.
// A partition, or a table that inherits, is given as a copy of its parent.
const definitionsQuery = `
SELECT n.nspname, c.relname, format('CREATE VIEW %I.%I AS', n.nspname, c.relname) || pg_get_viewdef(c.oid)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('v', 'm') AND ` + userSchemas + `
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
UNION ALL
SELECT n.nspname, p.proname, pg_get_functiondef(p.oid)
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
WHERE p.prokind IN ('f', 'p') AND l.lanname NOT IN ('c', 'internal') AND ` + userSchemas + `
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e')
  AND (p.prorettype <> 'trigger'::regtype OR EXISTS (SELECT FROM pg_trigger WHERE tgfoid = p.oid))
UNION ALL
SELECT n.nspname, d.name, d.text
FROM (
    SELECT tgrelid, tgname, pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
  UNION ALL
    SELECT ev_class, rulename, pg_get_ruledef(oid) FROM pg_rewrite WHERE rulename <> '_RETURN'
  UNION ALL
    SELECT polrelid, polname, format('CREATE POLICY %I ON %s USING (%s) WITH CHECK (%s)', polname, polrelid::regclass,
           coalesce(pg_get_expr(polqual, polrelid), 'true'), coalesce(pg_get_expr(polwithcheck, polrelid), 'true'))
    FROM pg_policy
  UNION ALL
    SELECT inhrelid, child.relname, format('CREATE TABLE %I (LIKE %I.%I)', child.relname, home.nspname, parent.relname)
    FROM pg_inherits
    JOIN pg_class child ON child.oid = inhrelid AND child.relkind IN ('r', 'p', 'f')
    JOIN pg_class parent ON parent.oid = inhparent
    JOIN pg_namespace home ON home.oid = parent.relnamespace
) d (owner, name, text)
JOIN pg_class c ON c.oid = d.owner JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE ` + userSchemas + `
ORDER BY 1, 2, 3`

func (engine) Definitions(s warehouse.Session, _ warehouse.Catalog) (all manifests.Schema, err error) {
	err = s.Each(definitionsQuery, func(r warehouse.Row) {
		all.Definitions = append(all.Definitions, manifests.Definition{Name: manifests.NameOf(r[0], r[1]), SQL: r[2]})
	})
	return all, err
}
