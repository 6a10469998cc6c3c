package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// everyType has a line for some types and an awkward value of theirs. A line may start with the servers that it is for.
var everyType = map[manifests.Dialect]string{
	manifests.Postgres: `smallint; int; bigint; numeric; numeric(5,1); money; oid; xid; xid8; cid = '7'
real; double precision = 'NaN'
text; varchar(9); char(9); name; text COLLATE "C"; tsvector; tsquery; refcursor = 'é'
"char"; mood; code = 'a'
bytea = '\xff00'
boolean = 'yes'
date; timestamp; timestamptz = 'infinity'
time; timetz; interval = '03:04:05.678'
uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
json; jsonb = '{"a": [1]}'
jsonpath = '$.a'
xml = '<a>é</a>'
inet; cidr = '10.0.0.0/8'
macaddr; macaddr8 = '08:00:2b:01:02:03'
bit(3); varbit = '101'
point; tid; pair = '(1,2)'
line = '{1,2,3}'
lseg; box; path; polygon = '((0,0),(1,1))'
circle = '<(0,0),1>'
int4range; int8range; numrange = '[1,5)'
daterange; tsrange; tstzrange = '[2027-01-01,)'
int4multirange; int8multirange; nummultirange; datemultirange; tsmultirange; tstzmultirange = '{}'
pg_lsn = '16/B374D848'
pg_snapshot; txid_snapshot = '10:20:10,14'
regclass = 'pg_class'
regtype = 'int'
int[]; text[]; json[] = '{1,NULL}'
mood[] = '{a}'
int2vector; oidvector = '1 2'
aclitem = '=r/feedgate'`,

	manifests.MySQL: `tinyint; smallint; mediumint; int; bigint; int(4) unsigned zerofill; boolean; decimal(9,2) = 7
bigint unsigned; decimal(65) = 18446744073709551615
float; double = 0.1e0
bit(1) = b'1'
bit(9); bit(64) = b'111111111'
char(3); varchar(9); tinytext; text; mediumtext; longtext; enum('é'); set('é','b') = 'é'
varchar(9) charset latin1; text charset latin1; enum('é') charset latin1; varchar(9) charset utf16; varchar(9) charset utf8mb3 = 'é'
varchar(9) charset gbk; varchar(9) charset sjis = '漢'
binary(16); varbinary(16); tinyblob; blob; mediumblob; longblob = x'ff00fe80ff00fe80ff00fe80ff00fe80'
date = '2027-01-02'
datetime(6); timestamp(6) null = '2027-01-02 03:04:05.678'
time(3) = '-838:00:00.5'
year = 2027
json = '{"a": "é"}'
geometry; point = ST_GeomFromText('POINT(1 1)')
linestring = ST_GeomFromText('LINESTRING(0 0,1 1)')
polygon = ST_GeomFromText('POLYGON((0 0,1 1,1 0,0 0))')
multipoint = ST_GeomFromText('MULTIPOINT(1 1)')
multilinestring = ST_GeomFromText('MULTILINESTRING((0 0,1 1))')
multipolygon = ST_GeomFromText('MULTIPOLYGON(((0 0,1 1,1 0,0 0)))')
geometrycollection = ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 1))')
[mariadb] uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
[mariadb] inet4 = '10.0.0.1'
[mariadb] inet6 = '::1'
[mysql-9.6] vector(2) = STRING_TO_VECTOR('[1,2]')`,

	manifests.SQLite: `integer; numeric; boolean = 9007199254740993
real = 0.1
text; varchar(3); date; datetime; any = 'é'
blob; = x'ff00'`,

	manifests.Snowflake: `number; number(9,2); float; boolean = 1
varchar; varchar(9); varchar(9) COLLATE 'en-ci' = 'é'
binary; binary(2) = 'FF00'
date; time; time(3); timestamp_ntz; timestamp_ltz(3); timestamp_tz = '2027-01-02'
variant; object; array; array(int); object(a int); map(varchar, int); vector(float, 2) = '[]'
geography; geometry = 'POINT(1 1)'`,
}

// unordered types have no equality or no order, and so can be no key.
const unordered = ` xid cid json json[] jsonpath xml point line lseg box path polygon circle pg_snapshot txid_snapshot aclitem refcursor
 geography geometry vector(2) `

func TestEveryTypeIsCheckedAndAppended(t *testing.T) {
	testbed.EachServer(t, testbed.Servers, func(t *testing.T, db *testbed.Database) {
		if db.Dialect == manifests.Postgres {
			db.Must(t, "CREATE TYPE mood AS ENUM ('a'); CREATE DOMAIN code AS varchar(2); CREATE TYPE pair AS (a int, b int)")
		}
		role := db.NewRole(t)
		role.Grant(t, "check")
		role.Grant(t, "append")
		for line := range strings.SplitSeq(everyType[db.Dialect], "\n") {
			line = strings.TrimPrefix(line, "["+db.Server+"] ")
			types, value, _ := strings.Cut(line, " = ")
			for typ := range strings.SplitSeq(types, ";") {
				if line[0] != '[' {
					t.Run(typ, func(t *testing.T) { checkAndAppend(t, db, role, strings.TrimSpace(typ), value) })
				}
			}
		}
	})
}

// checkAndAppend has the column be new, filtered on, emptied, a repeated key and a missing parent.
func checkAndAppend(t *testing.T, db *testbed.Database, role testbed.Role, typ, value string) {
	s := newSite(t)
	s.write("report.sql", "SELECT id FROM target WHERE c = 'x'")
	policy := "lineage.sql = ['report.sql']\n" + stagePolicy(role.URL)
	s.write("policy.toml", policy)
	db.Must(t, "DROP TABLE IF EXISTS target", "DROP TABLE IF EXISTS stage", "CREATE TABLE stage (id int, c "+typ+")",
		fmt.Sprintf("INSERT INTO stage VALUES (1, %s), (2, %[1]s), (3, NULL)", value))
	s.want(0, "append", "f")
	testbed.WantIn(t, s.want(0, "append", "f"), "OK f: no change", "nothing was appended")
	testbed.Want(t, db.Text(t, "SELECT * FROM target ORDER BY id"), db.Text(t, "SELECT * FROM stage ORDER BY id"))

	if !strings.Contains(unordered, " "+typ+" ") && !strings.Contains(unordered, " "+typ+"\n") {
		s.write("policy.toml", policy+"primary_key = ['c']\nparents = { c = 'target.c' }\n")
		out := s.want(1, "check", "--dry-run")
		testbed.WantIn(t, out, "repeats in 1 row (such as")
		if strings.Contains(out, "orphan-key") || strings.Contains(out, `\x`) && db.Dialect == manifests.MySQL {
			t.Error(out)
		}
	}
	db.Must(t, "UPDATE stage SET c = NULL")
	s.write("policy.toml", "ledger = 'other.db'\n"+policy)
	testbed.WantIn(t, s.want(0, "append", "f"), "is NULL throughout", "Appended 3 rows")
}
