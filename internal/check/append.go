package check

import (
	"context"
	"slices"

	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/watch"
)

func (j job) append(ctx context.Context, l *ledger.Ledger, results []observe.Result) (*warehouse.Appended, error) {
	defer timing.Stage(j.Log, "append")()
	tables, plan, err := j.plan(ctx, results)
	if err != nil {
		return nil, err
	}
	if plan.Standing == warehouse.ReusedID && j.Bypass != nil {
		return nil, problem.New("load %s is in the target already, with other rows", plan.Earlier).
			Try("append under a new --load-id, or pass --again")
	}
	extent := warehouse.OnlySQL
	var evolved warehouse.Appended
	if !j.DryRun {
		extent = warehouse.Everything
		if evolved, err = j.evolveAndMask(ctx, l, tables, plan); err != nil {
			return nil, warehouse.Leaving(err, evolved.Changes)
		}
	}
	done, err := tables.Source.Append(ctx, plan, extent)
	if err != nil {
		return nil, warehouse.Leaving(err, evolved.Changes)
	}
	done.Created = done.Created || evolved.Created
	done.Changes = append(evolved.Changes, done.Changes...)
	done.Statements = slices.Insert(done.Statements, 0, evolved.Statements...)
	return &done, nil
}

// plan returns the check's plan. In a trial or under a bypass, the check may not have got that far.
func (j job) plan(ctx context.Context, results []observe.Result) (locate.Tables, *warehouse.Plan, error) {
	request := observe.Request{Append: &observe.Append{Again: j.Again}, LoadID: j.LoadID}
	switch {
	case j.kept != nil && (results == nil || results[0].Plan == nil):
		return locate.Tables{}, nil, problem.New("a kept delivery loads only once it has been checked").Try("mend the cause, and run again")
	case results == nil: // there is no ledger
		request.Feed, request.Err = observe.Locate(ctx, j.finder, j.feeds[0], ledger.Memory{}, locate.Overrides{})
	case results[0].Plan == nil:
		request.Feed, request.Err = results[0].Feed, results[0].Err
	default:
		return results[0].Tables, results[0].Plan, nil
	}
	plan, err := observe.Observer{Workspace: j.Workspace, Finder: j.finder}.PlanUnchecked(ctx, request)
	return request.Tables, plan, err
}

// evolveAndMask gives a watched target its new columns, and masks them before their rows arrive. It leaves any other alone.
func (j job) evolveAndMask(ctx context.Context, l *ledger.Ledger, t locate.Tables, plan *warehouse.Plan) (warehouse.Appended, error) {
	guards, err := watch.Guards(ctx, j.Workspace, l, t.Source.Connection, t.Target.Table.Name)
	if err != nil || len(guards) == 0 {
		return warehouse.Appended{}, err
	}
	evolved, err := t.Source.Append(ctx, plan, warehouse.OnlyColumns)
	if err != nil {
		return evolved, err
	}
	for _, guard := range guards {
		if err := guard.MaskNewColumns(ctx); err != nil {
			return evolved, err
		}
	}
	return evolved, nil
}
