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

type report struct {
	file      string
	model     string // its home
	published string // its name, if it is on the service
	whole     page   // has the filters on every page
	pages     []*page
}

type page struct {
	id, name, file  string
	line            int
	shown, filtered []field
}

var (
	pageFile    = regexp.MustCompile(`/definition/pages/([^/]+)/`)
	catalogName = regexp.MustCompile(`(?i)initial catalog="?([^;"]+)`)
)

func (r *report) add(home string, f artefact.File) error {
	root, err := f.Tree()
	switch m := pageFile.FindStringSubmatch(f.Name); {
	case err != nil:
	case strings.HasSuffix(f.Name, ".pbir"):
		reference := root.Get("datasetReference")
		r.model = path.Join(home, strings.ReplaceAll(reference.Text("byPath", "path"), `\`, "/"))
		if name := catalogName.FindStringSubmatch(reference.Text("byConnection", "connectionString")); name != nil {
			r.published = name[1]
		}
	case m != nil:
		p := r.page(m[1])
		if root.Get("displayName") != nil {
			p.name, p.file, p.line = root.Text("displayName"), f.Name, 1
		}
		p.walk(root, nil, false)
	default:
		r.whole.walk(cmp.Or(root.Get("filters"), root.Get("filterConfig")), nil, true)
		for _, section := range root.Items("sections") {
			p := &page{name: section.Text("displayName"), file: f.Name, line: section.Line()}
			p.walk(section, nil, false)
			r.pages = append(r.pages, p)
		}
	}
	return err
}

func (r *report) page(id string) *page {
	if i := slices.IndexFunc(r.pages, func(p *page) bool { return p.id == id }); i >= 0 {
		return r.pages[i]
	}
	r.pages = append(r.pages, &page{id: id, name: id, file: r.file})
	return r.pages[len(r.pages)-1]
}

func (r *report) modelAmong(models map[string]*model) *model {
	for _, home := range slices.Sorted(maps.Keys(models)) {
		if home == r.model || titleOf(home) == r.published {
			return models[home]
		}
	}
	return nil
}

// walk finds each Property, of an Entity or of what the nearest From calls one. Much of a report is JSON within strings.
func (p *page) walk(n *artefact.Node, from []*artefact.Node, filters bool) {
	n = n.Embedded()
	if own := n.Items("From"); own != nil {
		from = own
	}
	if source := n.Get("Expression", "SourceRef"); source != nil {
		f := field{source.Text("Entity"), n.Text("Property")}
		if i := slices.IndexFunc(from, func(n *artefact.Node) bool { return n.Text("Name") == source.Text("Source") }); i >= 0 {
			f.table = from[i].Text("Entity")
		}
		if filters {
			p.filtered = append(p.filtered, f)
		} else {
			p.shown = append(p.shown, f)
		}
	}
	for key, child := range n.Pairs() {
		p.walk(child, from, filters || key == "filters" || key == "filterConfig" || key == "Where")
	}
	if n.IsList() {
		for _, child := range n.Items() {
			p.walk(child, from, filters)
		}
	}
}

func (r *report) queries(by artefact.Reader, m *model, d manifests.Dialect) (queries []artefact.Query) {
	for _, p := range r.pages {
		var reads artefact.Reads
		reads.Add(lineage.Select, m.origins(p.shown...)...)
		reads.Add(lineage.Filter, m.origins(slices.Concat(p.filtered, r.whole.filtered)...)...)
		queries = append(queries, reads.Queries(by.Part("page", p.name).At(p.file, p.line), d)...)
	}
	return queries
}
