//go:build superset

package bi_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/readers/bi"
	"github.com/feedgate/feedgate/internal/readers/bi/api"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/lineage"
)

func startSuperset(t *testing.T, bin, home string) config.Server {
	settings := fmt.Sprintf("SECRET_KEY = 'only for this test, on loopback'\nSQLALCHEMY_DATABASE_URI = 'sqlite:///%s/meta.db'\n"+
		"PREVENT_UNSAFE_DB_CONNECTIONS = WTF_CSRF_ENABLED = TALISMAN_ENABLED = RATELIMIT_ENABLED = False\n", home)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || os.WriteFile(filepath.Join(home, "settings.py"), []byte(settings), 0o600) != nil {
		t.Fatal("cannot set Superset up", err)
	}
	command := func(line string) *exec.Cmd {
		words := strings.Fields(line)
		c := exec.Command(filepath.Join(bin, words[0]), words[1:]...)
		c.Env = append(os.Environ(), "SUPERSET_HOME="+home, "SUPERSET_CONFIG_PATH="+home+"/settings.py", "FLASK_APP=superset",
			"SCARF_ANALYTICS=false", "AWS_EC2_METADATA_DISABLED=true")
		return c
	}
	const admin = "superset fab create-admin --username admin --password admin --firstname Data --lastname Team --email a@example.com"
	for _, line := range []string{"superset db upgrade", admin, "superset init"} {
		if out, err := command(line).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
	}
	server := command("gunicorn -b fd://3 superset.app:create_app()")
	socket, _ := listener.(*net.TCPListener).File()
	server.ExtraFiles, server.WaitDelay = []*os.File{socket}, time.Minute
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait(), listener.Close() })
	login := secret.New("admin")
	return config.Server{Type: "superset", URL: secret.New("http://" + listener.Addr().String()), User: login, Password: login}
}

// supersetCharts has each chart's dataset and params, and the query that Superset's front end makes of those.
var supersetCharts = []struct {
	dataset       int
	params, query string
}{
	{1, `"viz_type": "table", "query_mode": "raw", "all_columns": ["id", "note"], "groupby": ["channel"],
		"order_by_cols": ["[\"net\", false]"]`,
		`"columns": ["id", "note"], "orderby": [["net", false]]`},
	{1, `"viz_type": "pie", "groupby": ["channel"], "metric": "takings", "label_type": "note",
		"adhoc_filters": [{"clause": "WHERE", "expressionType": "SIMPLE", "subject": "status", "operator": "==", "comparator": "note"}]`,
		`"columns": ["channel"], "metrics": ["takings"], "filters": [{"col": "status", "op": "==", "val": "note"}]`},
	{1, `"viz_type": "echarts_timeseries_bar", "x_axis": "margin", "metrics": ["count"],
		"adhoc_filters": [{"clause": "WHERE", "expressionType": "SQL", "sqlExpression": "customer_id > 5"}]`,
		`"columns": ["margin"], "metrics": ["count"], "extras": {"where": "customer_id > 5"}`},
	{2, `"viz_type": "big_number_total", "metric": {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "gross"}}`,
		`"metrics": [{"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "gross"}, "label": "g"}]`},
}

// TestSupersetItself compares what each chart is said to read with what the SQL that Superset writes for it reads.
func TestSupersetItself(t *testing.T) {
	bin, home := os.Getenv("FEEDGATE_TEST_SUPERSET"), t.TempDir()
	if bin == "" {
		t.Fatal("set FEEDGATE_TEST_SUPERSET to the folder that has superset and gunicorn")
	}
	ddl := strings.ReplaceAll(shop, "raw.", "main.")
	db, err := sql.Open("sqlite", home+"/shop.db")
	if err == nil {
		_, err = db.Exec(ddl)
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	server := startSuperset(t, bin, home)
	c, _ := api.New("superset", server)
	post := func(path, body string) *artefact.Node {
		n, err := c.Post(t.Context(), "/api/v1/"+path, []byte(body))
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	login := post("security/login", `{"username": "admin", "password": "admin", "provider": "db"}`)
	c.Send("Authorization", "Bearer "+login.Text("access_token"))
	post("database/", `{"database_name": "shop", "sqlalchemy_uri": "sqlite:///`+home+`/shop.db"}`)
	post("dataset/", `{"database": 1, "schema": "main", "table_name": "orders"}`)
	post("dataset/", `{"database": 1, "schema": "main", "table_name": "bought",
		"sql": "SELECT o.*, c.country FROM main.orders o JOIN main.customers c ON c.id = o.customer_id"}`)
	meta, _ := sql.Open("sqlite", home+"/meta.db")
	defer meta.Close()
	if _, err := meta.Exec(`INSERT INTO sql_metrics (table_id, metric_name, expression) VALUES (1, 'takings', 'SUM(net)');
		INSERT INTO table_columns (table_id, column_name, expression) VALUES (1, 'margin', 'gross - net')`); err != nil {
		t.Fatal(err)
	}
	post("dashboard/", `{"dashboard_title": "Trading"}`)
	var generated source.Found
	for i := range 104 { // which is more than a page
		chart := supersetCharts[i%len(supersetCharts)]
		params, _ := json.Marshal("{" + chart.params + "}")
		post("chart/", fmt.Sprintf(`{"slice_name": "%d", "datasource_type": "table", "datasource_id": %d, "dashboards": [1], "params": %s}`,
			i, chart.dataset, params))
		answer := post("chart/data", fmt.Sprintf(`{"datasource": {"id": %d, "type": "table"}, "result_type": "query", "queries": [{%s}]}`,
			chart.dataset, chart.query))
		by := lineage.Consumer{Name: fmt.Sprint("Trading, chart ", i), Kind: lineage.Dashboard, Owner: "Data Team"}
		generated.Sources = append(generated.Sources, lineage.Source{SQL: answer.Get("result").Item(0).Text("query"), Consumer: by})
	}
	queries, err := bi.Fetch(t.Context(), "superset", server, "")
	if err != nil {
		t.Fatal(err)
	}
	queries = slices.DeleteFunc(queries, func(q artefact.Query) bool { return q.Kind == lineage.Semantic })
	roles := regexp.MustCompile(`\([a-z,]+\)`)
	want := roles.ReplaceAllString(summary(t, generated, ddl), "")
	testbed.WantIn(t, want, "chart 103 [dashboard] Data Team: orders.customer_id orders.gross customers.id customers.country\n")
	testbed.Want(t, roles.ReplaceAllString(summary(t, bi.Sources(source.Options{}, queries), ddl), ""), want)
}
