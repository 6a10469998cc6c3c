package ledger

import (
	"fmt"
	"slices"
	"time"
)

// A Kept is a held delivery that was copied out of the stage. It is recorded before its table is made, and until that is dropped.
type Kept struct {
	LoadID string    `json:"load_id"`
	Named  bool      `json:"named,omitempty"` // the id was given, and is not the rows' digest
	Digest string    `json:"digest"`
	Table  string    `json:"table"`         // as SQL would write it, on the target's connection
	Key    []string  `json:"key,omitempty"` // that the stage declared
	Rows   int64     `json:"rows"`
	At     time.Time `json:"at"`

	Copied    bool `json:"copied"`
	Overtaken bool `json:"overtaken,omitempty"` // by a later delivery, which may have had its rows again
	Done      bool `json:"done,omitempty"`      // it is loaded or discarded, and only its table is left to drop
}

// IDAfter is the delivery's id once other rows have loaded under some id. It could never load under that one.
func (k Kept) IDAfter(loadID string) string {
	if k.LoadID != loadID {
		return k.LoadID
	}
	return fmt.Sprintf("%s-%.6s", k.LoadID, k.Digest)
}

// NamedDelivery is how a feed remembers a delivery that was given a load id. Any other goes by its digest.
func NamedDelivery(loadID string) string { return "id " + loadID }

// LastTried returns the waiting delivery that the last check was of, or nil.
func (f *Feed) LastTried() *Kept {
	for _, k := range slices.Backward(f.Waiting()) {
		if f.LastDelivery == k.Digest || f.LastDelivery == NamedDelivery(k.LoadID) {
			return &k
		}
	}
	return nil
}

// FindKept returns the kept delivery that has a digest, or nil.
func (f *Feed) FindKept(digest string) *Kept {
	if i := slices.IndexFunc(f.Kept, func(k Kept) bool { return k.Digest == digest }); i >= 0 {
		return &f.Kept[i]
	}
	return nil
}

// Waiting returns the kept deliveries that are yet to be loaded or discarded.
func (f *Feed) Waiting() []Kept {
	return slices.DeleteFunc(slices.Clone(f.Kept), func(k Kept) bool { return k.Done })
}

// Keep records a delivery as the latest. Rows that it has already are kept once. It overtakes any other that came under its id.
func (f *Feed) Keep(k Kept) {
	if known := f.FindKept(k.Digest); known != nil && !known.Done {
		k.At, k.Copied = known.At, known.Copied
		if known.Named {
			k.LoadID, k.Named = known.LoadID, true
		}
	}
	f.Kept = slices.DeleteFunc(f.Kept, func(earlier Kept) bool { return earlier.Digest == k.Digest })
	for i, earlier := range f.Kept {
		f.Kept[i].Overtaken = earlier.Overtaken || earlier.LoadID == k.LoadID
	}
	f.Kept = append(f.Kept, k)
}

// Unkeep notes that some rows have loaded, which overtakes all that was kept before them.
func (f *Feed) Unkeep(loadID, digest string) {
	for i, k := range f.Kept {
		if k.Digest == digest {
			f.Kept[i].Done = true
			return
		}
		f.Kept[i].Overtaken = true
		f.Kept[i].LoadID = k.IDAfter(loadID)
	}
}

// Discard gives up the kept deliveries of a load id, or all, and returns them.
func (f *Feed) Discard(loadID string, by Signature) (discarded []Kept) {
	for i, k := range f.Kept {
		if !k.Done && (loadID == "" || k.LoadID == loadID) {
			f.Kept[i].Done = true
			f.noteAbout("load "+k.LoadID, Discarded, by)
			discarded = append(discarded, k)
		}
	}
	return discarded
}
