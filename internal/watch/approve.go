package watch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// An Approval is the result of approve.
type Approval struct {
	Version int `json:"version"`
	ledger.Signature
	Approved []string  `json:"approved"` // tables and columns
	Masks    []Masking `json:"masks,omitempty"`
	Notes    []string  `json:"notes,omitempty"`
}

// Approve takes the tag New off tables or columns, each named TABLE or TABLE.COLUMN, and then lifts their masks.
// A table stands for all that is tagged in it.
func Approve(ctx context.Context, g *gate.Gate, subjects []string, by ledger.Signature) (*Approval, error) {
	if _, err := g.Policy.SelectWatches(nil); err != nil {
		return nil, err
	}
	a := &Approval{Version: 1, Signature: by, Approved: []string{}}
	err := g.Alerting(ctx, func(s oncall.Service) error {
		targets := map[string][]string{} // tables, and their columns; "" is all
		for _, subject := range subjects {
			tables, column, err := resolve(ctx, &s, subject)
			if err != nil {
				return err
			}
			for _, name := range tables {
				targets[name] = append(targets[name], column)
			}
		}
		masked := map[string][]manifests.Name{} // by watch
		err := s.Ledger.Update(ctx, func(tx *ledger.Tx) error {
			for _, name := range slices.Sorted(maps.Keys(targets)) {
				entry, err := a.approve(tx, name, targets[name])
				if err != nil {
					return err
				}
				if entry.Mask != nil {
					masked[entry.Watch] = append(masked[entry.Watch], entry.Shape().Name)
				}
			}
			return nil
		})
		if err != nil || len(masked) == 0 {
			return err
		}
		// An inspection lifts the mask, since a column that has arrived meanwhile must not be shown with the rest.
		for _, watch := range slices.Sorted(maps.Keys(masked)) {
			in, err := inspectSome(ctx, g, s, watch, masked[watch]...)
			if err != nil {
				return problem.New("the approval is recorded, but the mask is not lifted: %w", err).Try("run this again, or wait for the next inspection")
			}
			a.Masks, a.Notes = append(a.Masks, in.Masks...), append(a.Notes, in.Notes...)
		}
		return a.recheck(ctx, g, s, slices.Sorted(maps.Keys(masked)))
	})
	return a, err
}

// recheck looks again for ways round the masks that remain, since a view or a parent that is approved may be one.
func (a *Approval) recheck(ctx context.Context, g *gate.Gate, s oncall.Service, lifted []string) error {
	e := estateOf(g, lifted)
	defer e.Close()
	var entries []*ledger.Table
	var listings []ledger.Listing
	err := s.Ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		if entries, err = tx.BusyTables(); err == nil {
			listings, err = tx.Listings()
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, entry := range entries {
		in := &inspector{
			Watch: s.Policy.Watch[entry.Watch], service: s, estate: e, listings: listings, result: &Inspection{Watch: entry.Watch},
			state: &ledger.Feed{Name: config.WatchFeed(entry.Watch)}, steps: []*step{{name: entry.Name, entry: entry}},
		}
		if in.Mask == nil || entry.Mask == nil || len(entry.Mask.Masked) == 0 || entry.Awaiting() == nil || !slices.ContainsFunc(lifted, in.sameConnection) {
			continue
		}
		if in.conn, err = e.Connection(ctx, in.Connection); err != nil {
			return err
		}
		was := *entry.Mask
		d := &draft{Masking{Feed: entry.Name, Columns: entry.Awaiting()}, in.steps[0], was}
		if err := in.record(ctx, d); err != nil {
			return err
		}
		if len(d.next.Masked) < len(was.Masked) {
			a.Masks = append(slices.DeleteFunc(a.Masks, func(m Masking) bool { return m.Feed == d.Feed }), d.Masking)
		}
	}
	return nil
}

// resolve reads TABLE or TABLE.COLUMN, where either may have dots of its own.
func resolve(ctx context.Context, s *oncall.Service, subject string) (tables []string, column string, err error) {
	_, err = s.Select(ctx, []string{subject}) // which also teaches the policy every watched table
	for i := len(subject); i > 0; i = strings.LastIndexByte(subject[:i], '.') {
		tables, _ = s.Policy.Select([]string{subject[:i]})
		if tables = slices.DeleteFunc(tables, func(name string) bool { return s.Policy.Watched[name] == "" }); len(tables) > 0 {
			return tables, subject[min(i+1, len(subject)):], nil
		}
	}
	if errors.Is(err, ledger.ErrUnavailable) {
		return nil, "", err
	}
	return nil, "", problem.New("no watched table matches %q", subject).Try("feedgate status lists what awaits approval")
}

func (a *Approval) approve(tx *ledger.Tx, name string, columns []string) (*ledger.Table, error) {
	entry, err := tx.Table(name)
	if err != nil {
		return nil, err
	}
	f, err := tx.Feed(name)
	if err != nil {
		return nil, err
	}
	before, shape, all := len(a.Approved), entry.Shape(), slices.Contains(columns, "")
	chosen := make([]bool, len(entry.Columns))
	for _, column := range columns {
		if i := shape.Find(column); i >= 0 {
			chosen[i] = true
		} else if column != "" {
			return nil, problem.New("%s has no column %q", name, column).Try("%s", problem.Suggest(column, entry.Awaiting()))
		}
	}
	wholeTable := entry.New && all
	if wholeTable {
		a.Approved = append(a.Approved, name)
	}
	for i := range entry.Columns {
		if c := &entry.Columns[i]; c.New && (all || chosen[i]) {
			if c.New, c.Approval = false, &a.Signature; !wholeTable {
				a.Approved = append(a.Approved, name+"."+c.Name)
			}
		}
	}
	if len(a.Approved) == before {
		return entry, nil
	}
	if entry.New && entry.Awaiting() == nil {
		entry.New, entry.Approval = false, &a.Signature
	}
	f.NoteApproval(a.Signature, strings.Join(a.Approved[before:], ", "))
	return entry, errors.Join(tx.SaveTables(entry), tx.Save(f))
}
