package lineage

import (
	"slices"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

const shopData = `
CREATE SCHEMA raw;
CREATE TABLE raw.customers AS SELECT n AS id, 'Name ' || n AS name, (ARRAY['gb', 'ch', 'us'])[1 + n % 3] AS country,
  n % 4 = 0 AS vip, nullif(n / 3, 0) AS referrer FROM generate_series(1, 30) n;
CREATE TABLE raw.orders AS SELECT n AS id, 1 + n * 7 % 33 AS customer_id,
(ARRAY['paid', 'open', 'void'])[1 + n % 5 % 3] AS status,
  date '2027-01-01' + n % 70 AS placed, n * 37 % 900 AS cents, n % 6 AS channel FROM generate_series(1, 120) n;
CREATE TABLE raw.lines AS SELECT 1 + n % 120 AS order_id, 'p' || n % 9 AS product, 1 + n % 4 AS quantity FROM generate_series(1, 300) n`

// shop is a dozen models, each after those that it reads.
var shop = []string{
	"customers: SELECT id, name, upper(country) AS country, referrer FROM raw.customers",
	"orders: SELECT id, customer_id, status, placed, cents / 100.0 AS total FROM raw.orders WHERE status <> 'void'",
	"lines: SELECT * FROM raw.lines",
	"wide: SELECT o.*, c.name, c.country FROM orders o JOIN customers c ON c.id = o.customer_id",
	"by_country: SELECT country, sum(total) AS revenue, count(*) AS n FROM wide GROUP BY country",
	"by_month: WITH dated AS (SELECT *, date_trunc('month', placed) AS month FROM orders) " +
		"SELECT month, avg(total) AS mean FROM dated GROUP BY 1",
	"countries: SELECT DISTINCT country FROM customers",
	"baskets: SELECT DISTINCT * FROM (SELECT product, quantity FROM lines) l",
	"best: SELECT name, rank() OVER (ORDER BY spent DESC) AS place " +
		"FROM (SELECT name, sum(total) AS spent FROM wide GROUP BY name) s ORDER BY place, name LIMIT 5",
	"lapsed: SELECT id, name FROM customers c " +
		"WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer_id = c.id AND status = 'paid' AND placed > '2027-02-10')",
	"chains: WITH RECURSIVE up AS (SELECT id, referrer, 0 AS depth FROM customers " +
		"UNION ALL SELECT up.id, c.referrer, depth + 1 FROM up JOIN customers c ON c.id = up.referrer) " +
		"SELECT id, max(depth) AS depth FROM up GROUP BY id",
	"board: SELECT country AS label, revenue AS figure FROM by_country UNION ALL SELECT product, count(*) FROM baskets GROUP BY product",
}

var shopEdits = [][3]string{
	{"customers", "upper(", "lower("}, {"customers", "name,", "name || '!' AS name,"}, {"customers", "referrer", "referrer, vip"},
	{"customers", "raw.customers", "raw.customers WHERE NOT vip"}, {"customers", "referrer", "referrer / 2 AS referrer"},
	{"customers", "id,", "id::bigint AS id,"},
	{"customers", "id,", "id + 1 AS id,"}, {"customers", "name,", "name AS full_name,"},
	{"customers", ", referrer", ""}, {"customers", "id, name", "name, id"},
	{"customers", "SELECT id", "select /* who */ ID"}, {"orders", "100.0", "10.0"},
	{"orders", "'void'", "'open'"}, {"orders", "status, placed", "status, channel, placed"},
	{"orders", "placed,", "placed + 9 AS placed,"}, {"orders", "status,", "upper(status) AS status,"}, {"orders", "status, ", ""},
	{"orders", "AS total", "AS total, channel AS month"}, {"orders", "AS total", "AS total, channel AS name"},
	{"orders", "customer_id,", "channel AS customer_id,"},
	{"orders", "cents / 100.0", "(cents / 100.0)::int"}, {"orders", "raw.orders", "raw.orders AS o"},
	{"lines", "*", "*, quantity * 2 AS doubled"},
	{"lines", "*", "order_id, product, 1 AS quantity"}, {"lines", "*", "DISTINCT *"}, {"lines", "*", "order_id, product, quantity"},
	{"wide", "JOIN", "LEFT JOIN"}, {"wide", "c.name,", "c.name, c.referrer,"},
	{"wide", "c.country", "left(c.country, 1) AS country"}, {"wide", "o.customer_id", "o.id"},
	{"wide", "c.name,", "initcap(c.country) AS name,"}, {"by_country", "sum(", "max("}, {"by_country", "count(*)", "count(DISTINCT name)"},
	{"by_country", "AS n", "AS n, min(total) AS least"}, {"by_country", "BY country", "BY country, status"},
	{"by_country", "BY country", "BY country HAVING count(*) > 30"},
	{"by_month", "'month'", "'week'"}, {"by_month", "dated", "renamed"},
	{"countries", "country", "country, referrer"}, {"baskets", "quantity", "quantity, order_id"},
	{"best", "DESC", "ASC"}, {"best", "LIMIT 5", "LIMIT 6"}, {"best", "spent", "paid"},
	{"lapsed", "NOT ", ""}, {"chains", "depth + 1", "depth + 2"},
	{"chains", "0 AS", "1 AS"}, {"board", "UNION ALL", "EXCEPT"}, {"board", "count(*)", "sum(quantity)"},
}

// build makes every model in a schema of its own, and returns each one's columns and rows, or that it failed.
func build(t *testing.T, db *testbed.Database, files []string) map[string]string {
	built := map[string]string{}
	db.Must(t, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
	for _, file := range files {
		name, sql, _ := strings.Cut(file, ": ")
		if _, err := db.Exec("CREATE TABLE " + name + " AS " + sql); err != nil {
			built[name] = "failed"
			continue
		}
		built[name] = db.Text(t, "SELECT attname, atttypid FROM pg_attribute WHERE attrelid = '"+name+"'::regclass ORDER BY attnum") +
			db.Text(t, "SELECT m::text FROM "+name+" m ORDER BY 1")
	}
	return built
}

func TestPostgresFindsNoModelChangedThatIsNotRebuilt(t *testing.T) {
	db := testbed.Open(t, manifests.Postgres)
	db.Must(t, shopData)
	before := build(t, db, shop)
	// With and without the sources' columns, since many projects do not declare them.
	declared := "sources: CREATE TABLE raw.customers (id int, name text, country text, vip boolean, referrer int);" +
		"CREATE TABLE raw.orders (id int, customer_id int, status text, placed date, cents int, channel int); " +
		"CREATE TABLE raw.lines (order_id int, product text, quantity int)"
	var listed, needless [2]int
	for _, edit := range shopEdits {
		files := slices.Clone(shop)
		i := slices.IndexFunc(files, func(file string) bool { return strings.HasPrefix(file, edit[0]+": ") })
		files[i] = edit[0] + strings.ReplaceAll(files[i][len(edit[0]):], edit[1], edit[2])
		if files[i] == shop[i] {
			t.Fatalf("%q changes nothing", edit)
		}
		after := build(t, db, files)
		for n, sources := range []string{declared, "sources: "} {
			plan := planFor(t, append(slices.Clone(shop), sources), append(files, sources))
			listed[n] += len(plan.Rebuild)
			needless[n] += checkRebuilds(t, plan, edit, before, after)
		}
	}
	t.Logf("%d edits: with and without declared sources, %v models were listed, %v of them needlessly", len(shopEdits), listed, needless)
	if needless[0]*4 > listed[0] {
		t.Error("too many models are listed needlessly")
	}
}

// checkRebuilds fails if a model has changed and is not rebuilt. It counts those that are rebuilt and have not changed.
func checkRebuilds(t *testing.T, plan *Plan, edit [3]string, before, after map[string]string) (needless int) {
	for name := range before {
		rebuilt := slices.ContainsFunc(plan.Rebuild, func(r Rebuild) bool { return r.Model == name })
		switch {
		case before[name] == "failed":
			t.Fatalf("%s does not build", name)
		case before[name] != after[name] && !rebuilt:
			t.Errorf("%q changes %s, and the plan has only %v", edit, name, plan.Rebuild)
		case before[name] == after[name] && rebuilt:
			needless++
		}
	}
	return needless
}
