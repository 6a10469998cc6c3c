// Package grants works out how to hide columns from a role by column privileges, and how to undo that. It is pure.
//
// A grant on a whole table covers every column, so it is suspended, and the other columns are granted in its place.
// No other grant is ever taken away: if one lets the role see a hidden column, that is an obstacle.
package grants

import (
	"cmp"
	"slices"
	"strings"
)

// An Identity outlasts the renaming of a table and of its columns. It is empty where grants go by name.
type Identity struct {
	ID     string   `json:"id,omitempty"`
	Layout []string `json:"layout,omitempty"` // the columns by position, dropped ones included
}

// Access is how a role may read a table now.
type Access struct {
	Identity
	Whole   bool     // by a grant of its own on the table
	Columns []string // by grants of its own on columns

	OtherWay     string   // how it reads the whole table in a way that cannot be suspended
	OtherColumns []string // those that it reads by such grants
}

// A Suspension is a role's grant on a table while it is taken away. It is stored before that happens.
type Suspension struct {
	Role    string   `json:"role"`
	Columns []string `json:"columns,omitempty"` // that the role had grants on as well
	Shown   []string `json:"shown,omitempty"`   // that it was granted in the table's place
	Identity
}

// renamed returns the suspension with its columns under the names that they have now.
func (s Suspension) renamed(now Identity) *Suspension {
	rename := func(columns []string) (names []string) {
		for _, name := range columns {
			i := slices.Index(s.Layout, name)
			if s.ID == now.ID && i >= 0 && i < len(now.Layout) {
				name = now.Layout[i]
			}
			names = append(names, name)
		}
		return names
	}
	return &Suspension{s.Role, rename(s.Columns), rename(s.Shown), now}
}

// A Plan is the changes for one role, in the order of its fields.
type Plan struct {
	Restore, Suspend bool
	Grant, Revoke    []string

	Suspension *Suspension // what to remember until a later plan has none
	Obstacle   string      // why some hidden column stays readable
}

// For plans how to bring a role to see the table's columns but for the hidden ones. Was is what an earlier plan
// said to remember, and settled says that that plan was carried out in full.
func For(role string, a Access, columns, hidden []string, was *Suspension, settled bool) (p Plan) {
	if was != nil {
		was = was.renamed(a.Identity)
	}
	if was != nil && settled && !a.Whole && len(a.Columns) == 0 && len(both(was.Shown, columns)) > 0 {
		was = nil // someone has revoked the role's access since, and an approval must not give it back
	}
	if len(hidden) == 0 {
		return lift(a, columns, was)
	}
	theirs, visible := a.Columns, without(columns, hidden)
	if was != nil {
		theirs = without(a.Columns, without(was.Shown, was.Columns))
	}
	exposed := both(hidden, slices.Concat(theirs, a.OtherColumns))
	if exposed != nil || a.OtherWay != "" {
		p.Obstacle = role + " " + cmp.Or(a.OtherWay, "has a grant on "+strings.Join(exposed, ", ")+" that the gate did not make")
	}
	switch {
	case a.Whole && p.Obstacle == "": // revoking it also revokes the role's grants on columns
		p.Suspend = true
		p.Grant = visible
		p.Suspension = &Suspension{role, theirs, visible, a.Identity}
	case was != nil:
		p.Grant = without(visible, a.Columns)
		p.Revoke = without(both(hidden, a.Columns), theirs)
		p.Suspension = &Suspension{role, was.Columns, append(visible, p.Revoke...), a.Identity}
	}
	return p
}

// lift plans the return to what the role had before a suspension.
func lift(a Access, columns []string, was *Suspension) (p Plan) {
	if was == nil {
		return p
	}
	p.Restore = !a.Whole
	p.Grant = without(both(was.Columns, columns), a.Columns)
	p.Revoke = without(both(a.Columns, was.Shown), was.Columns)
	if p.Restore || p.Grant != nil || p.Revoke != nil {
		p.Suspension = was
	}
	return p
}

func both(a, b []string) []string { return without(a, without(a, b)) }

func without(a, b []string) (rest []string) {
	for _, s := range a {
		if !slices.Contains(b, s) {
			rest = append(rest, s)
		}
	}
	return rest
}
