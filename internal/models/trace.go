package models

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/lineage"
)

// A Trace is the result of refs --model.
type Trace struct {
	Version int                  `json:"version"`
	Steps   []lineage.Dependency `json:"steps"`
	Gaps    []lineage.Gap        `json:"gaps"` // in the models on the way
}

// TraceColumn follows NAME.COLUMN back to its sources: in the models at some paths, or else in the policy's.
func TraceColumn(ctx context.Context, w workspace.Workspace, paths []string, subject string, run Runner) (*Trace, error) {
	model, column := locate.SplitColumn(subject)
	if model == "" || column == "" {
		return nil, problem.At("--model", "%q does not name both a model and a column", subject).
			Try("write MODEL.COLUMN, as in --model %s.id", cmp.Or(model, column, "users"))
	}
	var s set
	var err error
	switch {
	case len(paths) > 0:
		s, err = read(w, ".", paths...)
	case w.Policy.Models.SQL == nil && w.Policy.Models.DBT == "" && w.Policy.Lineage.DBT != "":
		s, err = readLineageDBT(w)
	default:
		s, err = working(ctx, w, run)
	}
	if err != nil {
		return nil, err
	}
	settings := w.Policy.Lineage
	settings.SQL = nil // reports are no part of this
	_, catalog, err := gather(w, settings, s.dialect)
	if err != nil {
		return nil, err
	}
	project, err := lineage.LoadProject(catalog, s.models)
	if err != nil {
		return nil, err
	}
	t := &Trace{Version: 1, Gaps: []lineage.Gap{}}
	t.Steps, err = project.Dependencies(lineage.ModelColumn{Model: model, Column: column})
	for _, gap := range project.Gaps() {
		if slices.ContainsFunc(t.Steps, func(step lineage.Dependency) bool { return step.Model == gap.Consumer }) {
			t.Gaps = append(t.Gaps, gap)
		}
	}
	return t, err
}
