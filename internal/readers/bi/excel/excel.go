// Package excel reads the connections and the Power Query of workbooks. Start with [Provider]. It never looks at a cell.
package excel

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads the members of a workbook.
type Provider struct{}

var member = regexp.MustCompile(`^(.*)/(xl/(?:workbook\.xml|connections\.xml|(?:queryTables|pivotTables)/\w+\.xml|` +
	`pivotCache/pivotCacheDefinition\w*\.xml|(?:\w+/)?_rels/[^/]+)|customXml/item\d+\.xml|docProps/core\.xml)$`)

// Claims implements [artefact.Provider].
func (Provider) Claims(name, _ string) bool { return member.MatchString(name) }

// Read implements [artefact.Provider].
func (Provider) Read(files []artefact.File, d manifests.Dialect) (found artefact.Found) {
	for len(files) > 0 {
		b := workbook{file: member.FindStringSubmatch(files[0].Name)[1], parts: map[string]*artefact.Element{}, dialect: d}
		for ; len(files) > 0 && member.FindStringSubmatch(files[0].Name)[1] == b.file; files = files[1:] {
			name := strings.TrimPrefix(files[0].Name, b.file+"/")
			if root, err := files[0].XML(); !found.Failed(files[0], err) {
				b.names, b.parts[name] = append(b.names, name), root
			}
		}
		queries, err := b.queries()
		found.Failed(artefact.File{Name: b.file}, err)
		found.Add(queries...)
	}
	return found
}

type workbook struct {
	file    string
	dialect manifests.Dialect
	names   []string
	parts   map[string]*artefact.Element
}

// A use is a table or a pivot table that a connection fills.
type use struct {
	sheet   string
	columns []string // nil for all
	filters []string
}

func (b workbook) reader() artefact.Reader {
	core := b.parts["docProps/core.xml"]
	owner := cmp.Or(core.TextOf("creator"), core.TextOf("lastModifiedBy"))
	return artefact.Reader{Name: artefact.Stem(b.file), Kind: lineage.Workbook, Owner: owner, File: b.file}
}

// uses returns those of each connection, by its id.
func (b workbook) uses() map[string][]use {
	uses := map[string][]use{}
	for _, name := range b.names {
		switch part := b.parts[name]; part.Name {
		case "queryTable":
			u := use{sheet: b.sheetOf(name)}
			for _, field := range part.All("queryTableRefresh", "queryTableFields", "queryTableField") {
				if field.Attr("dataBound") != "0" && field.Attr("name") != "" { // any other is a formula beside the data
					u.columns = append(u.columns, unescaped(field.Attr("name")))
				}
			}
			uses[part.Attr("connectionId")] = append(uses[part.Attr("connectionId")], u)
		case "pivotTableDefinition":
			for _, target := range b.targets(name) {
				id := b.parts[target].First("cacheSource").Attr("connectionId")
				uses[id] = append(uses[id], pivotUse(b.sheetOf(name), part, b.parts[target]))
			}
		}
	}
	return uses
}

// pivotUse takes only the fields that are placed. A cache lists every column.
func pivotUse(sheet string, pivot, cache *artefact.Element) use {
	u := use{sheet: sheet, columns: []string{}}
	cached, fields := cache.All("cacheFields", "cacheField"), pivot.All("pivotFields", "pivotField")
	for i, field := range fields[:min(len(fields), len(cached))] {
		if field.Attr("axis") == "" && field.Attr("dataField") == "" {
			continue
		}
		for j, source := range cached {
			name := unescaped(source.Attr("name"))
			isBase := cached[i].First("fieldGroup").Attr("base") == strconv.Itoa(j) || strings.Contains(cached[i].Attr("formula"), name)
			switch {
			case source.Attr("databaseField") == "0" || i != j && !isBase:
			case field.Attr("axis") == "axisPage":
				u.filters = append(u.filters, name)
			default:
				u.columns = append(u.columns, name)
			}
		}
	}
	return u
}

// targets returns the parts that one refers to.
func (b workbook) targets(part string) (targets []string) {
	for _, r := range b.relationships(part) {
		targets = append(targets, targetOf(part, r))
	}
	return targets
}

func (b workbook) relationships(part string) []*artefact.Element {
	return b.parts[path.Join(path.Dir(part), "_rels", path.Base(part)+".rels")].All("Relationship")
}

func targetOf(part string, relationship *artefact.Element) string {
	target := relationship.Attr("Target")
	if strings.HasPrefix(target, "/") {
		return target[1:]
	}
	return path.Join(path.Dir(part), target)
}

// sheetOf returns the name of the sheet that has a part, by itself or through a table.
func (b workbook) sheetOf(part string) string {
	const root = "xl/workbook.xml"
	leadsThere := func(target string) bool { return target == part || slices.Contains(b.targets(target), part) }
	for _, r := range b.relationships(root) {
		if !slices.ContainsFunc(b.targets(targetOf(root, r)), leadsThere) {
			continue
		}
		for _, sheet := range b.parts[root].All("sheets", "sheet") {
			if sheet.Attr("id") == r.Attr("Id") {
				return sheet.Attr("name")
			}
		}
	}
	return ""
}
