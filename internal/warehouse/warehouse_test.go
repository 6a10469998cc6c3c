package warehouse_test

import (
	"log/slog"
	"testing"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqlite"
	"github.com/feedgate/feedgate/manifests"
)

// A bareEngine has none of the extras. The rest of this package is tested through each engine, by enginetest.
type bareEngine struct{ warehouse.Engine }

func TestAMissingExtraIsNeverTakenForNothingToReport(t *testing.T) {
	driver, err := sqlite.Open(warehouse.Address{URL: testbed.Open(t, manifests.SQLite).URL})
	testbed.Check(t, err)
	driver.Engine = bareEngine{driver.Engine}
	db := warehouse.New("w", manifests.SQLite, driver, config.Connection{}, slog.New(slog.DiscardHandler))
	defer db.Close()

	view := manifests.Table{Name: manifests.NameOf("v"), View: true}
	definitions, err := db.Definitions(t.Context(), warehouse.Catalog{Tables: []manifests.Table{view}})
	testbed.Check(t, err)
	if len(definitions.Definitions) != 1 || definitions.Definitions[0].SQL != "" {
		t.Errorf("got %v, want the view with its text hidden", definitions)
	}
	_, err = db.OpenHistory(t.Context())
	testbed.WantIn(t, err, "keeps no query history")
	_, err = db.PlanAppend(t.Context(), warehouse.Append{}, warehouse.Catalog{})
	testbed.WantIn(t, err, "cannot append")
	plan, err := db.PlanMask(t.Context(), warehouse.Mask{Hidden: []string{"pay"}})
	testbed.Check(t, err)
	testbed.WantIn(t, plan.Obstacles, "cannot mask")
}
