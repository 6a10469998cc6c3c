package lookml

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A model is the views and explores that one model's includes reach, refined and extended.
type model struct {
	*projects
	dialect    manifests.Dialect
	root, name string
	connection artefact.Connection

	included  map[string]bool
	elsewhere map[string]bool // the files whose views other models offer
	declared  []*param        // in the order in which they apply
	gaps      []artefact.Query

	views, explores objects
}

func newModel(p *projects, d manifests.Dialect, root string) *model {
	return &model{projects: p, dialect: d, root: root, included: map[string]bool{}}
}

// include takes each file once, and what it includes before its own declarations.
func (m *model) include(file string) {
	if m.included[file] {
		return
	}
	m.included[file] = true
	for _, include := range m.byName[file].all("include") {
		files, isMissing := m.projects.include(file, m.withConstants(include.value, file))
		if isMissing {
			by := artefact.Reader{Name: "Looker file " + artefact.Stem(file), Kind: lineage.Semantic, File: file, Line: include.line}
			m.gaps = append(m.gaps, by.Lacks(m.connection, "the include "+include.value+" is not there"))
		}
		for _, each := range files {
			m.include(each)
		}
	}
	m.declared = append(m.declared, m.byName[file].body...)
}

var constant = regexp.MustCompile(`@\{(\w+)\}`)

// withConstants leaves a template in place of one that is not known. The importing project may override an imported one's.
func (m *model) withConstants(text, file string) string {
	for range 4 { // one may hold another
		if !strings.Contains(text, "@{") {
			break
		}
		text = constant.ReplaceAllStringFunc(text, func(written string) string {
			name, own := written[2:len(written)-1], m.manifest(m.root)
			var defined []*param
			for _, dependency := range slices.Concat(own.all("local_dependency"), own.all("remote_dependency")) {
				defined = append(defined, dependency.all("override_constant")...)
			}
			defined = slices.Concat(defined, m.manifest(m.roots[file]).all("constant"), own.all("constant"))
			if i := slices.IndexFunc(defined, func(c *param) bool { return c.value == name }); i >= 0 {
				return defined[i].text("value")
			}
			return "{{ " + name + " }}"
		})
	}
	return text
}

func (m *model) resolve() {
	m.views, m.explores = m.objectsOf("view"), m.objectsOf("explore")
}

// An object is a view or an explore.
type object struct {
	*param
	isPartial  bool // something that it refines or extends is not there
	isExtended bool // its bases have been merged in, or are being
	fields     map[string]*param
}

type objects struct {
	list   []*object
	byName map[string]*object
}

func (m *model) objectsOf(key string) objects {
	all := objects{byName: map[string]*object{}}
	refinements := map[string][]*param{}
	for _, p := range m.declared {
		if name, refines := strings.CutPrefix(p.value, "+"); p.key == key && refines {
			refinements[name] = append(refinements[name], p)
		} else if p.key == key {
			all.add(&object{param: p})
		}
	}
	for _, p := range m.declared {
		name := strings.TrimPrefix(p.value, "+")
		if p.key == key && all.byName[name] == nil { // its base is in something that is missing
			all.add(&object{param: &param{key: key, value: name, file: p.file, line: p.line}, isPartial: true})
		}
	}
	for _, o := range all.list {
		for _, refinement := range refinements[o.value] {
			if o.text("final") != "yes" {
				o.param = merged(o.param, refinement)
			}
		}
	}
	for _, o := range all.list {
		all.extend(o)
	}
	return all
}

func (all *objects) add(o *object) {
	all.list, all.byName[o.value] = append(all.list, o), o
}

// extend puts an object's own parameters over those of its bases, of which the last wins.
func (all objects) extend(o *object) {
	names := o.names("extends")
	if o.isExtended || names == nil {
		return
	}
	o.isExtended = true
	whole := &param{key: o.key, value: o.value, file: o.file, line: o.line}
	for _, name := range names {
		base := all.byName[name]
		if base == nil {
			o.isPartial = true
			continue
		}
		all.extend(base)
		o.isPartial = o.isPartial || base.isPartial
		whole = merged(whole, base.param)
	}
	whole.body = slices.DeleteFunc(whole.body, func(p *param) bool { return p.key == "extension" || p.key == "extends" })
	o.param = merged(whole, o.param)
}

// additive are the keys whose later values join the earlier ones.
var additive = []string{"extends", "filters", "access_filter", "bind_filters", "when", "alias"}

// merged returns a block with another laid over it, parameter by parameter.
func merged(base, over *param) *param {
	type identity struct{ key, name string }
	identify := func(p *param) identity {
		switch {
		case p.key == "derived_table": // a view has this or a table, and not both
			return identity{key: "sql_table_name"}
		case p.isBlock:
			return identity{p.key, p.value}
		}
		return identity{key: p.key}
	}
	result := *base
	result.body = slices.Clone(base.body)
	places := make(map[identity]int, len(base.body))
	for i, p := range base.body {
		places[identify(p)] = i
	}
	for _, p := range over.body {
		switch i, has := places[identify(p)]; {
		case !has || slices.Contains(additive, p.key):
			result.body = append(result.body, p)
		case p.isBlock && base.body[i].isBlock:
			result.body[i] = merged(base.body[i], p)
		default:
			replaced := *p
			if len(p.value)+len(base.body[i].value) < longestSQL/16 {
				replaced.value = strings.Replace(p.value, "${EXTENDED}", base.body[i].value, 4)
			}
			result.body[i] = &replaced
		}
	}
	return &result
}

var fieldKeys = []string{"dimension", "dimension_group", "measure", "filter", "parameter"}

// field finds one by its name. A group created yields created_date and the like, and one of durations days_created.
func (o *object) field(name string) *param {
	if o.fields == nil {
		o.fields = map[string]*param{}
		for _, p := range o.body {
			if !slices.Contains(fieldKeys, p.key) {
				continue
			}
			for _, each := range append(p.names("alias"), p.value) {
				if p.key == "dimension_group" {
					each += "_"
				}
				o.fields[strings.ToLower(each)] = p
			}
		}
	}
	name = strings.ToLower(name)
	found := o.fields[name]
	for end := len(name); found == nil && end > 0; end = strings.LastIndexByte(name[:end], '_') {
		found = o.fields[name[:end]+"_"]
	}
	_, group, _ := strings.Cut(name, "_")
	return cmp.Or(found, o.fields[group+"_"])
}

func (o *object) hasTable() bool {
	return o.get("sql_table_name") != nil || o.get("derived_table") != nil
}

// baseAlias is what an explore's fields call its first view.
func baseAlias(explore *object) string {
	if explore.get("from") != nil {
		return explore.value
	}
	return cmp.Or(explore.text("view_name"), explore.value)
}

func joinNamed(explore *object, alias string) *param {
	if explore == nil {
		return nil
	}
	joins := explore.all("join")
	if i := slices.IndexFunc(joins, func(j *param) bool { return j.value == alias }); i >= 0 {
		return joins[i]
	}
	return nil
}

// viewOf finds the view that an alias stands for. Outside an explore, it is the view of that name, or else any that is joined so.
func (m *model) viewOf(explore *object, alias string) *object {
	if join := joinNamed(explore, alias); join != nil {
		return m.views.byName[cmp.Or(join.text("from"), alias)]
	}
	if explore != nil && explore.get("from") != nil && alias == explore.value {
		return m.views.byName[explore.text("from")]
	}
	found := m.views.byName[alias]
	for i := 0; found == nil && explore == nil && i < len(m.explores.list); i++ {
		found = m.viewOf(m.explores.list[i], alias)
	}
	return found
}
