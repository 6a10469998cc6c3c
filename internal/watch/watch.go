// Package watch inspects whole schemas: it keeps a dictionary of their tables, grades what changes, and masks what is new.
//
// Start with [Run]. A watched table is a feed without a load. Its changes have already happened, so a Stop holds nothing
// back: it pages, and every inspection exits 1 until someone clears it or the change is undone.
package watch

import (
	"context"
	"errors"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/workspace"
)

// A Result is what some watches found.
type Result struct {
	Version int           `json:"version"`
	Band    grader.Band   `json:"severity"`
	Watches []*Inspection `json:"watches"`
}

// An Inspection is one watch's part of a result.
type Inspection struct {
	Watch   string    `json:"watch"`
	First   bool      `json:"first_inspection,omitempty"`
	Tables  int       `json:"tables"`
	Changed []Changed `json:"changed"`
	Masks   []Masking `json:"masks,omitempty"`
	Waiting int       `json:"awaiting_approval"` // tables
	Notes   []string  `json:"notes,omitempty"`
	Error   string    `json:"error,omitempty"`
	Hint    string    `json:"hint,omitempty"`

	Err      error `json:"-"`
	enforced bool
}

// A Changed is a table with findings.
type Changed struct {
	Feed     string           `json:"feed"`
	Table    string           `json:"table"`
	Band     grader.Band      `json:"severity"`
	Findings []grader.Finding `json:"findings"`
	Hold     string           `json:"hold,omitempty"`
	Words    alerts.Alert     `json:"-"`
}

// ExitCode is that of a check.
func (r *Result) ExitCode() int {
	code := gate.ExitGo
	for _, w := range r.Watches {
		if w.Err != nil && w.enforced {
			return gate.ExitCannotCheck
		}
		for _, c := range w.Changed {
			if c.Hold != "" {
				code = gate.ExitHeld
			}
		}
	}
	return code
}

// Run inspects the watches that names or patterns pick out, or all. A watch that could not be inspected is in the result.
func Run(ctx context.Context, w workspace.Workspace, patterns []string) (*Result, error) {
	names, err := w.Policy.SelectWatches(patterns)
	if err != nil {
		return nil, err
	}
	r := &Result{Version: 1}
	err = w.WithAlerts(ctx, func(s oncall.Service) error {
		in := newInspector(w, s, names...)
		defer in.finder.Close()
		for _, name := range names {
			found, err := in.inspect(ctx, name, nil)
			r.add(found)
			if err != nil && ctx.Err() == nil {
				found.Err, found.Error, found.Hint = err, err.Error(), problem.Hint(err)
				err = noteFailure(ctx, s, name, err)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return r, err
}

func (r *Result) add(found *Inspection) {
	r.Watches = append(r.Watches, found)
	for _, c := range found.Changed {
		r.Band = max(r.Band, c.Band)
	}
}

func noteFailure(ctx context.Context, s oncall.Service, watch string, cause error) error {
	return s.Update(ctx, func(d *oncall.Dispatcher) error {
		f, err := d.Feed(config.WatchFeed(watch))
		if err != nil {
			return err
		}
		f.TargetLost = errors.Is(cause, errEmptied)
		d.Failed(f, cause)
		return d.Save(f)
	})
}
