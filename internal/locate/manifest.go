package locate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse/engines"
	"github.com/feedgate/feedgate/manifests"
)

// manifest reads a feed's manifest, or the override. It returns nil if there is neither.
func (f *Finder) manifest(name, override string, fromTable bool) (*manifests.Table, error) {
	feed := f.Policy.Feeds[name]
	if override == "" && feed.Manifest == "" {
		return nil, nil
	}
	path := override
	if path == "" {
		var err error
		if path, err = f.Policy.Path(feed.Manifest); err != nil {
			return nil, problem.At(f.Policy.Place("feeds", name, "manifest"), "%w", err)
		}
	}
	d := f.Dialect()
	if fromTable { // its types are those that the source is expected to have
		d, _ = engines.DialectOf(f.Policy.Connections[feed.Source.Connection])
	}
	tables, err := readManifest(path, d)
	if err != nil {
		return nil, err
	}
	if table := pickDeclared(tables, feed.Target.Table, feed.Source.Table, name); table != nil {
		return described(table, path)
	}
	return nil, problem.At(path, "it has several tables, and none is that of feed %q", name).
		Try("give the feed target = { table = %q }, or whichever it is", tables[0].Name)
}

// described refuses a table that a contract only lists.
func described(t *manifests.Table, path string) (*manifests.Table, error) {
	if len(t.Columns) == 0 {
		return nil, problem.At(path, "%s has no columns", t.Name).Try("list them, each with a name and a type")
	}
	return t, nil
}

// pickDeclared returns the only table, or else the one that the earliest name matches.
func pickDeclared(tables []manifests.Table, names ...string) *manifests.Table {
	if len(tables) == 1 {
		return &tables[0]
	}
	for _, text := range names {
		name, err := parseName(text, "")
		if err != nil {
			continue
		}
		matches := func(t manifests.Table) bool { return t.Name.Matches(name) }
		if i := slices.IndexFunc(tables, matches); i >= 0 {
			return &tables[i]
		}
	}
	return nil
}

// IsManifest tells by its ending whether a file is a manifest or a data contract.
func IsManifest(path string) bool {
	ending := strings.ToLower(filepath.Ext(path))
	return ending == ".toml" || ending == ".yaml" || ending == ".yml" || strings.HasSuffix(path, ".odcs.json")
}

// readManifest reads a TOML manifest, or a data contract, which may have several tables.
func readManifest(path string, d manifests.Dialect) ([]manifests.Table, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.File(path, err)
	}
	return parseManifest(path, data, d)
}

func parseManifest(path string, data []byte, d manifests.Dialect) ([]manifests.Table, error) {
	ending := strings.ToLower(filepath.Ext(path))
	if ending == ".yaml" || ending == ".yml" || ending == ".json" {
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
			t.Columns[i].Values = declared.Columns[j].Values
			t.Columns[i].Format = declared.Columns[j].Format
		}
	}
	if declared.PrimaryKey != nil {
		t.PrimaryKey = declared.PrimaryKey
	}
	return &t
}
