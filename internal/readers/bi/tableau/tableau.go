// Package tableau reads Tableau's workbooks and data sources. Start with [Provider].
//
// A workbook reads what its sheets use, and what its extracts refresh. A data source in a file of its own offers every field that it shows.
package tableau

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads the XML, which a .twbx or a .tdsx has within it.
type Provider struct{}

var signs = regexp.MustCompile(`(?s)^\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*` +
	`<(workbook|datasource)\s[^>]*(source-build|source-platform|inline)=`)

// Claims implements [artefact.Provider].
func (Provider) Claims(name, head string) bool {
	return artefact.HasEnding(name, ".twb", ".tds") || signs.MatchString(head[:min(len(head), 4096)])
}

// Read implements [artefact.Provider]. It takes the data sources first, since a workbook may use one that is published.
func (Provider) Read(files []artefact.File, d manifests.Dialect) (found artefact.Found) {
	published := map[string]*source{}
	var workbooks []artefact.File
	for _, f := range files {
		if artefact.HasEnding(f.Name, ".twb") {
			workbooks = append(workbooks, f)
			continue
		}
		switch root, err := read(f); {
		case found.Failed(f, err):
		case root.Name == "workbook":
			workbooks = append(workbooks, f)
		default:
			s := newSource(root, d, nil)
			for _, name := range []string{root.First("repository-location").Attr("id"), root.Attr("formatted-name"), titleOf(f.Name)} {
				published[publishedName(name)] = s
			}
			found.Add(s.whole(artefact.Reader{Name: titleOf(f.Name), Kind: lineage.Semantic, File: f.Name, Line: root.Line})...)
		}
	}
	delete(published, "")
	each := make([]artefact.Found, len(workbooks))
	parallel.For(len(workbooks), func(i int) {
		if root, err := read(workbooks[i]); !each[i].Failed(workbooks[i], err) {
			each[i].Add(readWorkbook(workbooks[i].Name, root, d, published)...)
		}
	})
	for _, more := range each {
		found.Join(more)
	}
	return found
}

// read gives its own name to each element that has a feature's prefix, and drops the twin that is there for older versions.
func read(f artefact.File) (*artefact.Element, error) {
	root, err := f.XML()
	if err == nil && root.Name != "workbook" && root.Name != "datasource" {
		return nil, errors.New("it is neither a workbook nor a data source")
	}
	root.Walk(func(e *artefact.Element) {
		hasTwin := func(old *artefact.Element) bool {
			twin := strings.Replace(old.Name, ".false...", ".true...", 1)
			return twin != old.Name && e.First(twin) != nil
		}
		if slices.ContainsFunc(e.Children, hasTwin) {
			e.Children = slices.DeleteFunc(slices.Clone(e.Children), hasTwin)
		}
		if _, name, isPrefixed := strings.Cut(e.Name, "..."); isPrefixed {
			e.Name = name
		}
	})
	return root, err
}

// titleOf is the name of the packaged file, if the XML is in one.
func titleOf(file string) string {
	if folder := path.Dir(file); artefact.HasEnding(folder, ".twbx", ".tdsx") {
		return artefact.Stem(folder)
	}
	return artefact.Stem(file)
}

var notInURL = regexp.MustCompile(`[^\pL\pN]`)

// publishedName is alike for a data source's name and for its id on the server.
func publishedName(name string) string { return strings.ToLower(notInURL.ReplaceAllString(name, "")) }

func readWorkbook(file string, root *artefact.Element, d manifests.Dialect, published map[string]*source) (queries []artefact.Query) {
	book := artefact.Reader{Name: titleOf(file), Kind: lineage.Workbook, File: file}
	sources := map[string]*source{}
	for _, e := range root.All("datasources", "datasource") {
		s := newSource(e, d, published)
		sources[e.Attr("name")] = s
		if extract := e.First("extract"); extract != nil && extract.Attr("enabled") != "false" {
			queries = append(queries, s.whole(book.Part("extract", cmp.Or(e.Attr("caption"), e.Attr("name"))).At(file, extract.Line))...)
		}
	}
	sheets := map[string]*artefact.Element{}
	for _, sheet := range root.All("worksheets", "worksheet") {
		sheets[sheet.Attr("name")] = sheet
		u := usage{sources: sources}
		u.addSheet(sheet)
		u.addActions(root, sheet.Attr("name"))
		queries = append(queries, u.queries(book.Part("sheet", sheet.Attr("name")).At(file, sheet.Line), d)...)
	}
	for _, board := range root.All("dashboards", "dashboard") {
		u := usage{sources: sources}
		u.addSheet(board)
		board.Walk(func(zone *artefact.Element) {
			if zone.Name == "zone" {
				u.addSheet(sheets[zone.Attr("name")])
			}
		}, "devicelayouts")
		by := book.Part("dashboard", board.Attr("name")).At(file, board.Line)
		by.Kind = lineage.Dashboard
		queries = append(queries, u.queries(by, d)...)
	}
	return queries
}
