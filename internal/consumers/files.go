package consumers

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A File is a file that a path in the policy or on the command line matched.
type File struct {
	Name string // as it is shown: relative to the policy, with forward slashes
	Path string
}

// Find returns the files that a file's name, a folder or a glob stands for, in order.
// In a folder it takes those, at any depth, that have one of the endings; with no endings, all.
func Find(dir, pattern string, endings ...string) ([]File, error) {
	base, glob := filepath.ToSlash(pattern), "**"
	onDisk := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(dir, name)
	}
	info, err := os.Stat(onDisk(base))
	switch {
	case err == nil && !info.IsDir():
		return []File{{path.Clean(base), onDisk(base)}}, nil
	case err != nil && !strings.ContainsAny(base, "*?[{"):
		return nil, problem.File(onDisk(base), err)
	case err != nil:
		base, glob = doublestar.SplitPattern(base)
		endings = nil
	}
	names, err := doublestar.Glob(os.DirFS(onDisk(base)), glob, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, problem.File(onDisk(pattern), err)
	}
	order := make(map[string]string, len(names))
	for _, name := range names {
		order[name] = numberOrder(name) + name
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(order[a], order[b]) })
	var files []File
	for _, name := range names {
		hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(glob, ".") || strings.Contains(name, "/.")
		if !hidden && (endings == nil || slices.Contains(endings, strings.ToLower(path.Ext(name)))) {
			files = append(files, File{path.Join(base, name), onDisk(path.Join(base, name))})
		}
	}
	if len(files) == 0 {
		return nil, problem.At(onDisk(pattern), "matches no %s", strings.TrimSpace(strings.Join(endings, " or ")+" file")).
			Try("check the path; those in a policy are relative to the policy file")
	}
	return files, nil
}

// numberOrder makes V2 sort before V10, as migrations need.
func numberOrder(name string) string {
	var b []byte
	for i := 0; i < len(name); i++ {
		if n := len(name[i:]) - len(strings.TrimLeft(name[i:], "0123456789")); n > 0 {
			digits := strings.TrimLeft(name[i:i+n], "0")
			b = append(append(b, '0', byte(len(digits))), digits...)
			i += n - 1
		} else {
			b = append(b, name[i])
		}
	}
	return string(b) + "\x00"
}

// find applies [Find] to each path under a key of [lineage], and keeps each file once.
func (s *Set) find(key string, patterns []string, endings ...string) ([]File, error) {
	var all []File
	seen := map[string]bool{}
	for _, pattern := range patterns {
		pattern, err := secret.Expand(pattern)
		var files []File
		if err == nil {
			files, err = Find(s.options.Dir, pattern, endings...)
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
func Scripts(files []File) ([]manifests.Script, error) {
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
