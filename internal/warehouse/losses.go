package warehouse

import (
	"context"

	"github.com/feedgate/feedgate/manifests"
)

// A Loss is a table, or a column of one, that the catalogue no longer has.
type Loss struct {
	Table  manifests.Name
	Column string
}

// A Fate is what became of it. The zero Fate is that it was dropped.
type Fate struct {
	LostGrant string // if the role may no longer see it, the statement that gives that back
	Doubt     string // if the engine cannot tell, what else may have happened; it reads on from "dropped"
}

// Fates returns one for each loss.
func (d *DB) Fates(ctx context.Context, losses []Loss) ([]Fate, error) {
	finder, ok := d.engine.(FateFinder)
	if !ok || len(losses) == 0 {
		return make([]Fate, len(losses)), nil
	}
	return within(ctx, d, d.timeout, func(s Session) ([]Fate, error) { return finder.Fates(s, losses) })
}

// A Part is one of a table's partitions, or a table that inherits from it.
type Part struct {
	Name   string
	Filled bool // it may have rows
}

// Parts returns those of each table in some schemas that has any.
func (d *DB) Parts(ctx context.Context, schemas []manifests.Name) (map[manifests.Name][]Part, error) {
	lister, ok := d.engine.(PartLister)
	if !ok {
		return nil, nil
	}
	return within(ctx, d, d.timeout, func(s Session) (map[manifests.Name][]Part, error) { return lister.Parts(s, schemas) })
}

// HasRows reports whether a table has any row. If the role may not look, it returns the guess.
func (d *DB) HasRows(ctx context.Context, table manifests.Name, guess bool) (bool, error) {
	return within(ctx, d, d.timeout, func(s Session) (bool, error) { return s.HasRows(table, guess) })
}

// HasRows is [DB.HasRows] within a session.
func (s Session) HasRows(table manifests.Name, guess bool) (bool, error) {
	r, err := s.One("SELECT 1 FROM " + s.Dialect.QuoteName(table) + " LIMIT 1")
	if s.classify(err) == Denied {
		return guess, nil
	}
	return r != nil, err
}
