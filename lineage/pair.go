package lineage

import (
	"cmp"
	"sync"

	"github.com/feedgate/feedgate/internal/sqlparse"
)

// LoadPair is [LoadProject] for two versions of a project. It is quicker, since SQL that both have is parsed once.
func LoadPair(c Catalog, before, after []ModelDef) (old, next *Project, err error) {
	trees := &sharedTrees{common: map[string]bool{}, waiting: map[string]parser{}}
	for _, m := range before {
		trees.common[m.SQL] = false
	}
	for _, m := range after {
		if _, both := trees.common[m.SQL]; both {
			trees.common[m.SQL] = true
		}
	}
	var loading sync.WaitGroup
	var oldErr error
	loading.Go(func() { old, oldErr = loadProject(c, before, trees) })
	next, err = loadProject(c, after, trees)
	loading.Wait()
	return old, next, cmp.Or(err, oldErr)
}

type parser func() (*sqlparse.Tree, *sqlparse.Error)

// sharedTrees holds a tree from its first use to its second. The project that lags has less to do, so few are held at a time.
type sharedTrees struct {
	common map[string]bool // by a model's SQL

	mu      sync.Mutex
	waiting map[string]parser // by a statement's text
}

// parse gives a model's defining statement its tree.
func (s *sharedTrees) parse(n *node) {
	j := n.job
	if s == nil || !s.common[n.SQL] || j.unreadable != "" {
		j.parse()
		return
	}
	s.mu.Lock()
	parse, again := s.waiting[j.Text]
	if delete(s.waiting, j.Text); !again {
		parse = sync.OnceValues(j.Parse)
		s.waiting[j.Text] = parse
	}
	s.mu.Unlock()
	j.tree, j.syntax = parse()
}
