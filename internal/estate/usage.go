package estate

import (
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A Subject is a table whose readers are wanted.
type Subject struct {
	Before  manifests.Table // under the name that SQL uses
	After   manifests.Table // the same with any added columns, if they are to be looked at
	Dropped []string        // earlier, and which SQL may still name
}

// Usage says who reads each subject, and returns the list as it was before any additions.
func (r *References) Usage(subjects []Subject) ([]grader.Usage, *lineage.List) {
	var before, after []manifests.Table
	dropped, absent, grown := map[manifests.Name][]string{}, map[manifests.Name][]string{}, false
	for _, s := range subjects {
		name := s.Before.Name
		dropped[name], absent[name] = append(dropped[name], s.Dropped...), append(absent[name], s.Dropped...)
		for _, c := range s.After.Columns {
			if !slices.ContainsFunc(s.Before.Columns, func(have manifests.Column) bool { return have.Name == c.Name }) {
				absent[name], grown = append(absent[name], c.Name), true
			}
		}
		if s.After.Columns == nil {
			s.After = s.Before
		}
		before, after = append(before, s.Before), append(after, s.After)
	}
	list, usages := r.list(before, absent), make([]grader.Usage, len(subjects))
	for i, use := range uses(list, subjects) {
		usages[i] = grader.Usage{Before: use, Stale: r.Stale()}
	}
	if grown {
		for i, use := range uses(r.list(after, dropped), subjects) {
			usages[i].After = use
		}
	}
	return usages, list
}

func uses(l *lineage.List, subjects []Subject) []*lineage.TableUse {
	byName, all := make(map[manifests.Name]*lineage.TableUse, len(l.Tables)), make([]*lineage.TableUse, len(subjects))
	for i := range l.Tables {
		byName[l.Tables[i].Name] = &l.Tables[i]
	}
	for i, s := range subjects {
		all[i] = byName[s.Before.Name]
	}
	return all
}
