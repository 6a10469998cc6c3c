package locate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers/files"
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
func (f *Finder) ReadSide(path string, earlier []manifests.Script) (Side, error) {
	side := Side{Path: path}
	found, err := glob.Find(".", path)
	if err != nil {
		return side, err
	}
	searchPath, err := f.SearchPath()
	if err != nil {
		return side, err
	}
	if ddl := only(found, IsDDL); len(ddl) > 0 {
		return f.readDDL(path, ddl, earlier, searchPath)
	}
	for _, file := range only(found, IsManifest) {
		tables, err := readManifest(file.Path, f.Dialect())
		if err != nil {
			return side, err
		}
		for _, t := range tables {
			t.Name = t.Name.In(searchPath, f.Dialect())
			side.Tables = append(side.Tables, t)
		}
	}
	if side.Tables == nil {
		for _, file := range found {
			side.Files = append(side.Files, file.Path)
		}
	}
	return side, nil
}

func only(found []glob.File, wanted func(path string) bool) []glob.File {
	return slices.DeleteFunc(slices.Clone(found), func(f glob.File) bool { return !wanted(f.Path) })
}

func (f *Finder) readDDL(path string, found []glob.File, earlier []manifests.Script, searchPath []string) (side Side, err error) {
	side.Path = path
	if side.Scripts, err = files.Scripts(found); err != nil {
		return side, err
	}
	side.Schema, err = manifests.ParseDDL(slices.Concat(earlier, side.Scripts), f.Dialect(), searchPath)
	if err == nil && len(side.Tables) == 0 && earlier == nil {
		err = problem.At(path, "it is empty, or has no CREATE TABLE").Try("give a dump, or the migrations from the first on")
	}
	return side, err
}

// Pick returns the side's table of that name or, unless strict, its only one. Data has none.
func (s Side) Pick(name manifests.Name, strict bool) (*manifests.Table, error) {
	var names []string
	var alike []*manifests.Table
	for i, t := range s.Tables {
		if t.Name == name || len(s.Tables) == 1 && !strict {
			return &s.Tables[i], nil
		}
		names = append(names, t.Name.String())
		if t.Name.Matches(name) {
			alike = append(alike, &s.Tables[i])
		}
	}
	switch {
	case s.Files != nil:
		return nil, nil
	case len(alike) == 1:
		return alike[0], nil
	}
	return nil, problem.At(s.Path, "it has no one table named %s", name).
		Try("say which with --table; %s", problem.Suggest(name.String(), names))
}

// IsDDL tells by its ending whether a file is SQL.
func IsDDL(path string) bool {
	return slices.Contains(files.Endings, strings.ToLower(filepath.Ext(path)))
}
