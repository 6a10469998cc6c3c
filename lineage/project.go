package lineage

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// A Project is a set of models, resolved. Each is a table to those that read it, so a column is followed one step at a time.
type Project struct {
	settings   Catalog
	cat        *catalog
	shared     *sharedSQL // if it is one of a pair
	byName     map[string]*node
	byEntry    map[*entry]*node
	undeclared map[manifests.Name]*entry
	order      []*node  // each after those that it reads
	origins    []origin // by columnID
	open       []*node  // being resolved, the innermost last
	written    []*node  // undeclared tables that models change
	cycle      error
}

// A node is a model, or a table that a model reads and nothing declares.
type node struct {
	ModelDef
	declared bool
	entry    *entry
	job      *job     // of its defining statement, if it has one
	actions  []action // that, and the statements around it
	reads    []*node  // whose columns it is known to read
	mayRead  []*node  // any change to which may alter its rows
	follows  []*node  // those of mayRead that are built before it
	writes   []*node  // other tables that it changes
	writers  []*node  // other models that change it
	fills    []fill

	output            *relation
	rest              columnID // stands for the columns that are not known, if it has such
	named             map[string]columnID
	allLogic, storage logicHash
	opaque            bool // nothing is known of it but its text
}

// An origin is a column of a node. With no name it is the node's rows, or the rest of its columns.
type origin struct {
	node *node
	name string
	from []use
	rest bool // it is not among the known columns
}

// LoadProject resolves models, in the catalogue's dialect and search path. The catalogue's tables are further sources.
// SQL that cannot be followed is no error, but a cycle is, and so are two models of one name and an unknown dialect.
func LoadProject(c Catalog, models []ModelDef) (*Project, error) { return loadProject(c, models, nil) }

func loadProject(c Catalog, models []ModelDef, shared *sharedSQL) (*Project, error) {
	if err := dialect.Check(c.Dialect); err != nil {
		return nil, err
	}
	p := &Project{
		settings:   c,
		shared:     shared,
		cat:        newCatalog(Catalog{Dialect: c.Dialect}),
		byName:     map[string]*node{},
		byEntry:    map[*entry]*node{},
		undeclared: map[manifests.Name]*entry{},
	}
	p.cat.project = p
	nodes := make([]*node, len(models))
	for i, m := range models {
		if other := p.byName[m.Name]; other != nil {
			return nil, problem.At(m.File, "the model %s is also defined in %s", m.Name, other.File).Try("rename one of them")
		}
		nodes[i] = p.add(m)
		nodes[i].declared = true
		p.byName[m.Name] = nodes[i]
	}
	for _, t := range c.Tables {
		if closest(p.cat.byKey[strings.ToLower(t.Name.Table)], t.Name, nil) == nil {
			p.add(ModelDef{Name: t.Name.String(), Table: t.Name, Source: true, Columns: t.Columns})
		}
	}
	// In batches, so that only a few trees are held at a time.
	for batch := range slices.Chunk(nodes, 256) {
		parallel.For(len(batch), func(i int) { p.parse(batch[i]) })
		for _, n := range batch {
			p.relation(n.entry)
		}
	}
	slices.SortFunc(nodes, func(a, b *node) int { return strings.Compare(a.Name, b.Name) })
	p.link(nodes)
	for _, n := range nodes {
		p.guessReads(n)
	}
	for _, n := range nodes {
		p.dependOnWriters(n)
	}
	p.sort(nodes)
	return p, p.cycle
}

func (p *Project) add(m ModelDef) *node {
	if m.Table.Schema == "" && m.Table.Table != "" {
		m.Table = qualify(m.Table.Parts(), parsePath(p.settings.SearchPath, p.cat.dialect))
	}
	n := &node{ModelDef: m, entry: p.cat.add(m.Table)}
	p.byEntry[n.entry] = n
	return n
}

// find picks from the entries that a name may mean. A project need not declare its sources, so with none it makes one.
// A model whose schema is not known is no sure match for a name that has one, and is left to [Project.guessReads].
func (p *Project) find(found []*entry, parts []string, j *job) []*entry {
	found = slices.DeleteFunc(found, func(e *entry) bool { return len(parts) > 1 && e.name.Schema == "" && !p.byEntry[e].Source })
	if len(found) > 0 {
		return found
	}
	name := qualify(parts, j.path)
	if p.undeclared[name] == nil {
		e := &entry{name: name, key: strings.ToLower(name.Table)}
		source := ModelDef{Name: name.String(), Table: name, Source: true}
		if onPath := name == qualify(parts[len(parts)-1:], j.path); onPath {
			source.Name = name.Table
		}
		p.undeclared[name] = e
		p.byEntry[e] = &node{ModelDef: source, entry: e}
	}
	return []*entry{p.undeclared[name]}
}

