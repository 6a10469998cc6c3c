package references_test

import (
	"testing"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestReadersAreFollowedThroughALiveView(t *testing.T) {
	w, db := workspacetest.WithSQLite(t, `
-- policy.toml --
lineage.sql = ["sales.sql"]
feeds.f.source = { connection = "w", table = "t" }
-- sales.sql --
SELECT total FROM v
`)
	db.Must(t, "CREATE TABLE t (amount int, fax text)", "CREATE VIEW v AS SELECT amount AS total FROM t")
	finder := locate.ForFeeds(w.Policy, w.Log, "f")
	defer finder.Close()
	tables, err := finder.Tables(t.Context(), "f", ledger.Memory{}, locate.Overrides{})
	testbed.Check(t, err)
	set, err := references.Gather(t.Context(), w, finder, readers.Refreshed{})
	testbed.Check(t, err)

	usages, _ := set.Usage([]references.Subject{{Before: tables.Source.Table}})
	var names []string
	for _, r := range grader.Readers(usages[0].Before.Column("amount")) {
		names = append(names, r.Name)
	}
	testbed.Want(t, names, "[sales v]")
	testbed.Want(t, usages[0].Before.Column("fax"), "[]")
}
