package files

import (
	"path"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/schemaexport"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Schema is the DDL and the exported catalogues under the key schema.
type Schema struct{}

// Find returns the tables, views and routines that the scripts leave when they are run in order, after the exports.
func (Schema) Find(o source.Options, _ []lineage.Source) (source.Found, error) {
	files, err := schemaFiles(o)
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
	schema, err := cache.Memo(o.Cache, key, func() (schemaexport.Schema, error) {
		return schemaexport.Read(scripts, schemaexport.Options{Dialect: o.Dialect, SearchPath: o.SearchPath})
	})
	found := source.Found{Tables: schema.Tables}
	found.AddDefinitions(schema.Definitions, o.Dialect, o.SearchPath)
	return found, err
}

// schemaFiles leaves out the data that lies beside DDL or exports.
func schemaFiles(o source.Options) (all []glob.File, err error) {
	for _, pattern := range o.Schema {
		files, err := o.Files("schema", []string{pattern}, slices.Concat(Endings, schemaexport.Endings)...)
		if err != nil {
			return nil, err
		}
		isData := func(f glob.File) bool { return schemaexport.HasEnding(f.Name) && !IsExport(f.Path) }
		described := slices.DeleteFunc(slices.Clone(files), isData)
		if len(described) == 0 {
			return nil, schemaexport.Refuse(files[0].Name, headOf(files[0].Path))
		}
		hasExport := slices.ContainsFunc(described, func(f glob.File) bool { return schemaexport.HasEnding(f.Name) })
		if i := slices.IndexFunc(files, isFailedExport); i >= 0 && hasExport { // whose tables would pass for absent
			return nil, schemaexport.Refuse(files[i].Name, "")
		}
		all = append(all, described...)
	}
	return glob.Distinct(all), nil
}

func isFailedExport(f glob.File) bool {
	return schemaexport.HasEnding(f.Name) && strings.TrimSpace(headOf(f.Path)) == ""
}

// Exports returns the paths of the exported catalogues under the key schema. Any fault is left for [Schema.Find] to report.
func Exports(o source.Options) (paths []string) {
	files, _ := schemaFiles(o)
	for _, f := range files {
		if IsExport(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// IsExport tells by its start whether a file on disk is an exported catalogue.
func IsExport(path string) bool { return schemaexport.Recognizes(headOf(path)) }

func headOf(path string) string { return textfile.Head(path, schemaexport.HeadSize) }

// readScripts reads the files, leaving out the migrations that undo others.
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