func (p *Project) parse(n *node) {
	if n.entry.started || n.actions != nil {
		return
	}
	s := &document{Source: &Source{SQL: n.SQL, File: n.File, Unreadable: n.Unreadable}, dialect: p.cat.dialect}
	path := parsePath(p.settings.SearchPath, s.dialect)
	var code *job
	statements := p.shared.scan(n.SQL, s.dialect)
	for _, stmt := range statements {
		if stmt.Class == script.Setting {
			path = stmt.SearchPath(path)
		}
		step := script.Step{Statement: stmt.Statement, Unreadable: n.Unreadable}
		j := &job{Step: step, doc: s, path: path, target: qualify(stmt.Target, path)}
		a := action{job: j, Footprint: stmt.footprint}
		a.declares = n.Source || n.Columns != nil && a.Class == script.CreateTable && !a.Temporary && a.target.Table == n.Table.Table
		n.actions = append(n.actions, a)
		if defines(a) {
			n.job = a.job
		} else if a.Class == script.Block || a.Class == script.Query && runsCode.MatchString(a.Logic) {
			code = a.job
		}
	}
	n.job = cmp.Or(n.job, code)
	if n.job != nil && n.Unreadable == "" {
		i := slices.IndexFunc(n.actions, func(a action) bool { return a.job == n.job })
		n.job.tree, n.job.syntax = statements[i].parse()
	}
}

// relation resolves a node at its first use, and returns it as a table.
func (p *Project) relation(e *entry) *relation {
	n := p.byEntry[e]
	if i := slices.Index(p.open, n); i >= 0 {
		if (i < len(p.open)-1 || !n.Incremental) && p.cycle == nil {
			p.cycle = cycleError(p.open[i:])
		}
		return &relation{open: true, logic: hashOf(n.Name)}
	}
	if len(p.open) > 0 {
		if reader := p.open[len(p.open)-1]; !slices.Contains(reader.reads, n) {
			reader.reads = append(reader.reads, n)
		}
	}
	if !e.started {
		p.parse(n)
		e.started = true
		p.open = append(p.open, n)
		p.resolve(n)
		p.open = p.open[:len(p.open)-1]
		p.exposeAsTable(n)
	}
	return e.built
}

// cycleError describes models each of which reads the next, and the last the first.
func cycleError(cycle []*node) error {
	var names []string
	for _, n := range cycle {
		names = append(names, n.Name)
	}
	names = append(names, cycle[0].Name)
	return problem.At(cycle[0].File, "the models form a cycle: %s", strings.Join(names, " → ")).
		Try("each of these reads the next; qualify a name that is meant to be a source")
}

func (p *Project) resolve(n *node) {
	n.output = &relation{open: n.Columns == nil}
	for _, c := range n.Columns {
		declared := &field{name: c.Name, typ: c.Type.String(), loose: c.Type.Dialect() != p.cat.dialect}
		n.output.fields = append(n.output.fields, declared)
	}
	if j := n.job; j != nil {
		j.entry = n.entry
		r := newResolver(p.cat, j)
		if j.tree != nil {
			r.hasher = &hasher{tree: j.tree, bound: map[proto.Message]logicHash{}}
		}
		out := r.resolveOrRecover()
		if out == nil || j.tree.Root.GetSelectStmt() == nil && (j.Class == script.Query || j.Class == script.Block) {
			n.opaque = true
		} else {
			n.output = new(*out)
			n.allLogic = r.hasher.allLogic
			n.output.logic = n.output.logic.and(hashOf(j.tree.Residue))
			if j.tree.Root.GetCreateTableAsStmt().GetInto().GetSkipData() { // WITH NO DATA
				n.output.logic++
			}
			n.storage = r.hasher.createClause(j.tree.Root)
		}
		j.keepResult(r)
	}
	n.hashSideStatements()
	n.opaque = n.opaque || n.Unreadable != ""
}

// exposeAsTable numbers a node's columns, and makes it a table to its readers.
func (p *Project) exposeAsTable(n *node) {
	e := n.entry
	e.id = p.number(origin{node: n, from: n.output.rows})
	rows := []use{{column: e.id, role: Select, how: ByName}}
	e.built = &relation{rows: rows, open: n.output.open, logic: hashOf(strings.ToLower(n.Name))}
	for _, f := range n.output.fields {
		id := p.number(origin{node: n, name: f.name, from: f.from})
		e.built.fields = append(e.built.fields, &field{name: f.name, typ: f.typ, loose: f.loose, from: []use{{column: id}}})
	}
	if n.output.open {
		n.rest = p.number(origin{node: n, from: n.output.unlisted, rest: true})
		n.named = map[string]columnID{}
		e.built.unlisted = []use{{column: n.rest}}
	}
}

func (p *Project) number(o origin) columnID {
	p.origins = append(p.origins, o)
	return columnID(len(p.origins) - 1)
}

// name narrows what lies behind an open relation to the column that a query has named.
func (p *Project) name(unlisted []use, name string) []use {
	if p == nil {
		return unlisted
	}
	named := slices.Clone(unlisted)
	for i, u := range named {
		o := p.origins[u.column]
		if o.rest && o.name == "" {
			if _, ok := o.node.named[name]; !ok {
				o.node.named[name] = p.number(origin{node: o.node, name: name, from: p.name(o.from, name), rest: true})
			}
			named[i].column = o.node.named[name]
		}
	}
	return named
}

// Gaps lists the models whose SQL could not be followed in full.
func (p *Project) Gaps() (gaps []Gap) {
	for _, n := range p.order {
		if n.job != nil && n.job.gap != nil {
			gaps = append(gaps, Gap{n.Name, n.File, n.job.gap.reason})
		} else if n.Unreadable != "" {
			gaps = append(gaps, Gap{n.Name, n.File, n.Unreadable})
		}
	}
	return gaps
}
