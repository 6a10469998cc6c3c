package files

import (
	"path"
	"strings"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Schema is the DDL under the key schema.
type Schema struct{}

// Find returns the tables, views and routines that the scripts leave when they are run in order.
func (Schema) Find(o source.Options, _ []lineage.Source) (source.Found, error) {
	files, err := o.Files("schema", o.Schema, Endings...)
	if err != nil || len(files) == 0 {
		return source.Found{}, err
	}
	scripts, err := readScripts(files)
	if err != nil {
		return source.Found{}, err
	}
	key := o.Cache.Key("schema").Add(string(o.Dialect)).Add(o.SearchPath...)
	for _, script := range scripts {
		key.Add(script.File, script.SQL)
	}
	schema, err := cache.Memo(o.Cache, key, func() (manifests.Schema, error) {
		return manifests.ParseDDL(scripts, o.Dialect, o.SearchPath)
	})
	found := source.Found{Tables: schema.Tables}
	found.AddDefinitions(schema.Definitions, o.Dialect, o.SearchPath)
	return found, err
}

// readScripts reads DDL files, leaving out the migrations that undo others.
func readScripts(files []glob.File) ([]manifests.Script, error) {
	var scripts []manifests.Script
	for _, f := range files {
		if len(files) > 1 && IsUndo(f.Name) {
			continue
		}
		sql, err := textfile.Read(f.Path)
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, manifests.Script{File: f.Name, SQL: sql})
	}
	return scripts, nil
}

// IsUndo tells by its name whether a migration undoes another.
func IsUndo(name string) bool {
	return strings.HasSuffix(name, ".down.sql") || path.Base(name) == "down.sql"
}
