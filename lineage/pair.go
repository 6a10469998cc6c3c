package lineage

import (
	"cmp"
	"sync"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// LoadPair is [LoadProject] for two versions of a project. It is quicker, since SQL that both have is parsed once.
func LoadPair(c Catalog, before, after []ModelDef) (old, next *Project, err error) {
	shared := &sharedSQL{common: map[string]bool{}, waiting: map[string]func() []scanned{}}
	for _, m := range before {
		shared.common[m.SQL] = false
	}
	for _, m := range after {
		if _, both := shared.common[m.SQL]; both {
			shared.common[m.SQL] = true
		}
	}
	var loading sync.WaitGroup
	var oldErr error
	loading.Go(func() { old, oldErr = loadProject(c, before, shared) })
	next, err = loadProject(c, after, shared)
	loading.Wait()
	return old, next, cmp.Or(err, oldErr)
}

// A scanned is all that follows from one statement's text. It is never changed, and nor is its tree.
type scanned struct {
	script.Statement
	footprint script.Footprint
	parse     func() (*parse.Tree, *parse.Error)
}

// sharedSQL holds a model's statements from their first use to their second.
// The project that lags has less to do, so few are held at a time.
type sharedSQL struct {
	common map[string]bool

	mu      sync.Mutex
	waiting map[string]func() []scanned
}

// scan returns the statements of a model. It works on a nil receiver, which shares nothing.
func (s *sharedSQL) scan(sql string, d manifests.Dialect) []scanned {
	fresh := func() (all []scanned) {
		for _, stmt := range script.Split(sql, dialect.Of(d)) {
			all = append(all, scanned{stmt, stmt.Footprint(), sync.OnceValues(stmt.Parse)})
		}
		return all
	}
	if s == nil || !s.common[sql] {
		return fresh()
	}
	s.mu.Lock()
	scan, again := s.waiting[sql]
	delete(s.waiting, sql)
	if !again {
		scan = sync.OnceValue(fresh)
		s.waiting[sql] = scan
	}
	s.mu.Unlock()
	return scan()
}
