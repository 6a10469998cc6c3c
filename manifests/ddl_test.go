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
		{Snowflake, `CREATE TABLE t (a date); CREATE TABLE u CLONE t; ALTER TABLE u ADD b date, c date; ALTER TABLE t SWAP WITH u;
			ALTER TABLE u RENAME TO s.v; CREATE STREAM n ON VIEW w`, "S.V[](A date) T[](A date, B date, C date)"},
		{MySQL, "CREATE TABLE t (a date); CREATE TABLE u (b date); RENAME TABLE t TO v, u TO t; ALTER TABLE t ADD c date, RENAME " +
			"COLUMN b TO d",
			"v[](a date) t[](d date, c date)"},
		{BigQuery, "CREATE TABLE `my-shop.s.t` (a INT64 NOT NULL OPTIONS (description = 'x'), b ARRAY<STRUCT<c DATE, d STRING>>) " +
			"PARTITION BY _PARTITIONDATE CLUSTER BY a; ALTER TABLE my-shop.s.t ALTER COLUMN a SET DATA TYPE NUMERIC",
			"my-shop.s.t[](a numeric!, b array<struct<c date, d string>>)"},
		{Databricks, `CREATE TABLE t (a STRUCT<b: INT, c: DATE>) USING delta PARTITIONED BY (d DATE) TBLPROPERTIES ('k' = 'v');
			ALTER TABLE t ADD COLUMNS (a.e STRING, f INT FIRST); ALTER TABLE t DROP COLUMN a.b; ALTER TABLE t RENAME COLUMN a.c TO g`,
			"t[](f int, a struct<g date, e string>, d date)"},
		{Databricks, "CREATE TABLE t (a STRUCT<b: INT>);\nALTER TABLE t DROP COLUMN a.c",
			"s.sql:2:1: the field a.c of table t is not there"},
		{Snowflake, "CREATE TABLE a.t (x date); CREATE TABLE b.u (y date); ALTER SCHEMA a SWAP WITH b", "B.T[](X date) A.U[](Y date)"},
		{Postgres, `CREATE TABLE "a b".t (x date); ALTER SCHEMA "a b" RENAME TO c`, "c.t[](x date)"},
		{Postgres, "CREATE TABLE t (a int);\nALTER TABEL t DROP COLUMN a", "s.sql:2:1: TABEL is no kind of object"},
		{MySQL, "CREATE TABLE t (a int);\nalter t drop column a", "s.sql:2:1: t is no kind of object"},
		{Snowflake, "CREATE TABLE t (a int);\nDROP TABL t", "s.sql:2:1: TABL is no kind of object"},
		{Redshift, `CREATE TABLE t (a INT IDENTITY(1, 1) ENCODE az64 DISTKEY, "B" VARCHAR(MAX)) COMPOUND SORTKEY (a);
			ALTER TABLE t ALTER DISTSTYLE ALL;
			CREATE EXTERNAL TABLE s.u (c INT) PARTITIONED BY (d DATE) STORED AS PARQUET LOCATION 's3://in/'`,
			"t[](a int, B varchar(max)) s.u[](c int, d date)"},
		{MySQL, "CREATE TABLE t (a date);\nALTER TABLE t ADD b date\nUPDATE t SET b = a",
			"s.sql:2:1: a query or a write runs on from this statement"},
		{MySQL, "CREATE TABLE t (a date); ALTER TABLE t ADD b date ON UPDATE utc_date", "t[](a date, b date)"},
		{MySQL, "CREATE TABLE t (a date);\nALTER TABLE t DORP a", `s.sql:2:15: syntax error at "DORP"`},
		{Postgres, "CREATE TABLE t (a int);\nALTER TABLE t DROP b", `s.sql:2:1: table t has no column "b"`},
		{Postgres, "CREATE TABLE t (a int,\n  b int int)", `s.sql:2:9: syntax error at "int"`},
		{Postgres, "CREATE TABLE t (a int); DO $$ BEGIN ALTER TABLE t DROP COLUMN a; END $$",
			"s.sql:1:25: a DO block may change tables, and cannot be followed"},
		{Postgres, "DO $$ BEGIN ALTER TABLE t DROP CONSTRAINT k, DROP a; END $$",
			"s.sql:1:1: a DO block may change tables, and cannot be followed"},
		{Postgres, "DO $$ BEGIN ALTER TABLE t RENAME a TO owner; END $$",
			"s.sql:1:1: a DO block may change tables, and cannot be followed"},
		{Postgres, "CREATE TABLE t (a date); DO $$ BEGIN -- add it\nALTER TABLE t ADD CONSTRAINT k UNIQUE (a); END $$", "t[](a date)"},
		{MySQL, "SET @s = 'ALTER TABLE t DROP a'; PREPARE p FROM @s; EXECUTE p",
			"s.sql:1:1: the SQL in a variable may change tables, and cannot be followed"},
		{MySQL, "CREATE TABLE t (a date); CREATE PROCEDURE m() BEGIN ALTER TABLE t DROP COLUMN a; END;\nCALL m()",
			"s.sql:2:1: m may change tables, and cannot be followed"},
		{Postgres, "CREATE TABLE t (a date); CREATE FUNCTION m() RETURNS void LANGUAGE sql AS $$ DROP TABLE t $$;\nSELECT m()",
			"s.sql:2:1: m may change tables, and cannot be followed"},
		{MySQL, "CREATE TABLE t (a date); CREATE PROCEDURE m() BEGIN SELECT a, change FROM t; DROP TABLE scratch; END; CALL m()",
			"t[](a date)"},
		{Postgres, "CREATE DOMAIN d AS date; CREATE TABLE t (a d);\nDROP DOMAIN d CASCADE",
			"s.sql:2:1: this changes the columns of the domain d, and cannot be followed"},
		{Postgres, "CREATE DOMAIN d AS date NOT NULL; CREATE TABLE t (a d);\nALTER DOMAIN d DROP NOT NULL",
			"s.sql:2:1: this changes the columns of the domain d, and cannot be followed"},
		{Postgres, "DROP DOMAIN IF EXISTS d CASCADE; CREATE DOMAIN d AS date; CREATE TABLE t (a d)", "t[](a date)"},
		{Postgres, `SET search_path = "$user", s; CREATE TABLE t (a date)`, "s.t[](a date)"},
		{Databricks, "CREATE TABLE t (a date);\nREPLACE TABLE t (b date)", "s.sql:2:1: REPLACE TABLE cannot be followed"},
		{MySQL, "CREATE TABLE s.t (a date); CREATE TABLE r.u (a date); DROP DATABASE s", "r.u[](a date)"},
		{Snowflake, "CREATE TABLE d.s.t (a date); CREATE TABLE e.s.u (a date); DROP DATABASE d", "E.S.U[](A date)"},
		{Redshift, "CREATE TABLE t (a date, owner date); ALTER TABLE t DROP owner CASCADE", "t[](a date)"},
		{MySQL, "CREATE TABLE t (a date);\nALTER TABLE t ADD b date, DORP a", `s.sql:2:27: syntax error at "DORP"`},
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

