package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/workspace"
)

func (j job) findFiles(ctx context.Context, feed string, state *ledger.Feed) (observe.Files, error) {
	place, err := arrivals.At(j.finder.Stores, j.Policy, feed, j.Source)
	if err != nil {
		return observe.Files{}, err
	}
	if j.Backfill { // what is in quarantine is today's
		state = &ledger.Feed{}
	}
	if j.Source != "" && (j.Backfill || j.CopyOf != "") { // which is taken as it is
		place.Arrival = config.Arrival{}
	}
	files, err := observe.FindFiles(ctx, place, state, j.Now())
	if err == nil && place.Take != "" && place.Take != "all" {
		files.Notes = slices.Insert(files.Notes, 0, fileNote(files.Parts[0]))
	}
	files.CopyOf = j.CopyOf
	return files, err
}

func fileNote(f arrivals.File) string {
	if f.CameBefore {
		return "The file is " + f.Name + ". It has come before with other contents, so the load must replace any rows of those."
	}
	return "The file is " + f.Name + "."
}

// checkUnchanged makes sure, at the last moment, that the files that load are the files that were checked.
func (j job) checkUnchanged(ctx context.Context, decision gate.Decision) error {
	for _, r := range decision.Results {
		if r.Err != nil || r.Files.Parts == nil || r.Files.Preview || j.DryRun {
			continue
		}
		err := cmp.Or(j.checkParts(ctx, r.Files.Parts), j.checkNoNewPart(ctx, r))
		switch {
		case err == nil:
		case !r.Files.New && (j.Bypass != nil || !r.Settings.Enforce.On()):
			j.Warn(err)
		default:
			return fmt.Errorf("the load is held after all: %w", err)
		}
	}
	return nil
}

func (j job) checkParts(ctx context.Context, parts []arrivals.File) error {
	for _, part := range parts {
		unchanged, err := j.finder.Stores.IsUnchanged(ctx, part.AtHome(), part.Sum)
		if err == nil && !unchanged {
			err = delivery.ChangedError(part.Home)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkNoNewPart is for a load that goes by the glob, and so would take a part that has come since.
func (j job) checkNoNewPart(ctx context.Context, r observe.Result) error {
	if cmp.Or(r.Settings.Take, "all") != "all" {
		return nil
	}
	now, err := j.findFiles(ctx, r.Name, &ledger.Feed{})
	checked := map[string]bool{}
	for _, home := range r.Files.Homes() {
		checked[home] = true
	}
	for _, home := range now.Homes() {
		if !checked[home] {
			return problem.At(home, "this part arrived while the others were being checked").
				Try("run again; to wait for the last part, give the feed a marker such as _SUCCESS")
		}
	}
	return err
}

// warnIfChanged comes too late to stop anything. A load may move its file away, so one that is gone is no news.
func (j job) warnIfChanged(ctx context.Context, decision gate.Decision) {
	for _, r := range decision.Results {
		for _, part := range r.Files.Parts {
			if now, err := j.finder.Stores.Stat(ctx, part.Home); err == nil && now.Version != "" && now.Size != part.Size {
				j.Warn(problem.At(part.Home, "the file changed while it was being loaded, so rows may have loaded unchecked").
					Try("to wait for such a file, give the feed a settle or a marker"))
			}
		}
	}
}

// recordBackfill keeps a feed that takes each new file from loading a backfilled one again.
func (j job) recordBackfill(ctx context.Context, decision gate.Decision) {
	for _, r := range decision.Results {
		if !j.Backfill || j.Load == nil || j.DryRun || !r.Settings.TakesNew() || j.CopyOf != "" {
			continue
		}
		err := j.WithLedger(ctx, workspace.ReadWrite, func(s oncall.Service) error {
			return s.Ledger.Update(ctx, func(tx *ledger.Tx) (err error) {
				for _, part := range r.Files.Parts {
					err = errors.Join(err, tx.RecordFile(r.Name, part.Record(j.Now())))
				}
				return err
			})
		})
		if err != nil {
			j.Warn(fmt.Errorf("the load went on, and its files were not recorded: %w", err))
		}
	}
}
