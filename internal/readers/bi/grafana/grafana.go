// Package grafana reads Grafana's dashboards, from their JSON or from a server. Start with [Provider] or [Fetch].
package grafana

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads dashboards in the classic layout and in V2, and library panels.
type Provider struct{}

var signs = regexp.MustCompile(`"(rawSql|rawSQL|panels|templating|libraryPanel)"\s*:|\brawSql:|dashboard\.grafana\.app`)

// Claims implements [artefact.Provider].
func (Provider) Claims(name, head string) bool {
	isData := strings.HasPrefix(strings.TrimSpace(head), "{") || artefact.HasEnding(name, ".json", ".yaml", ".yml")
	return isData && signs.MatchString(head)
}

// Read implements [artefact.Provider].
func (Provider) Read(files []artefact.File, _ manifests.Dialect) (found artefact.Found) {
	documents := make([][]*artefact.Node, len(files))
	library := map[string]*artefact.Node{}
	for i, f := range files {
		var err error
		documents[i], err = documentsOf(f)
		found.Failed(f, err)
		for _, root := range documents[i] {
			for _, panel := range slices.Concat(root.Items("__elements"), []*artefact.Node{root, root.Get("result")}) {
				if model := panel.Get("model"); model != nil {
					library[panel.Text("uid")] = model
				}
			}
		}
	}
	for i, f := range files {
		by := artefact.Reader{Name: artefact.Stem(f.Name), File: f.Name}
		for _, document := range documents[i] {
			found.Add(readDashboard(document, by, func(uid string) *artefact.Node { return library[uid] })...)
		}
	}
	return found
}

// documentsOf returns those that it could read, even with an error.
func documentsOf(f artefact.File) (documents []*artefact.Node, _ error) {
	text, err := f.Text()
	if err != nil {
		return nil, err
	}
	roots, err := artefact.ParseAll(text)
	if len(roots) == 1 && roots[0].IsList() {
		roots = roots[0].Items()
	}
	for _, root := range roots {
		inner, damage := documentsIn(root)
		documents, err = append(documents, inner...), cmp.Or(err, damage)
	}
	return documents, err
}

// documentsIn also finds the dashboards that Kubernetes keeps as strings, in a ConfigMap or an operator's resource.
func documentsIn(root *artefact.Node) (documents []*artefact.Node, damage error) {
	for _, n := range slices.Concat(root.Items("data"), []*artefact.Node{root.Get("spec", "json")}) {
		if inner := n.Embedded(); inner.IsMap() {
			documents = append(documents, inner)
		} else if signs.MatchString(n.Text()) {
			damage = fmt.Errorf("the dashboard at line %d is damaged or cut off", n.Line())
		}
	}
	if documents == nil {
		documents = []*artefact.Node{root}
	}
	return documents, damage
}

// A dashboard is one as it is walked.
type dashboard struct {
	variables variables
	library   func(uid string) *artefact.Node
	queries   []artefact.Query
}

func readDashboard(root *artefact.Node, by artefact.Reader, library func(string) *artefact.Node) []artefact.Query {
	body := cmp.Or(root.Get("dashboard"), root.Get("spec"), root)
	by.Name, by.Kind, by.Owner = cmp.Or(body.Text("title"), by.Name), lineage.Dashboard, root.Text("meta", "createdBy")
	d := dashboard{variables: variablesOf(body), library: library}
	for key, n := range body.Pairs() {
		if key != "__elements" {
			d.walk(n, place{whole: by, reader: by})
		}
	}
	return d.queries
}

// A place is what a query inherits from the panels around it.
type place struct {
	whole, reader artefact.Reader
	connection    artefact.Connection
	line          int // of the reference, within a library panel
}

func (d *dashboard) walk(n *artefact.Node, at place) {
	if source := n.Get("datasource"); source != nil {
		at.connection.Name = cmp.Or(source.Text(), source.Text("uid"), source.Text("name"))
	}
	if title := n.Text("title"); title != "" && n.Get("url") == nil {
		at.reader = at.whole.Part("panel", title)
	}
	if reference := n.Get("libraryPanel"); reference != nil && at.line == 0 {
		d.follow(reference, at)
	}
	for key, value := range n.Pairs() {
		if isSQL(key, value.Text()) {
			d.add(value, at)
		}
	}
	for _, child := range n.Items() {
		if child.IsMap() || child.IsList() {
			d.walk(child, at)
		}
	}
}

func (d *dashboard) follow(reference *artefact.Node, at place) {
	at.line = reference.Line()
	if panel := d.library(reference.Text("uid")); panel != nil {
		d.walk(panel, at)
		return
	}
	reason := "the library panel " + cmp.Or(reference.Text("name"), reference.Text("uid")) + " is not there"
	d.queries = append(d.queries, at.reader.At(at.reader.File, at.line).Lacks(at.connection, reason))
}

var startsAsSQL = regexp.MustCompile(`(?is)^(\s|\(|--[^\n]*\n|/\*.*?\*/)*(select|with)\s`)

// isSQL looks at the text under the keys that other data sources use too.
func isSQL(key, text string) bool {
	switch key {
	case "rawSql", "rawSQL":
		return strings.TrimSpace(text) != ""
	case "query", "rawQuery", "queryText", "rawQueryText", "__legacyStringValue":
		return startsAsSQL.MatchString(text)
	}
	return false
}

func (d *dashboard) add(sql *artefact.Node, at place) {
	by := at.reader.At(at.reader.File, cmp.Or(at.line, sql.Line()))
	if by.Link != "" { // a line of the server's answer is no place that anyone can look at
		by.Line = 0
	}
	for _, variant := range d.variables.expand(withoutMacros(sql.Text())) {
		d.queries = append(d.queries, by.Runs(at.connection, variant))
	}
}
