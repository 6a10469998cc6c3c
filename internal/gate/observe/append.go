package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

var errOneTable = problem.New("the source and the target are one table, so there is nothing to append").Try("use feedgate check")

// planAppend plans the append of the rows that were read.
func (o Observer) planAppend(ctx context.Context, r answer) (_ *warehouse.Plan, err error) {
	if r.Target == nil {
		return nil, errOneTable
	}
	job := warehouse.Append{
		Feed:     r.Name,
		Settings: r.Settings,
		Source:   r.Delivery.stage,
		Origin:   r.Append.CopyOf,
		Target:   r.Target.Table.Name,
		Checked:  r.Delivery.asked,
		Profile:  *r.Delivery.Profile,
		LoadID:   r.LoadID,
		Again:    r.Append.Again,

		KeepTypes: r.askedToConvert(),
		Overtaken: r.Append.Kept.Overtaken,
	}
	job.Key, job.AbsentKey = r.arrivingKey()
	if r.Settings.Merges() && len(r.Key()) == 0 {
		return nil, problem.At(o.Workspace.Policy.Place("feeds", r.Name, "mode"), "feed %q merges, and has no key to merge by", r.Name).
			Try(`give it a primary_key, as in primary_key = ["id"]`)
	}
	for _, other := range o.Along {
		if other.Name != r.Name && other.Target != nil && other.Target.Connection == r.Target.Connection {
			job.Arriving = append(job.Arriving, other.Target.Table.Name)
		}
	}
	addsKeys := !r.Settings.Merges() && !job.Again && !slices.ContainsFunc(job.Key, r.Settings.Owns)
	job.CountsKeys = addsKeys && r.Settings.RowChecks.On() && o.reports(r.Name, "key-already-loaded")
	if job.Rejecting, err = o.rejecting(r); err != nil {
		return nil, err
	}
	for _, c := range r.Target.Table.Columns {
		if r.leavesToDefault(c) && r.wasStaged(c.Name) && !r.Settings.Owns(c.Name) {
			job.Dropped = append(job.Dropped, c.Name)
		}
	}
	return r.Source.PlanAppend(ctx, job, r.Source.Catalog)
}

// arrivingKey is the key as the delivery spells it, or else the part that does not arrive.
func (r Reading) arrivingKey() (key []string, absent string) {
	for _, name := range r.Key() {
		i := r.Delivery.Table.Find(name)
		if i < 0 {
			return nil, name
		}
		key = append(key, r.Delivery.Table.Columns[i].Name)
	}
	return key, ""
}

// PlanUnchecked plans an append whose check failed. In a trial or under a bypass, it goes on all the same.
func (o Observer) PlanUnchecked(ctx context.Context, request Request) (*warehouse.Plan, error) {
	if request.Source == nil || request.Target == nil || errors.Is(request.Err, locate.ErrTargetLost) {
		return nil, cmp.Or[error](request.Err, errOneTable)
	}
	request.Settings.RowChecks = config.Off
	if !request.Settings.Merges() {
		request.Settings.PrimaryKey = nil
	}
	request.Settings.Parents = nil
	r, err := o.Read(ctx, request, grader.Usage{})
	return r.Plan, err
}

// seeProspects reports what the plan has found, unless the observations of the schema have said it already.
func seeProspects(r Reading, usage grader.Usage, said []grader.Observation) (seen Seen) {
	for _, obstacle := range r.Plan.Obstacles {
		if obstacle.Absent {
			saysIt := func(o grader.Observation) bool { return o.Unclearable && strings.EqualFold(o.Column, obstacle.Column) }
			if slices.ContainsFunc(said, saysIt) || slices.ContainsFunc(seen.Observations, saysIt) {
				continue
			}
			obstacle.Cause = obstacle.Column + " does not arrive: " + obstacle.Cause
		}
		if obstacle.Retypes {
			obstacle.Fix = fixBesideReaders(obstacle, usage)
		}
		leavesRows := obstacle.Rows < r.Delivery.Profile.Identity.Full.Rows
		obstacle.Rejectable = obstacle.Rejectable && leavesRows
		o := usage.Observe(manifests.Change{Kind: grader.Refused, Column: obstacle.Column})
		o.Delivery = r.Delivery.ID + " " + obstacle.Subject
		o.Rows, o.Samples = obstacle.Rows, obstacle.Samples
		seen.observe(blockedBy(o, obstacle))
	}
	seen.add(seeSorting(answer{r, usage}))
	var o grader.Observation
	switch standing := r.Plan.Standing; {
	case standing == warehouse.Repeat && !r.Settings.Merges(): // which would only write the same rows again
		o = usage.Observe(manifests.Change{Kind: grader.Repeated})
		o.Detail = fmt.Sprintf("the stage has exactly the rows of the last load, %s", r.Plan.Earlier)
	case standing == warehouse.ReusedID:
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

// fixBesideReaders weighs the SQL that changes a target's type. Once that has run, no check has anything to compare it with.
func fixBesideReaders(o warehouse.Obstacle, usage grader.Usage) string {
	var readers []lineage.Reference
	if usage.Before != nil {
		readers = usage.Before.Column(o.Column)
	}
	switch {
	case slices.ContainsFunc(readers, func(r lineage.Reference) bool { return r.Roles&lineage.Join != 0 }):
		return o.Fix + " It is a join key, so the columns that it is joined to must change with it."
	case len(readers) == 0:
		return o.Fix
	case o.ToText: // which would break nearly any of them
		return "Have the source send values that fit, or put them right with a cast, or set their rows aside with rejects."
	}
	return o.Fix + " That SQL may break the readers, or change what they give for old rows too, and no later check would say so."
}

func blockedBy(o grader.Observation, obstacle warehouse.Obstacle) grader.Observation {
	o.Unsafe, o.Fix, o.Unclearable, o.Rejectable = obstacle.Cause, obstacle.Fix, true, obstacle.Rejectable
	return o
}
