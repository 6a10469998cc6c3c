package check_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/feedgate/feedgate/internal/check"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestTheLoadRunsAfterTheVerdictAndOnlyIfItMay(t *testing.T) {
	for delivery, want := range map[string]string{
		"id,total\n1,2": "[decided load]",
		"id,fax\n1,x":   "[decided]",
		"":              "[decided]",
	} {
		var steps []string
		_, err := check.Run(t.Context(), workspacetest.WithOrders(t, delivery), check.Options{
			Decided: func(*gate.Verdict) error {
				steps = append(steps, "decided")
				return nil
			},
			Load: func(context.Context) error {
				steps = append(steps, "load")
				return nil
			},
		})
		testbed.Check(t, err)
		testbed.Want(t, steps, want)
	}
}

func TestOnlyALoadThatSucceedsAcceptsAChange(t *testing.T) {
	w := workspacetest.WithOrders(t, "id,total\n1,2")
	newRules := func(load error) []string {
		v, err := check.Run(t.Context(), w, check.Options{Load: func(context.Context) error { return load }})
		testbed.Want(t, errors.Is(err, check.ErrLoadFailed), fmt.Sprint(load != nil))
		return workspacetest.Rules(v.Feeds[0].Findings)
	}
	testbed.Want(t, newRules(io.EOF), "[unread-column-dropped]")
	testbed.Want(t, newRules(nil), "[unread-column-dropped]")
	testbed.Want(t, newRules(nil), "[]")
}

func TestADryRunLeavesNoTrace(t *testing.T) {
	v, err := check.Run(t.Context(), workspacetest.WithOrders(t, "id,fax\n1,x"), check.Options{DryRun: true})
	testbed.Check(t, err)
	testbed.Want(t, v.Band, "stop")
	_, err = os.Stat(".feedgate")
	testbed.WantIn(t, err, "no such file")
}
