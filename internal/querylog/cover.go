package querylog

import "time"

// A Cover is the stretch of a live history that refreshes have read.
type Cover struct {
	From time.Time `json:"from,omitzero"` // zero if the history has no times, or if the release that read it did not say
	To   time.Time `json:"-"`

	Whole   bool `json:"whole,omitempty"`   // the engine had nothing older
	Partial bool `json:"partial,omitempty"` // the role did not see every statement
	Again   bool `json:"again,omitempty"`   // what lies before From may have been counted already
}

// Lacks reports whether a part of the window, or with none of all that the engine keeps, is known to be unread.
func (c Cover) Lacks(window time.Duration, now time.Time) bool {
	return !c.From.IsZero() && !c.Whole && (window == 0 || c.From.After(now.Add(-window)))
}