func TestATriggerGoesWithItsOwnTable(t *testing.T) {
	sql := ""
	for _, table := range []string{"t", "u", "v"} {
		sql += "CREATE TABLE " + table + " (a int); CREATE TRIGGER g AFTER INSERT ON " + table + " EXECUTE FUNCTION f();"
	}
	schema, err := ParseDDL([]Script{{"s.sql", sql + "DROP TRIGGER g ON t; DROP TABLE v"}}, Postgres, nil)
	if err != nil || len(schema.Definitions) != 1 || !strings.Contains(schema.Definitions[0].SQL, "ON u") {
		t.Errorf("got %v, %v", schema.Definitions, err)
	}
}

func TestATableThatIsMadeAgainHasItsQuerysColumns(t *testing.T) {
	const before = "CREATE TABLE t (a date, b text); CREATE TABLE u (c date); CREATE OR REPLACE TABLE "
	for sql, want := range map[string]string{
		"t AS SELECT a FROM t; ALTER TABLE t ADD z date":                                "A date, Z date",
		"t AS SELECT o.* FROM t o, u QUALIFY row_number() OVER (ORDER BY a) = 1":        "A date, B text",
		"t AS SELECT * EXCLUDE n FROM (SELECT *, 1 AS n FROM t)":                        "A date, B text",
		"t AS WITH x AS (SELECT * FROM u) SELECT * RENAME c AS d FROM x UNION SELECT 1": "D date",
		"t AS SELECT a::text, lower(b) AS b FROM t":                                     "A text, B ",
		"t AS SELECT * REPLACE (b::date AS b) FROM some_view":                           "A date, B date",
		"backup.t AS SELECT a FROM t":                                                   "A date, B text",
	} {
		schema, err := ParseDDL([]Script{{"s.sql", before + sql}}, Snowflake, nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, c := range schema.Tables[0].Columns {
			got = append(got, c.Name+" "+c.Type.String())
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\n got %q\nwant %q", sql, got, want)
		}
	}
}

func TestAColumnsDropCascadesToTheViewsThatHaveIt(t *testing.T) {
	const sql = `CREATE TABLE t (a int, b int); CREATE VIEW both_ AS SELECT a, b FROM t; CREATE VIEW above AS SELECT a FROM both_;
		CREATE VIEW star AS SELECT * FROM t; CREATE VIEW spared AS SELECT a, count(*) FROM t GROUP BY 1; ALTER TABLE t DROP b CASCADE`
	for _, d := range []Dialect{Postgres, Redshift} {
		schema, err := ParseDDL([]Script{{"s.sql", sql}}, d, nil)
		if err != nil || len(schema.Definitions) != 1 || schema.Definitions[0].Name.Table != "spared" {
			t.Errorf("%s leaves %v, with the error %v", d, schema.Definitions, err)
		}
	}
}

func TestWhatStandsBetweenTheWordsChangesNothing(t *testing.T) {
	for _, sql := range []string{
		"CREATE OR REPLACE TABLE s.t AS SELECT a FROM s.t",
		"ALTER SCHEMA s RENAME TO r",
		"ALTER TABEL s.t DROP b",
		"REPLACE TABLE s.t (a date)",
		"SET x = 'ALTER TABLE s.t DROP b'",
	} {
		outcome := func(space string) string {
			text := "CREATE TABLE s.t (a date, b date);\n" + strings.ReplaceAll(sql, " ", space)
			schema, err := ParseDDL([]Script{{"s.sql", text}}, Snowflake, nil)
			return fmt.Sprint(schema.Tables, err)
		}
		for _, space := range []string{"\u00a0", " /* why */ "} {
			if got, want := outcome(space), outcome(" "); got != want {
				t.Errorf("%s, with %q\n got %s\nwant %s", sql, space, got, want)
			}
		}
	}
}
