package manifests

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseDDL(t *testing.T) {
	for _, c := range []struct {
		dialect   Dialect
		sql, want string
	}{
		{Postgres, `CREATE TABLE t (a serial PRIMARY KEY, b text); ALTER TABLE t RENAME b TO c;
			ALTER TABLE t ADD d date NOT NULL, ALTER c TYPE varchar(9);
			CREATE INDEX ON t (c); ALTER TABLE t RENAME TO u;
			-- +goose Down
			DROP TABLE u;`, "u[a](a serial!, c varchar(9), d date!)"},
		{Postgres, `CREATE DOMAIN code AS varchar(2) NOT NULL; CREATE TABLE p (a code) PARTITION BY LIST (a);
			CREATE TABLE c PARTITION OF p DEFAULT;
			ALTER TABLE p ADD b int`, "p[](a varchar(2)!, b integer) c[](a varchar(2)!, b integer)"},
		{Snowflake, `create or replace TRANSIENT TABLE DB.S.T cluster by (A)
			(A NUMBER(38,0) NOT NULL autoincrement start 1 increment 1, "b" VARIANT COMMENT 'x', primary key (A));`,
			"DB.S.T[A](A number(38,0)!, b variant)"},
		{MySQL, "CREATE TABLE `t` (`a` int(11) unsigned NOT NULL AUTO_INCREMENT, b text, KEY k (a), PRIMARY KEY (`a`)) ENGINE=InnoDB; " +
			"ALTER TABLE t CHANGE b c date FIRST",
			"t[a](c date, a int(11) unsigned!)"},
		{Postgres, "CREATE TABLE t (a int);\nALTER TABLE t DROP b", `s.sql:2:1: table t has no column "b"`},
		{Postgres, "CREATE TABLE t (a int,\n  b int int)", `s.sql:2:9: syntax error at "int"`},
		{Postgres, "CREATE TABLE t (a int); DO $$ BEGIN ALTER TABLE t DROP COLUMN a; END $$",
			"s.sql:1:25: a DO block may change tables, and cannot be followed"},
	} {
		schema, err := ParseDDL([]Script{{"s.sql", c.sql}}, c.dialect, nil)
		var got []string
		for _, table := range schema.Tables {
			var columns []string
			for _, column := range table.Columns {
				columns = append(columns, fmt.Sprint(column.Name, " ", column.Type, map[bool]string{true: "!"}[column.NotNull]))
			}
			got = append(got, fmt.Sprintf("%s%s(%s)", table.Name, table.PrimaryKey, strings.Join(columns, ", ")))
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql, got, c.want)
		}
	}
}

func TestAnUnknownDialectIsAnError(t *testing.T) {
	_, ddl := ParseDDL(nil, "postgers", nil)
	_, name := ParseName("t", "postgers")
	_, manifest := ParseManifest("m.toml", nil, "postgers")
	_, contract := ParseContract("c.yaml", nil, "postgers")
	for i, err := range []error{ddl, name, manifest, contract} {
		if !strings.HasPrefix(fmt.Sprint(err), `unknown dialect "postgers"`) {
			t.Errorf("parser %d: got %v", i, err)
		}
	}
}
