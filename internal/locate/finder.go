// Package locate finds the tables that a policy names: on its connections, in manifests, in DDL and in exported catalogues.
//
// Start with [ForFeeds], then ask for a feed's [Finder.Tables]. Each connection is opened once, and only when it is needed.
// No delivery is read here.
package locate

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/engines"
	"github.com/feedgate/feedgate/manifests"
)

// A Finder holds the connections of one command.
type Finder struct {
	Policy *config.Policy
	Stores *store.Stores

	feeds, watches []string // those that the command is about; only their connections are opened
	log            *slog.Logger
	connections    map[string]*Connection
	reportsOn      func() string
	policyDialect  func() manifests.Dialect // empty if the policy neither gives nor shows one
	sidesDialect   manifests.Dialect
	catalogue      func() ([]manifests.Table, error)
	isExport       map[string]bool // by location
}

// A Connection is a database with its catalogue read.
type Connection struct {
	*warehouse.DB
	warehouse.Catalog
	err error
}

// ForFeeds returns a finder for a command on some feeds, or on none. The caller closes it.
func ForFeeds(p *config.Policy, log *slog.Logger, feeds ...string) *Finder {
	f := &Finder{
		Policy:      p,
		Stores:      &store.Stores{},
		feeds:       feeds,
		log:         log,
		connections: map[string]*Connection{},
		reportsOn:   sync.OnceValue(func() string { return reportConnection(p) }),
		isExport:    map[string]bool{},
	}
	f.policyDialect = sync.OnceValue(func() manifests.Dialect { return dialectOf(p, f.reportsOn()) })
	f.catalogue = sync.OnceValues(f.readCatalogue)
	return f
}

// ForWatches returns a finder for a command on some watches. The caller closes it.
func ForWatches(p *config.Policy, log *slog.Logger, watches ...string) *Finder {
	f := ForFeeds(p, log)
	f.watches = watches
	return f
}

// ForAll returns a finder for a command on every feed and every watch. The caller closes it.
func ForAll(p *config.Policy, log *slog.Logger) *Finder {
	f := ForFeeds(p, log, p.FeedNames()...)
	f.watches = slices.Sorted(maps.Keys(p.Watch))
	return f
}

// Close closes the connections, and forgets their catalogues. The finder may be used again.
func (f *Finder) Close() {
	for _, c := range f.connections {
		if c.DB != nil {
			c.Close()
		}
	}
	clear(f.connections)
	f.catalogue = sync.OnceValues(f.readCatalogue)
	f.Stores.Close()
}

// Connection connects and reads the catalogue. A failure is remembered, so that many feeds wait for it once.
func (f *Finder) Connection(ctx context.Context, name string) (*Connection, error) {
	if c, tried := f.connections[name]; tried {
		return c, c.err
	}
	defer timing.Stage(f.log, "read catalogue", slog.String("connection", name))()
	c := &Connection{}
	f.connections[name] = c
	c.DB, c.err = engines.Open(name, f.Policy.Connections[name], f.Policy.Dir(), f.log)
	if c.err == nil {
		c.Catalog, c.err = c.DB.Catalog(ctx, f.wanted(name))
	}
	return c, c.err
}

// Opened returns the connections whose catalogues have been read, in the order of their names.
func (f *Finder) Opened() (opened []*Connection) {
	for _, name := range slices.Sorted(maps.Keys(f.connections)) {
		if f.isOpen(name) {
			opened = append(opened, f.connections[name])
		}
	}
	return opened
}

func (f *Finder) isOpen(name string) bool {
	c := f.connections[name]
	return c != nil && c.err == nil
}

// anyTable ends a name of which only the database and the schema matter.
const anyTable = ".any"

// wanted lists the tables that will be looked for on a connection.
func (f *Finder) wanted(connection string) []string {
	var names []string
	for _, name := range f.feeds {
		names = append(names, f.tablesOn(connection, f.Policy.Feeds[name])...)
	}
	for _, name := range f.watches {
		watch := f.Policy.Watch[name]
		for _, schema := range watch.Schemas {
			if watch.Connection == connection {
				names = append(names, schema+warehouse.EveryTable)
			}
		}
	}
	for _, entry := range f.Policy.Lineage.SearchPath {
		namesDatabase := strings.Contains(entry, ".")
		if namesDatabase && connection == f.reportsOn() {
			names = append(names, entry+anyTable)
		}
	}
	for i, name := range names {
		names[i], _ = secret.Expand(name) // whoever looks for it reports the error
	}
	return names
}

func (f *Finder) tablesOn(connection string, feed config.Feed) (names []string) {
	if feed.Source.Connection == connection {
		names = append(names, feed.Source.Table)
	}
	if feed.Target.Connection == connection {
		names = append(names, feed.Target.Table)
	}
	for _, parent := range feed.Parents {
		if f.parentConnection(feed, feed.Source.File != "") == connection {
			table, _ := SplitColumn(parent)
			names = append(names, table)
		}
	}
	return names
}

// WatchedSchemas returns a watch's schemas as the catalogue spells them, each as a name without a table.
func (c *Connection) WatchedSchemas(p *config.Policy, watch string) (schemas []manifests.Name, err error) {
	for _, text := range p.Watch[watch].Schemas {
		name, err := parseName(text+anyTable, c.DB.Dialect)
		if err != nil {
			return nil, problem.At(p.Place("watch", watch, "schemas"), "%w", err)
		}
		name = name.In(c.SearchPath, c.DB.Dialect)
		if name.Schema == dialect.Of(c.DB.Dialect).ImplicitSchema {
			name.Schema = ""
		}
		schemas = append(schemas, manifests.Name{Database: name.Database, Schema: name.Schema})
	}
	return schemas, nil
}

// parseName reads a table's name as a policy has it, with any variables.
func parseName(text string, d manifests.Dialect) (manifests.Name, error) {
	text, err := secret.Expand(text)
	if err != nil {
		return manifests.Name{}, err
	}
	return manifests.ParseName(text, d)
}
