package render

import (
	"github.com/feedgate/feedgate/internal/oncall"
)

// Attempts writes what was sent, and what failed and why.
func Attempts(p Page, attempts []oncall.Attempt) {
	for _, a := range attempts {
		if what := subject(string(a.Kind), a.Feed); a.Error == "" {
			p.line("%s: sent %s", a.Destination, what)
		} else {
			p.line("%s: FAILED to send %s: %s", a.Destination, what, a.Error)
		}
	}
	if len(attempts) == 0 {
		p.line("Nothing was due.")
	}
}

// Digest writes the digest as it would be sent.
func Digest(p Page, d oncall.Digest) { p.lines(d.Words.Text()) }
