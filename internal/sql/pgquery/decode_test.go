package pgquery

import (
	"os"
	"path/filepath"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
)

// FuzzDecode has the library's own slow route as its judge. $MORE_SQL is a glob of further seeds.
func FuzzDecode(f *testing.F) {
	for _, sql := range []string{
		`SELECT DISTINCT -1, - /* 7 */ (2), 0, 1.5, true, false, NULL, '', E'"\\\n<é', B'1', a[1:], t.*, $1, x::numeric(5, -2), ` +
			`interval '1' day FROM ONLY t ORDER BY 1 DESC NULLS LAST`,
		`WITH RECURSIVE r (n) AS MATERIALIZED (VALUES (1) UNION ALL TABLE r) CYCLE n SET c USING p SELECT sum(n) FILTER (WHERE n
		BETWEEN 1 AND 2) OVER (ROWS 1 PRECEDING)
		 FROM r NATURAL LEFT JOIN ROWS FROM (f(), g() AS (a int)) WITH ORDINALITY s GROUP BY ROLLUP (a, ()) FETCH FIRST 1 ROW WITH
		TIES FOR UPDATE`,
		`MERGE INTO t USING u ON true WHEN MATCHED THEN DELETE; INSERT INTO t DEFAULT VALUES ON CONFLICT DO NOTHING; COPY t TO ` +
			`STDOUT (HEADER)`,
		`CREATE TABLE t (a int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, b text[] COLLATE "C", LIKE u INCLUDING ALL) PARTITION BY ` +
			`LIST (a); ALTER TABLE t DROP a; DROP VIEW v`,
	} {
		f.Add(sql)
	}
	for _, pattern := range []string{"../../../testdata/example/*/*.sql", os.Getenv("MORE_SQL")} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			sql, _ := os.ReadFile(file)
			f.Add(string(sql))
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if len(sql) > 20_000 { // which could be deep enough to crash C
			return
		}
		if want, err := pg.Parse(sql); err == nil {
			if got, _ := parseTree(sql); !proto.Equal(got, want) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		}
	})
}
