package lineage

import (
	"slices"
	"strings"
)

// guess finds what a node may read beyond what was resolved: the models that its unfollowed text names,
// and those that have the name of an undeclared table that it reads, since a file does not say its model's schema.
func (p *Project) guess(n *node) {
	suspects := slices.Clone(n.others)
	if n.job != nil && n.job.gap != nil {
		suspects = append(suspects, n.job)
	}
	var guesses []*node
	for _, j := range suspects {
		mentions := j.Mentions()
		for _, e := range p.cat.entries {
			if mentions.AnyTable || mentions.Has(e.key) {
				guesses = append(guesses, p.byEntry[e])
			}
		}
	}
	for _, read := range n.reads {
		for _, e := range p.cat.byKey[read.entry.key] {
			if other := p.byEntry[e]; !read.declared && !other.Source {
				guesses = append(guesses, other)
			}
		}
	}
	for _, name := range n.DependsOn {
		guesses = append(guesses, p.byName[name])
	}
	for _, other := range guesses {
		if other != nil && other.declared && !other.reaches(n, map[*node]bool{}) {
			n.mayRead = append(n.mayRead, other)
		}
	}
}

func (n *node) upstream() []*node { return slices.Concat(n.reads, n.mayRead) }

func (n *node) reaches(other *node, seen map[*node]bool) bool {
	if n == other || seen[n] {
		return n == other
	}
	seen[n] = true
	return slices.ContainsFunc(n.upstream(), func(up *node) bool { return up.reaches(other, seen) })
}

func (p *Project) sort(nodes []*node) {
	placed := map[*node]bool{}
	var place func(n *node)
	place = func(n *node) {
		if placed[n] || !n.declared {
			return
		}
		placed[n] = true
		for _, up := range n.upstream() {
			place(up)
		}
		p.order = append(p.order, n)
	}
	for _, n := range slices.SortedFunc(slices.Values(nodes), func(a, b *node) int { return strings.Compare(a.Name, b.Name) }) {
		place(n)
	}
}
