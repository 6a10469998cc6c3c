package models

import (
	"context"
	"os"
	"path"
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
	if missing != nil && !strings.ContainsAny(from, "*?[") { // but braces may be git's, as in @{u}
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
	sources := slices.Concat(withoutModels(reports.Sources, after.models), before.exposures, after.exposures)
	if len(sources) == 0 || p.Category == lineage.Metadata {
		return p, nil
	}
	for _, c := range found.Affects(sources) {
		isBuilt := c.Kind == lineage.View || c.Kind == lineage.Model // as a dump has the models again
		if !isBuilt || !slices.ContainsFunc(after.models, func(m lineage.ModelDef) bool { return m.Name == c.Name }) {
			p.Affected = append(p.Affected, Affected{c.Name, c.Kind, c.Owner})
		}
	}
	return p, nil
}

// withoutModels leaves out the reports that are the models' own files. Their paths may be relative to different folders.
func withoutModels(reports []lineage.Source, models []lineage.ModelDef) []lineage.Source {
	rooted := func(file string) string { return "/" + strings.TrimLeft(file, "./") }
	byName := map[string][]string{}
	for _, m := range models {
		byName[path.Base(m.File)] = append(byName[path.Base(m.File)], rooted(m.File))
	}
	return slices.DeleteFunc(slices.Clone(reports), func(report lineage.Source) bool {
		theirs := rooted(report.File)
		isSame := func(ours string) bool { return strings.HasSuffix(ours, theirs) || strings.HasSuffix(theirs, ours) }
		return slices.ContainsFunc(byName[path.Base(theirs)], isSame)
	})
}
