package report_test

import (
	"fmt"
	"testing"

	"github.com/feedgate/feedgate/internal/check"
	"github.com/feedgate/feedgate/internal/replay"
	"github.com/feedgate/feedgate/internal/report"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestAHeldFeedComesFirst(t *testing.T) {
	w := workspacetest.New(t, `
-- policy.toml --
defaults.primary_key = ["id"]
feeds.a.source.file = "fine.csv"
feeds.b.source.file = "repeats.csv"
-- fine.csv --
id
1
-- repeats.csv --
id
1
1
`)
	_, err := check.Run(t.Context(), w, check.Options{Feeds: []string{"a"}})
	testbed.Check(t, err)
	_, err = check.Run(t.Context(), w, check.Options{Feeds: []string{"b"}})
	testbed.Check(t, err)
	r, err := report.Gather(t.Context(), w, replay.Options{})
	testbed.Check(t, err)
	var feeds []string
	for _, f := range r.Feeds {
		feeds = append(feeds, fmt.Sprintf("%s: %d changes, %d loads;", f.Feed, len(f.Changes), len(f.Loads)))
	}
	testbed.Want(t, feeds, "[b: 1 changes, 0 loads; a: 0 changes, 1 loads;]")
}
