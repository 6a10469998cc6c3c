package readers

import (
	"errors"
	"path"
	"strings"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// find applies [glob.Find] to each path under a key of [lineage], and keeps each file once.
func (s *Set) find(key string, patterns []string, endings ...string) ([]glob.File, error) {
	var all []glob.File
	seen := map[string]bool{}
	for _, pattern := range patterns {
		pattern, err := secret.Expand(pattern)
		var files []glob.File
		if err == nil {
			files, err = glob.Find(s.options.Dir, pattern, endings...)
		}
		if err != nil {
			return nil, problem.At(s.options.Place(key), "%w", err)
		}
		for _, f := range files {
			if !seen[f.Path] {
				seen[f.Path], all = true, append(all, f)
			}
		}
	}
	return all, nil
}

// SQLEndings are those of the files that count in a folder of SQL.
var SQLEndings = []string{".sql", ".ddl", ".psql", ".pgsql"}

func (s *Set) addReports() error {
	files, err := s.find("sql", s.options.SQL, SQLEndings...)
	if err != nil {
		return err
	}
	sources, errs := make([]lineage.Source, len(files)), make([]error, len(files))
	parallel.For(len(files), func(i int) {
		sources[i].File = files[i].Name
		if sources[i].SQL, errs[i] = textfile.Read(files[i].Path); strings.TrimSpace(sources[i].SQL) == "" { // as a failed export leaves it
			sources[i].SQL, sources[i].Unreadable = "SELECT", "the file is empty"
		}
	})
	s.Sources = append(s.Sources, sources...)
	return errors.Join(errs...)
}

// Scripts reads DDL files, leaving out the migrations that undo others.
func Scripts(files []glob.File) ([]manifests.Script, error) {
	var scripts []manifests.Script
	for _, f := range files {
		if len(files) > 1 && isUndo(f.Name) {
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

func isUndo(name string) bool {
	return strings.HasSuffix(name, ".down.sql") || path.Base(name) == "down.sql"
}

func (s *Set) addSchema() error {
	files, err := s.find("schema", s.options.Schema, SQLEndings...)
	if err != nil || len(files) == 0 {
		return err
	}
	scripts, err := Scripts(files)
	if err != nil {
		return err
	}
	o := s.options
	key := o.Cache.Key("schema").Add(string(o.Dialect)).Add(o.SearchPath...)
	for _, script := range scripts {
		key.Add(script.File, script.SQL)
	}
	schema, err := cache.Memo(o.Cache, key, func() (manifests.Schema, error) { return manifests.ParseDDL(scripts, o.Dialect, o.SearchPath) })
	s.Tables = append(s.Tables, schema.Tables...)
	s.AddDefinitions(schema.Definitions, o.Dialect, o.SearchPath)
	return err
}
