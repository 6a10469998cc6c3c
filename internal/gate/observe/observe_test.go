package observe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

// kinds observes the feed f, and lists what it saw.
func kinds(t *testing.T, w workspace.Workspace, source string) (seen []string) {
	finder := locate.ForFeeds(w.Policy, w.Log, "f")
	defer finder.Close()
	feed, err := observe.Locate(t.Context(), finder, "f", ledger.Memory{}, locate.Overrides{FromFile: source != ""})
	testbed.Check(t, err)
	request := observe.Request{Feed: feed}
	if source != "" {
		found, err := finder.Stores.Find(t.Context(), source)
		testbed.Check(t, err)
		request.Files = observe.FilesAt(found...)
	}
	results, _ := observe.Observer{Workspace: w, Finder: finder}.Run(t.Context(), []observe.Request{request})
	testbed.Check(t, results[0].Err)
	for _, o := range results[0].Observations {
		seen = append(seen, fmt.Sprint(o.Kind, " ", o.Column, " ", o.Rows))
	}
	return seen
}

func TestATableAndAFileOfTheSameRowsShowTheSame(t *testing.T) {
	w, db := workspacetest.WithSQLite(t, `
-- policy.toml --
[feeds.f]
source = { connection = "w", table = "stage" }
manifest = "f.toml"
parents = { account = "accounts.id" }
-- f.toml --
table = "f"
primary_key = ["id"]
columns = [{ name = "id", type = "int" }, { name = "account", type = "int" }, { name = "kind", type = "text", values = ["a"] },
  { name = "fax", type = "text" }]
-- f.csv --
id,account,kind
1,7,a
1,8,b
,8,a
`)
	db.Must(t, "CREATE TABLE accounts (id int)", "INSERT INTO accounts VALUES (7)",
		"CREATE TABLE stage (id int, account int, kind text)", "INSERT INTO stage VALUES (1, 7, 'a'), (1, 8, 'b'), (NULL, 8, 'a')")
	const want = "[dropped fax 0 duplicate_key id 1 missing_value id 1 orphan_key account 2 new_value kind 1]"
	testbed.Want(t, kinds(t, w, "f.csv"), want)
	testbed.WantIn(t, kinds(t, w, ""), "dropped fax 0", strings.TrimPrefix(want, "[dropped fax 0"))
}
