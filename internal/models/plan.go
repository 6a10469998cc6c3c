package models

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/lineage"
)

// A Plan is the result of plan, and of env.
type Plan struct {
	Version     int                   `json:"version"`
	Environment string                `json:"environment,omitempty"`
	Category    lineage.Category      `json:"category"`
	Changes     []lineage.ModelChange `json:"changes"` // the added, the removed and then the modified
	Rebuild     []string              `json:"rebuild"`
	Reasons     []lineage.Rebuild     `json:"rebuild_reasons"`
	Affected    []Affected            `json:"affected"`
	Gaps        []lineage.Gap         `json:"gaps"`
}

// An Affected is a report or an exposure that the plan reaches.
type Affected struct {
	Name  string       `json:"name"`
	Kind  lineage.Kind `json:"kind"`
	Owner string       `json:"owner,omitempty"`
}

// Between plans the step between two paths. If there is no path from, it is a git revision of the path to.
func Between(ctx context.Context, w workspace.Workspace, from, to string) (*Plan, error) {
	after, err := read(w, ".", to)
	if err != nil {
		return nil, err
	}
	var before set
	_, missing := os.Stat(from)
	if missing != nil && !strings.Contains(from, "*") {
		before, err = readRevision(ctx, w, from, to)
	} else {
		before, err = read(w, ".", from)
	}
	if err != nil {
		return nil, err
	}
	return plan(w, before, after)
}

func plan(w workspace.Workspace, before, after set) (*Plan, error) {
	reports, catalog, err := gather(w, w.Policy.Lineage, after.dialect)
	if err != nil {
		return nil, err
	}
	old, next, err := lineage.LoadPair(catalog, before.models, after.models)
	if err != nil {
		return nil, err
	}
	found := lineage.Compare(old, next, nil)
	p := &Plan{
		Version:  1,
		Category: found.Category(),
		Changes:  append([]lineage.ModelChange{}, slices.Concat(found.Added, found.Removed, found.Modified)...),
		Rebuild:  []string{},
		Reasons:  append([]lineage.Rebuild{}, found.Rebuild...),
		Affected: []Affected{},
		Gaps:     append([]lineage.Gap{}, next.Gaps()...),
	}
	for _, r := range found.Rebuild {
		p.Rebuild = append(p.Rebuild, r.Model)
	}
	sources := slices.Concat(reports.Sources, before.exposures, after.exposures)
	if len(sources) == 0 || p.Category == lineage.Metadata {
		return p, nil
	}
	for _, c := range found.Affects(sources) {
		isModel := slices.ContainsFunc(after.models, func(m lineage.ModelDef) bool { return m.Name == c.Name })
		if !isModel { // the models may be among the reports
			p.Affected = append(p.Affected, Affected{c.Name, c.Kind, c.Owner})
		}
	}
	return p, nil
}
