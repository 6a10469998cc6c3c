package lineage

import (
	"cmp"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// A routine is a function, a procedure or a trigger.
type routine struct {
	*script.Unit
	name     manifests.Name
	made     *job // by this statement
	jobs     []*job
	triggers []*routine // that run it

	started bool
	uses    []use
}

// addRoutines files the routines of the documents, and ties each trigger to its function.
func (c *catalog) addRoutines(docs []*document) (all []*routine) {
	for _, doc := range docs {
		if doc.makers == nil {
			continue
		}
		byUnit := map[*script.Unit]*routine{}
		for _, j := range doc.makers {
			rt := &routine{Unit: j.Unit, name: cmp.Or(j.target, manifests.NameOf("routine")), made: j}
			byUnit[j.Unit] = rt
			all = append(all, rt)
			if key := strings.ToLower(rt.name.Table); rt.Callable {
				c.routines[key] = append(c.routines[key], rt)
			}
		}
		for _, j := range doc.jobs {
			if rt := byUnit[j.Unit]; rt != nil {
				j.routine = rt
				rt.jobs = append(rt.jobs, j)
			}
		}
	}
	for _, trigger := range all {
		for _, function := range c.called(trigger.Calls) {
			function.triggers = append(function.triggers, trigger)
		}
	}
	return all
}

// called returns the routines that a name may mean. Overloads are not told apart.
func (c *catalog) called(parts []string) (found []*routine) {
	if len(parts) == 0 {
		return nil
	}
	name := targetName(parts, nil)
	for _, rt := range c.routines[strings.ToLower(name.Table)] {
		if rt.name.Matches(name) {
			found = append(found, rt)
		}
	}
	return found
}

// routineUses returns what a caller of a routine reads. In a cycle it returns nothing, and the routine still counts by itself.
func (c *catalog) routineUses(rt *routine) []use {
	if !rt.started {
		rt.started = true
		var uses []use
		for _, j := range rt.jobs {
			uses = append(uses, c.usesOf(j)...)
		}
		rt.uses = through(distinct(uses), rt.name.String())
	}
	return rt.uses
}

// resolve runs a statement, if that is still to do.
func (c *catalog) resolve(j *job) {
	switch {
	case j.entry != nil:
		c.relation(j.entry)
	case !j.started:
		j.run(c)
	}
}

// usesOf returns a statement's reads as another inherits them.
func (c *catalog) usesOf(j *job) []use {
	c.resolve(j)
	uses := make([]use, len(j.reads))
	for i, read := range j.reads {
		uses[i] = use{column: read.column, role: read.roles, how: read.how, indirect: true, unsure: read.unsure, via: read.via}
	}
	return uses
}
