// Package live finds readers among the views and routines of open connections. Start with [Source].
package live

import (
	"slices"

	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/lineage"
)

// Source is the catalogues in the options.
type Source struct{}

// Find returns each catalogue's views and routines: all, or those that the SQL so far names.
// A view that passed for a table would hide the columns behind it.
func (Source) Find(o source.Options, earlier []lineage.Source) (found source.Found, err error) {
	for _, c := range o.Catalogs {
		known := earlier
		if len(found.Sources) > 0 {
			known = slices.Concat(earlier, found.Sources)
		}
		if !c.All && len(known) == 0 {
			continue
		}
		defined, err := c.Definitions()
		if err != nil {
			return found, err
		}
		if !c.All {
			defined.Definitions = namedBy(known, defined.Definitions)
		}
		found.Tables = append(found.Tables, defined.Tables...)
		found.AddDefinitions(defined.Definitions, c.Dialect, c.SearchPath)
	}
	return found, nil
}
