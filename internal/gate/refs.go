package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// References is the result of refs.
type References struct {
	Tables  []lineage.TableUse // those asked about
	Column  bool               // one column was asked about
	Gaps    []lineage.Gap
	Idle    []*lineage.Consumer // those that have not run for a year
	LeftOut map[string]int
	Newest  time.Time
	Stale   string
	Assumed bool // no SQL is configured
	Now     time.Time
	Refresh []string

	Dialect manifests.Dialect
	Feeds   map[string]FeedTable // of those asked about
}

// A FeedTable is a feed's table, under the name that SQL uses and with the key that is checked, and who reads it.
type FeedTable struct {
	Table manifests.Table
	Use   lineage.TableUse
}

// Refs returns the referenced-column list of a feed, a table or one column; with no subject, of all feeds or tables.
func (g *Gate) Refs(ctx context.Context, subject string, refresh bool) (*References, error) {
	feeds, column := g.splitSubject(subject)
	result := &References{Now: g.Policy.In(g.Now()), Assumed: !g.Policy.Lineage.HasSources()}
	s, err := g.surveyForRefs(ctx, feeds, refresh, result)
	if err != nil {
		return nil, err
	}
	defer s.estate.Close()
	s.resolve(false)
	result.Dialect, result.Feeds = s.estate.Dialect(), map[string]FeedTable{}
	for _, in := range s.all {
		known, _ := in.known()
		known.PrimaryKey = in.key()
		if result.Feeds[in.name] = (FeedTable{known, withoutUnreadDrops(*in.usage.Before, in)}); !slices.ContainsFunc(result.Tables, func(t lineage.TableUse) bool { return t.Name == in.Name }) {
			result.Tables = append(result.Tables, result.Feeds[in.name].Use)
		}
	}
	if len(feeds) == 0 {
		if result.Tables, column, err = pickTables(s.list.Tables, subject, g.Policy.FeedNames()); err != nil {
			return nil, err
		}
	}
	result.Gaps, result.LeftOut, result.Newest, result.Stale = s.list.Gaps, s.references.LeftOut, s.references.Newest, s.references.Stale()
	for _, c := range s.list.Consumers {
		if !c.LastRun.IsZero() && c.LastRun.Before(g.Now().AddDate(-1, 0, 0)) {
			result.Idle = append(result.Idle, c)
		}
	}
	return result, result.narrow(column)
}

// surveyForRefs finds the feeds' tables and the SQL that reads them. The caller closes its estate.
func (g *Gate) surveyForRefs(ctx context.Context, feeds []string, refresh bool, result *References) (_ *survey, err error) {
	e := g.estate(feeds)
	defer func() {
		if err != nil {
			e.Close()
		}
	}()
	states, histories, err := g.prepareRefs(ctx, e, refresh, result)
	if err != nil {
		return nil, err
	}
	s := &survey{Gate: g, estate: e}
	for _, name := range feeds {
		in, err := g.shapeForRefs(ctx, e, name, states[name].Memory)
		if err != nil {
			return nil, err
		}
		s.all = append(s.all, in)
	}
	s.references, err = e.References(ctx, histories)
	s.others = otherFeeds(ctx, e, states)
	return s, err
}

// splitSubject reads FEED or FEED.COLUMN. With no feed, the subject may still be a table.
func (g *Gate) splitSubject(subject string) (feeds []string, column string) {
	if subject == "" {
		return g.Policy.FeedNames(), ""
	}
	for i := len(subject); i > 0; i-- {
		if i == len(subject) || subject[i] == '.' {
			if feeds, err := g.Policy.Select([]string{subject[:i]}); err == nil {
				return feeds, subject[min(i+1, len(subject)):]
			}
		}
	}
	return nil, ""
}

func (g *Gate) prepareRefs(ctx context.Context, e *estate.Estate, refresh bool, result *References) (states map[string]*ledger.Feed, histories []readers.History, err error) {
	if g.Policy.File == "" && !refresh {
		return nil, nil, nil
	}
	refresh = refresh && len(g.Policy.Lineage.History) > 0
	l, err := estate.OpenLedger(ctx, g.Policy, !refresh)
	if err != nil {
		return nil, nil, err
	}
	defer l.Close()
	if refresh {
		if result.Refresh, err = e.Refresh(ctx, l); err != nil {
			return nil, nil, err
		}
	}
	err = l.View(ctx, func(tx *ledger.Tx) (err error) {
		states, histories, err = readLedger(tx, e)
		return err
	})
	return states, histories, err
}

// shapeForRefs finds a feed's columns, reading its file if nothing else describes it yet.
func (g *Gate) shapeForRefs(ctx context.Context, e *estate.Estate, name string, memory ledger.Memory) (*inspection, error) {
	r := run{Gate: g, survey: survey{Gate: g, estate: e}}
	in := &inspection{name: name, feed: g.Policy.Feeds[name], memory: memory}
	var err error
	switch in.Shape, err = e.Shape(ctx, name, memory, estate.ShapeOptions{}); {
	case err != nil || in.Before != nil || in.Source != nil && in.Source.Exists:
		return in, err
	case in.Source != nil:
		return nil, in.Source.Missing()
	}
	if err := r.findFiles(ctx, in, &ledger.Feed{}); err != nil {
		return nil, err
	}
	return in, g.read(ctx, e, in)
}

// withoutUnreadDrops keeps a column that is gone only if something still asks for it.
func withoutUnreadDrops(t lineage.TableUse, in *inspection) lineage.TableUse {
	known, _ := in.known()
	t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c lineage.ColumnUse) bool { return len(c.Readers) == 0 && known.Find(c.Name) < 0 })
	return t
}

func pickTables(all []lineage.TableUse, subject string, feeds []string) (tables []lineage.TableUse, column string, err error) {
	if len(all) == 0 && len(feeds) == 0 {
		return nil, "", problem.New("no table is known").Try("give DDL with --schema, or a policy with feeds")
	}
	if subject == "" {
		return all, "", nil
	}
	table, column := estate.SplitColumn(subject)
	for _, try := range [...][2]string{{subject, ""}, {table, column}} {
		name, bad := manifests.ParseName(try[0], "")
		if tables = slices.DeleteFunc(slices.Clone(all), func(t lineage.TableUse) bool { return bad != nil || !t.Name.Matches(name) }); len(tables) > 0 {
			return tables, try[1], nil
		}
	}
	for _, t := range all {
		feeds = append(feeds, t.Name.Table)
	}
	return nil, "", problem.New("no feed or table matches %q", subject).Try("%s", problem.Suggest(cmp.Or(table, subject), feeds))
}

// narrow keeps one column of each table.
func (r *References) narrow(column string) error {
	if r.Column = column != ""; !r.Column {
		return nil
	}
	var kept []lineage.TableUse
	var names []string
	for _, t := range r.Tables {
		var shape manifests.Table
		for _, c := range t.Columns {
			shape.Columns, names = append(shape.Columns, manifests.Column{Name: c.Name}), append(names, c.Name)
		}
		if i := shape.Find(column); i >= 0 {
			t.Columns = t.Columns[i : i+1]
			kept = append(kept, t)
		}
	}
	if r.Tables = kept; kept == nil {
		return problem.New("there is no column %q", column).Try("%s", problem.Suggest(column, names))
	}
	return nil
}
