package replay_test

import (
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/replay"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

const history = `
-- history.csv --
at,feed,column,change,incident
2027-01-01,orders,total,dropped,yes
2027-02-01,orders,fax,dropped,the letters were not sent
`

func TestAMissedIncidentComesFirst(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders+history)
	r, err := replay.Run(t.Context(), w, replay.Options{History: "history.csv"})
	testbed.Check(t, err)
	testbed.Want(t, r.Sentence, "2 interruptions become 1, but 1 of 2 incidents would be missed.")
	testbed.Want(t, r.Changes[0].Message, "fax dropped")

	r, err = replay.Run(t.Context(), w, replay.Options{History: "history.csv", Until: time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)})
	testbed.Check(t, err)
	testbed.Want(t, r.Sentence, "1 interruption becomes 1, and the incident is still caught.")
}

func TestARowThatCannotBeReadIsNotPassedOver(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders+history+"2027-03-01,orders,id,droped,")
	_, err := replay.Run(t.Context(), w, replay.Options{History: "history.csv"})
	testbed.Want(t, err, `history.csv:4: unknown change "droped"`)
}
