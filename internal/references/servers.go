package references

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/readers/bi"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// refreshServers tries every BI server. One that fails keeps its last list.
func refreshServers(ctx context.Context, w workspace.Workspace, d manifests.Dialect, l *ledger.Ledger) (notes []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(w.Policy.Lineage.Servers)) {
		queries, failure := bi.Fetch(ctx, name, w.Policy.Lineage.Servers[name], d)
		listing := readers.Listing{At: w.Now(), Queries: queries}
		if failure == nil {
			failure = l.Update(ctx, func(tx *ledger.Tx) error { return replaceListing(tx, name, listing) })
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("the last list is kept: %w", failure))
			continue
		}
		notes = append(notes, fmt.Sprintf("Read %s from the server %s.", words.Count(listing.Readers(), "reader"), name))
	}
	return notes, err
}

// replaceListing refuses to empty a list, since that is how a token looks when it has lost its rights.
func replaceListing(tx *ledger.Tx, server string, listing readers.Listing) error {
	last, err := tx.ServerListing(server)
	if err != nil {
		return err
	}
	if len(listing.Queries) == 0 && len(last.Queries) > 0 {
		return problem.At("server "+server, "it lists nothing, and had %s", words.Count(last.Readers(), "reader")).
			Try("check what its token may see; if it really has none, take it out of the policy")
	}
	return tx.SaveServerListing(server, listing)
}
