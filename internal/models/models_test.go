package models_test

import (
	"fmt"
	"testing"

	"github.com/feedgate/feedgate/internal/models"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

const project = workspacetest.Orders + `
-- old/base.sql --
SELECT id, total FROM raw_orders
-- old/orders.sql --
SELECT total FROM base
-- new/base.sql --
SELECT id, total * 2 AS total FROM raw_orders
-- new/orders.sql --
SELECT total FROM base
`

func TestAPlanReachesWhatIsBuiltOnAChange(t *testing.T) {
	plan, err := models.Between(t.Context(), workspacetest.New(t, project), "old", "new")
	testbed.Check(t, err)
	testbed.Want(t, plan.Rebuild, "[base orders]")
	testbed.Want(t, plan.Affected, "[{sales report }]")
}

func TestATraceLeavesThePolicyAlone(t *testing.T) {
	w := workspacetest.New(t, project)
	before := fmt.Sprint(w.Policy.Lineage, w.Policy.Models)
	trace, err := models.TraceColumn(t.Context(), w, []string{"new"}, "orders.total", nil)
	testbed.Check(t, err)
	testbed.Want(t, trace.Steps[0].From, "[base.total]")
	testbed.Want(t, fmt.Sprint(w.Policy.Lineage, w.Policy.Models), before)
}

func TestAReportMayHaveAModelsName(t *testing.T) {
	w := workspacetest.New(t, project+"-- reports/orders.sql --\nSELECT total FROM orders\n")
	w.Policy.Lineage.SQL = append(w.Policy.Lineage.SQL, "new")
	plan, err := models.Between(t.Context(), w, "old", "new")
	testbed.Check(t, err)
	testbed.Want(t, plan.Affected, "[{orders report } {sales report }]")
}
