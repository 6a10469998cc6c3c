package postgres

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) AsStored(value string, in manifests.Type) string {
	stored := sqltext.Cast(value, typefit.Uncollated(in).String())
	if in.Collation != "" {
		stored += " COLLATE " + manifests.Postgres.Quote(in.Collation)
	}
	return stored
}

func asText(value string) string { return sqltext.Cast(value, "text") }

// Conversions tries a cast, and then one through text, which every type has.
func (engine) Conversions(value string, from, to manifests.Type) []warehouse.Conversion {
	from, to = typefit.Uncollated(from), typefit.Uncollated(to)
	text := asText(value)
	direct := sqltext.Cast(value, to.String())
	viaText := sqltext.Cast(text, to.String())
	textDiffers := asText(viaText) + " <> " + text
	switch {
	case typefit.Fits(from, to):
		return []warehouse.Conversion{{Value: value}}
	case typefit.ChangesMeaning(from, to):
		return []warehouse.Conversion{{Value: viaText, LostIf: sqltext.True}}
	case typefit.IsTextToFraction(from, to):
		digits := asText(sqltext.Cast(asText(viaText), "numeric")) // and no exponent
		digitsDiffer := sqltext.TrimFraction(digits) + " <> " + sqltext.TrimFraction(text)
		return []warehouse.Conversion{{Value: viaText, LostIf: textDiffers + " AND " + digitsDiffer}} // the quick test first
	case to.Family == manifests.Text && !to.Array && from.Family != manifests.Float: // whose text a setting can shorten
		return []warehouse.Conversion{{Value: viaText, LostIf: textDiffers}}
	}
	return []warehouse.Conversion{
		{Value: direct, LostIf: differsWhenCastBack(direct, value, from)},
		{Value: viaText, LostIf: differsWhenCastBack(asText(viaText), value, from)},
	}
}

func differsWhenCastBack(converted, value string, from manifests.Type) string {
	back := sqltext.Cast(converted, from.String())
	switch {
	case from.Family == manifests.JSON: // whose spacing is no part of its value
		return sqltext.Cast(asText(back), "jsonb") + " <> " + sqltext.Cast(asText(value), "jsonb")
	case from.Family == manifests.Other: // which may have no equality
		return asText(back) + " <> " + asText(value)
	case from.Family == manifests.Text && !from.Array: // with no length, or the way back would cut off what the way there had added
		return asText(converted) + " IS DISTINCT FROM " + asText(value)
	}
	return back + " IS DISTINCT FROM " + value
}

// inTheWayQuery lists what keeps a column from being retyped. Its arguments are the table, the column,
// and whether the type changes family. The views on top of a view are in the way too, as they must be dropped with it.
const inTheWayQuery = `
WITH RECURSIVE family AS (
    SELECT %[1]s::oid AS oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid
), col AS (
    SELECT a.* FROM pg_attribute a JOIN family ON a.attrelid = family.oid WHERE a.attname = %[2]s
), users AS (
    SELECT d.* FROM pg_depend d
    JOIN col ON d.refclassid = 'pg_class'::regclass AND d.refobjid = col.attrelid AND d.refobjsubid = col.attnum
), views AS (
    SELECT r.ev_class AS oid FROM users u
    JOIN pg_rewrite r ON u.classid = 'pg_rewrite'::regclass AND r.oid = u.objid AND r.ev_type = '1'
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
   OR %[3]t AND classid = 'pg_class'::regclass
          AND (SELECT indexprs IS NOT NULL OR indpred IS NOT NULL FROM pg_index WHERE indexrelid = u.objid)
UNION
SELECT 'the partition key of ' || d.objid::regclass FROM pg_depend d
JOIN col ON d.classid = 'pg_class'::regclass AND d.objid = col.attrelid AND d.objsubid = col.attnum
  AND d.refobjid = d.objid AND d.deptype = 'i'
UNION
SELECT pg_describe_object('pg_class'::regclass, a.attrelid, a.attnum) FROM pg_attribute a
JOIN pg_type t ON a.atttypid IN (t.oid, t.typarray) JOIN family ON t.typrelid = family.oid
JOIN pg_class c ON c.oid = a.attrelid AND c.relkind <> 'v'
UNION
SELECT CASE WHEN attinhcount > 0 THEN 'the table that it is inherited from'
            WHEN t.typtype = 'd' THEN 'domain ' || t.typname ELSE 'its identity' END
FROM col JOIN pg_type t ON t.oid = atttypid
WHERE attrelid = %[1]s AND (attinhcount > 0 OR t.typtype = 'd' OR %[3]t AND attidentity <> '')
ORDER BY 1`

func (e engine) ChangeType(
	s warehouse.Session, table manifests.Name, column manifests.Column, to manifests.Type,
) (warehouse.TypeChange, error) {
	name := s.Dialect.Quote(column.Name)
	statement := "ALTER TABLE " + s.Dialect.QuoteName(table) + " ALTER COLUMN " + name + " TYPE " + e.LoadSyntax().Declare(to)
	widens := typefit.Widens(column.Type, to)
	if !widens {
		statement += " USING " + name + "::" + typefit.Uncollated(to).String()
	}
	change := warehouse.TypeChange{Statements: []string{statement}, InPlace: widens}
	query := fmt.Sprintf(inTheWayQuery, regclass(table), literal(column.Name), column.Type.Family != to.Family)
	err := s.Each(query, func(r warehouse.Row) { change.InTheWay = append(change.InTheWay, r[0]) })
	return change, err
}
