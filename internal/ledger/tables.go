package ledger

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/manifests"
)

// A Table is a watched table's entry in the dictionary. Its findings are those of the feed of the same name.
type Table struct {
	Name    string            `json:"name"`
	Watch   string            `json:"watch"`
	Place   []string          `json:"table"` // the parts of its name in the warehouse
	Dialect manifests.Dialect `json:"dialect"`
	View    bool              `json:"view,omitempty"`
	Columns []Column          `json:"columns"`

	Registered time.Time  `json:"registered"`
	Disabled   bool       `json:"disabled,omitempty"` // it has been deleted
	New        bool       `json:"new,omitempty"`
	Approval   *Signature `json:"approved,omitempty"`
	Mask       *Mask      `json:"mask,omitempty"`
	// Unsettled says that a change is held or deferred, so the feed's baseline still differs from the columns here.
	Unsettled bool `json:"unsettled,omitempty"`
	// HasDrops says that it has an accepted drop, whose readers each inspection looks for.
	HasDrops bool `json:"has_drops,omitempty"`

	Parts   []string `json:"parts,omitempty"`   // the partitions that may have rows
	Emptied bool     `json:"emptied,omitempty"` // they are gone, and that has not been accepted
}

// A Column is one line of a dictionary.
type Column struct {
	Name      string     `json:"name"`
	Type      string     `json:"type"`
	NotNull   bool       `json:"not_null,omitempty"`
	Invisible bool       `json:"invisible,omitempty"`
	New       bool       `json:"new,omitempty"`
	Approval  *Signature `json:"approved,omitempty"`
}

// A Mask is how far the hiding of a table's new columns has got.
type Mask struct {
	Masked    []string            `json:"masked,omitempty"` // the columns that the warehouse was seen to hide
	Problem   string              `json:"problem,omitempty"`
	Routine   bool                `json:"routine,omitempty"` // the problem is not worth a message
	Suspended []grants.Suspension `json:"suspended,omitempty"`
	Settled   bool                `json:"settled,omitempty"` // no statement was left to run
}

// Shape returns the table as the dictionary has it.
func (t *Table) Shape() manifests.Table {
	shape := manifests.Table{Name: manifests.NameOf(t.Place...), Dialect: t.Dialect, View: t.View}
	for _, c := range t.Columns {
		column := manifests.Column{Name: c.Name, Type: manifests.ParseType(c.Type, t.Dialect), NotNull: c.NotNull, Invisible: c.Invisible}
		shape.Columns = append(shape.Columns, column)
	}
	return shape
}

// Update takes the columns from the warehouse. Those that it did not have are tagged New, if tag is set.
func (t *Table) Update(now manifests.Table, tag bool) {
	was := t.Columns
	partner := slices.Repeat([]int{-1}, len(now.Columns))
	if len(was) > 0 && !t.Disabled {
		partner = manifests.Pair(now, t.Shape())
	} else {
		t.New = tag
		t.Approval = nil
	}
	t.Place = now.Name.Parts()
	t.Dialect = now.Dialect
	t.View = now.View
	t.Disabled = false
	t.Columns = make([]Column, len(now.Columns))
	for i, c := range now.Columns {
		t.Columns[i] = Column{Name: c.Name, Type: c.Type.String(), NotNull: c.NotNull, Invisible: c.Invisible, New: tag}
		if partner[i] >= 0 {
			t.Columns[i].New = was[partner[i]].New
			t.Columns[i].Approval = was[partner[i]].Approval
		}
	}
}

// Awaiting lists the columns that are tagged New.
func (t *Table) Awaiting() (names []string) {
	for _, c := range t.Columns {
		if c.New && !t.Disabled {
			names = append(names, c.Name)
		}
	}
	return names
}

// Unmasked lists the columns that are tagged New, and were not seen to be hidden.
func (t *Table) Unmasked() []string {
	return slices.DeleteFunc(t.Awaiting(), func(c string) bool { return t.Mask != nil && slices.Contains(t.Mask.Masked, c) })
}

// Fingerprint is equal for tables that would have the same entry.
func (t *Table) Fingerprint() string {
	if t.Disabled {
		return ""
	}
	text := fmt.Append(make([]byte, 0, 32*len(t.Columns)), t.View)
	for _, c := range t.Columns {
		text = append(append(text, 0), c.Name...)
		text = append(append(text, 0), c.Type...)
		text = strconv.AppendBool(text, c.NotNull)
		if c.Invisible {
			text = append(text, 1)
		}
	}
	for _, part := range t.Parts {
		text = append(append(text, 2), part...)
	}
	return fmt.Sprintf("%x", xxh3.Hash128(text).Bytes())
}

// A Listing is what an inspection needs to know of a table that has not changed.
type Listing struct {
	Name, Watch string
	Place       manifests.Name
	Fingerprint string // empty if it is disabled
	Busy        bool   // it awaits approval, has a mask or an accepted drop, or is unsettled
	HasFeed     bool   // something has happened to it
}

// Listings returns every watched table.
func (t *Tx) Listings() (all []Listing, err error) {
	err = t.each(func(r *sql.Rows) error {
		var l Listing
		err := r.Scan(&l.Name, &l.Watch, &l.Place.Database, &l.Place.Schema, &l.Place.Table, &l.Fingerprint, &l.Busy, &l.HasFeed)
		all = append(all, l)
		return err
	}, `SELECT t.name, watch, in_database, in_schema, in_table, fingerprint, busy, f.name IS NOT NULL
		FROM feedgate_tables t LEFT JOIN feedgate_feeds f ON f.name = t.name`)
	return all, err
}

// Table returns a table's entry, or nil.
func (t *Tx) Table(name string) (*Table, error) {
	table, _, err := record[*Table](t, `SELECT body FROM feedgate_tables WHERE name = $1`, name)
	return table, err
}

// BusyTables returns the entries of the tables that are [Listing.Busy].
func (t *Tx) BusyTables() ([]*Table, error) {
	return records[*Table](t, `SELECT body FROM feedgate_tables WHERE busy = 1 ORDER BY name`)
}

// SaveTables stores entries, many to a statement, since a first inspection has thousands.
func (t *Tx) SaveTables(tables ...*Table) error {
	for batch := range slices.Chunk(tables, 16) {
		var args []any
		var rows []string
		for _, table := range batch {
			body, err := json.Marshal(table)
			if err != nil {
				return err
			}
			place := manifests.NameOf(table.Place...)
			n := len(args)
			busy := 0
			if table.Unsettled || table.HasDrops || table.Mask != nil || table.Awaiting() != nil {
				busy = 1
			}
			args = append(args, table.Name, table.Watch, place.Database, place.Schema, place.Table, table.Fingerprint(), busy, string(body))
			rows = append(rows, fmt.Sprintf("($%d, $%d, $%d, $%d, $%d, $%d, $%d, $%d)", n+1, n+2, n+3, n+4, n+5, n+6, n+7, n+8))
		}
		err := t.exec(`INSERT INTO feedgate_tables (name, watch, in_database, in_schema, in_table, fingerprint, busy, body)
			VALUES `+strings.Join(rows, ", ")+`
			ON CONFLICT (name) DO UPDATE SET fingerprint = excluded.fingerprint, busy = excluded.busy, body = excluded.body`, args...)
		if err != nil {
			return err
		}
	}
	return nil
}
