package replay

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
)

// stamp is a date in a name, with or without a time: 2027-03-09, 20270309 or 2027-03-09T0240.
var stamp = regexp.MustCompile(`((?:19|20)\d\d)[-_./]?([01]\d)[-_./]?([0-3]\d)(?:[T_ -]([0-2]\d)[-:_]?([0-5]\d)(?:[-:_]?\d\d)?Z?)?`)

// fromFolder compares each dated file with the one before it whose path differs only in the date.
// DDL and manifests in a dated folder are one snapshot.
func fromFolder(ctx context.Context, g *gate.Gate, dir string) (history []grader.Past, err error) {
	files, err := glob.Find(dir, ".")
	if err != nil {
		return nil, err
	}
	schemas, deliveries := map[string][]gate.Snapshot{}, map[string][]gate.Snapshot{}
	for _, f := range files {
		found := stamp.FindStringSubmatch(f.Name)
		if found == nil {
			continue
		}
		at, err := time.ParseInLocation("200601021504", (strings.Join(found[1:], "") + "0000")[:12], g.Policy.Timezone.Location())
		if err != nil {
			return nil, problem.At(f.Path, "%s is not a date", found[0]).Try("write the year, the month and then the day")
		}
		before, after, _ := strings.Cut(f.Name, found[0])
		if !estate.IsManifest(f.Name) && !estate.IsDDL(f.Name) {
			feed, err := feedOf(g.Policy, before+after)
			if err != nil {
				return nil, problem.At(f.Path, "%w", err)
			}
			deliveries[feed] = append(deliveries[feed], gate.Snapshot{At: at, Path: f.Path})
			continue
		}
		after, _, _ = strings.Cut(after, "/")
		schemas[before+after] = append(schemas[before+after], gate.Snapshot{At: at, Path: filepath.Join(dir, before+found[0]+after)})
	}
	compared := false
	for _, group := range [...]struct {
		series  map[string][]gate.Snapshot
		changes func(context.Context, string, []gate.Snapshot) ([]grader.Past, error)
	}{
		{schemas, func(ctx context.Context, _ string, s []gate.Snapshot) ([]grader.Past, error) {
			return g.SchemaChanges(ctx, s)
		}},
		{deliveries, g.DeliveryChanges},
	} {
		for _, name := range slices.Sorted(maps.Keys(group.series)) {
			series := slices.Compact(slices.SortedStableFunc(slices.Values(group.series[name]), func(a, b gate.Snapshot) int { return a.At.Compare(b.At) }))
			more, err := group.changes(ctx, name, series)
			if history, compared = append(history, more...), compared || len(series) > 1; err != nil {
				return nil, err
			}
		}
	}
	if !compared {
		return nil, problem.At(dir, "no two files or folders here differ only in a date").Try("name them as in schema-2027-03-09.sql or orders/2027-03-09.csv")
	}
	return history, nil
}

// feedOf finds the feed whose name is the longest in a path, or the only feed.
func feedOf(p *config.Policy, name string) (feed string, err error) {
	for _, candidate := range p.FeedNames() {
		if len(p.Feeds) == 1 || len(candidate) > len(feed) && strings.Contains(strings.ToLower(strings.TrimSuffix(name, path.Ext(name))), strings.ToLower(candidate)) {
			feed = candidate
		}
	}
	if feed == "" {
		return "", problem.New("its path names no feed").Try("put each feed's deliveries in a folder of its name")
	}
	return feed, nil
}
