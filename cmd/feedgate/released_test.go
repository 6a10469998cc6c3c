package main

import (
	"os"
	"path/filepath"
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
