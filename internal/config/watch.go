package config

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// A Watch inspects whole schemas.
type Watch struct {
	grader.Feed

	Connection string   `toml:"connection"`
	Schemas    []string `toml:"schemas"`
	Include    []string `toml:"include"`
	Exclude    []string `toml:"exclude"`
	Tables     Switch   `toml:"tables"`
	Name       string   `toml:"name"`
	Owner      string   `toml:"owner"`
	Group      string   `toml:"group"`
	Enforce    Switch   `toml:"enforce"`
	At         string   `toml:"at"`
	Every      Duration `toml:"every"`
	Mask       *Mask    `toml:"mask"`
}

// A Mask hides what is new from some roles.
type Mask struct {
	Roles []string `toml:"roles"`
	Apply Switch   `toml:"apply"`
}

// WatchFeed is the name under which a watch itself has a status, fails and is cleared.
func WatchFeed(watch string) string { return "watch." + watch }

// Includes reports whether a table in one of the schemas is watched. A pattern with a dot is matched against schema.table.
func (w Watch) Includes(n manifests.Name) bool {
	matches := func(pattern string) bool {
		name := n.Table
		if strings.Contains(pattern, ".") {
			name = n.Schema + "." + name
		}
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(strings.ReplaceAll(name, "/", "_")))
		return matched
	}
	included := w.Include == nil || slices.ContainsFunc(w.Include, matches)
	excluded := slices.ContainsFunc(w.Exclude, matches) || IsOwnTable(n)
	return included && !excluded
}

// IsOwnTable reports whether a table is one that the gate itself keeps in a warehouse.
func IsOwnTable(n manifests.Name) bool {
	return strings.HasPrefix(strings.ToLower(n.Table), "feedgate_")
}

// NameFor returns what a newly found table is called.
func (w Watch) NameFor(n manifests.Name) string {
	parts := strings.NewReplacer("{database}", n.Database, "{schema}", n.Schema, "{table}", n.Table)
	name := parts.Replace(cmp.Or(w.Name, "{schema}.{table}"))
	return strings.TrimLeft(name, ".")
}

// Next returns when an inspection falls due, given the last. With no schedule, that is at midnight UTC.
func (w Watch) Next(last time.Time) time.Time {
	if every := w.Every.Or(0); every > 0 {
		return last.Add(every)
	}
	at, _ := ParseTimeOfDay(w.At)
	if next := at.On(last.UTC()); next.After(last) {
		return next
	}
	return at.On(last.UTC().AddDate(0, 0, 1))
}

// WithWatched returns a policy in which each watch, and each of the given tables, is also a feed.
// The map gives each table's watch.
func (p *Policy) WithWatched(tables map[string]string) *Policy {
	q := *p
	q.Feeds = maps.Clone(p.Feeds)
	q.Policy.Feeds = maps.Clone(p.Policy.Feeds)
	q.Watched = tables
	add := func(name, watch string) {
		w, ok := p.Watch[watch]
		if ok && q.Feeds[name].Source == (Source{}) {
			q.Feeds[name] = Feed{Feed: w.Feed, Owner: w.Owner, Group: w.Group, Enforce: w.Enforce, Watch: watch}
			q.Policy.Feeds[name] = w.Feed
		}
	}
	for watch := range p.Watch {
		add(WatchFeed(watch), watch)
	}
	for name, watch := range tables {
		add(name, watch)
	}
	return &q
}

// SelectWatches returns the watches that names or patterns pick out, or all if there are none.
func (p *Policy) SelectWatches(patterns []string) ([]string, error) {
	if len(p.Watch) == 0 {
		return nil, problem.At(p.File, "the policy has no watches").Try("add a [watch.NAME] table with a connection and schemas")
	}
	return p.pick("watch", slices.Sorted(maps.Keys(p.Watch)), patterns)
}

func (p *Policy) checkWatch(name string) error {
	w := p.Watch[name]
	bad := func(key, cause, hint string) error {
		return problem.At(p.Place("watch", name, key), "watch %q %s", name, cause).Try("%s", hint)
	}
	_, isTime := ParseTimeOfDay(w.At)
	_, clashes := p.Feeds[WatchFeed(name)]
	switch {
	case w.Connection == "" || len(w.Schemas) == 0:
		return bad("", "needs a connection and schemas", `write connection = "warehouse" and schemas = ["raw"]; SQLite's schema is "main"`)
	case w.At != "" && (!isTime || w.Every.set), w.Every.Or(time.Hour) < time.Second:
		return bad("at", "needs one schedule", `write at = "00:30", in UTC, or every = "1h"`)
	case w.Name != "" && !strings.Contains(w.Name, "{table}"):
		return bad("name", "would give every table one name", "put {table} in it")
	case w.Mask != nil && len(w.Mask.Roles) == 0:
		return bad("mask", "masks from nobody", `write mask = { roles = ["analyst"] }`)
	case clashes:
		return bad("", "has the name of a feed, "+WatchFeed(name), "rename one of them")
	}
	for _, pattern := range slices.Concat(w.Include, w.Exclude) {
		if _, err := path.Match(pattern, ""); err != nil {
			return bad("include", "has the bad pattern "+pattern, "use * for any text and ? for one character")
		}
	}
	return p.checkConnection(w.Connection, p.Place("watch", name, "connection"))
}
