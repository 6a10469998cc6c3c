// Package powerbi reads Power BI's projects and templates: the model, in TMDL or JSON, and the report on it. Start with [Provider].
//
// A model reads every column that it loads, shown or not. Pages are followed too, so that an alert can name them.
package powerbi

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads the files of a project, and the members of a template.
type Provider struct{}

var (
	modelSigns = regexp.MustCompile(`(?s)^\s*\{.*"compatibilityLevel"\s*:.*"model"\s*:`)
	reportFile = regexp.MustCompile(`^(.*)/(?:Report/Layout|definition\.pbir|` +
		`(?:Report/)?definition/(?:report\.json|pages/.*/(?:page|visual)\.json))$|` +
		`^(.*\.Report)/report\.json$`)
	tmdlFile = regexp.MustCompile(`^(.*?)(?:/definition)?(?:/(?:tables|roles|cultures|perspectives))?/[^/]*$`)
)

// Claims implements [artefact.Provider].
func (Provider) Claims(name, head string) bool {
	return artefact.HasEnding(name, ".tmdl", ".bim", "/datamodelschema") || reportFile.MatchString(name) ||
		modelSigns.MatchString(head[:min(len(head), 4096)])
}

// Read implements [artefact.Provider].
func (Provider) Read(files []artefact.File, d manifests.Dialect) (found artefact.Found) {
	models, reports := map[string]*model{}, map[string]*report{}
	for _, f := range files {
		if m := reportFile.FindStringSubmatch(f.Name); m != nil {
			home := m[1] + m[2]
			reports[home] = cmp.Or(reports[home], &report{model: home, file: f.Name})
			found.Failed(f, reports[home].add(home, f))
			continue
		}
		home := homeOfModel(f.Name)
		models[home] = cmp.Or(models[home], &model{})
		found.Failed(f, models[home].add(f))
	}
	for _, home := range slices.Sorted(maps.Keys(models)) {
		found.Add(models[home].load(artefact.Reader{Name: titleOf(home), Kind: lineage.Semantic}, d)...)
	}
	for _, home := range slices.Sorted(maps.Keys(reports)) {
		r := reports[home]
		by := artefact.Reader{Name: titleOf(home), Kind: lineage.Dashboard, File: r.file, Line: 1}
		if m := r.modelAmong(models); m != nil {
			found.Add(r.queries(by, m, d)...)
		} else {
			found.Add(by.Lacks(artefact.Connection{Name: r.published}, "the report's model is not there"))
		}
	}
	return found
}

// homeOfModel returns the folder or the archive that a model's file is in.
func homeOfModel(file string) string {
	if m := tmdlFile.FindStringSubmatch(file); m != nil && artefact.HasEnding(file, ".tmdl") {
		return m[1]
	}
	if artefact.HasEnding("/"+file, ".tmdl", "/model.bim", "/datamodelschema") {
		return path.Dir(file)
	}
	return file
}

func titleOf(home string) string {
	if title := artefact.Stem(home); strings.Trim(title, ".") != "" {
		return title
	}
	return "Power BI model"
}
