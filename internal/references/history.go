package references

import (
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/readers"
)

// Histories reads what refreshes have stored.
func Histories(tx *ledger.Tx, p *config.Policy) (all []readers.History, err error) {
	for _, name := range p.Lineage.History {
		h := readers.History{Connection: name}
		if h.Statements, err = tx.Queries(name); err != nil {
			return nil, err
		}
		if h.Cover, err = tx.Cover(name); err != nil {
			return nil, err
		}
		all = append(all, h)
	}
	return all, nil
}
