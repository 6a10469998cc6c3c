package lineage

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sqlparse"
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

	output         *relation
	rest           columnID // stands for the columns that are not known, if it has such
	named          map[string]columnID
	whole, storage meaning
	opaque         bool // nothing is known of it but its text
}

// An origin is a column of a node. With no name it is the node's rows, or the rest of its columns.
type origin struct {
	node *node
	name string
	from []use
	rest bool // it is not among the known columns
}

// LoadProject resolves models, in the catalogue's dialect and search path. The catalogue's tables are further sources.
// SQL that cannot be followed is no error, but a cycle is, and so are two models of one name.
func LoadProject(c Catalog, models []ModelDef) (*Project, error) { return loadProject(c, models, nil) }

func loadProject(c Catalog, models []ModelDef, shared *sharedSQL) (*Project, error) {
	p := &Project{settings: c, shared: shared, cat: newCatalog(Catalog{Dialect: c.Dialect}), byName: map[string]*node{}, byEntry: map[*entry]*node{}, undeclared: map[manifests.Name]*entry{}}
	p.cat.project = p
	nodes := make([]*node, len(models))
	for i, m := range models {
		if other := p.byName[m.Name]; other != nil {
			return nil, problem.At(m.File, "the model %s is also defined in %s", m.Name, other.File).Try("rename one of them")
		}
		nodes[i] = p.add(m)
		nodes[i].declared, p.byName[m.Name] = true, nodes[i]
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
		p.guess(n)
	}
	for _, n := range nodes {
		p.awaitWriters(n)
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
// A model whose schema is not known is no sure match for a name that has one, and is left to [Project.guess].
func (p *Project) find(found []*entry, parts []string, j *job) []*entry {
	found = slices.DeleteFunc(found, func(e *entry) bool { return len(parts) > 1 && e.name.Schema == "" && !p.byEntry[e].Source })
	if len(found) > 0 {
		return found
	}
	name := qualify(parts, j.path)
	if p.undeclared[name] == nil {
		e := &entry{name: name, key: strings.ToLower(name.Table)}
		if p.undeclared[name], p.byEntry[e] = e, (&node{ModelDef: ModelDef{Name: name.String(), Table: name, Source: true}, entry: e}); name == qualify(parts[len(parts)-1:], j.path) {
			p.byEntry[e].Name = name.Table
		}
	}
	return []*entry{p.undeclared[name]}
}

func (p *Project) parse(n *node) {
	if n.entry.started || n.actions != nil {
		return
	}
	s := &script{Source: &Source{SQL: n.SQL, File: n.File, Unreadable: n.Unreadable}, dialect: p.cat.dialect}
	path := parsePath(p.settings.SearchPath, s.dialect)
	var code *job
	statements := p.shared.scan(n.SQL, s.dialect)
	for _, stmt := range statements {
		if stmt.Class == sqlparse.Setting {
			path = stmt.SearchPath(path)
		}
		a := action{job: &job{Statement: stmt.Statement, script: s, line: 1, path: path, target: qualify(stmt.Target, path), unreadable: n.Unreadable}, Footprint: stmt.footprint}
		a.declares = n.Source || n.Columns != nil && a.Class == sqlparse.CreateTable && !a.Temporary && a.target.Table == n.Table.Table
		if n.actions = append(n.actions, a); defines(a) {
			n.job = a.job
		} else if a.Class == sqlparse.Query && runsCode.MatchString(a.Logic) {
			code = a.job
		}
	}
	if n.job = cmp.Or(n.job, code); n.job != nil && n.Unreadable == "" {
		n.job.tree, n.job.syntax = statements[slices.IndexFunc(n.actions, func(a action) bool { return a.job == n.job })].parse()
	}
}

// relation resolves a node at its first use, and returns it as a table.
func (p *Project) relation(e *entry) *relation {
	n := p.byEntry[e]
	if i := slices.Index(p.open, n); i >= 0 {
		if (i < len(p.open)-1 || !n.Incremental) && p.cycle == nil {
			var names []string
			for _, each := range append(slices.Clone(p.open[i:]), n) {
				names = append(names, each.Name)
			}
			p.cycle = problem.At(n.File, "the models form a cycle: %s", strings.Join(names, " → ")).Try("each of these reads the next; qualify a name that is meant to be a source")
		}
		return &relation{open: true, meaning: meaningOf(n.Name)}
	}
	if len(p.open) > 0 {
		if reader := p.open[len(p.open)-1]; !slices.Contains(reader.reads, n) {
			reader.reads = append(reader.reads, n)
		}
	}
	if !e.started {
		p.parse(n)
		e.started, p.open = true, append(p.open, n)
		p.resolve(n)
		p.open = p.open[:len(p.open)-1]
		p.publish(n)
	}
	return e.built
}

func (p *Project) resolve(n *node) {
	n.output = &relation{open: n.Columns == nil}
	for _, c := range n.Columns {
		n.output.fields = append(n.output.fields, &field{name: c.Name, typ: c.Type.String(), loose: c.Type.Dialect() != p.cat.dialect})
	}
	if j := n.job; j != nil {
		j.entry = n.entry
		r := newResolver(p.cat, j)
		if j.tree != nil {
			r.sense = &sense{tree: j.tree, residue: j.Residue(j.tree), bound: map[proto.Message]meaning{}}
		}
		if out := r.guarded(); out == nil || j.tree.Root.GetSelectStmt() == nil && j.Class == sqlparse.Query {
			n.opaque = true
		} else {
			n.output, n.whole = new(*out), r.sense.whole
			n.output.meaning = n.output.meaning.and(meaningOf(r.sense.residue.Unclaimed()))
			if j.tree.Root.GetCreateTableAsStmt().GetInto().GetSkipData() { // WITH NO DATA
				n.output.meaning++
			}
			n.storage = r.sense.wrapper(j.tree.Root)
		}
		j.conclude(r)
	}
	n.surround()
	n.opaque = n.opaque || n.Unreadable != ""
}

// wrapper is the meaning of the CREATE around a query.
func (s *sense) wrapper(root *pg.Node) meaning {
	if query := cmp.Or(root.GetViewStmt().GetQuery(), root.GetCreateTableAsStmt().GetQuery()); query != nil {
		s.bind(query.GetSelectStmt(), 0)
		return s.of(root)
	}
	return 0
}

// publish numbers a node's columns, and makes it a table to its readers.
func (p *Project) publish(n *node) {
	e := n.entry
	e.id = p.number(origin{node: n, from: n.output.rows})
	e.built = &relation{rows: []use{{column: e.id, role: Select, how: ByName}}, open: n.output.open, meaning: meaningOf(strings.ToLower(n.Name))}
	for _, f := range n.output.fields {
		id := p.number(origin{node: n, name: f.name, from: f.from})
		e.built.fields = append(e.built.fields, &field{name: f.name, typ: f.typ, loose: f.loose, from: []use{{column: id}}})
	}
	if n.output.open {
		n.rest, n.named = p.number(origin{node: n, from: n.output.beyond, rest: true}), map[string]columnID{}
		e.built.beyond = []use{{column: n.rest}}
	}
}

func (p *Project) number(o origin) columnID {
	p.origins = append(p.origins, o)
	return columnID(len(p.origins) - 1)
}

// name narrows what lies behind an open relation to the column that a query has named.
func (p *Project) name(beyond []use, name string) []use {
	if p == nil {
		return beyond
	}
	named := slices.Clone(beyond)
	for i, u := range named {
		if o := p.origins[u.column]; o.rest && o.name == "" {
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
