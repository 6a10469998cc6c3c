package watch_test

import (
	"fmt"
	"testing"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/watch"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestAWatchRegistersGradesAndAwaitsApproval(t *testing.T) {
	w, db := workspacetest.WithSQLite(t, "-- policy.toml --\n[watch.raw]\nconnection = 'w'\nschemas = ['main']\nname = '{table}'")
	inspect := func() string {
		r, err := watch.Run(t.Context(), w, nil)
		testbed.Check(t, err)
		found := r.Watches[0]
		testbed.Check(t, found.Err)
		return fmt.Sprintf("exit %d, %d changed, %d waiting", r.ExitCode(), len(found.Changed), found.Waiting)
	}
	db.Must(t, "CREATE TABLE t (a int, b int)")
	testbed.Want(t, inspect(), "exit 0, 0 changed, 0 waiting")
	db.Must(t, "ALTER TABLE t ADD c int")
	testbed.Want(t, inspect(), "exit 0, 1 changed, 1 waiting")

	approval, err := watch.Approve(t.Context(), w, []string{"t"}, ledger.Signature{By: "ana", At: w.Now()})
	testbed.Check(t, err)
	testbed.Want(t, approval.Approved, "[t.c]")
	db.Must(t, "ALTER TABLE t DROP b")
	testbed.Want(t, inspect(), "exit 1, 1 changed, 0 waiting")
}
