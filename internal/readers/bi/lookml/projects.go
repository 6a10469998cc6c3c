package lookml

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/manifests"
)

// projects are all the files, and which project each is in.
type projects struct {
	names   []string
	byName  map[string]*param
	roots   map[string]string   // of each file; empty if no manifest or folder of imports marks it
	matches map[string][]string // of each wildcard so far
}

// add keeps what came before an error, so that other files do not lack it.
func (p *projects) add(name, text string) (err error) {
	p.byName[name], err = parse(name, text)
	p.names = append(p.names, name)
	return err
}

func isImported(root string) bool { return path.Base(path.Dir(root)) == "imported_projects" }

// folders returns those that a file is in, the nearest first.
func folders(file string) (all []string) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if all = append(all, dir); dir == path.Dir(dir) {
			return all
		}
	}
}

func (p *projects) manifest(root string) *param { return p.byName[path.Join(root, "manifest.lkml")] }

func (p *projects) findRoots() {
	slices.Sort(p.names)
	p.roots = map[string]string{}
	for _, name := range p.names {
		dirs := folders(name)
		if i := slices.IndexFunc(dirs, func(dir string) bool { return p.manifest(dir) != nil || isImported(dir) }); i >= 0 {
			p.roots[name] = dirs[i]
		}
	}
}

// include returns the files that a pattern in a file stands for, and whether it should have had some and has none.
func (p *projects) include(from, pattern string) (files []string, isMissing bool) {
	if strings.Contains(pattern, ".dashboard") || artefact.HasEnding(pattern, ".md", ".json", ".topojson") {
		return nil, false
	}
	root, bases := p.roots[from], []string{path.Dir(from)}
	switch project, rest, _ := strings.Cut(strings.TrimPrefix(pattern, "//"), "/"); {
	case strings.HasPrefix(pattern, "//"):
		files = p.imported(project, rest)
		return files, files == nil
	case strings.HasPrefix(pattern, "/") && root != "":
		bases = []string{root}
	case strings.HasPrefix(pattern, "/"):
		bases = folders(from)
	}
	for _, base := range bases {
		if files = p.match(root, base, pattern); files != nil {
			break
		}
	}
	return files, files == nil && !strings.Contains(pattern, "*")
}

// imported looks for a project by the name in its manifest, or by its folder's.
func (p *projects) imported(project, pattern string) []string {
	key := "//" + project
	if _, known := p.matches[key]; !known {
		p.matches[key] = nil
		for _, name := range p.names {
			dirs := folders(name)
			isIt := func(dir string) bool {
				return path.Base(dir) == project || p.manifest(dir).text("project_name") == project
			}
			if i := slices.IndexFunc(dirs, isIt); i >= 0 {
				p.matches[key] = []string{p.roots[name], dirs[i]}
				break
			}
		}
	}
	if home := p.matches[key]; home != nil {
		return p.match(home[0], home[1], pattern)
	}
	return nil
}

// match keeps within one project. A pattern may leave out the ending.
func (p *projects) match(root, base, pattern string) []string {
	whole := path.Join(base, strings.TrimSuffix(pattern, ".lkml")+".lkml")
	if !strings.Contains(pattern, "*") {
		if p.byName[whole] == nil {
			return nil
		}
		return []string{whole}
	}
	if _, known := p.matches[whole]; !known {
		literal := strings.NewReplacer("[", `\[`, "{", `\{`).Replace(whole)
		p.matches[whole] = nil
		for _, name := range p.names {
			if p.roots[name] == root && doublestar.MatchUnvalidated(literal, name) {
				p.matches[whole] = append(p.matches[whole], name)
			}
		}
	}
	return p.matches[whole]
}

func (p *projects) model(d manifests.Dialect, file string) *model {
	m := newModel(p, d, p.roots[file])
	m.name, m.connection.Name = strings.TrimSuffix(path.Base(file), ".model.lkml"), m.withConstants(p.byName[file].text("connection"), file)
	m.include(file)
	m.resolve()
	return m
}

// leftOver makes a model of each project's files that no model includes, since their views are offered too.
func (p *projects) leftOver(d manifests.Dialect, reached map[string]bool) (models []*model) {
	byRoot := map[string]*model{}
	for _, name := range p.names {
		root := p.roots[name]
		if reached[name] || isImported(root) {
			continue
		}
		if byRoot[root] == nil {
			byRoot[root] = newModel(p, d, root)
			byRoot[root].elsewhere = reached
			models = append(models, byRoot[root])
		}
	}
	for _, name := range p.names {
		if m := byRoot[p.roots[name]]; m != nil {
			m.include(name)
		}
	}
	for _, m := range models {
		m.resolve()
	}
	return models
}
