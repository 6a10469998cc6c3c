package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/internal/refs"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// withTodaysReaders ties past changes, in place, to those who read the feeds' tables today.
func withTodaysReaders(ctx context.Context, w workspace.Workspace, history []grader.Past) error {
	usages, err := usageByFeed(ctx, w, history)
	if err != nil {
		return err
	}
	for i := range history {
		c := &history[i]
		usage := usages[c.Feed]
		if c.Kind != manifests.Added { // the column was there then, whether or not it is now
			usage.Before = cmp.Or(usage.After, usage.Before)
		}
		today := usage.Observe(c.Change)
		c.Readers, c.AssumedRead, c.Doubt = today.Readers, today.AssumedRead, today.Doubt
	}
	return nil
}

func usageByFeed(ctx context.Context, w workspace.Workspace, history []grader.Past) (map[string]grader.Usage, error) {
	if !w.Policy.Lineage.HasSources() || len(history) == 0 {
		return nil, nil
	}
	var feeds []string
	changes := map[string][]grader.Past{}
	for _, c := range history {
		if changes[c.Feed] == nil {
			feeds = append(feeds, c.Feed)
		}
		changes[c.Feed] = append(changes[c.Feed], c)
	}
	survey, err := refs.NewSurvey(ctx, w, feeds)
	if err != nil {
		return nil, err
	}
	defer survey.Close()
	subjects := make([]references.Subject, len(feeds))
	for i, feed := range survey.Feeds {
		today, _ := feed.Known()
		subjects[i] = overTime(today, changes[feed.Name], w.Warn)
	}
	usages, _ := survey.Usage(subjects)
	byFeed := map[string]grader.Usage{}
	for i, feed := range feeds {
		byFeed[feed] = usages[i]
	}
	return byFeed, nil
}

// overTime returns a table without the columns that its history added, and with every column that the history names.
func overTime(today manifests.Table, history []grader.Past, warn func(error)) references.Subject {
	whole := today
	whole.Columns = slices.Clone(whole.Columns)
	whole.Dialect = "" // a history may spell names in any case
	var added []string
	for _, c := range history {
		if c.Column == "" || c.Kind == grader.DuplicateKey {
			continue
		}
		if whole.Find(c.Column) < 0 {
			if err := checkSpelling(c, today); err != nil {
				warn(err)
			}
			whole.Columns = append(whole.Columns, manifests.Column{Name: c.Column})
		}
		if c.Kind == manifests.Added {
			added = append(added, whole.Columns[whole.Find(c.Column)].Name)
		}
	}
	before := whole
	before.Columns = slices.DeleteFunc(slices.Clone(whole.Columns), func(c manifests.Column) bool { return slices.Contains(added, c.Name) })
	return references.Subject{Before: before, After: whole}
}

// checkSpelling speaks up for a column that is nearly one of the table's. Any other may simply be gone by now.
func checkSpelling(c grader.Past, today manifests.Table) error {
	for _, have := range today.Columns {
		if len(c.Column) > 3 && problem.Distance(strings.ToLower(c.Column), strings.ToLower(have.Name)) == 1 {
			return problem.New("the history names %s.%s, which the feed does not have today", c.Feed, c.Column).
				Try("if it means %s, correct it", have.Name)
		}
	}
	return nil
}
