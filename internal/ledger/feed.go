package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/quarantine"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// A Feed is all that the ledger knows of one feed now.
type Feed struct {
	Name  string `json:"name"`
	Table string `json:"table,omitempty"`
	Memory
	// Revision rises when the memory changes, which tells a slow worker that its comparison is out of date.
	Revision int64 `json:"revision"`

	TargetLost bool `json:"target_lost,omitempty"` // a check has missed the target, and clear may forget it

	FirstKnown    time.Time `json:"first_known,omitzero"`
	LastCheck     time.Time `json:"last_check,omitzero"`
	LastArrival   time.Time `json:"last_arrival,omitzero"` // when a delivery was last new
	LastDelivery  string    `json:"last_delivery,omitempty"`
	LastNamed     Naming    `json:"last_named,omitzero"`
	LastLoad      Load      `json:"last_load,omitzero"`
	LastCleanLoad time.Time `json:"last_clean_load,omitzero"`

	Hold         *Hold    `json:"hold,omitempty"`
	Holds        int      `json:"holds"` // how many it has had
	Failure      *Failure `json:"failure,omitempty"`
	LoadFailure  *Failure `json:"load_failure,omitempty"`  // since the first load that failed, until one succeeds
	LastBypass   string   `json:"last_bypass,omitempty"`   // tells a retry from another occasion
	Rerun        *Rerun   `json:"rerun,omitempty"`         // until its outcome has been told
	RerunFailure *Failure `json:"rerun_failure,omitempty"` // until a load starts

	Forerunner *Forerunner `json:"forerunner,omitempty"` // until other rows load

	ByAppend    bool              `json:"by_append,omitempty"` // the last load that the gate was asked to run was its own
	Kept        []Kept            `json:"kept,omitempty"`      // oldest first
	Quarantined []quarantine.File `json:"quarantined,omitempty"`
	Stuck       *File             `json:"stuck,omitempty"`   // under take = "new", the file that a run has ended at
	Started     *File             `json:"started,omitempty"` // and the one whose load has not been heard to end
	Schemas     []string          `json:"schemas,omitempty"` // of a watch: those that it has inspected

	Findings    []*Finding `json:"-"` // those that have not ended, or still await a look
	closedHolds []Hold     // since it was read
	isBrief     bool
}

// Memory is what a feed's next delivery is compared with. It changes only when a load goes on.
type Memory struct {
	Baseline   *manifests.Table        `json:"baseline,omitempty"`
	TargetSeen bool                    `json:"target_seen,omitempty"`
	Dropped    []manifests.Column      `json:"dropped,omitempty"`
	Columns    map[string]ColumnMemory `json:"columns,omitempty"`
	Layout     delivery.Layout         `json:"layout,omitzero"`
	Trailer    *int                    `json:"trailer,omitempty"`  // the most rows of footer that a file has had; nil before the first
	LastFile   File                    `json:"last_file,omitzero"` // of a feed that takes each new one
	Cursor     string                  `json:"cursor,omitempty"`
	Volumes    []Volume                `json:"volumes,omitempty"`
	Mends      []Mend                  `json:"mends,omitempty"` // which a person gave, and so did not wait for a load
}

// ColumnMemory is what earlier loads held in a column.
type ColumnMemory struct {
	Filled *bool       `json:"filled,omitempty"` // whether the last load had any value in it
	Values []rows.Hash `json:"values,omitempty"`
	Many   bool        `json:"many,omitempty"` // too many values to be categorical
	Format string      `json:"format,omitempty"`
	Header string      `json:"header,omitempty"` // how files spell its name, if reports read it

	Habits *delivery.Habits `json:"habits,omitempty"` // all that files have had, if reports read it; nil before the first
	Strays []rows.StrayKind `json:"strays,omitzero"`  // the kinds that loads have had; nil if none has been looked at for them

	Field *FieldMemory `json:"field,omitempty"` // if the name is that of a field within a live column

	Mapped   []string `json:"mapped,omitempty"`   // the renames and casts that have been reported
	Narrowed string   `json:"narrowed,omitempty"` // the narrower type that was accepted for it
}

// FieldMemory is what earlier loads held in a field.
type FieldMemory struct {
	Rate    float64 `json:"rate"`              // the share of rows that had it, in recent loads that had any
	Gone    bool    `json:"gone,omitempty"`    // its drop was accepted
	Misfits bool    `json:"misfits,omitempty"` // the last load had values that fail a reader's cast

	// These let loads that are too small to tell add up.
	Run    int64  `json:"run,omitempty"`    // how many rows on end had it
	Missed int64  `json:"missed,omitempty"` // and how many since then did not
	Last   string `json:"last,omitempty"`   // the last delivery that they count
}

// A Volume is how much one accepted delivery had.
type Volume struct {
	Delivery string           `json:"delivery"`
	At       time.Time        `json:"at"` // in the policy's zone
	Rows     int64            `json:"rows"`
	Nulls    map[string]int64 `json:"nulls,omitempty"` // of each column that was read then
}

// A Naming is the id under which append was given some rows, so that a preview of the same rows can use it too.
type Naming struct {
	LoadID string `json:"load_id"`
	Digest string `json:"digest"`
}

