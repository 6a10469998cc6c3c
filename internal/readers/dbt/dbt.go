// Package dbt reads the manifest and the catalogue that dbt writes. It never runs dbt.
//
// [Source] finds readers in them, and [Models] reads the models for a comparison.
package dbt

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers/bi"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Source is the manifest under the key dbt, and any catalogue beside it.
type Source struct{}

// Find returns each project's models and exposures, and its catalogue's tables.
func (Source) Find(o source.Options, _ []lineage.Source) (found source.Found, _ error) {
	if o.DBT == "" {
		return found, nil
	}
	files, err := findManifests(o)
	for i := 0; i < len(files) && err == nil; i++ {
		var ofProject source.Found
		ofProject, err = findIn(o, files[i].Path)
		found.Add(ofProject)
	}
	return found, err
}

func findIn(o source.Options, manifestPath string) (source.Found, error) {
	catalogPath := filepath.Join(filepath.Dir(manifestPath), "catalog.json")
	key := o.Cache.Key("dbt").Add(string(o.Dialect))
	for _, path := range []string{manifestPath, catalogPath} {
		err := key.AddFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return source.Found{}, problem.File(path, err)
		}
	}
	addCompiled(key, filepath.Dir(manifestPath))
	p, err := cache.Memo(o.Cache, key, func() (project, error) { return readProject(manifestPath, catalogPath, o.Dialect) })
	p.Add(bi.Sources(o, p.Semantics))
	return p.Found, err
}

// findManifests takes a file under any other name only if none is called manifest.json.
func findManifests(o source.Options) ([]glob.File, error) {
	files, err := o.Files("dbt", []string{o.DBT}, ".json")
	isOther := func(f glob.File) bool { return filepath.Base(f.Path) != "manifest.json" }
	if named := slices.DeleteFunc(slices.Clone(files), isOther); len(named) > 0 || err != nil {
		return named, err
	}
	return files[:1], nil
}

// ManifestAt returns the path of a manifest, given that or the folder that has it.
func ManifestAt(path string) string {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return path
	}
	return filepath.Join(path, "manifest.json")
}

// addCompiled takes in when the SQL under target was compiled, since that stands in for what a manifest lacks.
func addCompiled(key *cache.Key, target string) {
	_ = filepath.WalkDir(filepath.Join(target, "compiled"), func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil {
			key.Add(path, info.ModTime().String())
		}
		return nil
	})
}

type project struct {
	source.Found
	Semantics []artefact.Query
}

func readProject(manifestPath, catalogPath string, d manifests.Dialect) (p project, err error) {
	m, err := readManifest(manifestPath)
	if err != nil {
		return p, err
	}
	m.fillIn(filepath.Dir(manifestPath), d)
	p.Sources, p.Semantics = append(m.models(d), m.exposures(d)...), m.semantics(filepath.Base(manifestPath), d)
	p.Tables, err = readCatalog(catalogPath, d)
	return p, err
}

func readJSON[T any](path string) (v T, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return v, err
	}
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line, _ := textfile.Position(text, int(syntax.Offset))
			path = problem.Line(path, line)
		}
		return v, problem.At(path, "not what dbt writes: %w", err).Try("run dbt compile, or dbt docs generate, again")
	}
	return v, nil
}
