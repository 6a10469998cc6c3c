// Package files finds readers in SQL files: [Reports], and the views and routines of a [Schema].
package files

import (
	"errors"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/bi/notebook"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Endings are those of the files that count in a folder of SQL.
var Endings = []string{".sql", ".ddl", ".psql", ".pgsql"}

// Reports is the files under the key sql.
type Reports struct{}

// Find takes each file as one report, a Databricks notebook too.
func (Reports) Find(o source.Options, _ []lineage.Source) (source.Found, error) {
	files, err := reportFiles(o)
	if err != nil {
		return source.Found{}, err
	}
	reports := make([]source.Found, len(files))
	errs := make([]error, len(files))
	parallel.For(len(files), func(i int) { reports[i], errs[i] = readReport(files[i], o.Dialect) })
	found := source.Found{Sources: make([]lineage.Source, 0, len(files))}
	for _, report := range reports {
		found.Add(report)
	}
	return found, errors.Join(errs...)
}

// reportFiles takes the notebooks in a folder too, and leaves out its other code.
func reportFiles(o source.Options) (all []glob.File, err error) {
	isOtherCode := func(f glob.File) bool {
		return artefact.HasEnding(f.Name, notebook.CodeEndings...) && !notebook.IsSource(f.Name, headOf(f.Path))
	}
	for _, pattern := range o.SQL {
		files, err := o.Files("sql", []string{pattern}, slices.Concat(Endings, notebook.CodeEndings)...)
		if err != nil || slices.ContainsFunc(files, isOtherCode) {
			var named []glob.File // by a pattern or outright, so that they count whatever they hold
			named, err = o.Files("sql", []string{pattern}, Endings...)
			files = slices.DeleteFunc(files, func(f glob.File) bool { return isOtherCode(f) && !slices.Contains(named, f) })
		}
		if len(files) == 0 {
			return nil, err
		}
		all = append(all, files...)
	}
	return glob.Distinct(all), nil
}

func readReport(f glob.File, d manifests.Dialect) (found source.Found, err error) {
	report := lineage.Source{File: f.Name}
	report.SQL, err = textfile.Read(f.Path)
	var inCode []artefact.Query
	switch {
	case strings.TrimSpace(report.SQL) == "": // as a failed export leaves it
		report.SQL, report.Unreadable = "SELECT", "the file is empty"
		found.Hidden = "the report " + f.Name + " is empty"
	case notebook.IsSource(f.Name, report.SQL):
		report.SQL, inCode = notebook.ReadSource(f.Name, report.SQL, dialect.OrDefault(d))
	}
	found.Sources = []lineage.Source{report}
	for _, q := range inCode {
		found.Sources = append(found.Sources, lineage.Source{
			SQL: q.SQL, File: f.Name, Line: q.Line, Unreadable: q.Unreadable, Generated: true,
		})
		if q.Unbounded {
			found.Hidden = "in " + f.Name + ", " + q.Unreadable
		}
	}
	return found, err
}