// A Failure is a spell in which a feed could not be checked, or could not be loaded.
type Failure struct {
	Cause string    `json:"cause"`
	Hint  string    `json:"hint,omitempty"`
	Since time.Time `json:"since"`
}

// Scratch returns a copy on which a check can be tried without moving the feed's own findings or hold.
func (f *Feed) Scratch() *Feed {
	scratch := *f
	scratch.Findings = make([]*Finding, len(f.Findings))
	scratch.closedHolds = nil
	for i, finding := range f.Findings {
		scratch.Findings[i] = new(*finding)
	}
	if f.Hold != nil {
		scratch.Hold = new(*f.Hold)
	}
	return &scratch
}

// Feed reads a feed. One that the ledger has never seen is empty.
func (t *Tx) Feed(name string) (*Feed, error) {
	f, _, err := record[Feed](t, `SELECT body FROM feedgate_feeds WHERE name = $1`, name)
	if err != nil {
		return nil, err
	}
	return t.withFindings(&f, name)
}

// BriefFeed is [Tx.Feed] without the baseline, the columns and the volumes, which are nine tenths of it. Saving it keeps those.
func (t *Tx) BriefFeed(name string) (*Feed, error) {
	brief, _, err := record[struct {
		Feed
		Baseline undecoded `json:"baseline"`
		Columns  undecoded `json:"columns"`
		Volumes  undecoded `json:"volumes"`
	}](t, `SELECT body FROM feedgate_feeds WHERE name = $1`, name)
	if err != nil {
		return nil, err
	}
	brief.isBrief = true
	return t.withFindings(&brief.Feed, name)
}

type undecoded struct{}

func (*undecoded) UnmarshalJSON([]byte) error { return nil }

func (t *Tx) withFindings(f *Feed, name string) (_ *Feed, err error) {
	f.Name = name
	f.Findings, err = records[*Finding](t, `SELECT body FROM feedgate_findings WHERE feed = $1 AND live = 1 ORDER BY seq`, name)
	for _, r := range f.Findings {
		r.stored, _ = json.Marshal(r)
	}
	return f, err
}

// Change reads a feed, changes it and saves it, in one transaction.
func (l *Ledger) Change(ctx context.Context, name string, change func(*Feed) error) (f *Feed, err error) {
	err = l.Update(ctx, func(tx *Tx) error {
		if f, err = tx.Feed(name); err != nil {
			return err
		}
		if err := change(f); err != nil {
			return err
		}
		return tx.Save(f)
	})
	return f, err
}

// ChangeFeed is [Ledger.Change] for a change that cannot fail.
func (l *Ledger) ChangeFeed(ctx context.Context, name string, change func(*Feed)) error {
	_, err := l.Change(ctx, name, func(f *Feed) error {
		change(f)
		return nil
	})
	return err
}

// Save writes a feed back.
func (t *Tx) Save(f *Feed) error {
	if f.isBrief {
		whole, err := t.Feed(f.Name)
		if err != nil {
			return err
		}
		f.Baseline, f.Columns, f.Volumes, f.isBrief = whole.Baseline, whole.Columns, whole.Volumes, false
	}
	for _, finding := range f.Findings {
		if err := t.saveFinding(f.Name, finding); err != nil {
			return err
		}
	}
	f.Findings = slices.DeleteFunc(f.Findings, func(finding *Finding) bool { return !finding.live() })
	for _, hold := range f.closedHolds {
		seq, err := t.nextSeq("feedgate_holds")
		if err == nil {
			err = write(t, `INSERT INTO feedgate_holds (body, seq, feed) VALUES ($1, $2, $3)`, hold, seq, f.Name)
		}
		if err != nil {
			return err
		}
	}
	f.closedHolds = nil
	return put(t, "feedgate_feeds", f.Name, f)
}

func (t *Tx) saveFinding(feed string, f *Finding) (err error) {
	if now, _ := json.Marshal(f); bytes.Equal(now, f.stored) {
		return nil
	}
	f.stored = nil
	if f.Seq == 0 {
		if f.Seq, err = t.nextSeq("feedgate_findings"); err != nil {
			return err
		}
	}
	if f.evidence != nil {
		if err := write(t, `INSERT INTO feedgate_evidence (body, seq) VALUES ($1, $2)`, f.evidence, f.Seq); err != nil {
			return err
		}
		f.evidence = nil
	}
	live := 0
	if f.live() {
		live = 1
	}
	return write(t, `INSERT INTO feedgate_findings (body, seq, feed, live) VALUES ($1, $2, $3, $4)
		ON CONFLICT (seq) DO UPDATE SET body = excluded.body, live = excluded.live`, f, f.Seq, feed, live)
}

// History returns every finding that a feed has had, oldest first.
func (t *Tx) History(feed string) ([]*Finding, error) {
	return records[*Finding](t, `SELECT body FROM feedgate_findings WHERE feed = $1 ORDER BY seq`, feed)
}

// PastHolds returns the holds of a feed that have closed, oldest first.
func (t *Tx) PastHolds(feed string) ([]Hold, error) {
	return records[Hold](t, `SELECT body FROM feedgate_holds WHERE feed = $1 ORDER BY seq`, feed)
}
