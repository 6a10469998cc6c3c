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

func (r *run) validateAppend() error {
	name := r.feeds[0]
	switch f := r.Policy.Feeds[name]; {
	case f.Source.Table == "" || f.Source.Connection != f.Target.Connection:
		return problem.At(r.Policy.Place("feeds", name), "append needs the source and target of feed %q to be tables on one connection", name).
			Try("for any other load, use feedgate check %s -- LOAD COMMAND", name)
	case f.Cursor != "" || f.Source.Table == f.Target.Table:
		return problem.At(r.Policy.Place("feeds", name), "the rows of feed %q have landed already, so there is nothing to append", name).Try("use feedgate check")
	}
	return nil
}

func (r *run) append(ctx context.Context) error {
	v := r.verdict.Feeds[0]
	if len(r.survey.all) == 0 { // a trial or a bypass without a ledger
		e := r.estate(r.feeds)
		r.survey = survey{Gate: r.Gate, estate: e, all: []*inspection{{name: v.Feed, feed: r.Policy.Feeds[v.Feed]}}}
		r.survey.all[0].Shape, _ = e.Shape(ctx, v.Feed, ledger.Memory{}, estate.ShapeOptions{})
	}
	in := r.survey.all[0]
	if in.Source == nil || in.Target == nil || !in.Source.Exists || errors.Is(in.err, estate.ErrTargetLost) {
		return cmp.Or(v.Err, errors.New("the source and the target are one table"))
	}
	if in.delivery == "" && r.LoadID == "" { // the check did not get as far as the rows
		in.feed.RowChecks, in.feed.PrimaryKey, in.feed.Parents = config.Off, nil, nil
		if err := r.read(ctx, r.survey.estate, in, true); err != nil {
			return err
		}
	}
	job := warehouse.Append{Source: in.Source.Table, Target: in.Target.Table.Name, LoadID: cmp.Or(r.LoadID, in.delivery), Rows: -1, Feed: in.feed, DryRun: r.DryRun}
	if in.profile != nil && in.feed.Where == "" {
		job.Rows = in.profile.Rows
	}
	var evolved warehouse.Appended
	if r.Guard != nil && !r.DryRun {
		first := job
		first.WithoutRows = true
		err := r.Guard(ctx, r.service(r.ledger), in.Source.Connection, job.Target, func() (err error) { evolved, err = in.Source.Append(ctx, first); return err })
		if err != nil {
			return err
		}
	}
	done, err := in.Source.Append(ctx, job)
	done.Created, done.Statements = done.Created || evolved.Created, slices.Insert(done.Statements, 0, evolved.Statements...)
	if err == nil {
		v.Appended = &done
	}
	return err
}
