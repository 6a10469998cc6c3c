package render

import (
	"io"

	"github.com/feedgate/feedgate/internal/starter"
	"github.com/feedgate/feedgate/internal/words"
)

// Init writes what init made.
func Init(w io.Writer, r *starter.Result) error {
	p := newPage(w)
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
	return p.Flush()
}
