package references

import (
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/readers"
)

// Refreshed reads what refreshes have stored.
func Refreshed(tx *ledger.Tx, p *config.Policy) (all readers.Refreshed, err error) {
	for _, name := range p.Lineage.History {
		h := readers.History{Connection: name}
		if h.Statements, err = tx.Queries(name); err != nil {
			return all, err
		}
		if h.Cover, err = tx.Cover(name); err != nil {
			return all, err
		}
		all.Histories = append(all.Histories, h)
	}
	all.Listings = map[string]readers.Listing{}
	for name := range p.Lineage.Servers {
		if all.Listings[name], err = tx.ServerListing(name); err != nil {
			return all, err
		}
	}
	return all, nil
}
