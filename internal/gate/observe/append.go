package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

var errOneTable = problem.New("the source and the target are one table, so there is nothing to append").Try("use feedgate check")

// planAppend plans the append of the rows that were read.
func planAppend(ctx context.Context, r Reading) (*warehouse.Plan, error) {
	if r.Target == nil {
		return nil, errOneTable
	}
	job := warehouse.Append{
		Feed:     r.Name,
		Settings: r.Settings,
		Source:   r.Source.Table,
		Target:   r.Target.Table.Name,
		Checked:  r.Delivery.asked,
		Profile:  *r.Delivery.Profile,
		LoadID:   r.LoadID,
		Again:    r.Append.Again,
	}
	for _, c := range r.Target.Table.Columns {
		if r.leavesToDefault(c) && r.wasStaged(c.Name) && !r.Settings.Owns(c.Name) {
			job.Dropped = append(job.Dropped, c.Name)
		}
	}
	return r.Source.PlanAppend(ctx, job, r.Source.Catalog)
}

// PlanUnchecked plans an append whose check failed. In a trial or under a bypass, it goes on all the same.
func (o Observer) PlanUnchecked(ctx context.Context, request Request) (*warehouse.Plan, error) {
	if request.Source == nil || request.Target == nil || errors.Is(request.Err, locate.ErrTargetLost) {
		return nil, cmp.Or[error](request.Err, errOneTable)
	}
	request.Settings.RowChecks = config.Off
	request.Settings.PrimaryKey = nil
	request.Settings.Parents = nil
	r, err := o.Read(ctx, request, grader.Usage{})
	return r.Plan, err
}

// seeProspects reports what the plan has found, unless the observations of the schema have said it already.
func seeProspects(r Reading, usage grader.Usage, said []grader.Observation) (seen Seen) {
	for _, obstacle := range r.Plan.Obstacles {
		if obstacle.Absent {
			saysIt := func(o grader.Observation) bool { return o.Unclearable && o.Column == obstacle.Column }
			if slices.ContainsFunc(said, saysIt) || slices.ContainsFunc(seen.Observations, saysIt) {
				continue
			}
			obstacle.Cause = obstacle.Column + " does not arrive: " + obstacle.Cause
		}
		o := usage.Observe(manifests.Change{Kind: grader.Refused, Column: obstacle.Column})
		o.Delivery = r.Delivery.ID + " " + obstacle.Subject
		o.Rows, o.Samples = obstacle.Rows, obstacle.Samples
		seen.observe(blockedBy(o, obstacle))
	}
	var o grader.Observation
	switch r.Plan.Standing {
	case warehouse.Repeat:
		o = usage.Observe(manifests.Change{Kind: grader.Repeated})
		o.Detail = fmt.Sprintf("the stage has exactly the rows of the last load, %s", r.Plan.Earlier)
	case warehouse.ReusedID:
		o = usage.Observe(manifests.Change{Kind: grader.ReusedID})
		o.Detail = fmt.Sprintf("load %s is in the target already, with other rows", r.Plan.Earlier)
		o.Unclearable = true
	default:
		return seen
	}
	o.Delivery = r.LoadID + " " + r.Delivery.Profile.Digest
	seen.observe(o)
	return seen
}

func blockedBy(o grader.Observation, obstacle warehouse.Obstacle) grader.Observation {
	o.Unsafe, o.Fix, o.Unclearable = obstacle.Cause, obstacle.Fix, true
	return o
}
