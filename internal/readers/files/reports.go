// Package files finds readers in SQL files: [Reports], and the views and routines of a [Schema].
package files

import (
	"errors"
	"strings"

	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/lineage"
)

// Endings are those of the files that count in a folder of SQL.
var Endings = []string{".sql", ".ddl", ".psql", ".pgsql"}

// Reports is the files under the key sql.
type Reports struct{}

// Find takes each file as one report.
func (Reports) Find(o source.Options, _ []lineage.Source) (source.Found, error) {
	files, err := o.Files("sql", o.SQL, Endings...)
	if err != nil {
		return source.Found{}, err
	}
	reports := make([]lineage.Source, len(files))
	errs := make([]error, len(files))
	parallel.For(len(files), func(i int) {
		report := &reports[i]
		report.File = files[i].Name
		report.SQL, errs[i] = textfile.Read(files[i].Path)
	})
	found := source.Found{Sources: reports}
	for i := range reports {
		if report := &reports[i]; strings.TrimSpace(report.SQL) == "" { // as a failed export leaves it
			report.SQL = "SELECT"
			report.Unreadable = "the file is empty"
			found.Hidden = "the report " + report.File + " is empty"
		}
	}
	return found, errors.Join(errs...)
}
