package watch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
)

// An Approval is the result of approve.
type Approval struct {
	Version int `json:"version"`
	ledger.Signature
	Approved []string  `json:"approved"` // tables and columns
	Masks    []Masking `json:"masks,omitempty"`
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
		var masked []*ledger.Table
		err := s.Ledger.Update(ctx, func(tx *ledger.Tx) error {
			for _, name := range slices.Sorted(maps.Keys(targets)) {
				entry, err := a.approve(tx, name, targets[name])
				if err != nil {
					return err
				}
				if entry.Mask != nil {
					masked = append(masked, entry)
				}
			}
			return nil
		})
		// An inspection lifts the mask, since a column that has arrived meanwhile must not be shown with the rest.
		for i := 0; i < len(masked) && err == nil; i++ {
			var in *Inspection
			if in, err = inspectOne(ctx, g, s, masked[i].Watch, masked[i].Shape().Name); err != nil {
				return problem.New("the approval is recorded, but the mask is not lifted: %w", err).Try("run this again, or wait for the next inspection")
			}
			a.Masks = append(a.Masks, in.Masks...)
		}
		return err
	})
	return a, err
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
