package estate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/warehouse/engines"
	"github.com/feedgate/feedgate/manifests"
)

// A Basis is what a delivery is compared with.
type Basis string

// The bases, in order of preference.
const (
	LiveTarget Basis = "target"
	Manifest   Basis = "manifest"
	Baseline   Basis = "baseline"
	Nothing    Basis = "nothing"
)

// A Shape is a feed's tables, as far as they can be known without reading a delivery.
type Shape struct {
	Name   manifests.Name   // that SQL knows it by
	Before *manifests.Table // nil at a first inspection
	Basis  Basis

	Declared *manifests.Table // by the manifest, if there is one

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

// ShapeOptions override a feed's settings for one run.
type ShapeOptions struct {
	FromFile bool   // the delivery is a file, whatever the policy says
	Manifest string // compare with this, and not with the target
}

// Shape finds a feed's tables. For a feed that the command is not about, it uses only the connections that are open.
func (e *Estate) Shape(ctx context.Context, feed string, memory ledger.Memory, o ShapeOptions) (s Shape, err error) {
	f := e.Policy.Feeds[feed]
	if f.Source.File == "" && !o.FromFile {
		if s.Source, err = e.live(ctx, feed, "source", f.Source.Connection, f.Source.Table); err != nil {
			return s, err
		}
	}
	if f.Target.Connection != "" {
		if s.Target, err = e.live(ctx, feed, "target", f.Target.Connection, f.Target.Table); err != nil {
			return s, err
		}
	}
	declared, err := e.manifest(feed, s, o.Manifest)
	if err != nil {
		return s, err
	}
	s.Declared = declared
	if s.Name, err = e.sqlName(feed, s, declared); err != nil {
		return s, err
	}
	// A loader without a stage writes to the target itself, which cannot be compared with itself.
	if s.Target != nil && s.Source != nil && s.Target.Connection == s.Source.Connection && s.Target.Table.Name == s.Source.Table.Name {
		s.Target = nil
	}
	switch {
	case s.Target != nil && s.Target.Exists && o.Manifest == "":
		s.Before, s.Basis = withDeclared(s.Target.Table, declared), LiveTarget
	case s.Target != nil && !s.Target.Exists && memory.TargetSeen:
		return s, problem.At("connection "+f.Target.Connection, "the target %s %w", s.Name, ErrTargetLost).
			Try("restore it or the grant; to start afresh, run feedgate clear %s --by NAME --reason TEXT", feed)
	case declared != nil:
		s.Before, s.Basis = declared, Manifest
	case memory.Baseline != nil:
		s.Before, s.Basis = memory.Baseline, Baseline
	default:
		s.Basis = Nothing
	}
	return s, nil
}

func (e *Estate) live(ctx context.Context, feed, key, connection, table string) (*Live, error) {
	if c := e.connections[connection]; !slices.Contains(e.Feeds, feed) && (c == nil || c.err != nil) {
		return nil, nil
	}
	c, err := e.Connection(ctx, connection)
	if err != nil {
		return nil, err
	}
	l := &Live{Connection: c}
	if table, err = secret.Expand(table); err == nil {
		l.Table, l.Exists, err = c.Find(table)
	}
	if err != nil {
		return nil, problem.At(e.Policy.Place("feeds", feed, key), "%w", err)
	}
	if !l.Exists {
		name, _ := manifests.ParseName(table, c.DB.Dialect)
		l.Table.Name = name.In(c.SearchPath, c.DB.Dialect)
	}
	return l, nil
}

// Missing explains that the table is not there.
func (l *Live) Missing() error { return l.Catalog.Missing(l.Name, l.Table.Name.String()) }

// sqlName is the target, else the manifest's table, else the source.
func (e *Estate) sqlName(feed string, s Shape, declared *manifests.Table) (manifests.Name, error) {
	path, err := e.SearchPath()
	if err != nil {
		return manifests.Name{}, err
	}
	f, name := e.Policy.Feeds[feed], manifests.NameOf(feed)
	switch text := cmp.Or(f.Target.Table, f.Source.Table); {
	case s.Target != nil:
		return s.Target.Table.Name, nil
	case f.Target.Table == "" && declared != nil:
		name = declared.Name
	case f.Target.Table == "" && s.Source != nil:
		return s.Source.Table.Name, nil
	case text != "":
		if text, err = secret.Expand(text); err == nil {
			name, err = manifests.ParseName(text, e.Dialect())
		}
		if err != nil {
			return name, problem.At(e.Policy.Place("feeds", feed, "target"), "%w", err)
		}
	}
	return name.In(path, e.Dialect()), nil
}

func (e *Estate) manifest(feed string, s Shape, override string) (*manifests.Table, error) {
	f, path := e.Policy.Feeds[feed], override
	if path == "" && f.Manifest == "" {
		return nil, nil
	}
	if path == "" {
		var err error
		if path, err = e.Policy.Path(f.Manifest); err != nil {
			return nil, problem.At(e.Policy.Place("feeds", feed, "manifest"), "%w", err)
		}
	}
	d := e.Dialect()
	if s.Source != nil { // its types are those that the source is expected to have
		d, _ = engines.DialectOf(e.Policy.Connections[f.Source.Connection])
	}
	tables, err := ReadManifest(path, d)
	if err != nil || len(tables) == 1 {
		return first(tables), err
	}
	for _, text := range [...]string{f.Target.Table, f.Source.Table, feed} {
		text, _ = secret.Expand(text)
		if name, err := manifests.ParseName(text, ""); err == nil {
			if i := slices.IndexFunc(tables, func(t manifests.Table) bool { return t.Name.Matches(name) }); i >= 0 {
				return &tables[i], nil
			}
		}
	}
	return nil, problem.At(path, "it has several tables, and none is that of feed %q", feed).Try("give the feed target = { table = %q }, or whichever it is", tables[0].Name)
}

func first(tables []manifests.Table) *manifests.Table {
	if len(tables) == 0 {
		return nil
	}
	return &tables[0]
}

// IsManifest tells by its ending whether a file is a manifest or a data contract.
func IsManifest(path string) bool {
	ending := strings.ToLower(filepath.Ext(path))
	return ending == ".toml" || ending == ".yaml" || ending == ".yml" || strings.HasSuffix(path, ".odcs.json")
}

// ReadManifest reads a TOML manifest, or a data contract, which may have several tables.
func ReadManifest(path string, d manifests.Dialect) ([]manifests.Table, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.File(path, err)
	}
	if ending := strings.ToLower(filepath.Ext(path)); ending == ".yaml" || ending == ".yml" || ending == ".json" {
		return manifests.ParseContract(path, data, d)
	}
	t, err := manifests.ParseManifest(path, data, d)
	return []manifests.Table{t}, err
}

// withDeclared adds to a live table what only a manifest can say.
func withDeclared(t manifests.Table, declared *manifests.Table) *manifests.Table {
	if declared == nil {
		return &t
	}
	t.Columns = slices.Clone(t.Columns)
	for i, j := range manifests.Pair(t, *declared) {
		if j >= 0 {
			t.Columns[i].Values, t.Columns[i].Format = declared.Columns[j].Values, declared.Columns[j].Format
		}
	}
	if declared.PrimaryKey != nil {
		t.PrimaryKey = declared.PrimaryKey
	}
	return &t
}
