package grader

import (
	"slices"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// The kinds of change that show in a delivery's rows rather than in its schema.
const (
	DuplicateKey  manifests.Kind = "duplicate_key"
	NewValue      manifests.Kind = "new_value"
	Emptied       manifests.Kind = "emptied"
	MissingValue  manifests.Kind = "missing_value"
	OrphanKey     manifests.Kind = "orphan_key"
	FormatChanged manifests.Kind = "format_changed"
	LayoutChanged manifests.Kind = "layout_changed"
	TrailerAdded  manifests.Kind = "trailer_added" // more rows of totals or footer than any earlier file had
	FileRepeated  manifests.Kind = "file_repeated" // the last file's bytes, under a new name
	EmptyDelivery manifests.Kind = "empty_delivery"
	RowCount      manifests.Kind = "row_count"
	NullRate      manifests.Kind = "null_rate"
	Silent        manifests.Kind = "silent" // no delivery at all
)

// The kinds of change that concern the load itself.
const (
	Refused        manifests.Kind = "refused"   // the target would not take the rows as they are
	Repeated       manifests.Kind = "repeated"  // the last load's rows, under a new id
	ReusedID       manifests.Kind = "reused_id" // an earlier load's id, on other rows
	LoadFailed     manifests.Kind = "load_failed"
	LoadUncertain  manifests.Kind = "load_uncertain" // a file's load was started, and never heard to end
	AlreadyLoaded  manifests.Kind = "already_loaded" // arriving keys are in the target
	Mapped         manifests.Kind = "mapped"         // a rename or a cast has applied
	Rejected       manifests.Kind = "rejected"       // some rows go to the table of rejects
	TooManyRejects manifests.Kind = "too_many_rejects"
	ParentHeld     manifests.Kind = "parent_held"
)

// PartitionsDropped is the change to a table whose rows have all gone with its partitions.
const PartitionsDropped manifests.Kind = "partitions_dropped"

// An Observation is a change, with all that is known about whom it touches.
type Observation struct {
	manifests.Change

	// Readers read the column or table. For an addition or a new order, they are the queries that it breaks.
	Readers     []lineage.Reference
	AssumedRead bool   // there is no referenced-column list, so every column counts as read
	Doubt       string // why having no readers proves little
	Unsafe      string // how the append itself would go wrong
	Fix         string // what mends it, if that is known better than its rule can say
	Unclearable bool   // the rows would not load even if a person let them through
	Rejectable  bool   // the rows that cause it could be set aside

	// For a change of type.
	FitsTarget     bool // it is only narrower than the live target's
	WithinLimit    bool // the rows were looked at, and no value is as long as the new type allows
	Convertible    bool // every value survives the round trip into the target's type
	Converted      bool // and append loads it so
	AskedToConvert bool // a person has asked for that

	Delivery string // for a change in rows, the delivery that has it
	Detail   string // what was seen, where the kind and types do not say
	Rows     int64  // how many rows show it
	First    string // the place of the first of them, in a file
	Samples  []string
}

// Usage says who reads one table.
type Usage struct {
	// Before comes from SQL resolved against the table as it was, with the added columns as absent ones.
	// Nil means that no SQL is known.
	Before *lineage.TableUse
	// After comes from SQL resolved against the table with the added columns. Only additions need it.
	After *lineage.TableUse
	// Stale says why the list may be out of date, if it may.
	Stale string
}

// Observe finds the readers that a change touches.
func (u Usage) Observe(c manifests.Change) Observation {
	o := Observation{Change: c, Doubt: u.Stale}
	if u.Before == nil {
		o.AssumedRead = true
		return o
	}
	if len(u.Before.Readers) == 0 {
		o.Doubt = "no known SQL reads the table at all"
	}
	switch c.Kind {
	case manifests.Added:
		o.Readers = u.brokenByAddition(c.Column)
	case manifests.Reordered:
		o.Readers = u.brokenByOrder(c.Moved)
	case manifests.TableAdded: // which breaks nobody
	case manifests.Hidden:
		o.Readers = keep(u.Before.Column(c.Column), func(r lineage.Reference) bool { return r.How&lineage.ByStar != 0 })
	case manifests.Revealed:
		o.Readers = u.brokenByShape()
	case manifests.TableDropped, PartitionsDropped, EmptyDelivery, DuplicateKey, Refused, Repeated, ReusedID, LoadFailed,
		RowCount, AlreadyLoaded, Rejected, TooManyRejects, ParentHeld, LoadUncertain, FileRepeated, TrailerAdded:
		o.Readers = u.Before.Readers
	case NewValue:
		o.Readers = keep(u.Before.Column(c.Column), func(r lineage.Reference) bool { return r.Roles&lineage.Filter != 0 })
	default:
		o.Readers = u.Before.Column(c.Column)
	}
	return o
}

// brokenByAddition relies on this: if a query ran without a column and names it now, the name has been
// captured or become ambiguous. A query that was already waiting for the column is mended, not broken.
func (u Usage) brokenByAddition(column string) []lineage.Reference {
	if u.After == nil {
		return nil
	}
	waiting := u.Before.Column(column)
	return keep(u.After.Column(column), func(r lineage.Reference) bool {
		waited := r.Certain && slices.ContainsFunc(waiting, func(w lineage.Reference) bool { return w.Certain && sameConsumer(w, r) })
		return r.How&lineage.ByShape != 0 || r.How&lineage.ByName != 0 && !waited
	})
}

func (u Usage) brokenByOrder(moved []string) (broken []lineage.Reference) {
	for _, column := range moved {
		broken = withReaders(broken, u.Before.Column(column), lineage.ByPosition)
	}
	return broken
}

// brokenByShape finds the queries that one more column under their * would break.
func (u Usage) brokenByShape() (broken []lineage.Reference) {
	for _, column := range u.Before.Columns {
		broken = withReaders(broken, column.Readers, lineage.ByShape)
	}
	return broken
}

// withReaders adds those of more that read in some way, once each.
func withReaders(readers, more []lineage.Reference, how lineage.How) []lineage.Reference {
	for _, r := range more {
		if r.How&how != 0 && !slices.ContainsFunc(readers, func(have lineage.Reference) bool { return sameConsumer(have, r) }) {
			readers = append(readers, r)
		}
	}
	return readers
}

func sameConsumer(a, b lineage.Reference) bool {
	return a.Consumer.Name == b.Consumer.Name && a.Consumer.Kind == b.Consumer.Kind && a.File == b.File
}

func keep(refs []lineage.Reference, f func(lineage.Reference) bool) []lineage.Reference {
	return slices.DeleteFunc(slices.Clone(refs), func(r lineage.Reference) bool { return !f(r) })
}
