package main

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// These two engines convert without complaint, so the gate has to know their rules itself.
var laxTypes = map[manifests.Dialect][]string{
	manifests.MySQL: strings.Split("tinyint,tinyint unsigned,int,bigint,bigint unsigned,boolean,decimal(5),float,double,"+
		"year,date,datetime,datetime(3),timestamp null,time,char(3),"+
		"varchar(2),varchar(30),varchar(30) charset latin1,text,enum('red'),varbinary(3),binary(3),json", ","),
	manifests.SQLite: {"int", "real", "numeric", "text", "blob", "date", ""},
}

var laxSpellings = append(strings.Fields("0 200 2027 16777217 9007199254740993 0.1 1e3 2040-01-01 03:04:05 é 漢"),
	"a ", "", "2027-01-02 03:04:05.678")

func TestNoConversionAltersAValueOrFails(t *testing.T) {
	t.Parallel()
	for engine, types := range laxTypes {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			db, outcomes := testbed.Open(t, engine), map[int]int{}
			for seed := range *appendCases {
				r := rand.New(rand.NewPCG(13, uint64(seed)))
				from, to := pick(r, types...), pick(r, types...)
				stageOneValue(t, db, r, from, to)
				s := newSite(t)
				s.write("report.sql", "SELECT count(*) FROM target")
				s.write("policy.toml", "lineage.sql = ['report.sql']\n"+stagePolicy(db.URL))
				code, out := s.run("append", "f")
				outcomes[code]++
				arrived, stored := exactly(t, db, "stage", from), exactly(t, db, "target", to)
				if code > 1 || code == 0 && !sameValue(arrived, stored) {
					t.Errorf("seed %d, %s into %s: exit code %d, and %q is now %q\n%s", seed, from, to, code, arrived, stored, out)
				}
			}
			if outcomes[0] == 0 || outcomes[1] == 0 {
				t.Errorf("the exit codes are one-sided: %v", outcomes)
			}
		})
	}
}

// stageOneValue makes the tables, and tries random values until the stage takes one.
func stageOneValue(t *testing.T, db *testbed.Database, r *rand.Rand, from, to string) {
	db.Must(t, "DROP TABLE IF EXISTS stage", "CREATE TABLE stage (c "+from+")")
	db.Must(t, "DROP TABLE IF EXISTS target", "CREATE TABLE target (c "+to+")")
	for range 100 {
		value := pick(r, pick(r, spellings...), pick(r, laxSpellings...))
		if _, err := db.Exec("INSERT INTO stage VALUES ('" + value + "')"); err == nil {
			return
		}
	}
}

// exactly reads a table's one value. MySQL prints a float short, and SQLite's driver would parse a date.
func exactly(t *testing.T, db *testbed.Database, table, typ string) string {
	switch {
	case db.Dialect == manifests.SQLite:
		return db.Text(t, "SELECT CAST(c AS text) FROM "+table)
	case typ == "float", typ == "year": // which may have been widened to one
		return db.Text(t, "SELECT c + 0e0 FROM "+table)
	}
	return db.Text(t, "SELECT c FROM "+table)
}

// sameValue allows for another spelling of the same number or moment, and for a float's digits beyond its precision.
func sameValue(a, b string) bool {
	plain := func(s string) string {
		if strings.HasPrefix(s, "{") {
			return strings.ReplaceAll(s, " ", "")
		}
		if strings.Contains(s, ":") {
			s = strings.TrimSuffix(strings.TrimSuffix(s, ".000"), " 00:00:00")
		}
		return s
	}
	x, isNumber := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	if !isNumber || y == nil || strings.HasPrefix(a, "00") {
		return plain(a) == plain(b)
	}
	short, _ := x.Float32()
	long, _ := y.Float32()
	return x.Cmp(y) == 0 || short == long && !x.IsInt()
}
