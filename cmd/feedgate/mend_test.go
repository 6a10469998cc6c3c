package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// oneOfEach leaves out the other releases of an engine, where a test is slow.
func oneOfEach() (servers []testbed.Server) {
	for _, d := range []manifests.Dialect{manifests.Postgres, manifests.MySQL, manifests.SQLite, manifests.Snowflake} {
		servers = append(servers, testbed.Usual(d))
	}
	return servers
}

// Each night updates key 0, adds a key, supersedes a row and rejects one.
func TestAMergeWithRejectsSurvivesACrashAtEachStep(t *testing.T) {
	testbed.EachServer(t, oneOfEach(), func(t *testing.T, db *testbed.Database) {
		c := &crasher{site: newSite(t), left: -1}
		c.write("policy.toml", stagePolicy(c.via(db.URL))+
			"primary_key = ['id']\nmode = 'merge'\nnewest_by = 'n'\nrejects = { table = 'refused', most = 1 }")
		db.Must(t, "CREATE TABLE stage (id int, n int)", "CREATE TABLE target (id int, n int)", "INSERT INTO target VALUES (0, 0)")
		night := 0
		for more := true; more; {
			night++
			db.Must(t, "DELETE FROM stage",
				fmt.Sprintf("INSERT INTO stage VALUES (0, %d), (%[1]d, %[1]d), (%[1]d, 0), (NULL, %[1]d)", night))
			_, more = c.crash(night, db.Dialect == manifests.SQLite, "append", "f")
			c.want(0, "append", "f")
			got := db.Text(t, "SELECT count(*), sum(n) FROM target") + " " + db.Text(t, "SELECT count(*), count(DISTINCT n) FROM refused")
			if want := fmt.Sprintf("%d|%d %d|%[3]d", night+1, night*(night+3)/2, night); got != want {
				t.Fatalf("after a crash at step %d, the target and the rejects have %s, want %s", night, got, want)
			}
		}
		if night < 4 {
			t.Error("too few steps were reached")
		}
	})
}

// Each night is held, kept, overwritten, cleared and then loaded from its copy. Both runs are crashed at the same step.
func TestAKeptDeliverySurvivesACrashAtEachStep(t *testing.T) {
	testbed.EachServer(t, oneOfEach(), func(t *testing.T, db *testbed.Database) {
		c := &crasher{site: newSite(t), left: -1}
		c.write("policy.toml", stagePolicy(c.via(db.URL))+"primary_key = ['n']\nkeep_held = true")
		db.Must(t, "CREATE TABLE stage (n int)", "CREATE TABLE target (n int)")
		night, atCommit := 0, db.Dialect == manifests.SQLite
		for holding, loading := true, true; holding || loading; {
			night++
			db.Must(t, fmt.Sprintf("INSERT INTO stage VALUES (%d), (%[1]d)", night))
			_, holding = c.crash(night, atCommit, "append", "f")
			c.want(1, "append", "f")
			db.Must(t, "DELETE FROM stage")
			c.want(0, "clear", "f", "--by", "ana", "--reason", "twins")
			_, loading = c.crash(night, atCommit, "append", "f", "--held")
			c.want(0, "append", "f", "--held")
			got := db.Text(t, "SELECT count(*), count(DISTINCT n) FROM target")
			if status := c.want(0, "status"); got != fmt.Sprint(2*night, "|", night) || strings.Contains(status, "keeps load") {
				t.Fatalf("after a crash at step %d, the target has %s rows and keys, and\n%s", night, got, status)
			}
		}
		if night < 4 {
			t.Error("too few steps were reached")
		}
		if db.Dialect == manifests.Postgres {
			testbed.Want(t, db.Text(t, "SELECT count(*) FROM pg_tables WHERE tablename LIKE 'feedgate_held%'"), "0")
		}
	})
}

func TestHalfADeliveryIsAWarning(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("policy.toml", "version = 2\n[feeds.f]\nsource = { file = 'f.csv' }\n")
	deliver := func(code, rows, nulls int) string {
		s.now = s.now.AddDate(0, 0, 1)
		s.write("f.csv", fmt.Sprintf("day,amount\n%s%s",
			strings.Repeat(fmt.Sprint(s.now.YearDay(), ",\n"), nulls), strings.Repeat(fmt.Sprint(s.now.YearDay(), ",5\n"), rows-nulls)))
		return s.want(code, "check")
	}
	deliver(0, 2000, 0)
	testbed.WantIn(t, deliver(0, 100, 0), "OK f") // as there is too little to go by
	for i := range 9 {
		testbed.WantIn(t, deliver(0, 2000+i, 20), "OK f")
	}
	testbed.WantIn(t, deliver(0, 1000, 0), "WARNING f: the delivery has 1,000 rows, where 1,33")
	testbed.WantIn(t, s.want(0, "check"), "accepted earlier: the delivery has 1,000 rows")
	testbed.WantIn(t, deliver(0, 2000, 1980), "WARNING f: amount is NULL in 99% of 2,000 rows, where 0% to 1")

	s.write("policy.toml", s.read("policy.toml")+"thresholds = { row-count-changed = { error_if = '>1000' } }")
	testbed.WantIn(t, deliver(1, 100, 0), "STOP f: the delivery has 100 rows")
}
