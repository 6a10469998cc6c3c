package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// releasedSite has a folder of what a release wrote.
func releasedSite(t *testing.T, folder string) *site {
	s := newSite(t)
	testbed.Check(t, os.CopyFS(s.dir, os.DirFS(filepath.Join(root, "testdata", "released", folder))))
	return s
}

// provide starts the services that a released policy names, with a ledger of one kind.
func (s *site) provide(ledger manifests.Dialect, warehouse *testbed.Database) {
	s.Setenv("LEDGER", "ledger.db")
	s.Setenv("WAREHOUSE_URL", warehouse.URL)
	s.Setenv("PAGER_URL", s.inbox.URL+"/pagerduty/pager")
	s.Setenv("ROUTING_KEY", testbed.RoutingKey)
	if ledger == manifests.Postgres {
		db := testbed.Open(s.TB, ledger)
		db.Must(s.TB, s.read("ledger.sql"))
		s.Setenv("LEDGER", db.URL)
	}
}

type step struct {
	command string
	code    int
	prints  []string
}

func (s *site) follow(steps []step) {
	s.Helper()
	for _, step := range steps {
		testbed.WantIn(s.TB, s.want(step.code, strings.Fields(step.command)...), step.prints...)
	}
}

// In the ledgers, orders is held and its page undelivered; visits lost a column, was cleared, and that was marked an
// incident; of two new columns in people, one is approved; and the models are applied in prod.
func TestFormat1OpensWhole(t *testing.T) {
	for _, kind := range []manifests.Dialect{manifests.SQLite, manifests.Postgres} {
		t.Run(string(kind), func(t *testing.T) {
			s, warehouse := releasedSite(t, "1"), testbed.Open(t, manifests.SQLite)
			warehouse.Must(t, s.read("warehouse.sql"))
			s.provide(kind, warehouse)
			s.now = s.now.AddDate(0, 0, 1)
			s.follow([]step{
				{"status", 0, []string{"total dropped", "1 alert undelivered", "salary"}},
				{"history", 0, []string{"ward dropped", "the ward was closed"}},
				{"history people", 0, []string{"email", "privacy"}},
				{"replay", 0, []string{"the incident is still caught", "by_clinic"}},
				{"notify", 0, []string{"pager: sent"}},
				{"check visits", 0, []string{"OK visits"}},
				{"check orders", 1, []string{"total dropped", "revenue"}},
				{"clear orders --by sales --reason agreed", 0, []string{"total dropped"}},
				{"check orders", 0, nil},
				{"watch", 0, []string{"0 with findings, 1 awaiting approval"}},
				{"plan prod", 0, []string{"No change against prod"}},
			})
		})
	}
}

// The feed named was loaded as mon, and unnamed by its digest. The feed cleared was held, and cleared, and has yet to load.
func TestARetryAcrossTheUpgradeAppendsNothing(t *testing.T) {
	// The records are MariaDB's, and format 1's digest has the types as the server spells them.
	isMySQL := func(s testbed.Server) bool { return strings.HasPrefix(s.Name, "mysql") }
	testbed.EachServer(t, slices.DeleteFunc(slices.Clone(testbed.Servers), isMySQL), func(t *testing.T, db *testbed.Database) {
		s := releasedSite(t, "1/appends")
		variables := strings.NewReplacer("${LEDGER}", string(db.Dialect)+".db", "${WAREHOUSE_URL}", db.URL)
		s.write("policy.toml", variables.Replace(s.read("policy.toml")))
		db.Must(t, strings.Split(strings.TrimSuffix(s.read(string(db.Dialect)+".sql"), ";\n"), ";\n")...)
		for _, step := range []struct{ first, command, prints string }{
			{"", "append named --load-id mon", "already; nothing was appended"},
			{"", "append unnamed", "already; nothing was appended"},
			{"", "append unnamed --load-id tue --dry-run", "[delivery-repeated]"},
			{"", "append cleared", "appended 2 rows"}, // which upgrades the table of loads
			{"", "append unnamed", "already; nothing was appended"},
			{"UPDATE named_stg SET id = id + 2", "append named --load-id tue", "Appended 2 rows"},
			{"", "append named --load-id mon", "already; nothing was appended"},
			{"UPDATE unnamed_stg SET id = id + 2", "append unnamed", "OK unnamed: no change"},
			{"UPDATE unnamed_stg SET id = 9 WHERE op = 'D'", "append unnamed", "Appended 2 rows"},
		} {
			if step.first != "" {
				db.Must(t, step.first)
			}
			if out := s.want(0, strings.Fields(step.command)...); !strings.Contains(out, step.prints) {
				t.Fatalf("feedgate %s lacks %q:\n%s", step.command, step.prints, out)
			}
		}
		counts := "SELECT (SELECT count(*) FROM named), count(*), count(batch), (SELECT count(*) FROM cleared) FROM unnamed"
		if got := db.Text(t, counts); got != "4|6|4|2" {
			t.Errorf("%s gives %s", counts, got)
		}
	})
}

