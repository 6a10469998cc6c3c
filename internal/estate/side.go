package estate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/manifests"
)

// A Side is a path on the command line that describes tables: DDL, a manifest, or data.
type Side struct {
	Path string
	manifests.Schema
	Scripts []manifests.Script // if it is DDL
	Files   []string           // if it is data, which has yet to be read
}

// ReadSide reads a file, a folder or a glob. DDL is played after the earlier scripts.
func (e *Estate) ReadSide(path string, earlier []manifests.Script) (s Side, err error) {
	s.Path = path
	files, err := glob.Find(".", path)
	if err != nil {
		return s, err
	}
	searchPath, err := e.SearchPath()
	if err != nil {
		return s, err
	}
	only := func(is func(string) bool) []glob.File {
		return slices.DeleteFunc(slices.Clone(files), func(f glob.File) bool { return !is(f.Path) })
	}
	if ddl := only(IsDDL); len(ddl) > 0 {
		if s.Scripts, err = readers.Scripts(ddl); err != nil {
			return s, err
		}
		s.Schema, err = manifests.ParseDDL(slices.Concat(earlier, s.Scripts), e.Dialect(), searchPath)
		if err == nil && len(s.Tables) == 0 && earlier == nil {
			err = problem.At(path, "it is empty, or has no CREATE TABLE").Try("give a dump, or the migrations from the first on")
		}
		return s, err
	}
	for _, f := range only(IsManifest) {
		tables, err := ReadManifest(f.Path, e.Dialect())
		if err != nil {
			return s, err
		}
		for _, t := range tables {
			t.Name = t.Name.In(searchPath, e.Dialect())
			s.Tables = append(s.Tables, t)
		}
	}
	for i := 0; i < len(files) && s.Tables == nil; i++ {
		s.Files = append(s.Files, files[i].Path)
	}
	return s, nil
}

// Pick returns the side's table of that name or, unless strict, its only one. Data has none.
func (s Side) Pick(name manifests.Name, strict bool) (*manifests.Table, error) {
	var names []string
	var alike []*manifests.Table
	for i, t := range s.Tables {
		if t.Name == name || len(s.Tables) == 1 && !strict {
			return &s.Tables[i], nil
		}
		if names = append(names, t.Name.String()); t.Name.Matches(name) {
			alike = append(alike, &s.Tables[i])
		}
	}
	switch {
	case s.Files != nil:
		return nil, nil
	case len(alike) == 1:
		return alike[0], nil
	}
	return nil, problem.At(s.Path, "it has no one table named %s", name).Try("say which with --table; %s", problem.Suggest(name.String(), names))
}

// IsDDL tells by its ending whether a file is SQL.
func IsDDL(path string) bool {
	return slices.Contains(readers.SQLEndings, strings.ToLower(filepath.Ext(path)))
}
