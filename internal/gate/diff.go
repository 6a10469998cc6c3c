package gate

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/manifests"
)

// DiffOptions are the choices for one diff.
type DiffOptions struct {
	Old, New string
	Table    string
	FailOn   grader.Band // Stop if None
}

// Diff grades the step from one manifest, set of DDL or data file to another. It writes and sends nothing.
func (g *Gate) Diff(ctx context.Context, o DiffOptions) (*Verdict, error) {
	d, err := g.differ(ctx, o)
	if err != nil {
		return nil, err
	}
	return d.verdict()
}

// differ takes a diff as far as its observations.
func (g *Gate) differ(ctx context.Context, o DiffOptions) (*differ, error) {
	e := g.estate(nil)
	defer e.Close()
	old, err := e.ReadSide(o.Old, nil)
	if err != nil {
		return nil, err
	}
	next, err := e.ReadSide(o.New, nil)
	if errors.Is(err, manifests.ErrNoTable) && old.Scripts != nil { // a migration, to be played over the old schema
		next, err = e.ReadSide(o.New, old.Scripts)
	}
	if err != nil {
		return nil, err
	}
	d := &differ{survey: survey{Gate: g, estate: e}, DiffOptions: o, old: old, next: next}
	if err := d.gather(ctx); err != nil {
		return nil, err
	}
	if err := d.pair(ctx); err != nil {
		return nil, err
	}
	d.run(ctx)
	for _, in := range d.all {
		if in.err != nil {
			return nil, in.err
		}
		if kind, ok := d.whole[in]; ok {
			in.observe(in.usage.Observe(manifests.Change{Kind: kind}))
		}
	}
	return d, nil
}

type differ struct {
	survey
	DiffOptions
	old, next estate.Side
	whole     map[*inspection]manifests.Kind // the tables that came or went
}

func (d *differ) gather(ctx context.Context) error {
	if !d.Policy.Lineage.HasSources() {
		return nil
	}
	var histories []readers.History
	if len(d.Policy.Lineage.History) > 0 {
		err := d.OnCall(ctx, true, func(s oncall.Service) error {
			return s.Ledger.View(ctx, func(tx *ledger.Tx) (err error) { histories, err = d.estate.Histories(tx); return err })
		})
		if err != nil {
			return err
		}
	}
	var err error
	if d.references, err = d.estate.References(ctx, histories); err == nil {
		d.references.Define(d.old.Definitions)
	}
	return err
}

// inspect starts an inspection, with the settings of the policy's feed for that table if there is one.
func (d *differ) inspect(name manifests.Name, before *manifests.Table) *inspection {
	in := &inspection{name: name.Table, feed: d.Policy.Defaults, Shape: estate.Shape{Name: name, Before: before}}
	for _, feed := range d.Policy.FeedNames() {
		f := d.Policy.Feeds[feed]
		if table, err := manifests.ParseName(cmp.Or(f.Target.Table, f.Source.Table, feed), ""); err == nil && table.Matches(name) {
			in.name, in.feed = feed, f
		}
	}
	in.feed.Parents = nil // they would need the warehouse
	return in
}

func (d *differ) pair(ctx context.Context) error {
	single := d.old.Files != nil || d.next.Files != nil || d.old.Scripts == nil && len(d.old.Tables) == 1 || d.next.Scripts == nil && len(d.next.Tables) == 1
	if single || d.Table != "" {
		return d.pairOne(ctx)
	}
	d.whole = map[*inspection]manifests.Kind{}
	left := slices.Clone(d.next.Tables)
	for _, before := range d.old.Tables {
		in := d.inspect(before.Name, &before)
		j := slices.IndexFunc(left, func(t manifests.Table) bool { return t.Name == before.Name })
		if j < 0 {
			j = slices.IndexFunc(left, func(t manifests.Table) bool {
				return t.Name.Matches(before.Name) && (t.Name.Table == before.Name.Table || before.Dialect == manifests.SQLite || before.Dialect == "" || t.Dialect == "")
			})
		}
		if in.after, d.all = before, append(d.all, in); j < 0 {
			d.whole[in] = manifests.TableDropped
		} else {
			in.after = left[j]
			left = slices.Delete(left, j, j+1)
		}
		in.given = true
	}
	for _, t := range left {
		in := d.inspect(t.Name, nil)
		in.after, in.given, d.whole[in], d.all = t, true, manifests.TableAdded, append(d.all, in)
	}
	return nil
}

// pairOne compares one table with another, whatever each is called.
func (d *differ) pairOne(ctx context.Context) error {
	name, err := d.tableName()
	if err != nil {
		return err
	}
	before, err := d.old.Pick(name, d.Table != "" && d.old.Scripts != nil)
	if err != nil {
		return err
	}
	if before != nil && (d.Table == "" || before.Name.Matches(name)) {
		name = before.Name
	}
	in := d.inspect(name, before)
	for _, t := range d.old.Tables {
		if before != nil && t.Name != before.Name {
			d.others = append(d.others, d.inspect(t.Name, &t))
		}
	}
	if before == nil { // the old file is a first inspection, and the new one is compared with what that learnt
		first := d.inspect(name, nil)
		first.files, first.feed.PrimaryKey, d.all = d.old.Files, nil, []*inspection{first}
		if d.run(ctx); first.err != nil {
			return first.err
		}
		first.teach(&in.memory, nil)
		in.Before = in.memory.Baseline
	}
	after, err := d.next.Pick(name, d.Table != "" && d.next.Scripts != nil)
	if in.files, d.all = d.next.Files, []*inspection{in}; after != nil {
		in.after, in.given = *after, true
	}
	return err
}

// tableName is --table, else the only table on either side, else the file's name.
func (d *differ) tableName() (manifests.Name, error) {
	path, err := d.estate.SearchPath()
	switch {
	case err != nil:
		return manifests.Name{}, err
	case d.Table != "":
		name, err := manifests.ParseName(d.Table, d.estate.Dialect())
		if known := slices.Concat(d.old.Tables, d.next.Tables); slices.ContainsFunc(known, func(t manifests.Table) bool { return t.Name.Matches(name) }) {
			return name, err
		}
		return name.In(path, d.estate.Dialect()), err
	case len(d.old.Tables) == 1:
		return d.old.Tables[0].Name, nil
	case len(d.next.Tables) == 1:
		return d.next.Tables[0].Name, nil
	}
	file := d.Old
	if d.old.Files == nil {
		file = d.New
	}
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	if d.old.Tables == nil && d.next.Tables == nil {
		return manifests.NameOf(stem).In(path, d.estate.Dialect()), nil
	}
	return manifests.NameOf(stem), nil
}

func (d *differ) verdict() (*Verdict, error) {
	var feeds []*FeedVerdict
	for _, in := range d.all {
		policy := d.Policy.Policy
		policy.Feeds = map[string]grader.Feed{in.name: in.feed.Feed}
		v := newFeedVerdict(in.name, in.Name.String())
		in.describe(v)
		v.Findings = policy.Grade(in.name, d.Now(), in.observations)
		switch v.Band = grader.Worst(v.Findings); {
		case v.Band >= cmp.Or(d.FailOn, grader.Stop):
			v.Action = Hold
		case v.Band >= grader.Warning:
			v.Action = Flag
		}
		feeds = append(feeds, v)
	}
	if feeds == nil {
		return nil, problem.New("neither side has a table").Try("check the paths")
	}
	return newVerdict(feeds), nil
}
