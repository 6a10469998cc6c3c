package ledger

import (
	"database/sql"
	"strconv"
	"time"
)

// A Class says how a load went on.
type Class string

// The classes.
const (
	CleanLoad   Class = "clean"
	FlaggedLoad Class = "flagged" // with a Warning
	ClearedLoad Class = "cleared" // with a Stop that was let through
)

// A Load is a delivery that went on.
type Load struct {
	Delivery string    `json:"delivery,omitempty"` // empty if nothing identifies it
	Class    Class     `json:"class"`
	At       time.Time `json:"at"`
}

// keptLoads bounds each feed's loads, which are only needed to know a delivery when it comes again.
const keptLoads = 1000

// Accept notes that a load went on with the findings of the given IDs.
func (f *Feed) Accept(findings []string, at time.Time) {
	current := f.Current()
	for _, id := range findings {
		if r := current[id]; r != nil {
			r.on(loads, at)
		}
	}
}

// RecordLoad notes that a load went on. The caller saves the feed.
// A delivery that was loaded before keeps its class, and a repeat of the last one changes nothing.
func (t *Tx) RecordLoad(f *Feed, l Load) error {
	key := l.Delivery
	switch key {
	case "":
		key = "at " + strconv.FormatInt(l.At.UnixNano(), 10)
	case f.LastLoad.Delivery:
		return nil
	}
	err := t.each(func(r *sql.Rows) error { return r.Scan(&l.Class) },
		`INSERT INTO feedgate_loads (feed, delivery, class, loaded_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (feed, delivery) DO UPDATE SET loaded_at = excluded.loaded_at RETURNING class`,
		f.Name, key, string(l.Class), l.At.UnixMilli())
	if err != nil {
		return err
	}
	f.LastLoad = l
	if l.Class == CleanLoad {
		f.LastCleanLoad = l.At
	}
	return t.exec(`DELETE FROM feedgate_loads WHERE feed = $1 AND loaded_at <
		(SELECT loaded_at FROM feedgate_loads WHERE feed = $1 ORDER BY loaded_at DESC LIMIT 1 OFFSET $2)`, f.Name, keptLoads-1)
}

// Loads returns a feed's latest loads, newest first.
func (t *Tx) Loads(feed string) ([]Load, error) {
	var all []Load
	err := t.each(func(r *sql.Rows) error {
		var l Load
		var at int64
		err := r.Scan(&l.Class, &at)
		l.At = time.UnixMilli(at).UTC()
		all = append(all, l)
		return err
	}, `SELECT class, loaded_at FROM feedgate_loads WHERE feed = $1 ORDER BY loaded_at DESC`, feed)
	return all, err
}
