package grants_test

import (
	"fmt"
	"testing"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/internal/testbed"
)

var columns = []string{"id", "name", "pay"}

func describe(p grants.Plan) string {
	return fmt.Sprintf("suspend=%t restore=%t grant=%v revoke=%v", p.Suspend, p.Restore, p.Grant, p.Revoke)
}

func TestAMaskIsLiftedToWhatWasThere(t *testing.T) {
	mask := grants.For("ana", grants.Access{Whole: true, Columns: []string{"id"}}, columns, []string{"pay"}, nil, false)
	testbed.Want(t, describe(mask), "suspend=true restore=false grant=[id name] revoke=[]")
	lift := grants.For("ana", grants.Access{Columns: mask.Grant}, columns, nil, mask.Suspension, true)
	testbed.Want(t, describe(lift), "suspend=false restore=true grant=[] revoke=[name]")
}

func TestAccessThatWasRevokedMeanwhileIsNotGivenBack(t *testing.T) {
	mask := grants.For("ana", grants.Access{Whole: true}, columns, []string{"pay"}, nil, false)
	lift := grants.For("ana", grants.Access{}, columns, nil, mask.Suspension, true)
	testbed.Want(t, describe(lift), describe(grants.Plan{}))
}

func TestAnothersGrantIsAnObstacle(t *testing.T) {
	plan := grants.For("ana", grants.Access{Whole: true, Columns: []string{"pay"}}, columns, []string{"pay"}, nil, false)
	testbed.Want(t, plan.Obstacle, "ana has a grant on pay that the gate did not make")
	testbed.Want(t, describe(plan), describe(grants.Plan{}))
}
