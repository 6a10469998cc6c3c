package oncall

import (
	"context"
	"slices"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/words"
)

// KnowWatched makes feeds of the policy's watches, and of their tables: all, or only those that something has happened to.
func (s *Service) KnowWatched(ctx context.Context, all bool) error {
	if len(s.Policy.Watch) == 0 {
		return nil
	}
	return s.Ledger.View(ctx, func(tx *ledger.Tx) error {
		listings, err := tx.Listings()
		tables := map[string]string{}
		for _, l := range listings {
			_, ours := s.Policy.Watch[l.Watch]
			if ours && (all || l.HasFeed) {
				tables[l.Name] = l.Watch
			}
		}
		s.Policy = s.Policy.WithWatched(tables)
		return err
	})
}

// Select picks feeds as the policy does. Names and patterns may also pick any watched table.
func (s *Service) Select(ctx context.Context, patterns []string) ([]string, error) {
	s.named = len(patterns) > 0
	if s.named {
		if err := s.KnowWatched(ctx, true); err != nil {
			return nil, err
		}
	}
	return s.Policy.Select(patterns)
}

// An Awaiting is a watched table with columns that are tagged New.
type Awaiting struct {
	Table    string   `json:"table"`
	NewTable bool     `json:"new_table,omitempty"`
	Columns  []string `json:"columns"`
	Masked   bool     `json:"masked"`
	Problem  string   `json:"problem,omitempty"` // why it is not masked, if it should be
}

func (s Service) awaiting(tx *ledger.Tx, feeds []string) ([]Awaiting, error) {
	tables, err := tx.BusyTables()
	all := []Awaiting{}
	for _, t := range tables {
		a := Awaiting{Table: t.Name, NewTable: t.New, Columns: t.Awaiting()}
		if t.Mask != nil {
			a.Masked = len(t.Unmasked()) == 0
			a.Problem = t.Mask.Problem
		}
		_, ours := s.Policy.Watch[t.Watch]
		asked := !s.named || slices.Contains(feeds, t.Name) || slices.Contains(feeds, config.WatchFeed(t.Watch))
		if ours && asked && a.Columns != nil {
			all = append(all, a)
		}
	}
	return all, err
}

// addFeed gives a watched table its dictionary if it was asked about, and otherwise leaves it out while all is well with it.
func (s Service) addFeed(tx *ledger.Tx, status *Status, f FeedStatus) error {
	if watch := s.Policy.Watched[f.Feed]; watch != "" {
		if !s.named && f.Command == "" {
			return nil
		}
		if f.State == "unchecked" {
			f.State = "ok"
		}
		own, err := tx.Feed(config.WatchFeed(watch))
		if err != nil {
			return err
		}
		f.LastCheck = own.LastCheck
		if s.named {
			if f.Dictionary, err = tx.Table(f.Feed); err != nil {
				return err
			}
		}
	}
	status.Feeds = append(status.Feeds, f)
	return nil
}

// NotMasked tells the channel that a table's mask could not be brought into line.
func (d *Dispatcher) NotMasked(t *ledger.Table, cause string) {
	a := newAlert(d.policy, alerts.NotMasked, &ledger.Feed{Name: t.Name, Table: t.Shape().Name.String()}, d.now)
	a.Band = grader.Warning
	a.Summary = words.List(t.Unmasked(), 3) + " could not be masked: " + cause
	if t.Awaiting() == nil {
		a.Summary = "it is approved, but its mask could not be lifted: " + cause
	}
	d.queue = append(d.queue, pendingAlert{alert: a, to: route(d.policy, a)})
}
