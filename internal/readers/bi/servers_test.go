package bi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/readers/bi"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/testbed"
)

// answers are by path and query, or else by path alone.
type answers map[string]string

// mock is busy at its first request, and wants its token in a header.
func mock(t *testing.T, kind, header string, all answers) config.Server {
	var busy sync.Once
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, body := http.StatusOK, all[r.URL.RequestURI()]
		if body == "" {
			body = all[r.URL.Path]
		}
		switch {
		case !strings.HasSuffix(r.Header.Get(header), "hunter2"):
			status = http.StatusUnauthorized
		case body == "":
			status = http.StatusNotFound
		}
		busy.Do(func() { status = http.StatusServiceUnavailable })
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}))
	t.Cleanup(server.Close)
	return config.Server{Type: kind, URL: secret.New(server.URL), Token: secret.New("hunter2")}
}

func fetched(t *testing.T, s config.Server) (reads, links string) {
	t.Helper()
	queries, err := bi.Fetch(t.Context(), "bi", s, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, q := range queries {
		links += q.Link + "\n"
	}
	return summary(t, bi.Sources(source.Options{}, queries), shop), links
}

var grafanaAnswers = answers{
	"/api/search?type=dash-db&limit=1000&page=1": `[{"uid": "a"}]`,
	"/api/search?type=dash-db&limit=1000&page=2": `[{"uid": "b"}, {"uid": "deleted"}]`,
	"/api/search": `[]`,
	"/api/dashboards/uid/a": `{"meta": {"createdBy": "ops"},
		"dashboard": {"title": "A", "panels": [{"rawSql": "select net from raw.orders"}]}}`,
	"/api/dashboards/uid/b":   `{"dashboard": {"title": "B", "panels": [{"libraryPanel": {"uid": "p"}}]}}`,
	"/api/library-elements/p": `{"result": {"model": {"title": "Mail", "rawSql": "select email from raw.customers"}}}`,
}

func TestGrafanaIsPagedAndTriedAgain(t *testing.T) {
	t.Parallel()
	reads, links := fetched(t, mock(t, "grafana", "Authorization", grafanaAnswers))
	testbed.Want(t, reads, "A [dashboard] ops: orders.net\nB, panel Mail [dashboard]: customers.email\n")
	testbed.WantIn(t, links, "/d/b\n")
}

func TestMetabaseIsReadByNumbers(t *testing.T) {
	t.Parallel()
	reads, links := fetched(t, mock(t, "metabase", "X-API-KEY", answers{
		"/api/collection": `[{"id": "root"}]`,
		"/api/collection/root/items?limit=200&offset=0": `{"total": 2, "data": [{"model": "collection", "id": 4}]}`,
		"/api/collection/root/items?limit=200&offset=1": `{"total": 2, "data": [{"model": "dashboard", "id": 4}]}`,
		"/api/dashboard/4": `{"id": 4, "name": "Trading", "dashcards": [{"card_id": 7}]}`,
		"/api/card/7": `{"id": 7, "name": "Lands", "dataset_query": {"database": 2,
			"query": {"source-table": 1, "breakout": [["field", 22, {"source-field": 11}]]}}}`,
		"/api/database/2/metadata": `{"id": 2, "tables": [
			{"id": 1, "schema": "raw", "name": "orders",
				"fields": [{"id": 11, "table_id": 1, "name": "customer_id", "fk_target_field_id": 21}]},
			{"id": 2, "schema": "raw", "name": "customers",
				"fields": [{"id": 21, "table_id": 2, "name": "id"}, {"id": 22, "table_id": 2, "name": "country"}]}]}`,
	}))
	testbed.Want(t, reads, "Trading, card Lands [dashboard]: orders.customer_id(join) customers.id(join) customers.country(group)\n")
	testbed.WantIn(t, links, "/dashboard/4\n")
}

func TestAServerThatRefusesOrFallsShortIsAnError(t *testing.T) {
	t.Parallel()
	refused := mock(t, "grafana", "Authorization", grafanaAnswers)
	refused.Token = secret.New("hunter3")
	short := mock(t, "superset", "Authorization", answers{"/api/v1/dataset/": `{"count": 3, "result": [{"id": 1}]}`})
	for want, s := range map[string]config.Server{
		"401 Unauthorized":             refused,
		"the answer is not JSON":       mock(t, "grafana", "Authorization", answers{"/api/search": "<html>Sign in: now"}),
		"ended after 1 of its 3 items": short,
		`unknown type "grafna"`:        {Type: "grafna"},
	} {
		_, err := bi.Fetch(t.Context(), "bi", s, "")
		if testbed.WantIn(t, fmt.Sprint(err), want); strings.Contains(fmt.Sprint(err), "hunter") {
			t.Errorf("the token is in %v", err)
		}
	}
}

func TestAListAges(t *testing.T) {
	t.Parallel()
	o := source.Options{Now: time.Now(), Lineage: config.Lineage{Servers: map[string]config.Server{"bi": {Type: "grafana"}}}}
	testbed.WantIn(t, find(t, o).Hidden, "has not been read yet")
	o.Listings = map[string]source.Listing{"bi": {At: o.Now.AddDate(0, 0, -29)}}
	testbed.Want(t, find(t, o).Hidden, "")
	o.Now = o.Now.AddDate(0, 0, 2)
	testbed.WantIn(t, find(t, o).Hidden, "the list from the server bi is")
}
