package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// Reobserve ties past changes to those who read the feeds' tables today. It writes nothing.
func (g *Gate) Reobserve(ctx context.Context, history []grader.Past) error {
	var feeds []string
	for _, c := range history {
		if !slices.Contains(feeds, c.Feed) {
			feeds = append(feeds, c.Feed)
		}
	}
	usage, err := g.pastUsage(ctx, feeds, history)
	for i := 0; i < len(history) && err == nil; i++ {
		c := &history[i]
		u, known := usage[c.Feed]
		if known && c.Kind != manifests.Added { // the column was there then, whether or not it is now
			u.Before = cmp.Or(u.After, u.Before)
		}
		now := u.Observe(c.Change)
		c.Readers, c.AssumedRead, c.Doubt = now.Readers, now.AssumedRead, now.Doubt
	}
	return err
}

// pastUsage resolves the SQL against each table without the columns that history added, and with every column that it names.
func (g *Gate) pastUsage(ctx context.Context, feeds []string, history []grader.Past) (map[string]grader.Usage, error) {
	if !g.Policy.Lineage.HasSources() || len(feeds) == 0 {
		return nil, nil
	}
	s, err := g.surveyForRefs(ctx, feeds, false, &References{})
	if err != nil {
		return nil, err
	}
	defer s.estate.Close()
	var subjects []estate.Subject
	for _, in := range s.all {
		whole, _ := in.known()
		whole.Columns, whole.Dialect = slices.Clone(whole.Columns), "" // a history may spell names in any case
		var added []string
		for _, c := range history {
			if c.Feed != in.name || c.Column == "" || c.Kind == grader.DuplicateKey {
				continue
			}
			if whole.Find(c.Column) < 0 {
				g.warnIfMisspelt(c, in)
				whole.Columns = append(whole.Columns, manifests.Column{Name: c.Column})
			}
			if c.Kind == manifests.Added {
				added = append(added, whole.Columns[whole.Find(c.Column)].Name)
			}
		}
		before := whole
		before.Columns = slices.DeleteFunc(slices.Clone(whole.Columns), func(c manifests.Column) bool { return slices.Contains(added, c.Name) })
		subjects = append(subjects, estate.Subject{Before: before, After: whole})
	}
	usages, _ := s.references.Usage(append(subjects, subjectsOf(s.others, false)...))
	byFeed := map[string]grader.Usage{}
	for i, in := range s.all {
		byFeed[in.name] = usages[i]
	}
	return byFeed, nil
}

// warnIfMisspelt speaks up for a column that is nearly one of the table's. Any other may simply be gone by now.
func (g *Gate) warnIfMisspelt(c grader.Past, in *inspection) {
	today, _ := in.known()
	for _, have := range today.Columns {
		if len(c.Column) > 3 && problem.Distance(strings.ToLower(c.Column), strings.ToLower(have.Name)) == 1 {
			g.Warn(problem.New("the history names %s.%s, which the feed does not have today", c.Feed, c.Column).Try("if it means %s, correct it", have.Name))
			return
		}
	}
}

// A Snapshot is a schema or a delivery as it was at some time.
type Snapshot struct {
	At   time.Time
	Path string
}

// SchemaChanges returns the changes from each snapshot to the next, in the tables that are feeds.
func (g *Gate) SchemaChanges(ctx context.Context, series []Snapshot) (history []grader.Past, err error) {
	for i := 1; i < len(series); i++ {
		d, err := g.differ(ctx, DiffOptions{Old: series[i-1].Path, New: series[i].Path})
		if err != nil {
			return nil, err
		}
		for _, in := range d.all {
			if _, isFeed := g.Policy.Feeds[in.name]; isFeed {
				history = append(history, in.past(series[i].At)...)
			}
		}
	}
	return history, nil
}

// DeliveryChanges returns what a feed's files would have shown, had each been loaded in turn. The first sets the baseline.
func (g *Gate) DeliveryChanges(ctx context.Context, feed string, series []Snapshot) (history []grader.Past, err error) {
	s, err := g.surveyForRefs(ctx, []string{feed}, false, &References{})
	if err != nil {
		return nil, err
	}
	defer s.estate.Close()
	if !g.Policy.Lineage.HasSources() {
		s.references = nil
	}
	last := &inspection{Shape: estate.Shape{Name: s.all[0].Name, Before: s.all[0].Before}}
	for i, snapshot := range series {
		in := &inspection{name: feed, feed: g.Policy.Feeds[feed], Shape: last.Shape, memory: last.memory, files: []string{snapshot.Path}}
		in.feed.Parents, s.all = nil, []*inspection{in} // today's parents say nothing of an old file
		if s.run(ctx); in.err != nil {
			return nil, in.err
		}
		if i > 0 {
			history = append(history, in.past(snapshot.At)...)
		}
		for _, l := range in.lessons {
			l.learn(&in.memory)
		}
		in.Before, last = in.memory.Baseline, in
	}
	return history, nil
}

func (in *inspection) past(at time.Time) (history []grader.Past) {
	for _, o := range in.observations {
		history = append(history, grader.Past{Observation: o, At: at, Feed: in.name})
	}
	return history
}
