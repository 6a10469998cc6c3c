// Package workspacetest makes workspaces for the tests of the commands' packages. Only tests import it.
package workspacetest

import (
	"strings"
	"testing"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// Orders is a feed from a file whose manifest has the columns id, total and fax. One report reads total.
// It has no delivery: that is orders.csv.
const Orders = `
-- policy.toml --
[lineage]
sql = ["reports"]
[feeds.orders]
source = { file = "orders.csv" }
manifest = "orders.toml"
-- orders.toml --
table = "orders"
primary_key = ["id"]
columns = [{ name = "id", type = "int" }, { name = "total", type = "int" }, { name = "fax", type = "text" }]
-- reports/sales.sql --
SELECT sum(total) FROM orders
`

// Now is the time in every workspace.
var Now = time.Date(2027, 3, 9, 2, 40, 0, 0, time.UTC)

// New writes a txtar archive to the test's working folder, and opens its policy.toml. A warning fails the test.
func New(t *testing.T, archive string) workspace.Workspace {
	t.Helper()
	testbed.InFolder(t, archive)
	t.Setenv("FEEDGATE_CACHE", "off")
	policy, err := config.Load("policy.toml")
	testbed.Check(t, err)
	return workspace.New(policy, workspace.Config{
		Now:  func() time.Time { return Now },
		Warn: func(err error) { t.Errorf("warning: %v", err) },
	})
}

// WithOrders is the workspace of [Orders], with a delivery.
func WithOrders(t *testing.T, csv string) workspace.Workspace {
	t.Helper()
	return New(t, Orders+"-- orders.csv --\n"+csv)
}

// WithSQLite is [New] with the connection w, to an empty database.
func WithSQLite(t *testing.T, archive string) (workspace.Workspace, *testbed.Database) {
	t.Helper()
	db := testbed.Open(t, manifests.SQLite)
	const policy = "-- policy.toml --\n"
	return New(t, strings.Replace(archive, policy, policy+"connections.w.url = '"+db.URL+"'\n", 1)), db
}

// Rules lists the rule of each finding.
func Rules(findings []grader.Finding) (rules []string) {
	for _, f := range findings {
		rules = append(rules, f.Rule)
	}
	return rules
}
