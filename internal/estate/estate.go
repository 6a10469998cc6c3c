// Package estate opens what a policy names: its ledger, its connections, its feeds' tables and the SQL that reads them.
// Each is opened once, and only when it is needed.
package estate

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/engines"
	"github.com/feedgate/feedgate/manifests"
)

// An Estate is a policy's world, for the length of one command.
type Estate struct {
	Policy  *config.Policy
	Feeds   []string // those that the command is about; only their connections are opened
	Watches []string // likewise
	Now     time.Time
	Cache   cache.Cache

	connections map[string]*Connection
	reportsOn   *string // see reporting
}

// A Connection is a database with its catalogue read.
type Connection struct {
	*warehouse.DB
	warehouse.Catalog
	err error
}

// OpenLedger opens the policy's ledger.
func OpenLedger(ctx context.Context, p *config.Policy, readOnly bool) (*ledger.Ledger, error) {
	if p.File == "" {
		return ledger.Blank(ctx)
	}
	location, err := p.Ledger.Reveal()
	if err != nil {
		return nil, problem.At(p.Place("ledger"), "%w", err)
	}
	deployment, err := secret.Expand(p.Deployment)
	if err != nil {
		return nil, problem.At(p.Place("deployment"), "%w", err)
	}
	if !ledger.OnPostgres(location) {
		if strings.Contains(location, "://") {
			return nil, problem.At(p.Place("ledger"), "the ledger's URL is not PostgreSQL's").Try("give a file's path, or a postgres:// URL")
		}
		if location, err = p.Path(cmp.Or(strings.TrimPrefix(location, "sqlite:"), ".feedgate/ledger.db")); err != nil {
			return nil, err
		}
	}
	return ledger.Connect(ctx, ledger.Options{Location: location, Deployment: deployment, ReadOnly: readOnly})
}

// Close closes the connections, and forgets their catalogues.
func (e *Estate) Close() {
	for _, c := range e.connections {
		if c.DB != nil {
			c.Close()
		}
	}
	e.connections = nil
}

// Connection connects and reads the catalogue. A failure is remembered, so that many feeds wait for it once.
func (e *Estate) Connection(ctx context.Context, name string) (*Connection, error) {
	c, ok := e.connections[name]
	if !ok {
		if c = (&Connection{}); e.connections == nil {
			e.connections = map[string]*Connection{}
		}
		e.connections[name] = c
		if c.DB, c.err = engines.Open(name, e.Policy.Connections[name], e.Policy.Dir(), slog.New(slog.DiscardHandler)); c.err == nil {
			c.Catalog, c.err = c.DB.Catalog(ctx, e.wanted(name))
		}
	}
	return c, c.err
}

// wanted lists the tables that will be looked for on a connection.
func (e *Estate) wanted(connection string) []string {
	var names []string
	for _, name := range e.Feeds {
		f := e.Policy.Feeds[name]
		if f.Source.Connection == connection {
			names = append(names, f.Source.Table)
		}
		if f.Target.Connection == connection {
			names = append(names, f.Target.Table)
		}
		for _, parent := range f.Parents {
			if table, _ := SplitColumn(parent); e.ParentConnection(f, f.Source.File != "") == connection {
				names = append(names, table)
			}
		}
	}
	for _, name := range e.Watches {
		for _, schema := range e.Policy.Watch[name].Schemas {
			if e.Policy.Watch[name].Connection == connection {
				names = append(names, schema+".any")
			}
		}
	}
	for _, entry := range e.Policy.Lineage.SearchPath {
		if strings.Contains(entry, ".") && connection == e.reporting() { // in another database, maybe
			names = append(names, entry+".any")
		}
	}
	for i, name := range names {
		names[i], _ = secret.Expand(name) // whoever looks for it reports the error
	}
	return names
}

// WatchedSchemas returns a watch's schemas as the catalogue spells them, each as a name without a table.
func (e *Estate) WatchedSchemas(watch string, c *Connection) (schemas []manifests.Name, err error) {
	for _, text := range e.Policy.Watch[watch].Schemas {
		var name manifests.Name
		if text, err = secret.Expand(text); err == nil {
			name, err = manifests.ParseName(text+".any", c.DB.Dialect)
		}
		if err != nil {
			return nil, problem.At(e.Policy.Place("watch", watch, "schemas"), "%w", err)
		}
		if name = name.In(c.SearchPath, c.DB.Dialect); c.DB.Dialect == manifests.SQLite && name.Schema == "main" {
			name.Schema = ""
		}
		schemas = append(schemas, manifests.Name{Database: name.Database, Schema: name.Schema})
	}
	return schemas, nil
}

// ParentConnection is where a feed's parent tables are: beside its stage or, for a file, its target.
func (e *Estate) ParentConnection(f config.Feed, fromFile bool) string {
	if fromFile {
		return cmp.Or(f.Target.Connection, f.Source.Connection, e.reporting())
	}
	return f.Source.Connection
}

// SplitColumn splits "schema.table.column" at its last dot outside quotes.
func SplitColumn(text string) (table, column string) {
	i := strings.LastIndexByte(text, '.')
	if strings.HasSuffix(text, `"`) {
		i = strings.LastIndex(text, `."`)
	}
	return text[:max(i, 0)], strings.Trim(text[i+1:], `"`)
}

// reporting names the connection that the reports most likely run on, or "".
func (e *Estate) reporting() string {
	if e.reportsOn != nil {
		return *e.reportsOn
	}
	var targets, sources []string
	for _, name := range e.Policy.FeedNames() {
		f := e.Policy.Feeds[name]
		if targets = append(targets, f.Target.Connection); f.Source.File == "" {
			sources = append(sources, f.Source.Connection)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Policy.Watch)) {
		sources = append(sources, e.Policy.Watch[name].Connection)
	}
	all := slices.Concat(targets, e.Policy.Lineage.Views, e.Policy.Lineage.History, sources)
	for name := range e.Policy.Connections {
		if len(e.Policy.Connections) == 1 {
			all = append(all, name)
		}
	}
	e.reportsOn = new(cmp.Or(all...))
	return *e.reportsOn
}

// Dialect is that of the reports: the policy's, else their connection's, else PostgreSQL.
func (e *Estate) Dialect() manifests.Dialect {
	d, _ := engines.DialectOf(e.Policy.Connections[e.reporting()])
	return cmp.Or(e.Policy.Lineage.Dialect, d, manifests.Postgres)
}

// SearchPath is that of the reports: the policy's, else their connection's if it is open, else public.
func (e *Estate) SearchPath() ([]string, error) {
	path := slices.Clone(e.Policy.Lineage.SearchPath)
	for i, entry := range path {
		var err error
		if path[i], err = secret.Expand(entry); err != nil {
			return nil, problem.At(e.Policy.Place("lineage", "search_path"), "%w", err)
		}
	}
	if c := e.connections[e.reporting()]; len(path) == 0 && c != nil && c.err == nil && (c.DB.Dialect == e.Dialect() || c.SearchPath == nil) {
		return c.SearchPath, nil
	}
	if len(path) == 0 && e.Dialect() == manifests.Postgres {
		return []string{"public"}, nil
	}
	return path, nil
}
