package locate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/manifests"
)

// A Basis is what a delivery is compared with.
type Basis string

// The bases, in order of preference.
const (
	LiveTarget Basis = "target"
	Manifest   Basis = "manifest"
	Catalogue  Basis = "catalogue" // the target, as [lineage] schema has it
	Baseline   Basis = "baseline"
	Nothing    Basis = "nothing"
)

// IsTarget reports whether the basis is the table that the delivery goes into, and not a description of the delivery.
func (b Basis) IsTarget() bool { return b == LiveTarget || b == Catalogue }

// Tables are a feed's tables, as far as they can be known without reading a delivery.
type Tables struct {
	SQLName manifests.Name   // that reports know the feed by
	Before  *manifests.Table // nil at a first inspection
	Basis   Basis

	Declared *manifests.Table // by the manifest, if there is one

	Uncatalogued bool // a catalogue stands in for the target's connection, and lacks it

	Source, Target *Live // nil for a file, and for a target without a connection
}

// A Live is a table on a connection. A target may not exist yet.
type Live struct {
	*Connection
	Table  manifests.Table
	Exists bool
}

// ErrTargetLost is in the error for a target that was there and no longer is.
var ErrTargetLost = errors.New("is gone, or this role can no longer see it")

// Overrides replace a feed's settings for one run.
type Overrides struct {
	FromFile bool   // the delivery is a file, whatever the policy says
	Manifest string // compare with this, and not with the target
}

// Tables finds a feed's tables. For a feed that the command is not about, it uses only the connections that are open.
// With an error, it returns as much as it had found.
func (f *Finder) Tables(ctx context.Context, name string, memory ledger.Memory, o Overrides) (t Tables, err error) {
	feed := f.Policy.Feeds[name]
	if feed.Source.File == "" && !o.FromFile {
		if t.Source, err = f.live(ctx, name, "source", feed.Source.Connection, feed.Source.Table); err != nil {
			return t, err
		}
	}
	if feed.Target.Connection != "" {
		if t.Target, err = f.live(ctx, name, "target", feed.Target.Connection, feed.Target.Table); err != nil {
			return t, err
		}
	}
	if t.Declared, err = f.manifest(name, o.Manifest, t.Source != nil); err != nil {
		return t, err
	}
	if t.SQLName, err = f.sqlName(name, t); err != nil {
		return t, err
	}
	if sameTable(t.Source, t.Target) { // a loader without a stage writes to the target, which cannot be compared with itself
		t.Target = nil
	}
	if t.Target != nil && !t.Target.Exists && memory.TargetSeen {
		return t, problem.At("connection "+feed.Target.Connection, "the target %s %w", t.SQLName, ErrTargetLost).
			Try("restore it or the grant; to start afresh, run %s", f.Policy.ClearCommand(name))
	}
	t.Before, t.Basis = t.comparedWith(memory, o)
	if t.Declared == nil {
		if err := f.preferCatalogue(name, &t); err != nil {
			return t, err
		}
	}
	if t.Source != nil && t.Before != nil {
		t.Source.Table = t.Source.WithRowID(t.Source.Table, *t.Before)
	}
	return t, nil
}

func sameTable(a, b *Live) bool {
	return a != nil && b != nil && a.Connection == b.Connection && a.Table.Name == b.Table.Name
}

func (t Tables) comparedWith(memory ledger.Memory, o Overrides) (*manifests.Table, Basis) {
	switch {
	case t.Target != nil && t.Target.Exists && o.Manifest == "":
		return withDeclared(t.Target.Table, t.Declared), LiveTarget
	case t.Declared != nil:
		return t.Declared, Manifest
	case memory.Baseline != nil:
		return memory.Baseline, Baseline
	}
	return nil, Nothing
}

// OtherFeeds names the policy's feeds that the command is not about.
func (f *Finder) OtherFeeds() []string {
	return slices.DeleteFunc(slices.Clone(f.Policy.FeedNames()), func(name string) bool { return slices.Contains(f.feeds, name) })
}

func (f *Finder) live(ctx context.Context, feed, key, connection, table string) (*Live, error) {
	if !slices.Contains(f.feeds, feed) && !f.isOpen(connection) {
		return nil, nil
	}
	c, err := f.Connection(ctx, connection)
	if err != nil {
		return nil, err
	}
	l, err := c.Live(table)
	if err != nil {
		return nil, problem.At(f.Policy.Place("feeds", feed, key), "%w", err)
	}
	return l, nil
}

// Live finds a table as a policy writes it, whether or not it exists.
func (c *Connection) Live(written string) (*Live, error) {
	text, err := secret.Expand(written)
	if err != nil {
		return nil, err
	}
	table, exists, err := c.Find(text)
	if err != nil {
		return nil, err
	}
	if !exists {
		name, _ := manifests.ParseName(text, c.DB.Dialect)
		table.Name = name.In(c.SearchPath, c.DB.Dialect)
	}
	return &Live{c, table, exists}, nil
}

// Missing explains that the table is not there.
func (l *Live) Missing() error { return l.Catalog.Missing(l.Name, l.Table.Name.String()) }

// sqlName is the target, else the manifest's table, else the source.
func (f *Finder) sqlName(feedName string, t Tables) (manifests.Name, error) {
	path, err := f.SearchPath()
	if err != nil {
		return manifests.Name{}, err
	}
	feed := f.Policy.Feeds[feedName]
	written := cmp.Or(feed.Target.Table, feed.Source.Table)
	name := manifests.NameOf(feedName)
	switch {
	case t.Target != nil:
		return t.Target.Table.Name, nil
	case feed.Target.Table == "" && t.Declared != nil:
		name = t.Declared.Name
	case feed.Target.Table == "" && t.Source != nil:
		return t.Source.Table.Name, nil
	case written != "":
		if name, err = parseName(written, f.Dialect()); err != nil {
			return manifests.NameOf(feedName), problem.At(f.Policy.Place("feeds", feedName, "target"), "%w", err)
		}
	}
	return name.In(path, f.Dialect()), nil
}
