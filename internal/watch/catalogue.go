package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/manifests"
)

// A comparison is how the catalogue differs from the dictionary.
type comparison struct {
	tables int             // that are watched
	fresh  []*ledger.Table // of schemas that are inspected for the first time
	busy   []*busyTable
	notes  []string

	isPartial bool // some tables are hidden from the role
}

// compareCatalogue goes by fingerprint, so that only the entries that differ or are busy need be loaded.
func (s scope) compareCatalogue() (c comparison) {
	unmatched := map[manifests.Name]ledger.Listing{}
	taken := map[string]bool{}
	for _, l := range s.listings {
		taken[l.Name] = true
		if l.Watch == s.name && s.covers(l.Place) {
			unmatched[l.Place] = l
		}
	}
	for i := range s.conn.Tables {
		t := &s.conn.Tables[i]
		if !s.covers(t.Name) {
			continue
		}
		entry := &ledger.Table{Watch: s.name, Registered: s.now.UTC(), Parts: s.filledParts(t.Name)}
		entry.Update(*t, false)
		listing, isKnown := unmatched[t.Name]
		switch {
		case isKnown && (listing.Busy || listing.Fingerprint != entry.Fingerprint()):
			c.busy = append(c.busy, &busyTable{name: listing.Name, now: t})
		case isKnown:
		case s.isInNewSchema(t.Name):
			entry.Name = s.takeName(t.Name, taken)
			c.fresh = append(c.fresh, entry)
		case s.Tables.On():
			c.busy = append(c.busy, &busyTable{name: s.takeName(t.Name, taken), now: t})
		default:
			continue
		}
		c.tables++
		delete(unmatched, t.Name)
	}
	for _, listing := range unmatched {
		c.addGone(listing, s.Tables.On())
	}
	slices.SortFunc(c.busy, func(a, b *busyTable) int { return strings.Compare(a.name, b.name) })
	return c
}

func (c *comparison) addGone(l ledger.Listing, graded bool) {
	wasThere := l.Fingerprint != ""
	switch {
	case wasThere && !graded:
		c.notes = append(c.notes, l.Name+" is gone. With tables = false, that is not graded.")
	case wasThere || l.Busy:
		c.busy = append(c.busy, &busyTable{name: l.Name})
	}
}

func (s scope) isInNewSchema(table manifests.Name) bool {
	return !slices.Contains(s.state.Schemas, s.schemas[s.schemaOf(table)].String())
}

// takeName gives a table a name that no feed and no other table has.
func (s scope) takeName(table manifests.Name, taken map[string]bool) string {
	name := s.NameFor(table)
	for n := 2; ; n++ {
		_, isFeed := s.service.Policy.Feeds[name]
		if !isFeed && !taken[name] {
			taken[name] = true
			return name
		}
		name = fmt.Sprintf("%s-%d", s.NameFor(table), n)
	}
}
