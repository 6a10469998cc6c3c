package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
)

// grafana has one dashboard, which reads orders.total. Its search answers with what list holds, or refuses if that is "".
func grafana(t testing.TB, list *atomic.Value) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := list.Load().(string)
		if r.URL.Path == "/api/dashboards/uid/a" {
			body = `{"dashboard": {"title": "Trading", "panels": [{"title": "Sales", "rawSql": "select sum(total) from orders"}]}}`
		}
		if body == "" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = w.Write([]byte(body))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAServersListOutlivesAFailedRefreshUntilItIsOld(t *testing.T) {
	onBothLedgers(t, func(s *site, ledger string) {
		var list atomic.Value
		url := grafana(s, &list)
		s.write("policy.toml", ledger+`
			lineage.servers.ops = { type = "grafana", url = "`+url+`", token = "s3cr3t" }
			feeds.orders = { source = { file = "orders.csv" }, manifest = "orders.toml" }
			alerts.chat = { type = "slack", url = "$INBOX/slack/chat" }`)
		s.write("orders.toml", `table = "orders"
			columns = [{ name = "id", type = "int" }, { name = "total", type = "int" }, { name = "fax", type = "int" }]`)
		s.write("orders.csv", "id,total\n1,2\n")
		testbed.WantIn(s, s.want(0, "check", "--dry-run"), "the server ops has not been read yet")

		list.Store(`[{"uid": "a"}]`)
		testbed.WantIn(s, s.want(0, "refs", "--refresh"), "Read 1 reader from the server ops.")
		for answer, why := range map[string]string{"": "403 Forbidden", "[]": "it lists nothing, and had 1 reader"} {
			list.Store(answer)
			out := s.want(2, "refs", "--refresh")
			if testbed.WantIn(s, out, why); strings.Contains(out, "s3cr3t") {
				s.Errorf("the token is in %s", out)
			}
		}
		testbed.WantIn(s, s.want(0, "check", "--dry-run"), "INFORMATIONAL orders: fax dropped")

		s.now = s.now.AddDate(0, 0, 31)
		testbed.WantIn(s, s.want(0, "check", "--dry-run"), "WARNING orders: fax dropped")
		s.write("orders.csv", "id,fax\n1,2\n")
		testbed.WantIn(s, s.want(1, "check"), "Read by 1 report: Trading, panel Sales.")
		testbed.WantIn(s, s.inbox.Take()[0].Text, url+"/d/a")
	})
}
