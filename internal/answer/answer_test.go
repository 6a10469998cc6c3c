package answer_test

import (
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/answer"
	"github.com/feedgate/feedgate/internal/check"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestOnlyAClearOfThisHoldLetsTheLoadThrough(t *testing.T) {
	w := workspacetest.WithOrders(t, "id,fax\n1,x")
	verdict := func() *gate.FeedVerdict {
		v, err := check.Run(t.Context(), w, check.Options{})
		testbed.Check(t, err)
		return v.Feeds[0]
	}
	feeds, by := []string{"orders"}, ledger.Signature{By: "ana", Reason: "agreed", At: w.Now()}
	hold := verdict().Hold

	_, err := answer.Ack(t.Context(), w, feeds, by, time.Time{})
	testbed.Check(t, err)
	_, err = answer.Clear(t.Context(), w, feeds, by, "another")
	testbed.WantIn(t, err, "nothing was cleared")
	testbed.Want(t, verdict().Action, "hold")

	cleared, err := answer.Clear(t.Context(), w, feeds, by, hold)
	testbed.Check(t, err)
	testbed.Want(t, workspacetest.Rules(cleared.Feeds[0].Findings), "[read-column-dropped]")
	testbed.Want(t, verdict().Action, "flag")
}
