package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// releasedSite has the files of one format, and the services that its policy names.
func releasedSite(t *testing.T, format string) (*site, *testbed.Database) {
	s, warehouse := newSite(t), testbed.Open(t, manifests.SQLite)
	if err := os.CopyFS(s.dir, os.DirFS(filepath.Join(root, "testdata", "released", format))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LEDGER", "ledger.db")
	t.Setenv("WAREHOUSE_URL", warehouse.URL)
	t.Setenv("PAGER_URL", s.inbox.URL+"/pagerduty/pager")
	t.Setenv("ROUTING_KEY", testbed.RoutingKey)
	return s, warehouse
}

// In the ledgers, orders is held and its page undelivered; visits lost a column, was cleared, and that was marked an
// incident; of two new columns in people, one is approved; and the models are applied in prod.
func TestFormat1OpensWhole(t *testing.T) {
	for _, kind := range []manifests.Dialect{manifests.SQLite, manifests.Postgres} {
		t.Run(string(kind), func(t *testing.T) {
			s, warehouse := releasedSite(t, "1")
			warehouse.Must(t, s.read("warehouse.sql"))
			if kind == manifests.Postgres {
				db := testbed.Open(t, kind)
				db.Must(t, s.read("ledger.sql"))
				t.Setenv("LEDGER", db.URL)
			}
			s.now = s.now.AddDate(0, 0, 1)
			for _, step := range []struct {
				command string
				code    int
				prints  []string
			}{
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
			} {
				out := s.want(step.code, strings.Fields(step.command)...)
				for _, text := range step.prints {
					if !strings.Contains(out, text) {
						t.Errorf("feedgate %s lacks %q:\n%s", step.command, text, out)
					}
				}
			}
		})
	}
}

// The feed named was loaded as mon, and unnamed by its digest. The feed cleared was held, and cleared, and has yet to load.
func TestARetryAcrossTheUpgradeAppendsNothing(t *testing.T) {
	// The records are MariaDB's, and format 1's digest has the types as the server spells them.
	isMySQL := func(s testbed.Server) bool { return strings.HasPrefix(s.Name, "mysql") }
	testbed.EachServer(t, slices.DeleteFunc(slices.Clone(testbed.Servers), isMySQL), func(t *testing.T, db *testbed.Database) {
		s := newSite(t)
		if err := os.CopyFS(s.dir, os.DirFS(filepath.Join(root, "testdata", "released", "1", "appends"))); err != nil {
			t.Fatal(err)
		}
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
