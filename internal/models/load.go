// Package models plans changes to SQL models: it finds the two sets in folders, dbt manifests, git or the ledger,
// and keeps the set that was applied in each environment. The comparing is package lineage's. It builds no table itself.
package models

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A set is models as they were read.
type set struct {
	models    []lineage.ModelDef
	exposures []lineage.Source
	dialect   manifests.Dialect
}

// read reads a dbt manifest, or SQL in files, folders and globs that are relative to dir.
func read(g *gate.Gate, dir string, paths ...string) (s set, err error) {
	var files []glob.File
	for _, each := range paths {
		if strings.EqualFold(path.Ext(each), ".json") {
			if !filepath.IsAbs(each) {
				each = filepath.Join(dir, each)
			}
			s.models, s.exposures, s.dialect, err = readers.DBTModels(each, g.Policy.Lineage.Dialect)
			return s, err
		}
		more, err := glob.Find(dir, each, readers.SQLEndings...)
		if files = append(files, more...); err != nil {
			return s, err
		}
	}
	s.dialect = (&estate.Estate{Policy: g.Policy}).Dialect()
	found, errs := make([][]lineage.ModelDef, len(files)), make([]error, len(files))
	parallel.For(len(files), func(i int) {
		var sql string
		sql, errs[i] = textfile.Read(files[i].Path)
		found[i] = lineage.ParseModels(files[i].Name, sql, s.dialect)
	})
	s.models = slices.Concat(found...)
	return s, errors.Join(errs...)
}

// working reads the models that the policy names, after running its compile command.
func working(ctx context.Context, g *gate.Gate, run Runner) (set, error) {
	m := g.Policy.Models
	paths := slices.Clone(m.SQL)
	if m.DBT != "" {
		paths = []string{m.DBT}
	}
	if paths == nil {
		return set{}, problem.At(cmp.Or(g.Policy.File, "policy.toml"), "there is no [models] table").Try(`add one with sql = ["models"] or dbt = "target/manifest.json", or give two paths to plan`)
	}
	paths, err := expand(paths)
	if err == nil && len(m.Compile) > 0 {
		var command []string
		if command, err = expand(m.Compile); err == nil {
			err = run(ctx, g.Policy.Dir(), command)
		}
	}
	if err != nil {
		return set{}, problem.At(g.Policy.Place("models"), "%w", err)
	}
	return read(g, g.Policy.Dir(), paths...)
}

// A Runner runs a command in a folder, with no shell.
type Runner func(ctx context.Context, dir string, command []string) error

func expand(texts []string) (expanded []string, err error) {
	expanded = make([]string, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		expanded[i], err = secret.Expand(texts[i])
	}
	return expanded, err
}

// gather returns the policy's reports, and the tables of its DDL. The dbt project and live connections are left out.
func gather(g *gate.Gate, d manifests.Dialect) (*readers.Set, lineage.Catalog, error) {
	p := *g.Policy
	p.Lineage.Dialect, p.Lineage.DBT = d, ""
	var err error
	if p.Lineage.SearchPath, err = (&estate.Estate{Policy: &p}).SearchPath(); err != nil {
		return nil, lineage.Catalog{}, err
	}
	found, err := readers.Gather(readers.Options{Lineage: p.Lineage, Dir: p.Dir(), Place: func(key string) string { return p.Place("lineage", key) }, Now: g.Now(), Cache: g.Cache})
	if err != nil {
		return nil, lineage.Catalog{}, err
	}
	return found, lineage.Catalog{Tables: found.Tables, Dialect: d, SearchPath: p.Lineage.SearchPath}, nil
}
