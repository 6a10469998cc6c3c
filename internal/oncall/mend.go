package oncall

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// TakesMends reports whether append loads a feed, since no other program would apply them.
func TakesMends(p *config.Policy, f *ledger.Feed) bool {
	feed := p.Feeds[f.Name]
	return feed.CanAppend() && (feed.LoadedByAppend() || f.ByAppend)
}

// MendCommand returns the command that mends as many of some held findings as can be, or "".
func MendCommand(p *config.Policy, f *ledger.Feed, findings []*ledger.Finding) string {
	var mends []string
	for _, r := range findings {
		switch {
		case r.RenamedTo != "":
			mends = append(mends, "--rename", r.RenamedTo+"="+r.Column)
		case r.Convertible:
			mends = append(mends, "--convert", r.Column)
		}
	}
	if mends == nil || !TakesMends(p, f) {
		return ""
	}
	return command(p, append(append([]string{"clear", f.Name}, mends...), "--hold", f.Hold.ID, "--by", "NAME", "--reason", "TEXT")...)
}

// HeldCommand returns the command that loads a feed's kept deliveries.
func HeldCommand(p *config.Policy, feed string, more ...string) string {
	return command(p, append([]string{"append", feed, "--held"}, more...)...)
}

// LeftNull says, of each column whose drop was let through and that something still reads, that it is NULL.
func LeftNull(p *config.Policy, f *ledger.Feed) (sentences []string) {
	feed := p.Feeds[f.Name]
	hasTarget := feed.Source.File != "" || feed.Target.Table != "" && !feed.HasLanded()
	for _, r := range f.Findings {
		isLetThrough := r.State != ledger.Held && r.State != ledger.Ended
		if !hasTarget || r.Kind != manifests.Dropped || !r.StillRead || !isLetThrough {
			continue
		}
		readers := "it counts as read"
		if n := len(r.StillReadBy); n > 0 {
			readers = words.List(r.StillReadBy, 3) + " still " + words.Pick(n, "reads", "read") + " it"
		}
		tense := "is NULL in every new row"
		if r.AcceptedAt.IsZero() {
			tense = "will be NULL from now on"
		}
		sentences = append(sentences, fmt.Sprintf("%s %s, and %s", r.Column, tense, readers))
	}
	return sentences
}
