// Package lookml reads Looker's projects: views, explores and dashboards. Start with [Provider].
//
// Each model is resolved by itself, since its includes decide which refinements apply.
package lookml

import (
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads any number of projects.
type Provider struct{}

var signs = regexp.MustCompile(`^(\s*#.*\n)*\s*((view|explore):\s*\+?\w+\s*\{|(---\s+)?- dashboard:)`)

// Claims implements [artefact.Provider].
func (Provider) Claims(name, head string) bool {
	return artefact.HasEnding(name, ".lkml", ".lookml") || signs.MatchString(head)
}

var isDashboard = regexp.MustCompile(`(?m)^\s*-\s+dashboard:`)

// Read implements [artefact.Provider].
func (Provider) Read(files []artefact.File, d manifests.Dialect) (found artefact.Found) {
	p := &projects{byName: map[string]*param{}, matches: map[string][]string{}}
	var boards []dashboard
	for _, f := range files {
		text, err := f.Text()
		switch {
		case err != nil:
		case isDashboard.MatchString(text):
			var root *artefact.Node
			root, err = artefact.Parse(text)
			boards = append(boards, dashboardsIn(f.Name, root)...)
		default:
			err = p.add(f.Name, text)
		}
		found.Failed(f, err)
	}
	p.findRoots()

	var models []*model
	reached := map[string]bool{}
	for _, name := range p.names {
		if strings.HasSuffix(name, ".model.lkml") || p.byName[name].get("connection") != nil {
			models = append(models, p.model(d, name))
			for file := range models[len(models)-1].included {
				reached[file] = true
			}
		}
	}
	models = append(models, p.leftOver(d, reached)...)
	seen := map[artefact.Query]bool{}
	add := func(queries []artefact.Query) {
		for _, q := range queries {
			if !seen[q] { // models share most of their views
				seen[q] = true
				found.Add(q)
			}
		}
	}
	for _, m := range models {
		add(m.offered())
	}
	for _, board := range boards {
		add(board.queries(models))
	}
	return found
}
