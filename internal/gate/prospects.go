package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// foresee plans the append of the rows that were read.
func (in *inspection) foresee(ctx context.Context, again bool) (err error) {
	if in.Target == nil {
		return errOneTable
	}
	job := warehouse.Append{
		Feed: in.name, Settings: in.feed, Source: in.Source.Table, Target: in.Target.Table.Name,
		Checked: in.asked, Profile: *in.profile, LoadID: in.loadID, Again: again,
	}
	for _, c := range in.Target.Table.Columns {
		if in.isAbsent(c) && in.wasStaged(c.Name) && !in.feed.Owns(c.Name) {
			job.Dropped = append(job.Dropped, c.Name)
		}
	}
	in.plan, err = in.Source.PlanAppend(ctx, job, in.Source.Catalog)
	return err
}

// isAbsent reports whether a column that has a default did not arrive.
func (in *inspection) isAbsent(c manifests.Column) bool {
	return c.HasDefault && manifests.Pair(manifests.Table{Dialect: in.Target.Table.Dialect, Columns: []manifests.Column{c}}, in.after)[0] < 0
}

// wasStaged reports whether a delivery has had the column, or is meant to.
func (in *inspection) wasStaged(column string) bool {
	_, remembered := in.memory.Columns[column]
	has := func(t *manifests.Table) bool { return t != nil && t.Find(column) >= 0 }
	return remembered || has(in.memory.Baseline) || has(in.Declared)
}

// fillsItself reports whether the live target has always given the column its default, as it might a time of loading.
// Under another loader that goes by position, every column must arrive.
func (in *inspection) fillsItself(c manifests.Column) bool {
	return in.Basis == estate.LiveTarget && (in.appends || !in.feed.ByPosition()) &&
		c.Generated == "" && in.isAbsent(c) && !in.wasStaged(c.Name)
}

// blockedByDrop marks a dropped column's observation if the append cannot do without the column.
func (in *inspection) blockedByDrop(o *grader.Observation) {
	for _, obstacle := range in.plan.Obstacles {
		if obstacle.Absent && o.Kind == manifests.Dropped && obstacle.Column == o.Column {
			o.Unsafe, o.Fix, o.Unclearable = obstacle.Cause, obstacle.Fix, true
		}
	}
}

// observeProspects reports what the plan has found. It comes after the schema, whose findings may have said it already.
func (in *inspection) observeProspects() {
	in.notes = append(in.notes, in.plan.Notes...)
	for _, obstacle := range in.plan.Obstacles {
		if obstacle.Absent {
			if slices.ContainsFunc(in.observations, func(o grader.Observation) bool { return o.Unclearable && o.Column == obstacle.Column }) {
				continue
			}
			obstacle.Cause = obstacle.Column + " does not arrive: " + obstacle.Cause
		}
		o := in.usage.Observe(manifests.Change{Kind: grader.Refused, Column: obstacle.Column})
		o.Delivery, o.Rows, o.Samples = in.delivery+" "+obstacle.Subject, obstacle.Rows, obstacle.Samples
		o.Unsafe, o.Fix, o.Unclearable = obstacle.Cause, obstacle.Fix, true
		in.observe(o)
	}
	var o grader.Observation
	switch in.plan.Standing {
	case warehouse.Repeat:
		o = in.usage.Observe(manifests.Change{Kind: grader.Repeated})
		o.Detail = fmt.Sprintf("the stage has exactly the rows of the last load, %s", in.plan.Earlier)
	case warehouse.ReusedID:
		o = in.usage.Observe(manifests.Change{Kind: grader.ReusedID})
		o.Detail, o.Unclearable = fmt.Sprintf("load %s is in the target already, with other rows", in.plan.Earlier), true
	default:
		return
	}
	o.Delivery = in.loadID + " " + in.profile.Digest
	in.observe(o)
}
