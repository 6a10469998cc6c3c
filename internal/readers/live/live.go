// Package live finds readers among the views and routines of open connections. Start with [Source].
package live

import (
	"slices"

	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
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
		if !c.All && !worthAsking(c, known) {
			continue
		}
		definitions, err := c.Definitions()
		if err != nil {
			return found, err
		}
		if !c.All {
			definitions = namedBy(known, definitions)
		}
		found.AddDefinitions(definitions, c.Dialect, c.SearchPath)
	}
	return found, nil
}

// worthAsking cannot tell whether the SQL names a routine, since a catalogue lists none. Where asking is cheap, it assumes so.
func worthAsking(c source.Catalog, known []lineage.Source) bool {
	if len(known) == 0 {
		return false
	}
	if !dialect.Of(c.Dialect).ListingRoutinesIsCostly {
		return true
	}
	var views []manifests.Definition
	for _, t := range c.Tables {
		if t.View {
			views = append(views, manifests.Definition{Name: t.Name})
		}
	}
	return len(namedBy(known, views)) > 0
}
