package locate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/manifests"
)

// reportConnection names the connection that the reports most likely run on, or "".
func reportConnection(p *config.Policy) string {
	var targets, sources []string
	for _, name := range p.FeedNames() {
		feed := p.Feeds[name]
		targets = append(targets, feed.Target.Connection)
		if feed.Source.File == "" {
			sources = append(sources, feed.Source.Connection)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Watch)) {
		sources = append(sources, p.Watch[name].Connection)
	}
	candidates := slices.Concat(targets, p.Lineage.Views, p.Lineage.History, sources)
	if len(p.Connections) == 1 {
		candidates = slices.AppendSeq(candidates, maps.Keys(p.Connections))
	}
	return cmp.Or(candidates...)
}

// RunsReports reports whether the reports most likely run on a connection.
func (f *Finder) RunsReports(connection string) bool { return connection == f.reportsOn() }

// ReachReports tries the reports' connection for a feed whose target is on none, since they may read it through views there.
// A failure is not the feed's: see [Finder.Unreached].
func (f *Finder) ReachReports(ctx context.Context, feed string) {
	needsIt := slices.Contains(f.feeds, feed) && f.Policy.Feeds[feed].Target.Connection == "" && f.Policy.Lineage.HasSources()
	if needsIt && f.reportsOn() != "" {
		_, _ = f.Connection(ctx, f.reportsOn())
	}
}

// Unreached names the reports' connection if it was tried and has failed, or returns "".
func (f *Finder) Unreached() string {
	if c := f.connections[f.reportsOn()]; c != nil && c.err != nil {
		return f.reportsOn()
	}
	return ""
}

// SearchPath is that of the reports: the policy's, else their connection's if it is open, else their dialect's.
func (f *Finder) SearchPath() ([]string, error) {
	if written := f.Policy.Lineage.SearchPath; len(written) > 0 {
		return f.expandSearchPath(written)
	}
	if f.isOpen(f.reportsOn()) {
		c := f.connections[f.reportsOn()]
		if c.DB.Dialect == f.Dialect() || c.SearchPath == nil {
			return c.SearchPath, nil
		}
	}
	if schema := dialect.Of(f.Dialect()).DefaultSchema; schema != "" {
		return []string{schema}, nil
	}
	return f.Policy.Lineage.SearchPath, nil
}

func (f *Finder) expandSearchPath(written []string) ([]string, error) {
	path, err := secret.ExpandAll(written)
	if err != nil {
		return nil, problem.At(f.Policy.Place("lineage", "search_path"), "%w", err)
	}
	return path, nil
}

// LoadedTables lists, for each feed, the tables that its loader writes to.
func (f *Finder) LoadedTables() (byFeed [][]manifests.Name) {
	if len(f.Policy.Lineage.Logs)+len(f.Policy.Lineage.History) == 0 { // only logs have loaders in them
		return nil
	}
	for _, name := range f.Policy.FeedNames() {
		byFeed = append(byFeed, f.loadedBy(name))
	}
	return byFeed
}

func (f *Finder) loadedBy(name string) (names []manifests.Name) {
	feed := f.Policy.Feeds[name]
	for _, text := range [...]string{feed.Source.Table, feed.Target.Table} {
		text, _ = secret.Expand(text)
		if table, err := manifests.ParseName(text, f.Dialect()); err == nil {
			names = append(names, table)
		}
	}
	if feed.Target.Table != "" {
		return names
	}
	declared, _ := f.manifest(name, "", false)
	if table, err := f.sqlName(name, Tables{Declared: declared}); err == nil {
		names = append(names, table)
	}
	return names
}
