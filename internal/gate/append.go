package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
)

var errOneTable = problem.New("the source and the target are one table, so there is nothing to append").Try("use feedgate check")

func (r *run) validateAppend() error {
	name := r.feeds[0]
	switch f, place := r.Policy.Feeds[name], r.Policy.Place("feeds", name); {
	case f.Source.Table == "" || f.Source.Connection != f.Target.Connection:
		return problem.At(place, "append needs the source and target of feed %q to be tables on one connection", name).
			Try("for any other load, use feedgate check %s -- LOAD COMMAND", name)
	case f.HasLanded():
		return problem.At(place, "the rows of feed %q have landed already, so there is nothing to append", name).Try("use feedgate check")
	case len(name) > longestID:
		return problem.At(place, "append cannot record a feed whose name is longer than %d bytes", longestID).Try("give it a shorter name")
	}
	return nil
}

func (r *run) append(ctx context.Context) error {
	in, err := r.planned(ctx)
	if err != nil {
		return err
	}
	if in.plan.Standing == warehouse.ReusedID && r.Bypass != nil {
		return problem.New("load %s is in the target already, with other rows", in.plan.Earlier).Try("append under a new --load-id, or pass --again")
	}
	extent := warehouse.Everything
	if r.DryRun {
		extent = warehouse.OnlySQL
	}
	var evolved, done warehouse.Appended
	if r.Guard != nil && !r.DryRun {
		err = r.Guard(ctx, r.service(r.ledger), in.Source.Connection, in.Target.Table.Name, func() (err error) {
			evolved, err = in.Source.Append(ctx, in.plan, warehouse.OnlyColumns)
			return err
		})
	}
	if err == nil {
		done, err = in.Source.Append(ctx, in.plan, extent)
	}
	if err != nil {
		return warehouse.Leaving(err, evolved.Changes)
	}
	done.Created = done.Created || evolved.Created
	done.Changes, done.Statements = append(evolved.Changes, done.Changes...), slices.Insert(done.Statements, 0, evolved.Statements...)
	r.verdict.Feeds[0].Appended = &done
	return nil
}

// planned returns the inspection with its plan. In a trial or under a bypass, the check may not have got that far.
func (r *run) planned(ctx context.Context) (*inspection, error) {
	v := r.verdict.Feeds[0]
	if len(r.survey.all) == 0 { // there is no ledger
		e := r.estate(r.feeds)
		in := &inspection{name: v.Feed, feed: r.Policy.Feeds[v.Feed], loadID: r.LoadID, appends: true}
		r.survey = survey{Gate: r.Gate, estate: e, all: []*inspection{in}}
		in.Shape, in.err = e.Shape(ctx, v.Feed, ledger.Memory{}, estate.ShapeOptions{})
	}
	in := r.survey.all[0]
	switch {
	case in.plan != nil:
		return in, nil
	case in.Source == nil || in.Target == nil || errors.Is(in.err, estate.ErrTargetLost):
		return nil, cmp.Or(in.err, errOneTable)
	}
	in.feed.RowChecks, in.feed.PrimaryKey, in.feed.Parents = config.Off, nil, nil
	if err := r.read(ctx, r.survey.estate, in); err != nil {
		return nil, err
	}
	return in, in.foresee(ctx, r.Again)
}
