package check

import (
	"context"
	"errors"
	"slices"

	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
)

// A due is one turn of a feed that takes each new file.
type due struct {
	observe.Files
	err   error          // why it cannot be told which files are new
	more  bool           // other turns follow
	after *ledger.Memory // as the earlier files of a preview would have left it
}

func (j job) takesNew(feed string) bool {
	return j.Policy.Feeds[feed].TakesNew() && !j.Backfill && j.CopyOf == ""
}

// checkInTurn checks each new file by itself, and the other feeds together as usual.
func checkInTurn(ctx context.Context, j job) (*gate.Verdict, error) {
	if j.Load != nil && len(j.feeds) > 1 {
		feed := j.feeds[slices.IndexFunc(j.feeds, j.takesNew)]
		return nil, problem.At(j.Policy.Place("feeds", feed, "take"), "the load command runs once for each new file of %s, "+
			"and so cannot be that of other feeds too", feed).Try("run %s -- LOAD COMMAND by itself", j.Policy.Command("check", feed))
	}
	s, loads := series{job: j}, j.Load != nil && !j.DryRun
	s.Decided = func(v *gate.Verdict) error {
		if v.Part = true; loads && j.Decided != nil {
			return j.Decided(v)
		}
		return nil
	}
	for left := j.feeds; len(left) > 0; left = left[len(s.feeds):] {
		together := slices.IndexFunc(left, j.takesNew)
		if together < 0 {
			together = len(left)
		}
		if s.feeds = left[:max(together, 1)]; together > 0 {
			s.add(s.run(ctx))
		} else {
			s.takeNew(ctx, left[0])
		}
	}
	if s.verdicts == nil {
		return nil, s.err
	}
	v := gate.NewVerdict(s.verdicts, j.terms())
	if !loads && j.Decided != nil {
		if err := j.Decided(v); err != nil {
			return nil, err
		}
	}
	return v, s.err
}

// takeNew goes through a feed's new files, until one does not load.
func (s *series) takeNew(ctx context.Context, feed string) {
	turns, unlock, err := s.findTurns(ctx, feed)
	defer unlock()
	if errors.Is(err, errBusy) {
		s.add(nil, err)
		return
	}
	if err != nil {
		turns = []due{{Files: observe.Files{Absent: true}, err: err}}
	}
	var after *ledger.Memory
	for i, turn := range turns {
		j := s.job
		j.due, turn.more, turn.after = &turn, i+1 < len(turns), after
		turn.Preview = j.Load == nil || j.DryRun
		if !s.add(j.run(ctx)) {
			return
		}
		after = turn.after
	}
}

// findTurns returns at least one. While a load is to run, it keeps other runs away until unlock is called.
func (j job) findTurns(ctx context.Context, feed string) (turns []due, unlock func(), err error) {
	l, err := j.OpenLedger(ctx, j.access())
	if err != nil {
		return nil, func() {}, err
	}
	state, release, err := j.stateAlone(ctx, l, feed)
	unlock = func() {
		release()
		_ = l.Close()
	}
	switch {
	case errors.Is(err, errBusy) && (j.Load == nil || j.DryRun):
		return []due{absent("Another run is loading the new files of " + feed + ".")}, unlock, nil
	case err != nil:
		return nil, unlock, err
	case state.Started != nil:
		turns = []due{{Files: observe.Files{Absent: true, Uncertain: state.Started}}}
	}
	backlog, err := j.backlog(ctx, l, state)
	if err != nil {
		return nil, unlock, err
	}
	return append(turns, j.turnsOf(backlog, state)...), unlock, nil
}

func (j job) backlog(ctx context.Context, l *ledger.Ledger, state *ledger.Feed) (arrivals.Backlog, error) {
	var stores store.Stores
	defer stores.Close()
	place, err := arrivals.At(&stores, j.Policy, state.Name, j.Source)
	if err != nil {
		return arrivals.Backlog{}, err
	}
	known := func(names []string) (files map[string][]ledger.File, err error) {
		err = l.View(ctx, func(tx *ledger.Tx) error {
			files, err = tx.Files(state.Name, names)
			return err
		})
		return files, err
	}
	backlog, err := place.Backlog(ctx, state, known, j.Now())
	if err != nil || backlog.Recognized == nil || !j.terms().Writes() {
		return backlog, err
	}
	return backlog, l.Update(ctx, func(tx *ledger.Tx) (err error) {
		for _, file := range backlog.Recognized {
			err = errors.Join(err, tx.RecordFile(state.Name, file))
		}
		return err
	})
}

func (j job) turnsOf(backlog arrivals.Backlog, state *ledger.Feed) (turns []due) {
	for _, file := range backlog.Files {
		turns = append(turns, due{Files: observe.Files{Parts: []arrivals.File{file}, New: true, Notes: []string{fileNote(file)}}})
	}
	switch {
	case backlog.Blocked:
		discard := j.Policy.ClearCommand(state.Name, "--discard")
		turns = append(turns, absent(state.Stuck.Name+" is not there, and later files wait for it. To give it up: "+discard))
	case turns == nil:
		turns = append(turns, absent("OK "+state.Name+": no new file."))
	}
	last := &turns[len(turns)-1]
	last.Notes = append(last.Notes, backlog.Notes...)
	return turns
}

func absent(note string) due { return due{Files: observe.Files{Absent: true, Notes: []string{note}}} }
