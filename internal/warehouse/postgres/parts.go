package postgres

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// partsQuery goes by size, which needs no grant. It does not ask for that of a locked table, since it would have to wait.
const partsQuery = `
WITH RECURSIVE below (top, part) AS (
    SELECT inhparent, inhrelid FROM pg_inherits UNION SELECT top, inhrelid FROM below JOIN pg_inherits ON inhparent = part
), locked AS MATERIALIZED (SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock')
SELECT n.nspname, t.relname, pn.nspname || '.' || p.relname,
       CASE WHEN p.relkind = 'f' OR p.reltuples > 0 OR p.oid IN (TABLE locked) THEN true ELSE pg_relation_size(p.oid) > 0 END
FROM below JOIN pg_class t ON t.oid = top JOIN pg_namespace n ON n.oid = t.relnamespace
JOIN pg_class p ON p.oid = part AND p.relkind IN ('r', 'f') JOIN pg_namespace pn ON pn.oid = p.relnamespace
WHERE n.nspname IN (%s) ORDER BY 3`

func (engine) Parts(s warehouse.Session, schemas []manifests.Name) (map[manifests.Name][]warehouse.Part, error) {
	parts := map[manifests.Name][]warehouse.Part{}
	names := sqltext.ListOf(schemas, func(n manifests.Name) string { return literal(n.Schema) })
	err := s.Each(fmt.Sprintf(partsQuery, names), func(r warehouse.Row) {
		table := manifests.NameOf(r[0], r[1])
		parts[table] = append(parts[table], warehouse.Part{Name: r[2], Filled: r.Bool(3)})
	})
	return parts, err
}
