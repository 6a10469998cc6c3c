package script

import (
	"slices"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// A Reading is one way in which a script may come out once its templates and its client have chosen their branches.
// What is left out is blank, so lines keep their numbers.
type Reading struct {
	Text    string
	hints   []string    // the strings that its templates loop over or give to variables
	calls   []Statement // the strings that its tags hand to macros
	dialect *dialect.Dialect
}

// maxReadings bounds the work. A script that needs more is read as it stands, and its templates are then gaps.
const maxReadings = 32

// Readings returns versions of a script that between them have every branch.
// It knows Jinja's blocks, Metabase's optional clauses, and the conditions and variables of psql and SnowSQL.
func Readings(text string, d *dialect.Dialect) []Reading {
	marks := findMarks(text, d)
	if len(marks) == 0 {
		return []Reading{{Text: withVariables(text, d), dialect: d}}
	}
	plain := withoutMarks(text, marks)
	hints := hintsIn(text, marks)
	var readings []Reading
	for _, part := range nest(marks, len(text)) {
		for !part.isRead {
			if len(readings) == maxReadings {
				return []Reading{{Text: text, dialect: d}}
			}
			version := slices.Clone(plain)
			blank(version[:part.start])
			part.choose(version)
			readings = append(readings, Reading{Text: withVariables(string(version[:part.end]), d), hints: hints, dialect: d})
		}
	}
	readings[0].calls = callsIn(text, marks, d)
	return readings
}

// A branch is a stretch of the script, with the choices inside it.
type branch struct {
	start, end int
	choices    []choice
	isRead     bool // some reading has had it, and everything in it
}

// A choice is some branches, of which a reading has one at most.
type choice struct {
	branches []*branch
	isAside  bool // it is a macro or the like, which runs where it is called and not here
}

// choose blanks, in a version of the script, the branches that this reading leaves out. It prefers those that are unread.
func (b *branch) choose(version []byte) {
	b.isRead = true
	isUnread := func(b *branch) bool { return !b.isRead }
	for _, c := range b.choices {
		chosen := max(0, slices.IndexFunc(c.branches, isUnread))
		for i, each := range c.branches {
			if i == chosen && !c.isAside {
				each.choose(version)
			} else {
				blank(version[each.start:each.end])
			}
		}
		b.isRead = b.isRead && (c.isAside || !slices.ContainsFunc(c.branches, isUnread))
	}
}

// nest arranges the marks as choices. It returns the whole script, and then each part that is read by itself.
func nest(marks []mark, length int) []*branch {
	parts := []*branch{{end: length}}
	open := []*branch{parts[0]}
	for _, m := range marks {
		top := len(open) - 1
		next := &branch{start: m.end, end: length}
		switch {
		case m.role == opens, m.role == opensAside, m.role == opensSkipped:
			c := choice{[]*branch{next}, m.role == opensAside}
			if m.role == opensSkipped {
				c.branches = []*branch{{}, next}
				next.isRead = true
			}
			open[top].choices = append(open[top].choices, c)
			open = append(open, next)
			if c.isAside {
				parts = append(parts, next)
			}
		case top == 0: // it has no start
		case m.role == alternates:
			open[top].end = m.start
			choices := open[top-1].choices
			c := &choices[len(choices)-1]
			if c.branches[0].end == 0 { // the ELSE of a branch that is skipped takes the place of the empty one
				c.branches[0] = next
			} else {
				c.branches = append(c.branches, next)
			}
			open[top] = next
		case m.role == closes:
			open[top].end = m.start
			open = open[:top]
		}
	}
	return parts
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}
