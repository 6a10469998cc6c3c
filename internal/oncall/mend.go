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

// Mends returns what would mend as many of some held findings as can be mended.
func Mends(p *config.Policy, f *ledger.Feed, findings []*ledger.Finding) (mends []ledger.Mend) {
	if !TakesMends(p, f) {
		return nil
	}
	for _, r := range findings {
		if r.RenamedTo != "" || r.Convertible {
			mends = append(mends, ledger.Mend{Column: r.Column, ArrivesAs: r.RenamedTo})
		}
	}
	return mends
}

// MendCommand returns the command that gives those mends, or "".
func MendCommand(p *config.Policy, f *ledger.Feed, findings []*ledger.Finding) string {
	var flags []string
	for _, m := range Mends(p, f, findings) {
		if m.ArrivesAs == "" {
			flags = append(flags, "--convert", m.Column)
		} else {
			flags = append(flags, "--rename", m.ArrivesAs+"="+m.Column)
		}
	}
	if flags == nil {
		return ""
	}
	return p.ClearCommand(f.Name, append(flags, "--hold", f.Hold.ID)...)
}

// HeldCommand returns the command that loads a feed's kept deliveries.
func HeldCommand(p *config.Policy, feed string, more ...string) string {
	return p.Command(append([]string{"append", feed, "--held"}, more...)...)
}

// LeftNull says, of each column whose drop was let through and that something still reads, what it now holds.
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
		if feed.ByPosition() && !TakesMends(p, f) {
			tense = "takes whatever comes in its position, unchecked"
		}
		if feed.Merges() {
			tense = "is no longer updated, so new rows have NULL"
		}
		sentences = append(sentences, fmt.Sprintf("%s %s, and %s", r.Column, tense, readers))
	}
	return sentences
}
