package warehouse

import (
	"context"
	"errors"

	"github.com/feedgate/feedgate/manifests"
)

// A Purpose is something that the gate needs grants for.
type Purpose int

// The purposes.
const (
	ReadStage Purpose = iota // which its loader may drop and create again
	ReadTable
	AppendTo
	MergeInto
	KeepBeside
	WatchSchema
	MaskTable
	ReadViews
	ReadHistory
)

// A Need is a purpose, and the table or the schema that it is for, if any.
type Need struct {
	Purpose Purpose
	Table   manifests.Name
	Exists  bool // as far as this role can see
}

// A Lack is something that the role may not do.
type Lack struct {
	Cause    string
	Grants   []string // the statements that mend it
	Optional bool     // the gate works without, until something changes
}

// NewLack returns one that the gate cannot do without.
func NewLack(cause string, grants ...string) Lack { return Lack{Cause: cause, Grants: grants} }

// Lacks says what is missing for a need. It changes nothing.
func (d *DB) Lacks(ctx context.Context, c Catalog, n Need) ([]Lack, error) {
	return within(ctx, d, d.timeout, func(s Session) (lacks []Lack, err error) {
		if auditor, ok := d.engine.(Auditor); ok {
			lacks, err = auditor.Lacks(s, c, n)
		}
		readsRows := n.Purpose == ReadStage || n.Purpose == ReadTable
		if err == nil && lacks == nil && readsRows && n.Exists {
			_, err = s.One("SELECT * FROM " + s.Dialect.QuoteName(n.Table) + " LIMIT 0")
		}
		return lacks, err
	})
}

// Admission returns the grants that let the role in, if a failure to read the catalogue may be for want of them.
func (d *DB) Admission(failure error) []string {
	if e, ok := errors.AsType[serverError](failure); ok && d.admission != nil && (e.kind == Denied || e.kind == Refused) {
		return d.admission(e.text)
	}
	return nil
}
