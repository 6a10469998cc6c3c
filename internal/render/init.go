package render

import (
	"github.com/feedgate/feedgate/internal/starter"
	"github.com/feedgate/feedgate/internal/words"
)

// Init writes what init made.
func Init(p Page, r *starter.Result) {
	if r.Created {
		p.line("Wrote %s.", r.Policy)
	}
	if len(r.Added) > 0 {
		p.line("Added %s, with manifests: %s.", words.Count(len(r.Added), "feed"), words.List(r.Added, 8))
	} else if !r.Created {
		p.line("Nothing to add to %s.", r.Policy)
	}
	if len(r.Kept) > 0 {
		p.line("Left %s unchanged.", words.Count(len(r.Kept), "existing feed"))
	}
	for _, note := range r.Notes {
		p.line("%s", note)
	}
}

// A File is one that a command has written.
type File struct {
	Version int      `json:"version"`
	Name    string   `json:"file"`
	Notes   []string `json:"notes,omitempty"`
}

// Wrote says so.
func Wrote(p Page, f File) {
	p.line("Wrote %s.", f.Name)
	for _, note := range f.Notes {
		p.line("%s", note)
	}
}
