package lineage

import "slices"

// guessReads finds what a node may read beyond what was resolved: the tables that its unfollowed text names,
// and the namesakes of those that it reads.
func (p *Project) guessReads(n *node) {
	var guesses []*node
	for _, a := range n.actions {
		if a.job == n.job && a.gap == nil || a.declares || a.harmless() {
			continue
		}
		for _, other := range p.mentioned(a) {
			if a.job == n.job {
				guesses = append(guesses, other)
			} else {
				n.addPossibleRead(other)
			}
		}
	}
	for _, read := range n.reads {
		guesses = append(guesses, p.sameNamedModels(read)...)
	}
	for _, name := range n.DependsOn {
		guesses = append(guesses, p.byName[name])
	}
	for _, other := range guesses {
		if other != nil && !other.reaches(n, false, map[*node]bool{}) { // a query cannot read what is known to read it
			n.addPossibleRead(other)
		}
	}
	for _, t := range n.writes {
		n.addPossibleRead(t)
	}
}

// mentioned lists the tables that a statement's text names.
func (p *Project) mentioned(a action) []*node {
	mentions := a.Mentions()
	var found []*node
	for _, e := range p.cat.entries {
		if mentions.AnyTable || mentions.HasTable(e.key) {
			found = append(found, p.byEntry[e])
		}
	}
	for _, t := range p.written {
		if mentions.AnyTable || mentions.HasTable(t.entry.key) {
			found = append(found, t)
		}
	}
	return found
}

// sameNamedModels lists the models that an undeclared table may be, since a file does not say its model's schema.
func (p *Project) sameNamedModels(t *node) (models []*node) {
	for _, e := range p.cat.byKey[t.entry.key] {
		other := p.byEntry[e]
		if !t.declared && !other.Source {
			models = append(models, other)
		}
	}
	return models
}

// dependOnWriters makes a node depend on the models that change it, and on those that change a table that it reads.
func (p *Project) dependOnWriters(n *node) {
	tables := n.upstream()
	for _, t := range p.written {
		if slices.ContainsFunc(tables, func(read *node) bool { return !read.declared && read.entry.key == t.entry.key }) {
			tables = append(tables, t)
		}
	}
	for _, t := range tables {
		for _, w := range t.writers {
			// Those that change one table run in the order of their names.
			if !n.hasTemporary(t.entry.key) && (w.Name < n.Name || !slices.Contains(n.writes, t)) {
				n.addPossibleRead(w)
			}
		}
	}
	for _, w := range n.writers {
		n.addPossibleRead(w)
	}
}

// addPossibleRead notes that any change to other may alter n. It builds other first, unless that would make a cycle.
func (n *node) addPossibleRead(other *node) {
	if other == n || slices.Contains(n.mayRead, other) {
		return
	}
	n.mayRead = append(n.mayRead, other)
	if !other.reaches(n, true, map[*node]bool{}) {
		n.follows = append(n.follows, other)
	}
}

func (n *node) upstream() []*node { return slices.Concat(n.reads, n.mayRead) }

// reaches reports whether n is built after other: by what is known to be read, or also by guesses.
func (n *node) reaches(other *node, guesses bool, seen map[*node]bool) bool {
	if n == other || seen[n] {
		return n == other
	}
	seen[n] = true
	next := func(up *node) bool { return up.reaches(other, guesses, seen) }
	return slices.ContainsFunc(n.reads, next) || guesses && slices.ContainsFunc(n.follows, next)
}

func (p *Project) sort(nodes []*node) {
	placed := map[*node]bool{}
	var place func(n *node)
	place = func(n *node) {
		if placed[n] || !n.declared {
			return
		}
		placed[n] = true
		for _, up := range slices.Concat(n.reads, n.follows) {
			place(up)
		}
		p.order = append(p.order, n)
	}
	for _, n := range nodes {
		place(n)
	}
}
