package gate

import (
	"context"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A survey inspects several deliveries against one body of SQL.
type survey struct {
	*Gate
	estate     *estate.Estate
	references *estate.References // nil if no SQL is configured
	all        []*inspection      // those being checked
	others     []*inspection      // feeds whose tables SQL may also name
	loadID     string
	appending  bool

	list *lineage.List
}

// each runs a step on the inspections that have not failed.
func (s *survey) each(step func(*inspection) error) {
	for _, in := range s.all {
		if in.err == nil {
			in.err = step(in)
		}
	}
}

// run takes the inspections from their shapes to their observations.
func (s *survey) run(ctx context.Context) {
	s.resolve(false) // which says what to look for in the rows
	s.each(func(in *inspection) error {
		if !in.given {
			if err := s.read(ctx, s.estate, in, s.appending && s.loadID == ""); err != nil {
				return err
			}
		}
		if s.loadID != "" {
			in.delivery, in.repeats = "id "+s.loadID, false
		}
		in.compare()
		return nil
	})
	if slices.ContainsFunc(s.all, func(in *inspection) bool {
		return in.Before == nil && in.file != nil || slices.ContainsFunc(in.changes, func(c manifests.Change) bool { return c.Kind == manifests.Added })
	}) {
		s.resolve(true)
	}
	s.each(func(in *inspection) error {
		in.observeSchema()
		return in.observeRows(ctx)
	})
}

// resolve gives each inspection its usage. With additions, the SQL is resolved once more, against the side after.
func (s *survey) resolve(additions bool) {
	if s.references == nil {
		return
	}
	var before, after []manifests.Table
	dropped, absent := map[manifests.Name][]string{}, map[manifests.Name][]string{}
	for _, in := range slices.Concat(s.all, s.others) {
		t, ok := in.known()
		if !ok {
			continue
		}
		for _, c := range in.memory.Dropped {
			dropped[t.Name], absent[t.Name] = append(dropped[t.Name], c.Name), append(absent[t.Name], c.Name)
		}
		grown, added := in.additions()
		if added == nil {
			grown = t
		}
		t.Dialect = grown.Dialect
		before, after, absent[t.Name] = append(before, t), append(after, grown), append(absent[t.Name], added...)
	}
	s.list = s.references.List(before, absent)
	var grown *lineage.List
	if additions {
		grown = s.references.List(after, dropped)
	}
	for _, in := range s.all {
		in.usage = grader.Usage{Before: new(s.list.Table(in.Name)), Stale: s.references.Stale()}
		if grown != nil {
			in.usage.After = new(grown.Table(in.Name))
		}
		in.gaps = gapsTouching(s.list, *in.usage.Before)
	}
}

// gapsTouching returns the gaps that may read a table.
func gapsTouching(l *lineage.List, t lineage.TableUse) []lineage.Gap {
	unsure := map[string]bool{}
	note := func(readers []lineage.Reference) {
		for _, r := range readers {
			if !r.Certain {
				unsure[r.Consumer.Name] = true
			}
		}
	}
	note(t.Readers)
	for _, c := range t.Columns {
		note(c.Readers)
	}
	gaps := []lineage.Gap{}
	for _, gap := range l.Gaps {
		if unsure[gap.Consumer] {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}
