package warehouse

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// claims is the table that settles a race where there are no named locks, no enforced keys, and reads may be stale.
//
// It counts each feed's turns. A load may commit only if it takes the turn after the one that it saw.
// Taking a turn locks the whole table until the commit, so each target has its own, and other targets never wait.
type claims struct {
	name   manifests.Name
	exists bool
}

func claimsOf(target manifests.Name, c Catalog) *claims {
	name := target
	name.Table = words.Cut("feedgate_claims_"+target.Table, 250)
	for _, t := range c.Tables {
		if t.Name == name {
			return &claims{name, true}
		}
	}
	return &claims{name: name}
}

func (l AppendLog) createClaims() string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (claimant %s, turn bigint)", l.dialect.QuoteName(l.claims.name), l.syntax.IDType)
}

// lastTurn is a query with one row, whose column turn is the feed's last.
func (l AppendLog) lastTurn(feed string) string {
	if l.claims == nil || !l.claims.exists {
		return "SELECT 0 AS turn"
	}
	return fmt.Sprintf("SELECT max(turn) AS turn FROM %s WHERE claimant = %s", l.dialect.QuoteName(l.claims.name), l.literal(feed))
}

// takeTurn changes no row if another load of the feed has gone in since the last turn was read.
func (l AppendLog) takeTurn(feed string, last int64) string {
	return fmt.Sprintf("MERGE INTO %s c USING (SELECT %s AS feed) n ON c.claimant = n.feed"+
		" WHEN MATCHED AND c.turn = %d THEN UPDATE SET turn = %d"+
		" WHEN NOT MATCHED THEN INSERT (claimant, turn) VALUES (n.feed, %[4]d)",
		l.dialect.QuoteName(l.claims.name), l.literal(feed), last, last+1)
}
