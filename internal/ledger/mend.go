package ledger

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// A Mend is a rename or a conversion that a person has given append to apply.
type Mend struct {
	Column    string `json:"column"`               // of the target
	ArrivesAs string `json:"arrives_as,omitempty"` // empty for a conversion
	Signature
}

func (m Mend) String() string {
	if m.ArrivesAs == "" {
		return m.Column + " loads in the target's type"
	}
	return m.ArrivesAs + " loads as " + m.Column
}

// ends reports whether a finding is of the change that it mends.
func (m Mend) ends(f *Finding) bool {
	if m.ArrivesAs == "" {
		return f.Column == m.Column && f.Kind.ChangesType()
	}
	isItsObstacle := f.Column == m.Column && f.Unclearable
	return isItsObstacle || f.Column == m.Column && f.Kind == manifests.Dropped || f.Column == m.ArrivesAs && f.Kind == manifests.Added
}

// Mend records mends, and ends the findings that they mend. It returns those, and the hold if that has closed.
func (f *Feed) Mend(mends []Mend, by Signature) (ended []*Finding, closed *Hold) {
	var said []string
	for _, m := range mends {
		m.Signature = by
		f.Mends = slices.DeleteFunc(f.Mends, func(old Mend) bool {
			return old.ArrivesAs == m.ArrivesAs && (m.ArrivesAs != "" || old.Column == m.Column)
		})
		f.Mends = append(f.Mends, m)
		said = append(said, m.String())
		for _, r := range f.Where(func(r *Finding) bool { return r.State != Ended && m.ends(r) }) {
			r.on(gone, by.At)
			r.Clearance = &by
			ended = append(ended, r)
		}
	}
	f.Revision++
	if closed = f.updateHold(Mended, &by, by.At); closed == nil {
		f.note(Mended, by)
	}
	last := &f.closedHolds[len(f.closedHolds)-1]
	last.Subject = strings.Join(said, ", ")
	if closed != nil {
		closed.Subject = last.Subject
	}
	return ended, closed
}

// Forget removes the mends that name a column, and returns them. What they let through is graded afresh.
func (f *Feed) Forget(column string, by Signature) (forgotten []Mend) {
	f.Mends = slices.DeleteFunc(f.Mends, func(m Mend) bool {
		isNamed := strings.EqualFold(m.Column, column) || strings.EqualFold(m.ArrivesAs, column)
		if isNamed {
			forgotten = append(forgotten, m)
		}
		return isNamed
	})
	for _, m := range forgotten {
		for _, r := range f.Where(func(r *Finding) bool { return r.State == Accepted && m.ends(r) }) {
			r.on(gone, by.At)
		}
		f.Revision++
		f.noteAbout(m.String(), Forgotten, by)
	}
	return forgotten
}
