package observe

import (
	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// A Reading is a delivery beside what it is compared with.
type Reading struct {
	Feed
	Files  Files
	Append *Append
	LoadID string

	Delivery Delivery
	Changes  []manifests.Change
	Plan     *warehouse.Plan // of the gate's own append
}

// A Delivery is what arrived.
type Delivery struct {
	Table   manifests.Table // with its renames and casts
	ID      string          // equal for equal deliveries; empty if nothing identifies it
	Repeats bool            // it is the last delivery again
	Profile *rows.Profile   // nil if no row was looked at
	Notes   []string

	file     *delivery.Delivery // nil for a table
	stage    warehouse.Stage    // of a table: its rows, mended
	mappings []mapping
	asked    rows.Request
}

// Unread returns what is known without reading anything.
func (r Request) Unread() Reading {
	reading := Reading{Feed: r.Feed, Files: r.Files, Append: r.Append, LoadID: r.LoadID}
	if r.Given != nil {
		reading.Delivery.Table = *r.Given
	}
	return reading
}

// IsPreview reports whether the reading is for an append, or the load of a new file, that is not to run now.
func (r Reading) IsPreview() bool { return r.Append != nil && r.Append.Preview || r.Files.Preview }

func (r Reading) isFile() bool { return r.Files.Parts != nil }

// Known is the table that SQL is resolved against, under the name that SQL uses: the side before or, with none, the delivery.
func (r Reading) Known() (t manifests.Table, ok bool) {
	switch {
	case r.Before != nil:
		t = *r.Before
	case r.Delivery.Table.Columns != nil:
		t = r.Delivery.Table
	case r.Source != nil && r.Source.Exists:
		t = r.Source.Table
	default:
		return t, false
	}
	t.Name = r.SQLName
	return t, true
}

// Key is the primary key: the feed's, else that of the side before, else the delivery's.
func (r Reading) Key() []string {
	switch {
	case r.Settings.PrimaryKey != nil:
		return r.Settings.PrimaryKey
	case r.Before != nil && r.Before.PrimaryKey != nil:
		return r.Before.PrimaryKey
	}
	return r.Delivery.Table.PrimaryKey
}

// bringsColumns reports whether the delivery has columns that were not known until it was read.
func (r Reading) bringsColumns() bool {
	isFirstFile := r.Before == nil && r.Delivery.file != nil
	return isFirstFile || hasKind(r.Changes, manifests.Added)
}
