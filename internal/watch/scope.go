package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// A scope is what one inspection covers, and what the ledger had when it began. No stage changes it.
type scope struct {
	inspector
	config.Watch
	name    string
	conn    *locate.Connection
	schemas []manifests.Name // each with no table
	only    []manifests.Name // nil for all the tables
	parts   map[manifests.Name][]warehouse.Part

	first      bool
	mayBeEmpty bool // append is about to create its first table

	state     *ledger.Feed // the watch's own
	listings  []ledger.Listing
	refreshed readers.Refreshed
}

var errEmptied = errors.New("has no tables any more, or this role can no longer see them")

// open reads the ledger, and then the catalogue.
func (in inspector) open(ctx context.Context, watch string, only []manifests.Name) (s scope, err error) {
	p := in.workspace.Policy
	s = scope{inspector: in, Watch: p.Watch[watch], name: watch, only: only}
	err = in.service.Ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		if s.state, err = tx.Feed(config.WatchFeed(watch)); err != nil {
			return err
		}
		if s.listings, err = tx.Listings(); err != nil {
			return err
		}
		s.refreshed, err = references.Refreshed(tx, p)
		return err
	})
	if err != nil {
		return s, err
	}
	s.first = s.state.Schemas == nil
	if s.first {
		s.mayBeEmpty = only != nil
		s.only = nil
	}
	if s.conn, err = in.finder.Connection(ctx, s.Connection); err != nil {
		return s, err
	}
	if s.schemas, err = s.conn.WatchedSchemas(p, watch); err != nil {
		return s, err
	}
	s.parts, err = s.conn.Parts(ctx, s.schemas)
	return s, err
}

// schemaOf returns which of the watched schemas a table is in, or -1.
func (s scope) schemaOf(table manifests.Name) int {
	return slices.Index(s.schemas, manifests.Name{Database: table.Database, Schema: table.Schema})
}

func (s scope) covers(table manifests.Name) bool {
	if s.only != nil { // even if it is excluded by now, so that approval still lifts its mask
		return s.schemaOf(table) >= 0 && slices.Contains(s.only, table)
	}
	return s.schemaOf(table) >= 0 && s.Includes(table)
}

func (s scope) sameConnection(watch string) bool {
	return s.workspace.Policy.Watch[watch].Connection == s.Connection
}

// checkSchemas refuses a schema that has lost every table, since a lost grant looks just the same.
func (s scope) checkSchemas() (notes []string, err error) {
	has, had := s.filledSchemas()
	place := "connection " + s.Connection
	for i, schema := range s.Schemas {
		switch {
		case has[i] || s.only != nil:
		case had[i] && s.state.TargetSeen:
			return notes, problem.At(place, "the schema %s %w", schema, errEmptied).
				Try("restore it or the grant; if its tables are really gone, run %s", s.workspace.Policy.ClearCommand(s.state.Name))
		case s.first && !s.mayBeEmpty && !slices.Contains(has, true):
			return notes, problem.At(place, "the schema %s does not exist, is empty, or is hidden from this role", schema).
				Try("check schemas under [watch.%s]", s.name)
		case !had[i]:
			notes = append(notes, fmt.Sprintf("The schema %s has no table that this role can see.", schema))
		}
	}
	return notes, nil
}

// checkJoinKeys notes a name that no watched table has, which may be a slip, or a column that has been dropped.
func (s scope) checkJoinKeys() (notes []string) {
	for _, key := range s.JoinKeys {
		hasIt := func(t manifests.Table) bool { return s.schemaOf(t.Name) >= 0 && t.Find(key) >= 0 }
		if !slices.ContainsFunc(s.conn.Tables, hasIt) {
			notes = append(notes, fmt.Sprintf("The watch's join_keys names %q, which is no column of its schemas.", key))
		}
	}
	return notes
}

// filledSchemas says of each schema whether it has a table now, and whether the dictionary has one in it.
func (s scope) filledSchemas() (has, had []bool) {
	has, had = make([]bool, len(s.schemas)), make([]bool, len(s.schemas))
	for _, t := range s.conn.Tables {
		i := s.schemaOf(t.Name)
		if i >= 0 && !config.IsOwnTable(t.Name) {
			has[i] = true
		}
	}
	for _, l := range s.listings {
		i := s.schemaOf(l.Place)
		if i >= 0 && l.Watch == s.name && l.Fingerprint != "" {
			had[i] = true
		}
	}
	return has, had
}

// policyWith knows the tables as feeds. Unless the watch has a group, the Stops of one inspection are one incident.
func (s scope) policyWith(tables []*busyTable) *config.Policy {
	p := *s.service.Policy
	settings := s.Watch
	settings.Group = cmp.Or(settings.Group, s.state.Name+" at "+p.In(s.now).Format("2 Jan 15:04:05"))
	p.Watch = maps.Clone(p.Watch)
	p.Watch[s.name] = settings
	watched := map[string]string{}
	for _, t := range tables {
		watched[t.name] = s.name
	}
	return p.WithWatched(watched)
}
