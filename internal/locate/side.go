package locate

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers/files"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/manifests"
)

// A Side is a path on the command line that describes tables: DDL, a manifest, or data.
type Side struct {
	Path string
	manifests.Schema
	Scripts []manifests.Script // if it is DDL
	Files   []store.Entry      // if it is data, which has yet to be read
}

// ErrNoCreate is in the error for DDL that leaves no table.
var ErrNoCreate = errors.New("it is empty, or has no CREATE TABLE")

// ReadSide reads a file, a folder or a glob, in any store. DDL is played after the earlier scripts.
func (f *Finder) ReadSide(ctx context.Context, written string, earlier []manifests.Script) (side Side, err error) {
	if side.Path, err = f.Stores.Resolve(".", written); err != nil {
		return side, err
	}
	found, err := f.Stores.Find(ctx, side.Path)
	if err != nil {
		return side, err
	}
	searchPath, err := f.SearchPath()
	if err != nil {
		return side, err
	}
	if ddl := only(found, IsDDL); len(ddl) > 0 {
		return f.readDDL(ctx, side.Path, ddl, earlier, searchPath)
	}
	for _, file := range only(found, IsManifest) {
		data, err := delivery.ReadText(ctx, f.Stores, file)
		if err != nil {
			return side, err
		}
		tables, err := parseManifest(file.Location, data, f.Dialect())
		if err != nil {
			return side, err
		}
		for _, t := range tables {
			t.Name = t.Name.In(searchPath, f.Dialect())
			side.Tables = append(side.Tables, t)
		}
	}
	if side.Tables == nil {
		side.Files = found
	}
	return side, nil
}

func only(found []store.Entry, wanted func(path string) bool) []store.Entry {
	return slices.DeleteFunc(slices.Clone(found), func(f store.Entry) bool { return !wanted(f.Location) })
}

func (f *Finder) readDDL(
	ctx context.Context, path string, found []store.Entry, earlier []manifests.Script, searchPath []string,
) (side Side, err error) {
	side.Path = path
	for _, file := range found {
		if len(found) > 1 && files.IsUndo(file.Location) {
			continue
		}
		data, err := delivery.ReadText(ctx, f.Stores, file)
		if err != nil {
			return side, err
		}
		side.Scripts = append(side.Scripts, manifests.Script{File: file.Location, SQL: textfile.Decode(data)})
	}
	side.Schema, err = manifests.ParseDDL(slices.Concat(earlier, side.Scripts), f.Dialect(), searchPath)
	if err == nil && len(side.Tables) == 0 && earlier == nil {
		err = problem.At(path, "%w", ErrNoCreate).Try("give a dump, or the migrations from the first on")
	}
	return side, err
}

// Pick returns the side's table of that name or, unless strict, its only one. Data has none.
func (s Side) Pick(name manifests.Name, strict bool) (*manifests.Table, error) {
	var names []string
	var alike []*manifests.Table
	for i, t := range s.Tables {
		if t.Name == name || len(s.Tables) == 1 && !strict {
			return described(&s.Tables[i], s.Path)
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
		return described(alike[0], s.Path)
	}
	return nil, problem.At(s.Path, "it has no one table named %s", name).
		Try("say which with --table; %s", problem.Suggest(name.String(), names))
}

var packedEnding = regexp.MustCompile(`\.(gz|zst|zip)$`)

// IsDDL tells by its ending whether a file is SQL, packed or not.
func IsDDL(path string) bool {
	return slices.Contains(files.Endings, filepath.Ext(packedEnding.ReplaceAllString(strings.ToLower(path), "")))
}
