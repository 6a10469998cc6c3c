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

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/readers/dbt"
	"github.com/feedgate/feedgate/internal/readers/files"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/internal/workspace"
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
func read(w workspace.Workspace, dir string, paths ...string) (s set, err error) {
	var scripts []glob.File
	for _, each := range paths {
		if strings.EqualFold(path.Ext(each), ".json") {
			if len(paths) > 1 {
				return s, problem.At(each, "a dbt manifest cannot be read along with other paths").Try("give either it or the SQL files")
			}
			if !filepath.IsAbs(each) {
				each = filepath.Join(dir, each)
			}
			s.models, s.exposures, s.dialect, err = dbt.Models(each, w.Policy.Lineage.Dialect)
			return s, err
		}
		more, err := glob.Find(dir, each, files.Endings...)
		if err != nil {
			return s, err
		}
		scripts = append(scripts, more...)
	}
	s.dialect = locate.ForFeeds(w.Policy, w.Log).Dialect()
	found, errs := make([][]lineage.ModelDef, len(scripts)), make([]error, len(scripts))
	parallel.For(len(scripts), func(i int) {
		var sql string
		sql, errs[i] = textfile.Read(scripts[i].Path)
		found[i] = lineage.ParseModels(scripts[i].Name, sql, s.dialect)
	})
	s.models = slices.Concat(found...)
	return s, errors.Join(errs...)
}

func readLineageDBT(w workspace.Workspace) (set, error) {
	written, err := secret.Expand(w.Policy.Lineage.DBT)
	if err != nil {
		return set{}, problem.At(w.Policy.Place("lineage", "dbt"), "%w", err)
	}
	return read(w, w.Policy.Dir(), dbt.ManifestAt(written))
}

// working reads the models that the policy names, after running its compile command.
func working(ctx context.Context, w workspace.Workspace, run Runner) (set, error) {
	m := w.Policy.Models
	paths := slices.Clone(m.SQL)
	if m.DBT != "" {
		paths = []string{m.DBT}
	}
	if paths == nil {
		return set{}, problem.At(cmp.Or(w.Policy.File, "policy.toml"), "there is no [models] table").
			Try(`add one with sql = ["models"] or dbt = "target/manifest.json", or give two paths to plan`)
	}
	paths, err := secret.ExpandAll(paths)
	if err == nil && len(m.Compile) > 0 {
		err = compile(ctx, w.Policy, run)
	}
	if err != nil {
		return set{}, problem.At(w.Policy.Place("models"), "%w", err)
	}
	return read(w, w.Policy.Dir(), paths...)
}

func compile(ctx context.Context, p *config.Policy, run Runner) error {
	command, err := secret.ExpandAll(p.Models.Compile)
	if err != nil {
		return err
	}
	return run(ctx, p.Dir(), command)
}

// A Runner runs a command in a folder, with no shell.
type Runner func(ctx context.Context, dir string, command []string) error

// gather returns the reports that some settings name, and the tables of their DDL. The dbt project and live connections are left out.
func gather(w workspace.Workspace, settings config.Lineage, d manifests.Dialect) (*readers.Set, lineage.Catalog, error) {
	settings.Dialect, settings.DBT, settings.Servers = d, "", nil
	p := *w.Policy
	p.Lineage = settings
	searchPath, err := locate.ForFeeds(&p, w.Log).SearchPath()
	if err != nil {
		return nil, lineage.Catalog{}, err
	}
	settings.SearchPath = searchPath
	found, err := references.InFiles(w, settings)
	if err != nil {
		return nil, lineage.Catalog{}, err
	}
	return found, lineage.Catalog{Tables: found.Tables, Dialect: d, SearchPath: searchPath}, nil
}
