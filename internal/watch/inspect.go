package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/manifests"
)

// An inspector is one inspection of one watch.
type inspector struct {
	config.Watch
	service oncall.Service
	estate  *estate.Estate
	conn    *estate.Connection
	schemas []manifests.Name // each with no table
	only    []manifests.Name
	result  *Inspection

	mayBeEmpty bool // append is about to create its first table

	state     *ledger.Feed // the watch's own
	listings  []ledger.Listing
	histories []readers.History

	fresh []*ledger.Table // of schemas that are inspected for the first time
	steps []*step
}

var (
	errOvertaken = errors.New("other inspections keep overtaking this one")
	errEmptied   = errors.New("has no tables any more, or this role can no longer see them")
)

// inspect looks at all the watch's tables or, if it has been inspected before, at only some.
func inspect(ctx context.Context, s oncall.Service, e *estate.Estate, watch string, only []manifests.Name) (result *Inspection, err error) {
	for range 3 {
		w := s.Policy.Watch[watch]
		in := &inspector{Watch: w, service: s, estate: e, only: only, result: &Inspection{Watch: watch, Changed: []Changed{}, enforced: w.Enforce.On()}}
		if result, err = in.result, in.run(ctx); !errors.Is(err, errOvertaken) {
			break
		}
		e.Close() // its catalogue is older than what the other has recorded
	}
	return result, err
}

func (in *inspector) run(ctx context.Context) error {
	err := in.service.Ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		if in.state, err = tx.Feed(config.WatchFeed(in.result.Watch)); err != nil {
			return err
		}
		if in.listings, err = tx.Listings(); err != nil {
			return err
		}
		in.histories, err = in.estate.Histories(tx)
		return err
	})
	if err != nil {
		return err
	}
	if in.result.First = in.state.Schemas == nil; in.result.First {
		in.only, in.mayBeEmpty = nil, in.only != nil
	}
	if in.conn, err = in.estate.Connection(ctx, in.Connection); err != nil {
		return err
	}
	if in.schemas, err = in.estate.WatchedSchemas(in.result.Watch, in.conn); err != nil {
		return err
	}
	for _, stage := range []func(context.Context) error{in.checkSchemas, in.findSteps, in.observe, in.settle, in.mask} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// schemaOf returns which of the watched schemas a table is in, or -1.
func (in *inspector) schemaOf(table manifests.Name) int {
	return slices.IndexFunc(in.schemas, func(s manifests.Name) bool { return s.Database == table.Database && s.Schema == table.Schema })
}

func (in *inspector) covers(table manifests.Name) bool {
	if in.only != nil { // even if it is excluded by now, so that approval still lifts its mask
		return in.schemaOf(table) >= 0 && slices.Contains(in.only, table)
	}
	return in.schemaOf(table) >= 0 && in.Includes(table)
}

// checkSchemas refuses a schema that has lost every table, since a lost grant looks just the same.
func (in *inspector) checkSchemas(context.Context) error {
	has, had := make([]bool, len(in.schemas)), make([]bool, len(in.schemas))
	for _, t := range in.conn.Tables {
		if i := in.schemaOf(t.Name); i >= 0 && !strings.HasPrefix(strings.ToLower(t.Name.Table), "feedgate_") {
			has[i] = true
		}
	}
	for _, l := range in.listings {
		if i := in.schemaOf(l.Place); i >= 0 && l.Watch == in.result.Watch && l.Fingerprint != "" {
			had[i] = true
		}
	}
	place := "connection " + in.Connection
	for i, schema := range in.Schemas {
		switch {
		case has[i] || in.only != nil:
		case had[i] && in.state.TargetSeen:
			return problem.At(place, "the schema %s %w", schema, errEmptied).
				Try("restore it or the grant; if its tables are really gone, run feedgate clear %s --by NAME --reason TEXT", in.state.Name)
		case in.result.First && !in.mayBeEmpty && !slices.Contains(has, true):
			return problem.At(place, "the schema %s does not exist, is empty, or is hidden from this role", schema).Try("check schemas under [watch.%s]", in.result.Watch)
		case !had[i]:
			in.note("The schema %s has no table that this role can see.", schema)
		}
	}
	return nil
}

func (in *inspector) note(format string, args ...any) {
	in.result.Notes = append(in.result.Notes, fmt.Sprintf(format, args...))
}

// findSteps compares the catalogue with the dictionary by fingerprint, and loads only the entries that differ or are busy.
func (in *inspector) findSteps(ctx context.Context) error {
	known, taken := map[manifests.Name]ledger.Listing{}, map[string]bool{}
	for _, l := range in.listings {
		if taken[l.Name] = true; l.Watch == in.result.Watch && in.covers(l.Place) {
			known[l.Place] = l
		}
	}
	for i, t := range in.conn.Tables {
		if !in.covers(t.Name) {
			continue
		}
		entry := &ledger.Table{Watch: in.result.Watch, Registered: in.estate.Now.UTC()}
		entry.Update(t, false)
		switch l, isKnown := known[t.Name]; {
		case isKnown && (l.Busy || l.Fingerprint != entry.Fingerprint()):
			in.steps = append(in.steps, &step{name: l.Name, now: &in.conn.Tables[i]})
		case isKnown:
		case !slices.Contains(in.state.Schemas, in.schemas[in.schemaOf(t.Name)].String()):
			entry.Name, in.fresh = in.nameFor(t.Name, taken), append(in.fresh, entry)
		case in.Tables.On():
			in.steps = append(in.steps, &step{name: in.nameFor(t.Name, taken), now: &in.conn.Tables[i]})
		default:
			continue
		}
		in.result.Tables++
		delete(known, t.Name)
	}
	for _, l := range known {
		if l.Fingerprint != "" && !in.Tables.On() {
			in.note("%s is gone. With tables = false, that is not graded.", l.Name)
		} else if l.Fingerprint != "" || l.Busy {
			in.steps = append(in.steps, &step{name: l.Name})
		}
	}
	slices.Sort(in.result.Notes)
	slices.SortFunc(in.steps, func(a, b *step) int { return strings.Compare(a.name, b.name) })
	return in.service.Ledger.View(ctx, func(tx *ledger.Tx) error {
		for _, s := range in.steps {
			if _, err := s.load(tx); err != nil {
				return err
			}
			s.compare(in.Watch)
		}
		return nil
	})
}

// nameFor gives a table a name that no feed and no other table has.
func (in *inspector) nameFor(table manifests.Name, taken map[string]bool) string {
	name := in.NameFor(table)
	for n := 2; ; n++ {
		if _, isFeed := in.service.Policy.Feeds[name]; !isFeed && !taken[name] {
			taken[name] = true
			return name
		}
		name = fmt.Sprintf("%s-%d", in.NameFor(table), n)
	}
}