// In the ledgers, events has twelve loads of twenty rows; orders was mended; customers is held, with a kept delivery, a rejected
// row and an undelivered page; and stock has one file loaded and one in quarantine. People and prod are as in format 1.
func TestFormat2OpensWhole(t *testing.T) {
	for _, kind := range []manifests.Dialect{manifests.SQLite, manifests.Postgres} {
		t.Run(string(kind), func(t *testing.T) {
			s, warehouse := releasedSite(t, "2"), testbed.Open(t, kind)
			s.relocate("/srv/shop")
			s.write("policy.toml", strings.Replace(s.read("policy.toml"), `["main"]`, `["`+warehouse.Schema+`"]`, 1))
			warehouse.Must(t, s.read(string(kind)+".sql"))
			s.provide(kind, warehouse)
			s.now = s.now.AddDate(0, 0, 14)
			s.write("events.jsonl", `{"id":1,"kind":"buy","page":{"url":"/p"}}`+"\n")
			s.follow([]step{
				{"status", 0, []string{"customers keeps load tue", "amount loads as total", "held/stock_2.csv"}},
				{"status", 0, []string{"salary", "1 alert undelivered"}},
				{"history", 0, []string{"mended by sales", "email approved by privacy", "1 of 3 rows rejected"}},
				{"notify", 0, []string{"pager: sent"}},
				{"check events", 1, []string{"page.path dropped", `"buy"`, "[row-count-changed]"}},
				{"append orders --load-id tue", 0, []string{"already; nothing was appended"}},
				{"append orders --load-id wed --again", 0, []string{"Appended 1 row"}},
				{"clear customers --rename nation=country --by sales --reason renamed", 0, []string{"country dropped"}},
				{"append customers --held", 0, []string{"1 updated"}},
				{"clear stock --by sales --reason agreed", 0, []string{"in/stock_2.csv"}},
				{"check stock -- true", 0, []string{"The file is stock_2.csv"}},
				{"check stock -- true", 0, []string{"no new file"}},
				{"watch", 0, []string{"0 with findings, 1 awaiting approval"}},
				{"plan prod", 0, []string{"No change against prod"}},
			})
			testbed.Want(t, warehouse.Text(t, "SELECT city, country FROM "+warehouse.Schema+".customers WHERE id = 2"), "Gent|BE")
			testbed.Want(t, warehouse.Text(t, "SELECT sum(total) FROM "+warehouse.Schema+".orders"), "30")
		})
	}
}

// relocate moves the ledgers' paths of quarantined files from the folder in which they were written to the site's.
func (s *site) relocate(written string) {
	s.write("ledger.sql", strings.ReplaceAll(s.read("ledger.sql"), written, s.dir))
	db, err := sql.Open("sqlite", s.path("ledger.db"))
	testbed.Check(s.TB, err)
	defer db.Close()
	_, err = db.Exec("UPDATE feedgate_feeds SET body = replace(body, ?, ?)", written, s.dir)
	testbed.Check(s.TB, err)
}

// The feed named was loaded as mon, and unnamed by its digest, which later releases must compute in the same way.
func TestFormat2sLoadsAreRecognised(t *testing.T) {
	testbed.EachServer(t, testbed.Servers, func(t *testing.T, db *testbed.Database) {
		s := releasedSite(t, "2/appends")
		s.write("policy.toml", strings.Replace(s.read("policy.toml"), "${WAREHOUSE_URL}", db.URL, 1))
		db.Must(t, strings.Split(strings.TrimSuffix(s.read(string(db.Dialect)+".sql"), ";\n"), ";\n")...)
		db.Must(t, "UPDATE unnamed_stg SET synced = 101")
		s.follow([]step{
			{"append named --load-id mon", 0, []string{"already; nothing was appended"}},
			{"append named --load-id tue", 1, []string{"[delivery-repeated]"}},
			{"append unnamed", 0, []string{"already; nothing was appended"}},
		})
	})
}

// The feed has loaded one file, with a header of Day, a date without leading zeros, a written NULL and a totals row.
func TestFormat2RemembersHowFilesAreWritten(t *testing.T) {
	s := releasedSite(t, "2/files")
	s.write("in/costs_2.csv", s.read("in/costs_1.csv"))
	s.follow([]step{{"check costs -- true", 0, []string{"the same bytes as the last file"}}})

	s = releasedSite(t, "2/files")
	s.write("in/costs_2.csv", "DAY,site,cost\n 2027-4-1,a,NULL\n2027-04-02,b,2.5\nTotal,,2.5\nPage 1 of 1\n")
	s.follow([]step{{"check costs -- true", 1, []string{`and was "Day"`, "now has spaces around dates [", "earlier files had at most 1"}}})
}
