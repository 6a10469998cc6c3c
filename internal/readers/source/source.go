// Package source says what a source of readers is given, and what it returns. Start with [Source].
// The sources themselves are in packages of their own, and package readers lists them.
package source

import (
	"time"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A Source is one kind of place that says who reads what.
type Source interface {
	// Find returns nothing if the options do not name this source. Earlier is the SQL of the sources listed before it.
	Find(o Options, earlier []lineage.Source) (Found, error)
}

// Options say where to look.
type Options struct {
	config.Lineage
	Refreshed
	Dir      string                  // that paths are relative to
	Place    func(key string) string // where the policy has a key of [lineage]
	Loaded   [][]manifests.Name      // each feed's own tables: writing to them is the loader's work, not reading
	Catalogs []Catalog
	Now      time.Time
	Cache    cache.Cache
}

// OldestAllowed is the age past which what was logged or refreshed no longer shows that a column is unread.
func (o Options) OldestAllowed() time.Duration { return o.MaxAge.Or(30 * 24 * time.Hour) }

// Refreshed is all that refreshes have read.
type Refreshed struct {
	Histories []History
	Listings  map[string]Listing // by server
}

// A Listing is what a refresh has read from one BI server. Ledgers store it.
type Listing struct {
	At      time.Time        `json:"at"`
	Queries []artefact.Query `json:"queries"`
}

// Readers counts its dashboards, charts and the like.
func (l Listing) Readers() int {
	distinct := map[artefact.Reader]bool{}
	for _, q := range l.Queries {
		distinct[q.Reader] = true
	}
	return len(distinct)
}

// A History is what refreshes have read from one connection.
type History struct {
	Connection string
	Statements []querylog.Statement
	Cover      querylog.Cover
}

// A Catalog is an open connection, whose views and routines may read tables.
type Catalog struct {
	Dialect    manifests.Dialect
	SearchPath []string
	All        bool // every view and routine counts, not only those that other SQL names

	// Definitions asks the database for its views and routines, and for any more tables that those may read.
	Definitions func() (manifests.Schema, error)
}
