package gate_test

import (
	"errors"
	"io"
	"testing"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
	"github.com/feedgate/feedgate/manifests"
)

// dropped is the result of a delivery that has lost a column, which counts as read since there is no SQL.
func dropped() observe.Result {
	var r observe.Result
	r.Name, r.Before = "orders", &manifests.Table{}
	r.Observations = []grader.Observation{grader.Usage{}.Observe(manifests.Change{Kind: manifests.Dropped, Column: "total"})}
	return r
}

func TestGradeLeavesTheStateAlone(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders)
	state := &ledger.Feed{Name: "orders"}
	v := gate.Grade(w.Policy, dropped(), state, gate.Terms{}, w.Now())
	testbed.Want(t, v.Action, "hold")
	if state.Hold != nil || len(state.Findings) > 0 {
		t.Errorf("the state is now %+v", state)
	}
}

func TestACommitIsRefusedIfAnotherHasAdvancedTheFeed(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders)
	l, err := w.OpenLedger(t.Context(), workspace.ReadWrite)
	testbed.Check(t, err)
	defer l.Close()
	recalled, err := gate.Recall(t.Context(), l, w.Policy)
	testbed.Check(t, err)
	observed := gate.Observed{Recalled: recalled, Results: []observe.Result{dropped()}}

	decision, err := gate.Commit(t.Context(), w, l, observed, gate.Terms{})
	testbed.Check(t, err)
	testbed.Want(t, decision.Verdict.ExitCode(), "1")
	recalled.States["orders"].Revision--
	_, err = gate.Commit(t.Context(), w, l, observed, gate.Terms{})
	testbed.Want(t, errors.Is(err, gate.ErrOvertaken), "true")
}

func TestExitCodes(t *testing.T) {
	held := &gate.FeedVerdict{Action: gate.Hold}
	failed, failedInTrial := gate.CannotCheck("f", "", io.EOF, true), gate.CannotCheck("f", "", io.EOF, false)
	code := func(terms gate.Terms, feeds ...*gate.FeedVerdict) int {
		return gate.NewVerdict(feeds, terms).ExitCode()
	}
	testbed.Want(t, code(gate.Terms{}, failedInTrial), "0")
	testbed.Want(t, code(gate.Terms{}, failedInTrial, held), "1")
	testbed.Want(t, code(gate.Terms{}, held, failed), "2")
	testbed.Want(t, code(gate.Terms{Bypass: &ledger.Signature{}}, held, failed), "0")
}
