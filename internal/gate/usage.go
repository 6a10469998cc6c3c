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
	again      bool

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
			if err := s.read(ctx, s.estate, in); err != nil {
				return err
			}
		}
		if in.previews && in.loadID == "" && in.lastNamed.Digest == in.profile.Digest {
			in.loadID = in.lastNamed.LoadID
		}
		if in.loadID != "" {
			in.delivery, in.repeats = "id "+in.loadID, false
		}
		if in.compare(); !in.appends {
			return nil
		}
		return in.foresee(ctx, s.again)
	})
	if slices.ContainsFunc(s.all, func(in *inspection) bool {
		return in.Before == nil && in.file != nil || slices.ContainsFunc(in.changes, func(c manifests.Change) bool { return c.Kind == manifests.Added })
	}) {
		s.resolve(true)
	}
	s.each(func(in *inspection) error {
		if in.observeSchema(); in.appends {
			in.observeProspects()
		}
		return in.observeRows(ctx)
	})
}

// resolve gives each inspection its usage. With additions, the SQL is resolved once more, against the side after.
func (s *survey) resolve(additions bool) {
	if s.references == nil {
		return
	}
	known := slices.DeleteFunc(slices.Clone(s.all), func(in *inspection) bool { _, ok := in.known(); return !ok })
	var usages []grader.Usage
	usages, s.list = s.references.Usage(subjectsOf(slices.Concat(known, s.others), additions))
	for _, in := range s.all {
		in.usage = grader.Usage{Before: &lineage.TableUse{Name: in.Name}, Stale: s.references.Stale()}
	}
	for i, in := range known {
		in.usage, in.gaps = usages[i], gapsTouching(s.list, *usages[i].Before)
	}
}

func subjectsOf(all []*inspection, additions bool) (subjects []estate.Subject) {
	for _, in := range all {
		t, ok := in.known()
		subject := estate.Subject{Before: t}
		for _, c := range in.memory.Dropped {
			subject.Dropped = append(subject.Dropped, c.Name)
		}
		if grown, added := in.additions(); additions && added != nil {
			subject.Before.Dialect, subject.After = grown.Dialect, grown
		}
		if ok {
			subjects = append(subjects, subject)
		}
	}
	return subjects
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
