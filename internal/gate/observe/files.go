package observe

import (
	"context"

	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/manifests"
)

// Files are the parts of a delivery that is not a table.
type Files struct {
	Paths       []string
	CopyOf      string // what a lone temporary file stands for, such as "standard input"
	Quarantined bool   // they were found there

	accepted map[string]manifests.Type // the types that accepted findings gave to columns
}

// FindFiles finds a feed's delivery: at source if that is given, and else where the policy says.
// With nothing there, a retry means the files that the state has in quarantine.
func FindFiles(ctx context.Context, finder *locate.Finder, feed Feed, source string, state *ledger.Feed) (Files, error) {
	dir, pattern := ".", source
	if source == "" {
		expanded, err := secret.Expand(feed.Settings.Source.File)
		if err != nil {
			return Files{}, problem.At(finder.Policy.Place("feeds", feed.Name, "source"), "%w", err)
		}
		dir, pattern = finder.Policy.Dir(), expanded
	}
	paths, err := delivery.Find(ctx, dir, pattern)
	files := Files{Paths: paths, accepted: acceptedTypes(feed, state.Findings, finder.Dialect())}
	if err == nil {
		return files, nil
	}
	for _, q := range state.Quarantined {
		if q.Matches(dir, pattern) {
			files.Paths = append(files.Paths, q.Held)
			files.Quarantined = true
		}
	}
	if files.Quarantined {
		return files, nil
	}
	return Files{}, err
}

func acceptedTypes(feed Feed, findings []*ledger.Finding, ofNewColumns manifests.Dialect) map[string]manifests.Type {
	types := map[string]manifests.Type{}
	for _, f := range findings {
		givesType := f.Kind.ChangesType() || f.Kind == manifests.Added
		if f.State == ledger.Ended || !givesType {
			continue
		}
		d := ofNewColumns
		if feed.Before != nil && f.Kind != manifests.Added {
			if i := feed.Before.Find(f.Column); i >= 0 {
				d = feed.Before.Columns[i].Type.Dialect()
			}
		}
		types[f.Column] = manifests.ParseType(f.To, d)
	}
	return types
}
