package refs_test

import (
	"fmt"
	"testing"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/refs"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestASubjectNarrowsTheList(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders)
	for subject, want := range map[string]string{"": "[id:0 total:1 fax:0]", "orders.TOTAL": "[total:1]"} {
		list, err := refs.Run(t.Context(), w, subject, false)
		testbed.Check(t, err)
		var counts []string
		for _, c := range list.Tables[0].Columns {
			counts = append(counts, fmt.Sprint(c.Name, ":", len(c.Readers)))
		}
		testbed.Want(t, counts, want)
	}
}

func TestAMisspeltSubjectIsNotTakenForAnUnreadOne(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders)
	for subject, want := range map[string]string{"orders.totl": `did you mean "total"?`, "ordres": `did you mean "orders"?`} {
		_, err := refs.Run(t.Context(), w, subject, false)
		testbed.Want(t, problem.Hint(err), want)
	}
}
